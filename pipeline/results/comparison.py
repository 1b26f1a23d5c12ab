"""One table from several runs: each system's mean and deviation over seeds, and a test over seeds and photos."""

from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import pandas as pd

from ..core.errors import NewscapError
from ..core.files import Format, digest
from ..core.settings import suggestion
from ..scoring.statistics import seeds_test
from .gathering import rounded
from .html_pages import write_page
from .labels import TITLES, p_value, setting, shown_metrics, with_deviation, with_interval
from .paper_tables import beside_published, paper_tables
from .printed_tables import PrintedTable, write_for_print
from .revisions import Result, Revision

COMPARISON = Format("comparison", 1)


@dataclass
class _Row:
    """One system under one choice of the settings that matter to it."""

    system: str
    revisions: list[Revision] = field(default_factory=list)

    @property
    def results(self) -> list[Result]:
        """A result that several revisions share counts once."""
        found = (revision.results[self.system] for revision in self.revisions)
        return list({result.identity: result for result in found}.values())

    @property
    def is_outside(self) -> bool:
        return any(key.startswith(f"outside.{self.system}.") for key in self.revisions[0].settings)

    def values_of(self, key: str) -> set[str]:
        return {revision.settings.get(key, "default") for revision in self.revisions}

    def shares_a_result_with(self, other: "_Row") -> bool:
        return not {result.identity for result in self.results}.isdisjoint(each.identity for each in other.results)


def _check_comparable(revisions: list[Revision]) -> None:
    first = revisions[0]
    for revision in revisions:
        if len({result.test for each in (first, revision) for result in each.results.values()}) > 1:
            keys = sorted({key for key, _ in first.settings.items() ^ revision.settings.items()})
            raise NewscapError(
                f"{first.name} and {revision.name} were scored on different test photos or under different protocols, "
                f"so they cannot share a table. They differ in {', '.join(keys[:8]) or 'no setting'}"
            )


def _rows_of(system: str, groups: list[list[Revision]]) -> list[_Row]:
    """Groups that share a result of this system differ in nothing that matters to it, so they make one row."""
    rows: list[_Row] = []
    for group in groups:
        row = _Row(system, [revision for revision in group if system in revision.results])
        for twin in [other for other in rows if other.shares_a_result_with(row)]:
            rows = [other for other in rows if other is not twin]
            row.revisions = twin.revisions + row.revisions
        if row.revisions:
            rows.append(row)
    return rows


def _labelled(rows: list[_Row]) -> dict[str, _Row]:
    """One system's rows, each named by the settings that tell it from the others."""
    if len(rows) == 1:
        return {rows[0].system: rows[0]}
    keys = sorted({key for row in rows for revision in row.revisions for key in revision.settings})
    fixed = [key for key in keys if all(len(row.values_of(key)) == 1 for row in rows)]
    telling = [key for key in fixed if any(row.values_of(key) != rows[0].values_of(key) for row in rows)]
    labels = [", ".join(f"{key}={min(row.values_of(key))}" for key in telling) for row in rows]
    if len(set(labels)) < len(rows) or len(telling) > 3:
        labels = [f"as in {row.revisions[0].name}" for row in rows]
    return {f"{row.system} ({label})": row for row, label in zip(rows, labels, strict=True)}


def _summary(row: _Row) -> dict[str, Any]:
    """A metric that is absent for one seed is absent from the mean."""
    scores = [result.scores for result in row.results]
    values = {key: [each[key] for each in scores] for key in scores[0] if all(key in each for each in scores)}
    return {
        "system": row.system,
        "seeds": sorted({revision.seed for revision in row.revisions}),
        "runs": len(scores),
        "scores": {metric: fmean(each) for metric, each in values.items()},
        "deviations": {metric: stdev(each) for metric, each in values.items() if len(each) > 1},
        "by_run": values,
    }


def _base(systems: dict[str, Any], against: str | None) -> str:
    """By val, so that the test split has no say in what is compared."""
    named = [label for label, row in systems.items() if against in (None, label, row["system"])]
    if not named:
        raise NewscapError(f"--against: there is no system {against}; {suggestion(against, list(systems))}")
    return max(named, key=lambda label: systems[label]["scores"].get("val_cider", 0))


def _notes(systems: dict[str, Any], outside: set[str]) -> list[str]:
    reasons: dict[str, list[str]] = {}
    for label, row in systems.items():
        if len(row["seeds"]) == 1 or (label in outside and row["runs"] == 1):
            reasons.setdefault("Run with one seed, so the variation between seeds is left out", []).append(label)
        elif row["runs"] == 1:
            reasons.setdefault("The same under every seed", []).append(label)
        if row["runs"] > len(row["seeds"]):
            reasons.setdefault("One seed gave different results, and each counts as a run", []).append(label)
    return [f"{reason}: {', '.join(labels)}." for reason, labels in reasons.items()]


def compare_revisions(revisions: list[Revision], against: str | None) -> dict[str, Any]:
    """Groups the revisions that differ only in their seed, and tests every row against one."""
    _check_comparable(revisions)
    by_settings: dict[str, list[Revision]] = {}
    for revision in revisions:
        by_settings.setdefault(digest(revision.settings), []).append(revision)
    groups = list(by_settings.values())
    names = dict.fromkeys(system for revision in revisions for system in revision.results)
    rows = {label: row for name in names for label, row in _labelled(_rows_of(name, groups)).items()}

    systems = {label: _summary(row) for label, row in rows.items()}
    base = _base(systems, against)
    articles = {label: [result.articles for result in row.results] for label, row in rows.items()}
    for label, system in systems.items():
        tests = {} if label == base else seeds_test(articles[label], articles[base])
        system["against"] = {metric: test for metric, test in tests.items() if metric in system["scores"]}

    differing = sorted(
        {key for group in groups for key, _ in group[0].settings.items() ^ groups[0][0].settings.items()}
    )
    comparison = {
        **revisions[0].measured_on,
        "groups": [
            {
                "revisions": {revision.name: revision.seed for revision in group},
                "settings": {key: group[0].settings.get(key, "default") for key in differing},
            }
            for group in groups
        ],
        "against": base,
        "systems": systems,
        "notes": _notes(systems, {label for label, row in rows.items() if row.is_outside}),
    }
    return rounded(comparison, 7)


def _text_rows(comparison: dict[str, Any]) -> list[list[str]]:
    """The table, with its header first."""
    metrics = shown_metrics(comparison)
    rows = [["System", "Runs", *(TITLES[metric] for metric in metrics), "CIDEr less the base's", "p"]]
    for label, system in comparison["systems"].items():
        test = system["against"].get("cider")
        difference = with_interval(test["difference"], test["interval"]) if test else "-"
        means = (with_deviation(system, metric) for metric in metrics)
        tested = ["base", "-"] if label == comparison["against"] else [difference, p_value(test)]
        rows.append([label, str(system["runs"]), *means, *tested])
    return rows


def _legend(comparison: dict[str, Any]) -> str:
    return (
        f"Mean ± standard deviation over training seeds. The base is {comparison['against']}; the 95% interval and p "
        "are over both seeds and test articles, and not corrected for the number of rows."
    )


def format_comparison(comparison: dict[str, Any]) -> str:
    """For a terminal."""
    header, *rows = _text_rows(comparison)
    table = pd.DataFrame([row[1:] for row in rows], index=[row[0] for row in rows], columns=header[1:])
    return "\n".join([setting(comparison), table.to_string(), "", _legend(comparison), *comparison["notes"]])


def write_comparison(comparison: dict[str, Any], folder: Path) -> None:
    rows = _text_rows(comparison)
    note = " ".join([f"{setting(comparison)}.", _legend(comparison), *comparison["notes"]])
    write_for_print(folder / "comparison", [PrintedTable(rows[0], {"": rows[1:]}, note), *paper_tables(comparison)])
    COMPARISON.write(folder / "comparison.json", comparison)
    about = {"setting": setting(comparison), "legend": _legend(comparison), "beside": beside_published(comparison)}
    write_page(folder / "comparison.html", "comparison.html", comparison=comparison, rows=rows, **about)
