"""Filling a template's placeholders with the article's names.

Every method scores the places where names stand, and takes the best name of the placeholder's type.
ICECAP's matching and WAttIns score words; AttIns and CtxIns score sentences.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...language.text.normalise import uncased


class Candidate(NamedTuple):
    placeholder: int
    text: str
    place: int  # the index of its score


def choose_names(
    template: Sequence[int], candidates: Sequence[Candidate], scores: np.ndarray, repeat: bool
) -> list[str | None]:
    """A name for each token of the template that has a candidate. `scores` is [tokens, places].

    Ties go to the earlier candidate. Without `repeat`, a name comes again only when none other is left.
    """
    chosen: list[str | None] = []
    used: set[str] = set()
    for token, row in zip(template, scores, strict=True):
        fitting = [candidate for candidate in candidates if candidate.placeholder == token]
        fresh = [] if repeat else [candidate for candidate in fitting if uncased(candidate.text) not in used]
        best = max(fresh or fitting, key=lambda candidate: row[candidate.place], default=None)
        chosen.append(best.text if best else None)
        if best:
            used.add(uncased(best.text))
    return chosen


def cosines(vectors: np.ndarray, query: np.ndarray) -> np.ndarray:
    """CtxIns's score of each sentence; 0 for one that has no vector."""
    return vectors @ query / np.maximum(np.linalg.norm(vectors, axis=1) * np.linalg.norm(query), 1e-12)
