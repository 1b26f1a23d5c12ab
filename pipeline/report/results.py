"""Gathering every system's scores into metrics.json and reports/scores.json."""

from pathlib import Path
from typing import Any

from pipeline.core.files import Format, remove, write_json
from pipeline.core.records import CORPUS, CORPUS_SUMMARY
from pipeline.evaluation.scores import RESULTS, SCORES_FILE

REPORT = Format("report", 1)
# Few, so that `dvc exp show` stays readable.
HEADLINE_METRICS = ("val_cider", "cider", "bleu4", "meteor", "rouge_l", "entity_f1")


def prune(results: Path, systems: list[str]) -> None:
    """A removed system's folder would make a fresh clone, which lacks it, rerun the report."""
    for scores in results.glob(f"*/{SCORES_FILE}"):
        if scores.parent.name not in systems:
            remove(scores.parent)


def gather(corpus: Path, results: Path, systems: list[str]) -> dict[str, Any]:
    summary = CORPUS.read(corpus / CORPUS_SUMMARY)
    saved = {name: RESULTS.read(results / name / SCORES_FILE) for name in systems}
    first = saved[systems[0]]
    return {
        "corpus": {key: value for key, value in summary.items() if key not in ("format", "version")},
        "split": first["split"],
        "protocol": first["protocol"],
        "retrieval": {
            name: recall for result in saved.values() for name, recall in result.get("retrieval", {}).items()
        },
        "systems": {
            name: {"scores": _rounded(result["scores"], 6), "absent": result["absent"]}
            for name, result in saved.items()
        },
    }


def _rounded(scores: dict[str, float], digits: int) -> dict[str, float]:
    return {metric: round(value, digits) for metric, value in scores.items()}


def write_report(report: dict[str, Any], metrics_file: Path, scores_file: Path) -> None:
    REPORT.write(scores_file, report)
    metrics = {
        name: _rounded({key: system["scores"][key] for key in HEADLINE_METRICS if key in system["scores"]}, 2)
        for name, system in report["systems"].items()
    }
    write_json(metrics_file, metrics)
