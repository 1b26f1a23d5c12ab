"""Whether an article bears out the names in a caption."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from ..text.annotate import AnnotatedArticle, Passage, annotate_passages, entity_texts
from ..text.casing import read_usual_case, spacy_model_of
from ..text.normalise import fold_accents, uncased, words
from ..text.templates import PLACEHOLDER
from .finding import FoundName, find_names

_PROPER = ("PERSON", "GPE", "LOC", "FAC", "ORG")
_AFTER_A_TITLE = re.compile(r"\b(?:Mr|Mrs|Ms|Dr|Prof|Gen|Col|Maj|Capt|Lt|Lieut|Sgt|Adm|Gov|Sen|Rep|Rev|Hon)\.? (\w+)")


class CheckedName(NamedTuple):
    words: str  # as `uncased` gives them
    sentence: str | None


class Passages:
    """An annotated article, searched without regard to accents or punctuation."""

    def __init__(self, article: AnnotatedArticle) -> None:
        self._passages = [*article["sentences"], article["headline"]]
        texts = [passage["text"] for passage in self._passages]
        self._texts = [(text, f" {uncased(text)} ") for text in texts]
        self.text = "\n".join(padded for _, padded in self._texts)  # uncased, with a space on each side of every word
        written = {word for text in texts for word in words(text)}
        self.words = {word.lower() for word in written}
        self.capitalised = {word.lower() for word in written if not word.islower()}

    def proper_names(self) -> list[str]:
        """Uncased, the longest first."""
        names = (
            uncased(name)
            for passage in self._passages
            for name, entity in zip(entity_texts(passage), passage["entities"], strict=True)
            if entity["label"] in _PROPER
        )
        return sorted(dict.fromkeys(names), key=len, reverse=True)

    def holding(self, name: str, label: str = "") -> str | None:
        """The first sentence that has the name's words in a row; else the headline, if that has.

        A proper name needs a capital there, as "turkey" is not Turkey. A person's cannot span a comma.
        """
        gap = r"(?:[^\w,;]|_)+" if label == "PERSON" else r"[\W_]+"
        key = uncased(name)
        for text in (text for text, padded in self._texts if f" {key} " in padded):
            if label not in _PROPER:
                return text
            found = re.findall(rf"(?<![^\W_]){gap.join(key.split())}(?![^\W_])", fold_accents(text), re.IGNORECASE)
            if text.islower() or not all(map(str.islower, found)):
                return text
        return None


def _telling_capitals(caption: str) -> list[str]:
    """Its capitalised words that open no sentence. Where it is set like a title, only those after "Mr." or such."""
    inner = [word for sentence in re.split(r"[.!?:]\W* |[“\"(—]", caption) for word in words(sentence)[1:]]
    is_title = not any(word.islower() and len(word) > 3 for word in inner)
    telling = [*([] if is_title else inner), *_AFTER_A_TITLE.findall(fold_accents(caption))]
    return [word.lower() for word in telling if word[0].isupper() and len(word) > 1]


def begins_one_of(start: str, ordered: Sequence[str]) -> bool:
    place = bisect_left(ordered, start)
    return place < len(ordered) and ordered[place].startswith(start)


class NameCheck:
    """Stricter than the extractor that scores use, as a name that NER misses would otherwise pass."""

    def __init__(self, usual_case: Mapping[str, str], spacy_model: str) -> None:
        """`usual_case` is empty for a model that has no training text."""
        self.usual_case, self.spacy_model = usual_case, spacy_model
        self.ordinary_words = sorted(word for word, form in usual_case.items() if form.islower())

    @classmethod
    def from_casing(cls, folder: Path) -> Self:
        return cls(read_usual_case(folder), spacy_model_of(folder))

    def is_ordinary(self, word: str) -> bool:
        """Whether the training text mostly writes it in small letters. A word that it never has may be a name."""
        return self.usual_case.get(word, "").islower() or (len(word) == 1 and word.isalpha())

    def names(self, cases: Sequence[tuple[str, AnnotatedArticle]]) -> list[list[CheckedName]]:
        """In each (caption, annotated article), in the caption's order."""
        restored = find_names(cases, self.usual_case, self.spacy_model)
        captions = [PLACEHOLDER.sub(" ", caption) for caption, _ in cases]
        as_written = annotate_passages(captions, self.spacy_model)
        return [
            self._checked(found, written, Passages(article))
            for (_, article), found, written in zip(cases, restored, as_written, strict=True)
        ]

    def _checked(self, found: list[FoundName], written: Passage, passages: Passages) -> list[CheckedName]:
        text = f" {uncased(written['text'])} "
        labels = {uncased(name.text): name.label for name in found}
        # "Rose Hill" as written is a name, though its words are ordinary.
        suspects = {
            " ".join(parts): entity["label"]
            for name, entity in zip(entity_texts(written), written["entities"], strict=True)
            if entity["label"] in _PROPER
            and not (set(parts := uncased(name).split()) <= passages.words and passages.capitalised.intersection(parts))
        }
        if self.usual_case:  # without training text, only capitals tell a name from a word
            unknown = (word for word in text.split() if word not in passages.words and not self.is_ordinary(word))
            suspects |= dict.fromkeys(unknown, "")
        suspects |= {word: "ORG" for word in _telling_capitals(written["text"]) if word not in passages.capitalised}
        for name, label in suspects.items():
            if not any(f" {name} " in f" {known} " and (labels[known] in _PROPER or name != known) for known in labels):
                labels[name] = label
        # NER often misses in a short caption a name that it found in the article.
        for name in passages.proper_names():
            is_new = set(name.split()).isdisjoint(" ".join(labels).split())
            if is_new and f" {name} " in text and not self.is_ordinary(name) and passages.holding(name):
                labels[name] = ""
        ordered = sorted(filter(None, labels), key=lambda name: text.find(f" {name} "))
        return [CheckedName(name, passages.holding(name, labels[name])) for name in ordered]
