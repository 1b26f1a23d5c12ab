"""The results table, for a terminal."""

from typing import Any

import pandas as pd

TITLES = {
    "val_cider": "val CIDEr",
    "cider": "CIDEr",
    "bleu4": "BLEU-4",
    "meteor": "METEOR",
    "rouge_l": "ROUGE-L",
    "spice": "SPICE",
    "entity_f1": "Entity F1",
}


def format_recall(name: str, split: str, recall: dict[str, Any]) -> str:
    ranks = list(recall["photo_to_caption"])
    rows = {direction.replace("_", " "): recall[direction] for direction in ("photo_to_caption", "caption_to_photo")}
    for kind in ("entities", "informative_words"):
        for way in ("retrieved", "first", "random") if kind in recall else ():
            rows[f"{kind.replace('_', ' ')} in the {way} k"] = {k: recall[kind][way][int(k) - 1] for k in ranks}
    table = pd.DataFrame(rows).T.add_prefix("k=").to_string(float_format="{:.1f}".format)
    return f"Retriever {name}: recall in percent on {split}\n{table}"


def format_table(report: dict[str, Any]) -> str:
    corpus, split, systems = report["corpus"], report["split"], report["systems"]
    scores = pd.DataFrame([system["scores"] for system in systems.values()], index=list(systems))
    table = scores.reindex(columns=list(TITLES)).dropna(axis="columns", how="all").rename(columns=TITLES)
    lines = [
        f"{corpus['name']}: {split['photos']['test']:,} test photos, {report['protocol']} protocol, scores x 100",
        *(["SYNTHETIC corpus: these scores say nothing about real news."] if corpus["synthetic"] else []),
        "",
        table.to_string(float_format="{:.2f}".format, na_rep="-"),
        "",
    ]
    for name, recall in report["retrieval"].items():
        lines += [format_recall(name, "test", recall["test"]), ""]
    absences: dict[tuple[str, str], list[str]] = {}
    for name, system in systems.items():
        for absence in system["absent"].items():
            absences.setdefault(absence, []).append(name)
    for (metric, reason), names in absences.items():
        which = "" if len(names) == len(systems) else f" for {', '.join(names)}"
        lines.append(f"No {TITLES.get(metric, metric)}{which}: {reason}")
    for kind, reasons in corpus["dropped"].items():
        lines += [f"Dropped {kind}, {reason}: {count:,}" for reason, count in reasons.items()]
    if unused := split["photos_in_no_split"]:
        lines.append(f"Dropped photos, in no split of the source's: {unused:,}")
    if corpus["failed"]:
        lines.append(f"Addresses that the crawl could not use: {corpus['failed']:,} of {corpus['addresses']:,}")
    if leaked := split["leaked_test_photos"]:
        lines.append(f"Test photos whose article shares its text or a photo with training: {leaked:,}")
    return "\n".join(lines)
