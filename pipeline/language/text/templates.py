"""Template text (ICECAP, section 3.1): each name is one token, which stands for its type."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from .annotate import AnnotatedArticle, Passage
from .normalise import uncased

# spaCy's OntoNotes types. A name of any other type is read as ordinary words.
ENTITY_TYPES = (
    *("PERSON", "NORP", "FAC", "ORG", "GPE", "LOC", "PRODUCT", "EVENT", "WORK_OF_ART"),
    *("LAW", "LANGUAGE", "DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL"),
)
PLACEHOLDER = re.compile(f"<(?:{'|'.join(ENTITY_TYPES)})>")

# Quotes and brackets are left out: a model would open them and not close them.
_TOKEN = re.compile(r"'[sS]\b|[^\W_]+(?:(?:-|'(?![sS]\b))[^\W_]+)*|[.,;:!?&]")


class LabelledName(NamedTuple):
    text: str
    label: str


def plain_words(text: str) -> list[str]:
    return _TOKEN.findall(text.replace("’", "'"))


class Template(NamedTuple):
    tokens: list[str]  # with a placeholder for each name
    names: list[LabelledName]
    spelt_out: list[str]  # with each name as its words


def read_template(passage: Passage) -> Template:
    """An annotated sentence or caption. In a text in capitals, the words between names are lower-cased."""
    text = passage["text"]
    in_capitals = text.isupper()
    template = Template([], [], [])

    def add_words(start: int, end: int) -> None:
        found = plain_words(text[start:end].lower() if in_capitals else text[start:end])
        template.tokens.extend(found)
        template.spelt_out.extend(found)

    position = 0
    for entity in passage["entities"]:
        if entity["label"] in ENTITY_TYPES:
            add_words(position, entity["start"])
            name = LabelledName(text[entity["start"] : entity["end"]], entity["label"])
            template.tokens.append(f"<{name.label}>")
            template.names.append(name)
            template.spelt_out.extend(plain_words(name.text))
            position = entity["end"]
    add_words(position, len(text))
    return template


def detokenise(words: Iterable[str]) -> str:
    return re.sub(r" (?=[.,;:!?](?: |$)|'s\b)", "", " ".join(words))


def passages(article: AnnotatedArticle, headline: bool) -> list[Passage]:
    """The sentences of an annotated article as the template models number them. There is at least one."""
    with_headline = not article["sentences"] or (headline and article["headline"]["text"])
    return [article["headline"], *article["sentences"]] if with_headline else article["sentences"]


def serial_numbers(names: Iterable[LabelledName]) -> list[int]:
    """The 1 of PERSON-1: names are counted per type, in order of first appearance (section 3.2)."""
    numbers: dict[str, dict[str, int]] = {}
    serials = []
    for name in names:
        known = numbers.setdefault(name.label, {})
        serials.append(known.setdefault(uncased(name.text), len(known) + 1))
    return serials
