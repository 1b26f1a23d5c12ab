"""Cutting a model's answers down to what can be trusted.

A small model is mostly right about who does what, and often wrong about the details that follow: a count, the words
on a sign, someone's age. So only a draft's first clause is kept, and of that only what something else bears out.
"""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import TYPE_CHECKING

from ...language.text.normalise import uncased
from ...language.wording.grammar import (
    ANYONE,
    NUMBERS,
    capitalised,
    human_subject,
    main_verb,
    means_people,
    simple_present,
    tagged,
)
from ...language.wording.people import holds

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_OPENING = re.compile(
    r"(?:caption: |answer: )?(?:in (?:this|the) (?:image|photo\w*|picture),? (?:we|i) can see |"
    r"in (?:this|the) (?:image|photo\w*|picture),? (?:we see |there (?:is|are) )?|there (?:is|are) |"
    r"(?:this|the) (?:image|photo\w*|picture) (?:shows|depicts|features|captures|is of) |"
    r"(?:this is )?an? (?:image|photo\w*|picture) of |this is )?",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r"[.;:!?(\n]| - |—| (?:which|who|where|likely|possibly|probably|perhaps|named|called|titled|is shown|"
    r"(?:in )?what (?:appears|looks|seems)|(?:that )?(?:appears?|seems?)|and (?:we|there|the|one|some|others|another)|"
    r"(?:that )?(?:says?|saying|reads|reading(?= \W\w+))|with the (?:words?|name|text)|"
    r"on (?:it|them)|in (?:his|her|their) hands?)\b"
)
_ABOUT_THE_TASK = re.compile(r"\b(?:story|article|headline|caption|instructions?|sorry|unable|cannot|I|you|image)\b")
_AGE_OR_RACE = "young|elderly|older|old|middle-aged|little|black|white|asian|indian|african american|hispanic"
_GUESSES = [
    (re.compile(r"\b(?:A (?:large |small )?group|Group) of (?=\w)"), ""),
    (re.compile(rf"^(?:{'|'.join(NUMBERS[3:])}|\d+) ", re.IGNORECASE), ""),  # it cannot count past three
    (
        re.compile(rf"\b(?:{_AGE_OR_RACE}) (?=(?:wo)?m[ae]n\b|people|person)", re.IGNORECASE),
        "",
    ),
    (re.compile(r"\b(?:young |little )?(?:girl|boy|lady|guy)\b"), "person"),
    (re.compile(r"\b[Aa]n? (?:\w+ )?couple\b(?! of)"), "two people"),
    (re.compile(r"^The (?=man|woman|person)"), "A "),
    (re.compile(r"\b([Aa])n (?=man|woman|person)"), r"\1 "),
    (re.compile(r" on$"), ""),
    (re.compile(r"\b([Pp]eople) gathered\b"), r"\1 are gathered"),
]
# To say such a thing of someone on a small model's word alone could be libel.
_ACCUSING = re.compile(
    r"\b(?:punch|boxing|boxes with|fight|attack|kiss|steal|arrest|shoot|kill|threat|drunk|drug|gun|weapon"
    r"|knife|projectile|courtroom|prison|jail|naked|dead|crying|smok)",
    re.IGNORECASE,
)
_NO_THINGS = ("front", "lot", "top", "side", "middle", "group", "picture", "photo", "camera", "area")
_UNCOUNTABLE = ("water", "snow", "smoke", "fire", "food", "grass", "traffic", "rain", "ice", "debris", "someone")
_REST_OF_NAME = re.compile(r"^(?:(?: of)? [A-Z]\w*)*")
_OPENS_A_DETAIL = ("ADP", "CCONJ", "SCONJ")
_CANNOT_END = ("ADP", "CCONJ", "SCONJ", "DET", "AUX", "PART", "ADJ", "NUM", "PUNCT")


def _without_loose_end(words: "Doc", end: int) -> str:
    while end and (
        words[end - 1].pos_ in _CANNOT_END or words[end - 1].lower_ in ("next", "front", "full", "his", "her")
    ):
        end -= 1
    return words[:end].text


def _cut_before(words: "Doc", place: int) -> str:
    """Without the phrase that holds the word at this place, or what follows. Empty if no phrase opens before it."""
    openings = [word.i for word in words[:place] if word.pos_ in _OPENS_A_DETAIL and word.lower_ != "of"]
    verb = main_verb(words)
    if not openings or (verb is not None and openings[-1] < verb.i):
        return ""
    end = openings[-1]
    if words[end - 1].tag_ in ("VBG", "VBN") and words[end - 1] != verb:  # "... looking at", "... surrounded by"
        end -= 1
    elif words[end - 1] == verb and verb.lemma_ in (
        "look",
        "listen",
        "be",
        "come",
        "put",
        "have",
    ):  # these say nothing alone
        return ""
    return _without_loose_end(words, end)


def _with_article(text: str) -> str:
    """A model may write as a telegram does: "Black dog sitting by a door"."""
    words = tagged(f"{text[0].lower()}{text[1:]}.")
    opening = list(takewhile(lambda word: word.tag_ in ("JJ", "NN"), words[:-1]))
    is_countable = bool(opening) and opening[-1].tag_ == "NN" and opening[-1].lower_ not in _UNCOUNTABLE
    if not is_countable or words[len(opening)].tag_ in ("NNS", "NNP"):
        return text
    return f"{'An' if text[0] in 'AEIO' else 'A'} {text[0].lower()}{text[1:]}"


def first_clause(answer: str) -> str:
    """In the simple present, with no full stop and no guess at age or race. Empty if it describes nothing."""
    text = answer.strip().strip('"*“” ')
    text = text[_OPENING.match(text).end() :]  # type: ignore[union-attr]
    was_cut_short = not re.search(r"[.!?]", text) and len(text.split()) > 20
    text = capitalised(_ASIDE.split(text)[0].strip())
    if _ABOUT_THE_TASK.search(text) or not text:
        return ""
    words = tagged(text)
    commas = [word.i for word in words[1:] if word.text == "," and words[word.i - 1].pos_ != "ADJ"]
    quotes = [word.i for word in words if word.is_quote and word.tag_ != "POS"]
    if commas:
        text = "" if words[0].pos_ == "ADP" else _without_loose_end(words, commas[0])
    elif quotes or was_cut_short:
        text = _cut_before(words, quotes[0] if quotes else len(words))
    for guess, instead in _GUESSES:
        text = guess.sub(instead, text)
    return simple_present(_with_article(capitalised(text))) if len(text.split()) > 1 else ""


def _lacks_article(noun: "Token") -> bool:
    """As in "a dog with stick"."""
    before = noun.doc[: noun.i].text
    return noun.tag_ == "NN" and noun.lower_ not in _UNCOUNTABLE and before.endswith((" with", " at", " front of"))


def _is_repeated(noun: "Token") -> bool:
    """As in "with laptops and a laptop". One man may well speak to another."""
    is_one_person = means_people(noun) and noun.tag_ == "NN"
    return not is_one_person and noun.lemma_ in [before.lemma_ for before in noun.doc[: noun.i]]


def _nouns(text: str) -> set[str]:
    return {word.lemma_.lower() for word in tagged(text) if word.pos_ in ("NOUN", "PROPN")}


def borne_out(clause: str, other_answers: Sequence[str], story: str, read: str) -> str:
    """The clause as far as there is a second witness for it.

    A thing needs another answer or the story. A name needs both the story
    and an answer in which it was `read`. Anything accusing needs the story.
    """
    witnessed = set(uncased(" ".join([*other_answers, story])).split()).union(*map(_nouns, other_answers))
    words = tagged(clause)
    verb = main_verb(words)
    for word in words:
        accusing = _ACCUSING.match(clause, word.idx)
        is_name = (word.i > 0 and not word.text.islower() and word.is_alpha) or any(map(str.isdigit, word.text))
        name = word.text + _REST_OF_NAME.findall(clause[word.idx + len(word) :])[0]
        is_thing = word.pos_ == "NOUN" and (word.i + 1 == len(words) or words[word.i + 1].pos_ != "NOUN")
        is_thing = is_thing and not means_people(word) and word.lower_ not in _NO_THINGS and word != verb
        if (
            (accusing and accusing[0].lower() not in story.lower())
            or (is_name and not (holds(story, name) and holds(read, name)))
            or (is_thing and _lacks_article(word))
            or (word.pos_ == "NOUN" and _is_repeated(word))
            or (is_thing and witnessed.isdisjoint([word.lower_, word.lemma_.lower()]))
        ):
            return _cut_before(words, word.i)
    return clause


def without_guessed_role(clause: str, unprompted: Sequence[str]) -> str:
    """A story may tell of a scientist, but nothing shows that this is she. A role stays if the photo alone gave it."""
    subject = human_subject(clause)
    if subject is None or subject.noun in ANYONE or any(subject.noun in _nouns(answer) for answer in unprompted):
        return clause
    return ("A person" if subject.size == 1 else "People") + clause.removeprefix(subject.text)


def agreed_subject(clause: str, others: Sequence[str]) -> str:
    """Where the drafts differ on how many people there are or on their sex, the caption does not say."""
    subject = human_subject(clause)
    rivals = [rival for rival in map(human_subject, others) if rival]
    if subject is None or subject.noun not in ("man", "woman", "person", "people"):
        return clause
    rest = clause.removeprefix(subject.text)
    is_contradicted = any({subject.noun, rival.noun} == {"man", "woman"} for rival in rivals)
    if subject.size == 1:
        return f"A person{rest}" if is_contradicted else clause
    if any(rival.size not in (subject.size, None) for rival in rivals):
        return f"People{rest}"
    if subject.size in (2, 3) and any(rival.noun != subject.noun for rival in rivals):
        return f"{NUMBERS[subject.size - 1].capitalize()} people{rest}"
    return clause


def without_sex(clause: str) -> str:
    """For a photo of someone known, of whom the model's guess could only be wrong or needless."""
    subject = human_subject(clause)
    if subject and subject.size == 1 and subject.noun in ("man", "woman"):
        clause = f"A person{clause.removeprefix(subject.text)}"
    clause = re.sub(
        r" (?:behind|beside|next to|in front of|around|on|in) (?:him|his \w+|her(?: (?!and|with)\w+)?)\b", "", clause
    )
    return re.sub(r"\b(?:his|her)\b(?= \w)", "their", clause)
