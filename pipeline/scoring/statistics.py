"""Bootstrap intervals and paired tests. All take articles as the unit, as an article's photos are not independent."""

from collections.abc import Iterator, Sequence
from math import lcm
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

# What each photo adds to the sums from which the four metrics follow.
COLUMNS = (
    *("photos", "cider", "rouge_l", "names_right", "names_written", "names_wanted", "length", "reference_length"),
    *(f"{kind}{order}" for kind in ("guessed", "matched") for order in range(1, 5)),
    "names_found",  # of those wanted. It differs from names_right only where repeats count
)
RESAMPLES = 2000
_CHUNK = 100


def read_parts(path: Path) -> np.ndarray:
    """A system's saved [photos, runs, COLUMNS]. Results of version 1 lack `names_found`, and counted no repeats."""
    parts = load_file(path)["parts"]
    if parts.shape[-1] < len(COLUMNS):
        return np.concatenate([parts, parts[..., [COLUMNS.index("names_right")]]], axis=-1)
    return parts


def metrics_of(sums: np.ndarray) -> dict[str, np.ndarray]:
    """From [..., runs, COLUMNS] to each metric's mean over the runs. BLEU's constants are pycocoevalcap's."""
    total = dict(zip(COLUMNS, np.moveaxis(sums, -1, 0), strict=True))
    precisions = [(total[f"matched{order}"] + 1e-15) / (total[f"guessed{order}"] + 1e-9) for order in range(1, 5)]
    ratio = (total["length"] + 1e-15) / (total["reference_length"] + 1e-9)
    precision = total["names_right"] / np.maximum(total["names_written"], 1e-9)
    recall = total["names_found"] / np.maximum(total["names_wanted"], 1e-9)
    values = {
        "cider": total["cider"] / total["photos"],
        "bleu4": 100 * np.prod(precisions, axis=0) ** 0.25 * np.exp(np.minimum(0, 1 - 1 / ratio)),
        "rouge_l": total["rouge_l"] / total["photos"],
        "entity_f1": 200 * precision * recall / np.maximum(precision + recall, 1e-9),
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


def student_tail(degrees: float) -> tuple[np.ndarray, np.ndarray]:
    """Values of t, and the chance of one as far from 0, by Student's distribution.

    With t = sqrt(degrees) * tan(angle), the density of the angle is cos(angle) ** (degrees - 1).
    """
    edges = np.linspace(0, np.pi / 2, 50_001)
    density = np.cos((edges[:-1] + edges[1:]) / 2) ** (degrees - 1)
    tail = np.cumsum(density[::-1])[::-1]
    return np.sqrt(degrees) * np.tan(edges[:-1]), tail / tail[0]


def _over_seeds(metric: str, sides: list[list[np.ndarray]], draws: list[np.ndarray]) -> dict[str, object]:
    """The test of one metric. `draws` has [RESAMPLES, seeds] for each side."""
    scores = [np.array([metrics_of(seed.sum(axis=0))[metric] for seed in side]) for side in sides]
    estimate = float(scores[0].mean() - scores[1].mean())
    from_articles = np.var(draws[0].mean(axis=1) - draws[1].mean(axis=1))
    variance, doubt = from_articles, from_articles**2 / (len(sides[0][0]) - 1)
    for observed, drawn in zip(scores, draws, strict=True):
        if (seeds := len(observed)) > 1:
            from_seeds = observed.var(ddof=1) / seeds
            # A seed's luck with single articles is in both variances, and must count once.
            in_both = (drawn - observed).var(axis=1, ddof=1).mean() / seeds
            variance += max(0, from_seeds - in_both)
            doubt += from_seeds**2 / (seeds - 1)
    if variance < 1e-18:
        return {"difference": estimate, "interval": [estimate, estimate], "p": float(abs(estimate) < 1e-9)}
    values, tail = student_tail(max(1, variance**2 / doubt))  # Welch and Satterthwaite's degrees of freedom
    margin = float(np.interp(0.05, tail[::-1], values[::-1]) * np.sqrt(variance))
    p = float(np.interp(abs(estimate) / np.sqrt(variance), values, tail))
    return {"difference": estimate, "interval": [estimate - margin, estimate + margin], "p": p}


def seeds_test(system: list[np.ndarray], other: list[np.ndarray]) -> dict[str, dict[str, object]]:
    """As `paired_test`, for the means of systems that were trained with one or more seeds each.

    It is Welch's t-test on the seeds' scores, with the variance from the choice of articles added.
    """
    if len(system[0]) < 2:
        return {}
    chunks = list(_resampled(*system, *other))
    tests = {}
    for metric in chunks[0][0]:
        draws = np.concatenate([np.stack([seed[metric] for seed in chunk], axis=1) for chunk in chunks])
        tests[metric] = _over_seeds(metric, [system, other], np.split(draws, [len(system)], axis=1))
    return tests
