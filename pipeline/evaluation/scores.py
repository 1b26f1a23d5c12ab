"""Scores, and the reasons for those that could not be had."""

from dataclasses import dataclass, field

from pipeline.core.files import Format

RESULTS = Format("results", 1)  # covers the predictions beside the file too
SCORES_FILE = "scores.json"


@dataclass(frozen=True)
class Scores:
    values: dict[str, float] = field(default_factory=dict)
    absent: dict[str, str] = field(default_factory=dict)

    def __or__(self, other: "Scores") -> "Scores":
        return Scores(self.values | other.values, self.absent | other.absent)
