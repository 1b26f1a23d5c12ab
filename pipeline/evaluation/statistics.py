"""Bootstrap intervals and a paired test. Both take articles as the unit, as an article's photos are not independent."""

from collections.abc import Iterator, Sequence
from math import lcm

import numpy as np

# What each photo adds to the sums from which the four metrics follow.
COLUMNS = (
    *("photos", "cider", "rouge_l", "names_right", "names_written", "names_wanted", "length", "reference_length"),
    *(f"{kind}{order}" for kind in ("guessed", "matched") for order in range(1, 5)),
)
RESAMPLES = 2000
_CHUNK = 100


def metrics_of(sums: np.ndarray) -> dict[str, np.ndarray]:
    """From [..., runs, COLUMNS] to each metric's mean over the runs. BLEU's constants are pycocoevalcap's."""
    total = dict(zip(COLUMNS, np.moveaxis(sums, -1, 0), strict=True))
    precisions = [(total[f"matched{order}"] + 1e-15) / (total[f"guessed{order}"] + 1e-9) for order in range(1, 5)]
    ratio = (total["length"] + 1e-15) / (total["reference_length"] + 1e-9)
    values = {
        "cider": total["cider"] / total["photos"],
        "bleu4": 100 * np.prod(precisions, axis=0) ** 0.25 * np.exp(np.minimum(0, 1 - 1 / ratio)),
        "rouge_l": total["rouge_l"] / total["photos"],
        "entity_f1": 200 * total["names_right"] / np.maximum(total["names_written"] + total["names_wanted"], 1e-9),
    }
    return {metric: value.mean(axis=-1) for metric, value in values.items()}


def by_article(photos: np.ndarray, articles: Sequence[str]) -> np.ndarray:
    """From [photos, runs, COLUMNS] to [articles, runs, COLUMNS]."""
    names, rows = np.unique(articles, return_inverse=True)
    sums = np.zeros((len(names), *photos.shape[1:]))
    np.add.at(sums, rows, photos)
    return sums


def _resampled(*sides: np.ndarray) -> Iterator[list[dict[str, np.ndarray]]]:
    """The same draws for every system, and every time."""
    random, count = np.random.default_rng(0), len(sides[0])
    for _ in range(RESAMPLES // _CHUNK):
        weights = random.multinomial(count, np.full(count, 1 / count), _CHUNK).astype(float)
        yield [metrics_of(np.tensordot(weights, side, 1)) for side in sides]


def _middle(chunks: list[np.ndarray]) -> list[float]:
    return np.percentile(np.concatenate(chunks), [2.5, 97.5]).tolist()


def intervals(articles: np.ndarray) -> dict[str, list[float]]:
    """95% percentile intervals. A single article has none."""
    if len(articles) < 2:
        return {}
    draws = [metrics for (metrics,) in _resampled(articles)]
    return {metric: _middle([draw[metric] for draw in draws]) for metric in draws[0]}


def paired_test(system: np.ndarray, other: np.ndarray) -> dict[str, dict[str, object]]:
    """Each metric's difference, its 95% interval, and a two-sided p-value by approximate randomisation.

    If the systems are equally good, swapping their outputs for any articles gives as likely a result.
    """
    if len(system) < 2:
        return {}
    runs = lcm(system.shape[1], other.shape[1])
    system, other = (np.tile(side, (1, runs // side.shape[1], 1)) for side in (system, other))
    system_sums, other_sums = system.sum(axis=0), other.sum(axis=0)

    def differences(moved: np.ndarray | float) -> dict[str, np.ndarray]:
        left, right = metrics_of(system_sums + moved), metrics_of(other_sums - moved)
        return {metric: left[metric] - right[metric] for metric in left}

    observed, random = differences(0), np.random.default_rng(1)
    as_large = dict.fromkeys(observed, 0)
    for _ in range(RESAMPLES // _CHUNK):
        swaps = random.integers(2, size=(_CHUNK, len(system))).astype(float)
        for metric, swapped in differences(np.tensordot(swaps, other - system, 1)).items():
            as_large[metric] += int((np.abs(swapped) >= np.abs(observed[metric]) - 1e-9).sum())
    draws = list(_resampled(system, other))
    return {
        metric: {
            "difference": float(observed[metric]),
            "interval": _middle([left[metric] - right[metric] for left, right in draws]),
            "p": (as_large[metric] + 1) / (RESAMPLES + 1),
        }
        for metric in observed
    }
