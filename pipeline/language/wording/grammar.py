"""The little English that a caption needs beyond the parse: articles, and verbs in the simple present."""

import re
from typing import TYPE_CHECKING

from ..brief.dictionaries import person_noun
from ..brief.parsing import parse

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

COLLECTIVES = ("people", "crowd", "audience", "couple", "family", "team", "crew", "class")
# Nouns that photos often show, and that take no article.
_UNCOUNTABLE = re.compile(
    "water|snow|smoke|fire|food|grass|traffic|rain|ice|debris|rubble|soil|sand|mud|money|cash|paint|equipment|paper"
    "|coffee|tea|wood|rice|hair|land|fog|sunset|night|dawn|dusk|home|work|stage|court|school|practice|lunch|dinner"
    "|luggage|furniture|art|music|front|top|damage|aid|staff|police|someone|something|trash|rubbish|laundry|bread"
)
# To set such a word beside someone in a photo suggests that it is true of them.
GRAVE = re.compile(
    r"\b(?:accus|alleg|arrest|charge[ds]\b|convict|sentenc|suspect|murder|kill|shot\b|shoot|rap(?:e|ist)|abus|assault"
    r"|fraud|guilty|jail|prison|victim|indict|terror|stab[bs]|robb|steal|stole|theft|brib|corrupt|lawsuit|sue[sd]\b"
    r"|on trial|plead|missing|dead\b|die[sd]\b|death|illegal|illicit|unlawful|crim(?:e|inal)|felon|raid|traffick|smuggl"
    r"|addict|overdos|drunk|harass|punch|fight|attack|kiss|naked|gun|weapon|knife|handcuff|diagnos)",
    re.IGNORECASE,
)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def with_a(phrase: str) -> str:
    """With "a" or "an" before it."""
    return f"{'an' if re.match('[aeio]|u(?!n[i]|s[eu])|hour', phrase, re.IGNORECASE) else 'a'} {phrase}"


def lacks_article(noun: "Token") -> bool:
    """As in a telegram: "man with dog"."""
    has_one = any(child.dep_ in ("det", "poss", "nummod") for child in noun.children)
    return noun.tag_ == "NN" and not has_one and not _UNCOUNTABLE.fullmatch(noun.lower_)


def is_plural(noun: "Token") -> bool:
    return noun.tag_ in ("NNS", "NNPS") or noun.lower_ == "people" or bool(noun.conjuncts)


def means_people(noun: "Token") -> bool:
    is_collective = noun.lemma_.lower() in COLLECTIVES
    return noun.pos_ in ("NOUN", "PROPN") and (is_collective or bool(person_noun(noun.lemma_.lower())))


def subject_of(doc: "Doc") -> "Token | None":
    """That of the first sentence, if it has a verb with a tense."""
    root = next(iter(doc.sents)).root
    has_tense = any(word.tag_ in ("VBZ", "VBP", "VBD", "MD") for word in (root, *root.lefts))
    return next((child for child in root.lefts if child.dep_.startswith("nsubj")), None) if has_tense else None


def simple_present(verb: str, plural: bool) -> str:
    """Of "holding", "holds" or "hold"."""
    stand_in = "They are" if verb.endswith("ing") else "She" if verb.endswith("s") else "They"
    stem = parse(f"{stand_in} {verb} it.")[len(stand_in.split())].lemma_
    if stem in ("be", "have"):
        return {"be": ("is", "are"), "have": ("has", "have")}[stem][plural]
    if plural:
        return stem
    if re.search(r"(?:s|sh|ch|x|z|[^o]o)$", stem):
        return f"{stem}es"
    return re.sub(r"(?<=[^aeiou])y$", "ie", stem) + "s"
