"""The results table, as Markdown, CSV and LaTeX; and the learning curves, for `dvc plots`."""

from pathlib import Path
from typing import Any

from .labels import TITLES, p_value, setting, shown_metrics, with_interval
from .paper_tables import paper_tables
from .printed_tables import PrintedTable, write_for_print
from .sheets import write_csv


def _results_table(report: dict[str, Any]) -> PrintedTable:
    metrics = shown_metrics(report)
    rows = [
        [
            name,
            *(with_interval(system["scores"].get(metric), system["intervals"].get(metric)) for metric in metrics),
            p_value(system["against"].get("cider")),
        ]
        for name, system in report["systems"].items()
    ]
    note = f"{setting(report)}. In brackets, 95% intervals; p is the paired test of CIDEr against {report['against']}."
    return PrintedTable(["System", *(TITLES[metric] for metric in metrics), "p"], {"": rows}, note)


def contradicted_table(report: dict[str, Any]) -> PrintedTable | None:
    if not (found := report.get("contradicted")):
        return None

    def row(name: str, share: dict[str, Any]) -> list[str]:
        kinds = ", ".join(f"{kind} {count:,}" for kind, count in share["kinds"].items())
        return [name, f"{share['percent']:.1f}", f"{share['captions']:,} of {found['photos']:,}", kinds or "-"]

    rows = [row(name, share) for name, share in found["systems"].items()]
    total = report["split"]["photos"]["test"]
    sample = "all" if found["photos"] == total else f"a seeded sample of {found['photos']:,} of the"
    note = (
        f"The finding of newscap's checker, and no person's, on {sample} {total:,} test photos: captions that the "
        "story or the photo's facts contradict. The references' share shows how often it objects to published ones. "
        "It cannot see the photo, passes what the story does not mention, and here leaves out outcomes such as who won."
    )
    header = ["System", "Contradicted, %", "Captions", "By kind"]
    return PrintedTable(header, {"": [*rows, row("The references", found["references"])]}, note)


def _csv_rows(report: dict[str, Any]) -> list[list[object]]:
    metrics = shown_metrics(report)
    tested = [metric for metric in metrics if any(metric in each["intervals"] for each in report["systems"].values())]
    about = {key: report[key] for key in ("protocol", "against")}
    about |= {
        "corpus": report["corpus"]["name"],
        "synthetic": report["corpus"]["synthetic"],
        "split": report["split"]["by"],
    }
    rows: list[list[object]] = [
        ["system", *metrics, *(f"{metric}_{end}" for metric in tested for end in ("low", "high", "p")), *about]
    ]
    for name, system in report["systems"].items():
        statistics = [
            value
            for metric in tested
            for value in [*system["intervals"].get(metric, ["", ""]), system["against"].get(metric, {}).get("p", "")]
        ]
        rows.append([name, *(system["scores"].get(metric, "") for metric in metrics), *statistics, *about.values()])
    return rows


def write_tables(report: dict[str, Any], folder: Path) -> None:
    tables = [_results_table(report), *paper_tables(report), contradicted_table(report)]
    write_for_print(folder / "results", [table for table in tables if table])
    write_csv(folder / "results.csv", _csv_rows(report))


def write_curves(report: dict[str, Any], folder: Path) -> None:
    # git cannot hold an empty folder, and a clone without it would rerun the report.
    for name, curve in (report["curves"] or {"none": {"epochs": []}}).items():
        columns = ("epoch", "train_loss", "val_loss")
        write_csv(
            folder / f"{name}.csv", [columns, *([epoch[key] for key in columns] for epoch in curve["epochs"])], mark=""
        )
