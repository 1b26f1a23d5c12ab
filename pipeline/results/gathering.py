"""Gathering every system's scores, with intervals and paired tests."""

from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from ..core.files import Format, remove, write_json
from ..core.records import CORPUS, CORPUS_SUMMARY
from ..core.settings import Section
from ..scoring.predictions import read_predictions
from ..scoring.scores import PARTS_FILE, RESULTS, SCORES_FILE, Scores
from ..scoring.statistics import by_article, intervals, paired_test, read_parts
from .contradictions import contradictions

REPORT = Format("report", 1)
# Few, so that `dvc exp show` stays readable.
HEADLINE_METRICS = ("val_cider", "cider", "bleu4", "meteor", "rouge_l", "entity_f1")
_SHARED = ("format", "version", "protocol", "tagger", "split", "corpus", "retrieval", "curves", "model_sha256")


class ReportSettings(Section):
    against: str | None = None
    gallery: int = Field(default=12, ge=0, le=500)
    checked_photos: int = Field(default=100, ge=0)


def idle_repeats(system: dict[str, Any]) -> str | None:
    """A warning for a system that is decoded several times though it draws nothing at random."""
    if system.get("repeats", 1) == 1 or system.get("shuffle_photos") or system.get("sentences") == "random":
        return None
    return (
        f"repeats: {system['repeats']} decodes the same weights again with nothing drawn at random, so it changes no "
        "caption. For a mean over training seeds, use `newscap compare`."
    )


def prune(results: Path, systems: list[str]) -> None:
    """A removed system's folder would make a fresh clone, which lacks it, rerun the report."""
    for scores in results.glob(f"*/{SCORES_FILE}"):
        if scores.parent.name not in systems:
            remove(scores.parent)


def rounded(value: Any, digits: int) -> Any:
    if isinstance(value, dict):
        return {key: rounded(entry, digits) for key, entry in value.items()}
    if isinstance(value, list):
        return [rounded(entry, digits) for entry in value]
    return round(value, digits) if isinstance(value, float) else value


def _best(saved: dict[str, Any], sums: dict[str, np.ndarray]) -> dict[str, Any] | None:
    """The system with the highest test CIDEr, and its lead over the next."""
    scored = [name for name in saved if "cider" in saved[name]["scores"]]
    match sorted(scored, key=lambda name: -saved[name]["scores"]["cider"]):
        case [best, second, *_]:
            return {"system": best, "next": second, "lead": paired_test(sums[best], sums[second]).get("cider")}
        case [only]:
            return {"system": only}
    return None


def gather(corpus: Path, results: Path, systems: list[str], settings: ReportSettings) -> dict[str, Any]:
    saved = {name: RESULTS.read(results / name / SCORES_FILE) for name in systems}
    # By val, so that the test split has no say in what is compared.
    against = settings.against or max(systems, key=lambda name: saved[name]["scores"].get("val_cider", 0))
    articles = [row["article_id"] for row in read_predictions(results / against / "test.jsonl")]
    sums = {name: by_article(read_parts(results / name / PARTS_FILE), articles) for name in systems}

    def entry(name: str) -> dict[str, Any]:
        present = Scores(saved[name]["scores"]).only_present
        return {
            **{key: value for key, value in saved[name].items() if key not in _SHARED},
            "intervals": present(intervals(sums[name])),
            "against": {} if name == against else present(paired_test(sums[name], sums[against])),
        }

    def merged(key: str) -> dict[str, Any]:
        return {name: value for result in saved.values() for name, value in result.get(key, {}).items()}

    report = {
        "corpus": {key: value for key, value in CORPUS.read(corpus / CORPUS_SUMMARY).items() if key not in _SHARED},
        "split": saved[against]["split"],
        "protocol": saved[against]["protocol"],
        "tagger": saved[against].get("tagger"),
        "against": against,
        "best": _best(saved, sums),
        "systems": {name: entry(name) for name in systems},
        "retrieval": merged("retrieval"),
        "curves": merged("curves"),
    }
    if settings.checked_photos:
        report["contradicted"] = contradictions(corpus, results, systems, settings.checked_photos)
    return rounded(report, 7)


def write_scores(report: dict[str, Any], metrics_file: Path, scores_file: Path) -> None:
    REPORT.write(scores_file, {key: value for key, value in report.items() if key != "curves"})
    metrics = {
        name: {key: system["scores"][key] for key in HEADLINE_METRICS if key in system["scores"]}
        for name, system in report["systems"].items()
    }
    write_json(metrics_file, rounded(metrics, 2))
