"""Minimum-risk choice: of several captions, the one that agrees best with all that the model might have written.

Where many captions are possible, the likeliest one is bland. Agreement is the overlap of rare phrases, as in CIDEr.
"""

import math
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pipeline.core.files import Format
from pipeline.text.normalise import uncased

PHRASES = Format("phrase counts", 1)
_ORDERS = range(1, 5)
_LENGTH_SPREAD = 6  # words


def _phrases(words: list[str], order: int) -> Counter[str]:
    return Counter(" ".join(words[start : start + order]) for start in range(len(words) - order + 1))


def count_phrases(captions: Iterable[str], path: Path) -> None:
    """Saves in how many of the captions each phrase stands, if in several."""
    texts = [uncased(caption).split() for caption in captions]
    counts = Counter(phrase for words in texts for order in _ORDERS for phrase in _phrases(words, order))
    PHRASES.write(path, {"captions": len(texts), "counts": {key: count for key, count in counts.items() if count > 1}})


class _Weighted(NamedTuple):
    length: int
    phrases: list[dict[str, float]]  # by order
    norms: list[float]


def _agreement(caption: _Weighted, other: _Weighted) -> float:
    cosines = (
        sum(min(weight, theirs[key]) * theirs[key] for key, weight in own.items() if key in theirs)
        / (norm * their_norm)
        for own, theirs, norm, their_norm in zip(
            caption.phrases, other.phrases, caption.norms, other.norms, strict=True
        )
        if norm and their_norm
    )
    return sum(cosines) * math.exp(-((caption.length - other.length) ** 2) / (2 * _LENGTH_SPREAD**2))


class Consensus:
    def __init__(self, path: Path) -> None:
        saved = PHRASES.read(path)
        self._captions, self._counts = saved["captions"] + 1, saved["counts"]

    def _weighted(self, caption: str) -> _Weighted:
        words = uncased(caption).split()
        phrases = [
            {key: count * math.log(self._captions / self._counts.get(key, 1)) for key, count in found.items()}
            for found in (_phrases(words, order) for order in _ORDERS)
        ]
        return _Weighted(len(words), phrases, [math.hypot(*weights.values()) for weights in phrases])

    def ranked(self, samples: list[str]) -> list[str]:
        """Each different sample, the one that agrees best with the others first."""
        weighted = {caption: self._weighted(caption) for caption in samples}

        def support(caption: str) -> float:
            own = weighted[caption]
            return sum(_agreement(own, weighted[other]) for other in samples) - _agreement(own, own)

        return sorted(weighted, key=support, reverse=True)
