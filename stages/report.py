"""Gather the scores, and print them."""

from pathlib import Path

from pipeline.report.results import gather, prune, write_report
from pipeline.report.terminal import format_table
from stages.common import DATA, RESULTS, Params, run


def main(params: Params) -> None:
    systems = list(params.entries("systems"))
    prune(RESULTS, systems)
    report = gather(DATA / "corpus", RESULTS, systems)
    write_report(report, Path("metrics.json"), Path("reports") / "scores.json")
    print(format_table(report))


if __name__ == "__main__":
    run(main)
