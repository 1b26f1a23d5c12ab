"""Finding what may be a person's name in parsed text, and where it starts after a title.

NER alone cuts many names short and takes a title or a verb for part of one. So names are read as runs of capitalised
words, and NER is one of several signs that a run is a person's.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .dictionaries import is_courtesy, is_first_name, is_particle, is_suffix, is_title, person_noun, plain

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token

IS_PERSON = 2.0  # the weight of signs from which a name is taken for a person's
_LONGEST_NAME = 7  # words
_HYPHENS = ("-", "‐", "‑")
_CAPITALISED = re.compile(r"(?:(?:a[dlnrstz]|el|d|l)[-'’])?(\w)")
_NICKNAME = re.compile(r" [\"“‘'(]([^\"”()]+?)[\"”’')](?= )")
_NEVER_IN_A_NAME = re.compile(r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|FILE|(?:Jan|Feb|Aug|Sept?|Oct|Nov|Dec)\.")
_HONOURS = re.compile(r"[KQ]C|[MOCDK]BE|MS?P|MEP|TD|Ph\.?D\.?|M\.?D\.?")
_THING = re.compile(
    r"(?:University|College|School|Institute|Academy|Hospital|Cent(?:er|re)|Museum|Library|Council|Court|Department"
    r"|Association|Foundation|Society|Union|Party|Group|Company|Club|Bank|Inc|Corp|Ltd|Co|LLC|County|City|Street|Road"
    r"|Avenue|Square|Bridge|Stadium|Arena|Airport|Station|Island|River|Act|Award|Prize|Cup|Festival|Fest|Conference"
    r"|Project|Program|Programme|Network|Night|Building|Theat(?:er|re)|Memorial|United|Province|District|Parish"
    r"|Commune|Township|Village)\.?"
)
_AGE_AFTER = re.compile(
    r"(?:, (?:aged?,? |now |then )?| \((?:aged? )?| aged )(\d{1,3})(?=[,)]|\.(?!\d)|$| and )(?!,\d)"
)
_KINDS_OF_PLACE = ("commune", "province", "district", "village", "county", "township", "neighborhood")
_SPEAKS = ("say", "tell", "urge", "argue", "testify", "insist", "ask", "admit", "believe", "remember")
_SPEECH = ("said", "says", "told", "added", "wrote", "explained", "recalled")


@dataclass(frozen=True, eq=False)
class Mention:
    span: "Span"  # the name alone, without a title
    weight: float  # of the signs that it is a person's

    @property
    def name(self) -> str:
        """Without a nickname in quotation marks, or the comma before "Jr."."""
        return _NICKNAME.sub("", self.span.text).replace(",", "")

    @property
    def nickname(self) -> str:
        found = _NICKNAME.search(self.span.text)
        return found[1] if found else ""

    @property
    def text_after(self) -> str:
        """The next few words of its sentence, with the space before them."""
        following = self.span.doc[self.span.end : min(self.span.sent.end, self.span.end + 16)]
        return (self.span[-1].whitespace_ + following.text).rstrip()

    @property
    def age_after(self) -> re.Match[str] | None:
        return _AGE_AFTER.match(self.text_after)


def word_at(token: "Token") -> "Span":
    """The whole of a word that spaCy cut at its hyphens."""
    doc, start, end = token.doc, token.i, token.i + 1

    def joins(index: int) -> bool:
        inside = 0 < index < len(doc) - 1 and doc[index].text in _HYPHENS
        return inside and not doc[index].whitespace_ and not doc[index - 1].whitespace_

    while joins(start - 1) or (start == token.i and joins(start)):
        start -= 1 if joins(start) else 2
    while joins(end) or joins(end - 1):
        end += 1 if joins(end - 1) else 2
    return doc[start:end]


def words_of(span: "Span") -> list["Span"]:
    words, index = [], span.start
    while index < span.end:
        words.append(word_at(span.doc[index]))
        index = words[-1].end
    return words


def _is_capitalised(word: "Span") -> bool:
    first = _CAPITALISED.match(word.text)
    if not (first and first[1].isupper()) or _NEVER_IN_A_NAME.fullmatch(word.text) or _HONOURS.fullmatch(word.text):
        return False
    is_function_word = word[0].is_stop and len(word) == 1 and word[0].pos_ != "PROPN"
    return not is_function_word or word.text in ("Will", "May", "Do") or re.fullmatch(r"[A-Z]\.", word.text) is not None


def _link_length(words: Sequence["Span"], at: int) -> int:
    """How many words from here on join two parts of one name: particles, a nickname, or the comma of ", Jr."."""
    texts = [word.text for word in words[at : at + 5]]
    if texts[0] == "," and len(texts) > 1 and is_suffix(texts[1]):
        return 1
    if texts[0] in "\"“‘'(" and words[at - 1][-1].whitespace_ and not words[at][-1].whitespace_:
        length = next((index + 1 for index in (2, 3) if texts[index : index + 1] and texts[index] in "\"”’')"), 0)
        length *= texts[1].istitle() if length else 0  # not the "(DCP)" that follows a title
    else:
        length = next((index for index, text in enumerate(texts) if not (text.islower() and is_particle(text))), 0)
        length *= texts[0] not in ("at", "an", "as", "'s", "’s", "bar", "bat")
    if not length or at + length >= len(words):
        return 0
    is_followed = _is_capitalised(words[at + length]) or (texts[0] in "\"“‘'(" and _link_length(words, at + length))
    return length if is_followed else 0


def capitalised_runs(sentence: "Span") -> Iterator[list["Span"]]:
    words, at = words_of(sentence), 0
    while at < len(words):
        end = at
        while end < len(words) and (step := _is_capitalised(words[end]) or (end > at and _link_length(words, end))):
            end += step
        if end > at:
            yield words[at:end]
        at = max(end, at + 1)


def _ends_title(run: Sequence["Span"], at: int) -> bool:
    """Whether the name starts after this word. "Hunter", "Baker" and "King" are names too."""
    word = run[at].text
    following = sum(not is_suffix(each.text) and each.text != "," for each in run[at + 1 :])
    if not following or not run[at][-1].whitespace_ or not (person_noun(word) or is_courtesy(word)):
        return False
    if (noun := person_noun(word)) and noun.group == "harmful" and not run[at][0].is_sent_start:
        return False  # it would be in small letters
    after_first_name = at > 0 and is_first_name(run[at - 1].text) and not person_noun(run[at - 1].text)
    if following > 1:
        return is_title(word) or not (after_first_name or (is_first_name(word) and len(run[at + 1].text) < 3))
    has_age = _AGE_AFTER.match(run[0].doc[run[-1].end : run[-1].end + 4].text)  # which follows a full name
    is_common = is_title(word) or is_courtesy(word) or run[at][-1].pos_ == "NOUN" or at > 0
    return word.endswith(".") or (
        is_common and not (after_first_name or is_first_name(word) or (has_age and not is_title(word)))
    )


def _name_in(run: list["Span"]) -> list["Span"]:
    run = run[max((at + 1 for at in range(len(run)) if _ends_title(run, at)), default=0) :]
    first, doc = run[0][0], run[0].doc
    # "Secretary of State Ann Lee": the title's last words are in the run.
    follows_title = first.i > 1 and doc[first.i - 1].text in ("of", "for") and doc[first.i - 2].is_title
    if follows_title and is_title(doc[first.i - 2].text) and len(run) > 2 and not is_first_name(run[0].text):
        starts = [at for at in range(1, len(run) - 1) if is_first_name(run[at].text) or run[at][0].ent_iob_ == "B"]
        return run[starts[0] if starts else len(run) - 2 :]
    if len(run) > 1 and not is_first_name(run[0].text) and not is_particle(run[0].text):
        # A sentence's first word, or a word for a party or a nation, before a name that NER saw start after it.
        is_ordinary = first.is_sent_start and first.pos_ in ("VERB", "ADV", "ADP", "SCONJ") and not first.is_oov
        is_apart = run[1][0].ent_iob_ == "B" and run[1][0].ent_type_ == "PERSON" and len(run) > 2
        if (is_ordinary and first.ent_type_ != "PERSON") or (is_apart and is_first_name(run[1].text)):
            return run[1:]
        if first.ent_type_ == "NORP" and len(run) > 2:
            return run[1:]
    return run


def _weight(words: Sequence["Span"]) -> float:
    doc, first, last = words[0].doc, words[0][0], words[-1][-1]
    before = word_at(doc[first.i - 1]) if not first.is_sent_start else doc[0:0]
    after = Mention(doc[first.i : last.i + 1], 0)
    labels = {token.ent_type_ for word in words for token in word}
    is_possessor = after.text_after.startswith(("'s", "’s"))
    has_title = before.text[:1].isupper() and (is_title(before.text) or is_courtesy(before.text))
    described = re.match(
        r", (?:an?|the|his|her|their) ((?:(?!who|of |at |in )[\w-]+(?![\w-]) ?){1,5})", after.text_after
    )
    signs = [
        (2.0, "PERSON" in labels),
        (1.0, len(words) > 1 and is_first_name(words[0].text)),
        (3.0, has_title),
        (2.0 if before.text.islower() else 1.0, bool(before.text and person_noun(before.text)) and not has_title),
        (3.0, bool(after.age_after) and last.ent_type_ not in ("DATE", "GPE")),
        (2.0, bool(re.match(r",? who\b|,? \(?(?:left|right|cent(?:er|re))[,)]", after.text_after))),
        (2.5, bool(described) and any(map(person_noun, described[1].split()[-2:] if described else []))),
        (1.5, before.text in _SPEECH or after.text_after.lstrip().startswith(_SPEECH)),
        (0.5, first.is_oov),
        (1.0, len(words) > 1 and first.is_oov and last.is_oov),
        (
            2.0,
            before.text == ","
            and first.i > 1
            and doc[first.i - 2].is_lower
            and bool(person_noun(doc[first.i - 2].text))
            and after.text_after[:1] in ",.",
        ),
        (1.0, last.dep_ == "nsubj" and last.head.lemma_ in _SPEAKS),
        (3.0, bool(after.nickname)),
        (-2.0, before.text in ("marked", "labeled", "labelled", "reading")),
        (-2.0, last.dep_ == "compound" and last.head.i == last.i + 1 and last.head.lower_ in _KINDS_OF_PLACE),
        (-2.0, last.pos_ == "NOUN" and len(words[-1]) > 1),  # "T-shirt"
        (-2.0, not person_noun(before.text or "-") and any(child.lower_ in ("a", "an", "my") for child in last.lefts)),
        (-1.0, "PERSON" not in labels and bool(labels - {""})),
        (-3.0, before.text.lower() in ("the", "a", "an")),
        (-2.0, before.text.lower() in ("in", "at", "near", "outside") and not is_possessor),
        (-5.0, any(_THING.fullmatch(word.text.removesuffix("s")) for word in words[1:] or words) and not has_title),
        (-2.0, last.tag_ == "NNPS" or (last.is_upper and not first.is_upper and not is_suffix(last.text))),
        (-4.0, is_title(last.text) and "PERSON" not in labels),
        (-5.0, any(char.isdigit() for word in words for char in word.text) or len(words) > _LONGEST_NAME),
    ]
    return sum(weight for weight, holds in signs if holds)


def _known_name_in(run: list["Span"], known: Sequence[Sequence[str]]) -> list["Span"]:
    """The end of the run, if it is a name that is known to be a person's."""
    words = [plain(word.text) for word in run]
    return next((run[-len(name) :] for name in known if len(name) > 1 and words[-len(name) :] == list(name)), [])


def find_mentions(doc: "Doc", known: Sequence[str] = ()) -> list[Mention]:
    """Every capitalised name, of whatever weight. Those in `known` are people's for certain."""
    known_words = sorted(([plain(word) for word in name.split()] for name in known), key=len, reverse=True)
    mentions = []
    for sentence in doc.sents:
        for run in capitalised_runs(sentence):
            guessed, certain = _name_in(run), _known_name_in(run, known_words)
            # "Mary Ann Lee" is not the "Ann Lee" who is known.
            is_longer = len(guessed) > len(certain) and is_first_name(guessed[0].text)
            words = certain if certain and not is_longer else guessed
            weight = 2 * IS_PERSON if words is certain else _weight(words)
            mentions.append(Mention(doc[words[0].start : words[-1].end], weight))
    return mentions
