"""Whether an article bears out the names in a caption."""

from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pipeline.core.tables import Row
from pipeline.evaluation.names import find_names
from pipeline.text.annotate import annotate_passages, entity_texts
from pipeline.text.casing import read_usual_case, spacy_model_of
from pipeline.text.normalise import uncased
from pipeline.text.templates import PLACEHOLDER

_PROPER = ("PERSON", "GPE", "LOC", "FAC", "ORG")


class CheckedName(NamedTuple):
    words: str  # as `uncased` gives them
    sentence: str | None


class Passages:
    """An annotated article, searched without regard to case, accents or punctuation."""

    def __init__(self, article: Row) -> None:
        texts = [passage["text"] for passage in [*article["sentences"], article["headline"]]]
        self._texts = {f" {uncased(text)} ": text for text in texts}
        self.words = {word for padded in self._texts for word in padded.split()}

    def holding(self, name: str) -> str | None:
        """The first sentence that has the name's words in a row; else the headline, if that has."""
        wanted = f" {uncased(name)} "
        return next((text for padded, text in self._texts.items() if wanted in padded), None)


def begins_one_of(start: str, ordered: Sequence[str]) -> bool:
    place = bisect_left(ordered, start)
    return place < len(ordered) and ordered[place].startswith(start)


class NameCheck:
    """Stricter than the extractor that scores use, as a name that NER misses would otherwise pass."""

    def __init__(self, casing: Path) -> None:
        self.usual_case = read_usual_case(casing)
        self.spacy_model = spacy_model_of(casing)
        self.ordinary_words = sorted(word for word, form in self.usual_case.items() if form.islower())

    def is_ordinary(self, word: str) -> bool:
        """Whether the training text mostly writes it in small letters. A word that it never has may be a name."""
        return self.usual_case.get(word, "").islower() or (len(word) == 1 and word.isalpha())

    def names(self, cases: Sequence[tuple[str, Row]]) -> list[list[CheckedName]]:
        """In each (caption, annotated article), in the caption's order."""
        restored = find_names(cases, self.usual_case, self.spacy_model)
        captions = [PLACEHOLDER.sub(" ", caption) for caption, _ in cases]
        as_written = annotate_passages(captions, self.spacy_model)
        checked = []
        for (_, article), found, written in zip(cases, restored, as_written, strict=True):
            passages, text = Passages(article), f" {uncased(written['text'])} "
            names = [uncased(name.text) for name in found]
            # "Rose" as written is a name, though its word is ordinary.
            proper = [
                uncased(name)
                for name, entity in zip(entity_texts(written), written["entities"], strict=True)
                if entity["label"] in _PROPER and not set(uncased(name).split()) <= passages.words
            ]
            strays = [word for word in text.split() if word not in passages.words and not self.is_ordinary(word)]
            for name in [*proper, *strays]:
                if not any(f" {name} " in f" {known} " for known in names):
                    names.append(name)
            ordered = sorted(dict.fromkeys(filter(None, names)), key=lambda name: text.find(f" {name} "))
            checked.append([CheckedName(name, passages.holding(name)) for name in ordered])
        return checked
