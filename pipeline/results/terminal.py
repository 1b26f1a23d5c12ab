"""Tables for a terminal."""

from typing import Any

import pandas as pd

from ..reading.corpus.split import split_notes
from .gathering import idle_repeats
from .labels import ALL_TITLES, TITLES, p_value, setting, with_interval
from .words import DIAGNOSTICS, HEADLINE_IS_FIRST, answer


def _format_recall(name: str, recall: dict[str, Any]) -> str:
    ranks = list(recall["photo_to_caption"])
    rows = {direction.replace("_", " "): recall[direction] for direction in ("photo_to_caption", "caption_to_photo")}
    for kind in ("entities", "informative_words"):
        for way in ("retrieved", "first", "random") if kind in recall else ():
            rows[f"{kind.replace('_', ' ')} in the {way} k"] = {k: recall[kind][way][int(k) - 1] for k in ranks}
    table = pd.DataFrame(rows).T.add_prefix("k=").to_string(float_format="{:.1f}".format)
    return f"Retriever {name}: recall in percent on test\n{table}\n{HEADLINE_IS_FIRST}"


def format_scores(result: dict[str, Any]) -> str:
    """Of `newscap score`."""
    rows = {}
    for metric, value in result.items():
        if isinstance(value, float):
            rows[metric] = {"score [95% interval]": with_interval(value, result["intervals"].get(metric))}
            if test := result.get("against", {}).get(metric):
                rows[metric] |= {"difference": with_interval(test["difference"], test["interval"]), "p": p_value(test)}
    heading = f"{result['file']}: {result['photos']:,} photos, {result['protocol']} protocol, scores x 100"
    absent = (f"No {metric}: {reason}" for metric, reason in result["absent"].items())
    return "\n".join([heading, pd.DataFrame(rows).T.to_string(na_rep=""), *absent])


def format_ratings(result: dict[str, Any]) -> str:
    def cell(rated: dict[str, Any]) -> str:
        return f"{with_interval(rated['mean'], rated['interval'])} n={rated['captions']:,}"

    rows = {
        name: {criterion: cell(rated) for criterion, rated in criteria.items()}
        for name, criteria in result["systems"].items()
    }
    rows["agreement (alpha)"] = {
        criterion: with_interval(alpha, None) for criterion, alpha in result["agreement"].items()
    }
    titles = {criterion: f"{criterion}, 1 to {len(levels)}" for criterion, levels in result["scales"].items()}
    table = pd.DataFrame(rows).T.reindex(columns=list(titles)).rename(columns=titles).to_string(na_rep="-")
    lines = [
        f"Raters: {result['raters']}. Captions rated: {result['rated']:,} of {result['captions']:,}",
        *(f"  {sheet['file']}: {sheet['answers']:,} of {sheet['questions']:,} answers" for sheet in result["sheets"]),
        table,
        "Each cell is a mean, its 95% interval and the number of captions rated. Higher is better.",
        "Alpha is 1 where raters always agree, and 0 where they agree only by chance.",
    ]
    return "\n".join([*lines, *(f"Warning: {warning}" for warning in result["warnings"])])


def format_table(report: dict[str, Any]) -> str:
    systems = report["systems"]
    scores = pd.DataFrame([system["scores"] for system in systems.values()], index=list(systems))
    table = scores.reindex(columns=list(TITLES)).dropna(axis="columns", how="all").rename(columns=TITLES)
    table["p"] = [p_value(system["against"].get("cider")) for system in systems.values()]
    legends = [f"p: the paired test of CIDEr against {report['against']}"]
    if found := report.get("contradicted"):
        table["Contradicted"] = [found["systems"][name]["percent"] for name in systems]
        legends.append(
            f"Contradicted: the percent of {found['photos']:,} captions that the checker says the story contradicts; "
            f"of the references, {found['references']['percent']:.2f}"
        )
    recalls = (_format_recall(name, recall["test"]) for name, recall in report["retrieval"].items())
    text = table.to_string(float_format="{:.2f}".format, na_rep="-")
    remarks = "\n".join([*legends, *notes(report)])
    return "\n\n".join([*recalls, f"{setting(report)}\n{text}", " ".join(answer(report)), remarks])


def notes(report: dict[str, Any]) -> list[str]:
    """What is absent from the scores, and from the corpus."""
    corpus, split, systems = report["corpus"], report["split"], report["systems"]
    lines = []
    absences: dict[tuple[str, str], list[str]] = {}
    for name, system in systems.items():
        for absence in system["absent"].items():
            absences.setdefault(absence, []).append(name)
    for (metric, reason), names in absences.items():
        which = "" if len(names) == len(systems) else f" for {', '.join(names)}"
        title = DIAGNOSTICS[metric][0].removesuffix(", %") if metric in DIAGNOSTICS else ALL_TITLES.get(metric, metric)
        lines.append(f"No {title}{which}: {reason}")
    lines += [f"In {name}, {idle}" for name, system in systems.items() if (idle := idle_repeats(system["system"]))]
    for kind, reasons in corpus["dropped"].items():
        lines += [f"Dropped {kind}, {reason}: {count:,}" for reason, count in reasons.items()]
    if corpus["failed"]:
        lines.append(f"Addresses that the crawl could not use: {corpus['failed']:,} of {corpus['addresses']:,}")
    return [*lines, *split_notes(split)]
