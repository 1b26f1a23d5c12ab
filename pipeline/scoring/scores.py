"""Scores, and the reasons for those that could not be had."""

from dataclasses import dataclass, field
from statistics import fmean
from typing import TypeVar

from ..core.files import Format

RESULTS = Format("results", 2)  # covers the files beside it too; version 1 has one column of parts less
SCORES_FILE = "scores.json"
PARTS_FILE = "parts.safetensors"  # [test photos, runs, statistics.COLUMNS]

T = TypeVar("T")


@dataclass(frozen=True)
class Scores:
    values: dict[str, float] = field(default_factory=dict)
    absent: dict[str, str] = field(default_factory=dict)

    def __or__(self, other: "Scores") -> "Scores":
        return Scores(self.values | other.values, self.absent | other.absent)

    def only_present(self, by_metric: dict[str, T]) -> dict[str, T]:
        return {metric: value for metric, value in by_metric.items() if metric in self.values}


def mean_scores(runs: list[Scores]) -> Scores:
    """A metric that is absent from one run is absent from the mean."""
    absent = {metric: reason for run in runs for metric, reason in run.absent.items()}
    metrics = [metric for metric in runs[0].values if metric not in absent]
    return Scores({metric: fmean(run.values[metric] for run in runs) for metric in metrics}, absent)
