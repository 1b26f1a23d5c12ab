"""Making a model's output fit to print, with names as their article spells them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import pairwise

from ..language.text.annotate import AnnotatedArticle, entity_texts
from ..language.text.casing import ArticleCase
from ..language.text.normalise import WORD, cased, uncased

_JOINS = re.compile(r"[-–'’.,:/&]|[.,] | & ")  # what may stand between the words of a name or a number


class _Text:
    """Words, and the gaps before, between and after them."""

    def __init__(self, text: str) -> None:
        text = unicodedata.normalize("NFC", text)
        self.words: list[str] = WORD.findall(text)
        self.gaps: list[str] = WORD.split(text)
        self.keys = list(map(uncased, self.words))

    def places(self, keys: list[str]) -> list[int]:
        return [start for start in range(len(self.keys)) if keys and self.keys[start : start + len(keys)] == keys]

    def __str__(self) -> str:
        return "".join(gap + word for gap, word in zip(self.gaps, [*self.words, ""], strict=True))


def as_written(name: str, caption: str) -> str:
    """The stretch of the caption that holds the name's words."""
    text, keys = _Text(caption), uncased(name).split()
    for start in text.places(keys):
        end = start + len(keys)
        return "".join(map(str.__add__, ["", *text.gaps[start + 1 : end]], text.words[start:end]))
    return name


def _restore_accents(caption: _Text, passages: list[_Text]) -> None:
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for word in (word for passage in passages for word in passage.words):
        spellings[cased(word)][word] += 1
    caption.words = [spellings[word].most_common(1)[0][0] if word in spellings else word for word in caption.words]


def _restore_joins(caption: _Text, passages: list[_Text]) -> None:
    """ "O Brien" and "1 000" regain what the article has between those words."""
    joins: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for passage in passages:
        for pair, gap in zip(pairwise(passage.keys), passage.gaps[1:], strict=False):
            joins[pair][gap] += 1
    for place, pair in enumerate(pairwise(caption.keys), start=1):
        usual = joins[pair].most_common(1)[0][0] if pair in joins else ""
        if caption.gaps[place] == " " and _JOINS.fullmatch(usual):
            caption.gaps[place] = usual
        elif caption.gaps[place] == " " and pair[1] == "s" and len(pair[0]) > 1:
            caption.gaps[place], caption.words[place] = "'", "s"


def _restore_names(caption: _Text, names: list[str]) -> None:
    """Whole names last, and the longest last of all: they know of the "van" and the "Mc" that words alone do not."""
    for name in sorted(map(_Text, dict.fromkeys(names)), key=lambda name: len(name.words)):
        is_shouted = str(name).isupper() and len(name.words[0]) > 4
        for start in [] if is_shouted else caption.places(name.keys):
            end = start + len(name.words)
            if end - start > 1 or not (caption.words[start].islower() or str(name).isupper()):  # not "us" as "US"
                caption.words[start:end], caption.gaps[start + 1 : end] = name.words, name.gaps[1:-1]


def printable(output: str, article: AnnotatedArticle, usual_case: Mapping[str, str]) -> str:
    """An output that has capitals of its own keeps them, and only regains accents."""
    sources = [article["headline"], *article["sentences"]]
    caption, passages = _Text(output), [_Text(source["text"]) for source in sources]
    if output != output.lower() or not caption.words:
        _restore_accents(caption, passages)
        return str(caption)
    opens_sentence = [True, *("." in gap for gap in caption.gaps[1:-1])]
    caption.words = ArticleCase(article, usual_case).restore(caption.words)
    _restore_accents(caption, passages)
    _restore_joins(caption, passages)
    _restore_names(caption, [name for source in sources for name in entity_texts(source)])
    caption.words = [
        word.capitalize() if opens and word.islower() else word
        for word, opens in zip(caption.words, opens_sentence, strict=True)
    ]
    return re.sub(r"\b([A-Z]\.[A-Z])(?= )", r"\1.", str(caption))  # the last dot of "U.S."
