"""Where a system's score comes from, worked out from its saved predictions."""

from collections import Counter
from collections.abc import Callable
from statistics import fmean
from typing import Any

import numpy as np

from ..core.tables import Row
from .overlap import cider
from .scores import Scores
from .statistics import COLUMNS, by_article, metrics_of, paired_test

# ICECAP's Figure 3 groups articles so, by their sentences.
LENGTHS = {"1-10": range(11), "11-20": range(11, 21), "21+": range(21, 10**9)}
COVERAGE_BINS = 5


def name_diagnostics(rows: list[Row]) -> Scores:
    names = [name for row in rows for name in row["names"]]
    scores = cider([row["template"] for row in rows], [row["reference_template"] for row in rows], "template_cider")
    scores |= Scores({"names_per_caption": len(names) / len(rows)})
    if not names:
        return scores | Scores(absent={"unsupported_names": "no output holds a name"})
    return scores | Scores({"unsupported_names": 100 * fmean(not name["supported"] for name in names)})


def shuffle_cost(rows: list[Row], parts: np.ndarray, shuffled_ciders: np.ndarray) -> dict[str, object] | None:
    """The paired test of the CIDEr that is lost when the photos are shuffled. `shuffled_ciders` is [photos, runs]."""
    shuffled, articles = parts.copy(), [row["article_id"] for row in rows]
    shuffled[..., COLUMNS.index("cider")] = shuffled_ciders
    return paired_test(by_article(parts, articles), by_article(shuffled, articles)).get("cider")


def _subset(rows: list[Row], parts: np.ndarray, wanted: Callable[[Row], bool]) -> dict[str, float]:
    """CIDEr keeps the whole split's weights, so that subsets can be compared."""
    chosen = parts[[wanted(row) for row in rows]]
    scores = metrics_of(chosen.sum(axis=0)) if len(chosen) else {}
    return {"photos": len(chosen), **{metric: float(value) for metric, value in scores.items()}}


def _recall_by_type(runs: list[list[Row]]) -> dict[str, dict[str, float]]:
    wanted: Counter[str] = Counter()
    found: Counter[str] = Counter()
    for name in (name for rows in runs for row in rows for name in row["reference_names"]):
        wanted[name["label"]] += 1
        found[name["label"]] += name["found"]
    return {
        label: {"names": count // len(runs), "recall": 100 * found[label] / count}
        for label, count in wanted.most_common()
    }


def _coverage_shares(runs: list[list[Row]]) -> list[float]:
    """Yang and Okazaki's Figure 3: the percent of captions in each fifth of Coverage_NE."""
    shares = [row["coverage"] for rows in runs for row in rows if row["coverage"] is not None]
    bins = Counter(min(int(share * COVERAGE_BINS + 1e-9), COVERAGE_BINS - 1) for share in shares)
    return [100 * bins[index] / len(shares) for index in range(COVERAGE_BINS)] if shares else []


def breakdowns(runs: list[list[Row]], parts: np.ndarray, leaked: set[str], absent: set[str]) -> dict[str, Any]:
    """`parts` is [photos, runs, statistics.COLUMNS]; `leaked` are the photos whose article is also in training."""

    def scores(wanted: Callable[[Row], bool]) -> dict[str, float]:
        return {key: value for key, value in _subset(runs[0], parts, wanted).items() if key not in absent}

    def within(span: range) -> Callable[[Row], bool]:
        return lambda row: row["article_sentences"] in span

    return {
        "by_article_sentences": {label: scores(within(span)) for label, span in LENGTHS.items()},
        "article_not_in_training": scores(lambda row: row["photo_id"] not in leaked),
        "entity_recall_by_type": _recall_by_type(runs),
        "coverage_ne_distribution": _coverage_shares(runs),
    }
