"""How much of a caption the top k sentences hold (ICECAP's Figure 4)."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from spacy.lang.en.stop_words import STOP_WORDS

from ...language.text.annotate import Passage, entity_texts
from ...language.text.normalise import uncased

LARGEST_K = 20


def _informative_words(caption: Passage) -> Iterable[str]:
    return (word for word in uncased(caption["text"]).split() if word not in STOP_WORDS and word != "s")


_KINDS: dict[str, Callable[[Passage], Iterable[str]]] = {
    "entities": lambda caption: map(uncased, entity_texts(caption)),
    "informative_words": _informative_words,
}


def _random_recall(holders: int, sentences: int) -> np.ndarray:
    """The exact chance, for each k, that k random sentences include one of `holders`."""
    drawn = np.arange(LARGEST_K)
    misses = np.clip(sentences - holders - drawn, 0, None) / np.clip(sentences - drawn, 1, None)
    return 1 - np.cumprod(misses) if holders else np.zeros(LARGEST_K)


def sentence_recall(cases: Iterable[tuple[Passage, list[Passage], list[int]]]) -> dict[str, Any]:
    """From each (caption, sentences, ranking): recall in percent for k = 1, 2, ..., and for the whole article."""
    ks = np.arange(1, LARGEST_K + 1)
    found = {kind: {way: np.zeros(LARGEST_K) for way in ("retrieved", "first", "random")} for kind in _KINDS}
    in_article, wanted = dict.fromkeys(_KINDS, 0), dict.fromkeys(_KINDS, 0)
    for caption, sentences, ranking in cases:
        texts = [f" {uncased(sentence['text'])} " for sentence in sentences]
        for kind, terms in _KINDS.items():
            for term in sorted(set(terms(caption))):
                wanted[kind] += 1
                if holders := [index for index, text in enumerate(texts) if f" {term} " in text]:
                    in_article[kind] += 1
                    found[kind]["retrieved"] += ks > min(map(ranking.index, holders))
                    found[kind]["first"] += ks > holders[0]
                    found[kind]["random"] += _random_recall(len(holders), len(texts))
    return {
        kind: {
            **{way: (100 * counts / total).round(2).tolist() for way, counts in found[kind].items()},
            "article": round(100 * in_article[kind] / total, 2),
        }
        for kind, total in wanted.items()
        if total
    }
