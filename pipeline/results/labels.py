"""How every table names its scores, and writes its figures."""

from typing import Any

TITLES = {
    "val_cider": "val CIDEr",
    "cider": "CIDEr",
    "bleu4": "BLEU-4",
    "meteor": "METEOR",
    "rouge_l": "ROUGE-L",
    "spice": "SPICE",
    "entity_f1": "Entity F1",
}
NAME_TITLES = {
    "entity_precision": "Entity P",
    "entity_recall": "Entity R",
    "person_precision": "People P",
    "person_recall": "People R",
    "rare_noun_precision": "Rare nouns P",
    "rare_noun_recall": "Rare nouns R",
}
ALL_TITLES = TITLES | NAME_TITLES


def shown_metrics(report: dict[str, Any]) -> list[str]:
    return [metric for metric in TITLES if any(metric in system["scores"] for system in report["systems"].values())]


def setting(report: dict[str, Any]) -> str:
    """What every table says of its scores."""
    corpus, split = report["corpus"], report["split"]
    name = f"{corpus['name']} (SYNTHETIC)" if corpus["synthetic"] else corpus["name"]
    by = "the source's own split" if split["by"] == "given" else f"split by {split['by']}"
    return f"Corpus {name}, {by}, {split['photos']['test']:,} test photos, {report['protocol']} protocol, scores x 100"


def p_value(test: dict[str, Any] | None) -> str:
    return "-" if not test else "<0.001" if test["p"] < 0.001 else f"{test['p']:.3f}"


def with_interval(value: float | None, interval: list[float] | None) -> str:
    if value is None:
        return "-"
    return f"{value:.2f} [{interval[0]:.1f}, {interval[1]:.1f}]" if interval else f"{value:.2f}"


def with_deviation(system: dict[str, Any], metric: str) -> str:
    """Only a comparison over seeds has deviations."""
    mean, deviation = with_interval(system["scores"].get(metric), None), system.get("deviations", {}).get(metric)
    return mean if deviation is None else f"{mean} ± {deviation:.2f}"
