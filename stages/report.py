"""Gather the scores, write the reports, and print the table."""

from pathlib import Path

from pipeline.core.files import new_folder
from pipeline.results.gathering import ReportSettings, gather, prune, write_scores
from pipeline.results.index import write_index
from pipeline.results.score_tables import write_curves, write_tables
from pipeline.results.terminal import format_table
from stages.common import Params, run
from stages.folders import DATA, RESULTS

REPORTS = Path("reports")


def main(params: Params) -> None:
    systems = [*params.entries("systems"), *params.entries("outside")]
    settings = params.section("report", ReportSettings)
    prune(RESULTS, systems)
    report = gather(DATA / "corpus", RESULTS, systems, settings)
    write_scores(report, Path("metrics.json"), REPORTS / "scores.json")
    write_tables(report, REPORTS)
    with new_folder(REPORTS / "curves") as curves:
        write_curves(report, curves)
    write_index(report, DATA, RESULTS, settings.gallery, REPORTS / "index.html")
    print(format_table(report))
    print(f"Intervals, diagnostics and examples: {REPORTS / 'index.html'}")


if __name__ == "__main__":
    run(main)
