"""The papers' bar charts, as tables with a bar in each cell. A row is a system, so none is told by its colour."""

from dataclasses import dataclass
from typing import Any

from ..scoring.diagnostics import COVERAGE_BINS, LENGTHS
from .words import NAME_TYPES

Values = list[float | None]  # None where there is nothing to measure

_SHOWN_TYPES = 6


@dataclass(frozen=True)
class Bars:
    title: str
    columns: list[tuple[str, str]]  # each one's title, and what it counts
    rows: dict[str, Values]

    @property
    def longest(self) -> float:
        return max((abs(value) for row in self.rows.values() for value in row if value), default=1)


def _by_length(system: dict[str, Any]) -> Values:
    return [system["by_article_sentences"][label].get("cider") for label in LENGTHS]


def _retrieval_gains(systems: dict[str, Any]) -> dict[str, Values]:
    """For each system that reads random sentences, what its twin gains by retrieving them."""

    def twin(settings: dict[str, Any]) -> dict[str, Any]:
        return {**settings, "sentences": None, "repeats": None}

    return {
        f"{name} over {other}": [
            None if score is None or base is None else score - base
            for score, base in zip(_by_length(system), _by_length(random), strict=True)
        ]
        for name, system in systems.items()
        for other, random in systems.items()
        if (system["system"].get("sentences"), random["system"].get("sentences")) == ("retrieved", "random")
        and twin(system["system"]) == twin(random["system"])
    }


def bar_tables(systems: dict[str, Any]) -> list[Bars]:
    """Those that have anything to show."""
    first = next(iter(systems.values()))
    types = dict(list(first["entity_recall_by_type"].items())[:_SHOWN_TYPES])
    lengths = [
        (f"{label} sentences", f"{first['by_article_sentences'][label]['photos']:,} photos") for label in LENGTHS
    ]
    step = 100 // COVERAGE_BINS
    tables = [
        Bars(
            "The percent of the references' names that a system wrote, for the commonest types. "
            "A name's type is a tagger's guess",
            [(NAME_TYPES.get(label, label), f"{found['names']:,} names") for label, found in types.items()],
            {
                name: [system["entity_recall_by_type"].get(label, {}).get("recall") for label in types]
                for name, system in systems.items()
            },
        ),
        Bars(
            "The percent of captions by their coverage of the reference's names, as in Yang and Okazaki's Figure 3",
            [(f"{start}–{start + step}%", "of the names") for start in range(0, 100, step)],
            {name: shares for name, system in systems.items() if (shares := system["coverage_ne_distribution"])},
        ),
        Bars("CIDEr by the article's length", lengths, {name: _by_length(system) for name, system in systems.items()}),
        Bars(
            "The CIDEr that retrieval gains over random sentences, as in ICECAP's Figure 3",
            lengths,
            _retrieval_gains(systems),
        ),
    ]
    return [table for table in tables if table.rows and table.columns]
