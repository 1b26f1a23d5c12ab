"""CIDEr of normalised captions, by pycocoevalcap, times 100."""

import numpy as np
from pycocoevalcap.cider.cider import Cider

from .scores import Scores


def cider_by_photo(captions: list[str], references: list[list[str]]) -> np.ndarray | None:
    # Its weights are inverse document frequencies, which are all 0 where the references are all alike.
    if len({frozenset(each) for each in references}) < 2:
        return None
    outputs = {row: [caption] for row, caption in enumerate(captions)}
    return 100 * Cider().compute_score(dict(enumerate(references)), outputs)[1]


def cider_scores(by_photo: np.ndarray | None, name: str = "cider") -> Scores:
    if by_photo is None:
        return Scores(absent={name: "needs at least two different references"})
    return Scores({name: float(by_photo.mean())})


def cider(captions: list[str], references: list[str], name: str = "cider") -> Scores:
    return cider_scores(cider_by_photo(captions, [[reference] for reference in references]), name)
