"""The little grammar that a caption needs: its subject, and its verb in the simple present."""

import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from ..text.annotate import AnnotateSettings
from ..text.spacy_model import require_model

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc, Token

NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
ANYONE = frozenset({"man", "woman", "person", "people", "boy", "girl", "child", "kid", "lady", "couple", "individual"})
_ROLES = re.compile(
    r"\w+(?:ist|cian|man)|adult|athlete|attendee|baby|chef|coach|crowd|doctor|employee|farmer|fan|firefighter|friend"
    r"|graduate|guest|judge|leader|mayor|member|minister|nurse|officer|official|owner|participant|performer|player|presenter"
    r"|president|protester|researcher|runner|singer|soldier|speaker|student|teacher|teenager|visitor|volunteer|worker"
)
_IN_A_SUBJECT = ("DT", "JJ", "NN", "NNS", "NNP", "CD", "HYPH", "CC")
_OPENS_A_CLAUSE = ("that", "which", "who", "while", "as", "where")


class Subject(NamedTuple):
    """The people with whom a sentence opens."""

    text: str
    noun: str  # the last one, in the singular
    size: int | None  # None where it is several, and does not say how many


@cache
def _tagger() -> "Language":
    import spacy  # takes seconds

    return spacy.load(require_model(AnnotateSettings().model), exclude=["ner", "parser", "senter"])


def tagged(text: str) -> "Doc":
    """With each word's part of speech and dictionary form."""
    return _tagger()(text)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def without_capital(text: str) -> str:
    """For the middle of a sentence. A name keeps its capital."""
    return text if not text or tagged(text)[0].pos_ == "PROPN" else text[0].lower() + text[1:]


def without_full_stop(text: str) -> str:
    """The last dot of "U.S." or "Jr." stays."""
    return text if re.search(r"\b(?:[A-Z]\.[A-Z]|Jr|Sr|Inc|Co)\.$", text) else text.rstrip(". ")


def means_people(word: "Token") -> bool:
    noun = word.lemma_.lower()
    return word.pos_ == "NOUN" and (noun in ANYONE or bool(_ROLES.fullmatch(noun)))


def _is_plural(word: "Token") -> bool:
    return word.tag_ == "NNS" or word.lower_ in ("couple", "crowd")


def human_subject(text: str) -> Subject | None:
    """As "A man and a woman" or "Three young people". None if the sentence opens with anything else."""
    words = tagged(text)
    nouns: list[Token] = []
    for word in words:
        follows_noun = bool(nouns) and nouns[-1].i == word.i - 1
        if follows_noun and means_people(word):  # "a student volunteer" is one person
            nouns.pop()
        elif (word.tag_ not in _IN_A_SUBJECT and word.lower_ != "of") or (follows_noun and word.tag_ != "CC"):
            break
        if means_people(word):
            nouns.append(word)
    if not nouns:
        return None
    subject = words[: nouns[-1].i + 1]
    things = [word for word in subject if word.pos_ == "NOUN" and word not in nouns and word.lower_ != "group"]
    if any(word.nbor().pos_ != "NOUN" for word in things):
        return None  # "A dog and a man", "A statue of a woman"
    size: int | None = len(nouns)
    if any(map(_is_plural, nouns)):
        stated = [NUMBERS.index(word.lower_) + 1 for word in subject if word.lower_ in NUMBERS]
        size = stated[0] if stated and len(nouns) == 1 else None
    return Subject(subject.text, nouns[-1].lemma_.lower(), size)


def main_verb(words: "Doc") -> "Token | None":
    """The first verb that has a tense; failing that, an "-ing" that follows the subject."""
    participle = None
    for word in words:
        if word.lower_ in _OPENS_A_CLAUSE or word.text == ",":
            break
        if word.tag_ in ("VBZ", "VBP", "VBD", "MD"):
            return word
        is_after_subject = all(before.tag_ in _IN_A_SUBJECT or before.lower_ == "of" for before in words[: word.i])
        is_after_subject = is_after_subject and word.lower_ not in ("wearing", "setting")
        if word.tag_ == "VBG" and is_after_subject and (word.i == 0 or words[word.i - 1].pos_ in ("NOUN", "PROPN")):
            participle = word
    return participle


def _conjugated(verb: str, is_plural: bool) -> str:
    if is_plural:
        return "are" if verb == "be" else verb
    if verb in ("be", "have"):
        return "is" if verb == "be" else "has"
    if re.search(r"(?:s|sh|ch|x|z|[^o]o)$", verb):
        return f"{verb}es"
    return re.sub(r"(?<=[^aeiou])y$", "ie", verb) + "s"


def _is_participle(word: "Token") -> bool:
    """The tagger often takes the last word of "holding a cup and talking" for a noun."""
    return word.tag_ == "VBG" or word.lower_ in ("talking", "speaking", "smiling", "laughing", "working", "drinking")


def simple_present(text: str) -> str:
    """Turns "A man is holding a cup and smiling" into "A man holds a cup and smiles", as captions are written."""
    words = tagged(text)
    verb = main_verb(words)
    if verb is None or words[0].lower_ == "there":
        return text
    pieces = [word.text_with_ws for word in words]
    is_plural = any(_is_plural(word) or word.lower_ == "and" for word in words[: verb.i])
    if verb.lower_ in ("is", "are") and verb.i + 1 < len(words):
        following = words[verb.i + 1]
        if following.tag_ != "VBG" and following.lower_ != "gathered":
            return text
        if "full of" in words[: verb.i].text:  # "A room full of people are talking" has no true subject
            return "".join(pieces[: verb.i] + pieces[verb.i + 1 :])
        pieces[verb.i], is_plural, verb = "", verb.lower_ == "are", following
    elif verb.tag_ != "VBG" or "full of" in words[: verb.i].text:
        return text
    for word in words[verb.i :]:
        if word == verb or (words[word.i - 1].lower_ == "and" and _is_participle(word)):
            stem = tagged(f"They are {word.lower_} it")[2].lemma_  # where the tagger cannot take it for a noun
            pieces[word.i] = _conjugated(stem, is_plural) + word.whitespace_
        elif word.tag_ == "VBG" or word.text == "," or word.lower_ in _OPENS_A_CLAUSE:
            break  # an "and" from here on may join other things than the main verb
    return "".join(pieces)
