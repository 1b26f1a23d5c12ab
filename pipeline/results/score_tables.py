"""The results table, as Markdown, CSV and LaTeX; and the learning curves, for `dvc plots`."""

import re
from pathlib import Path
from typing import Any

from ..core.files import write_text
from .sheets import write_csv

TITLES = {
    "val_cider": "val CIDEr",
    "cider": "CIDEr",
    "bleu4": "BLEU-4",
    "meteor": "METEOR",
    "rouge_l": "ROUGE-L",
    "spice": "SPICE",
    "entity_f1": "Entity F1",
}
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"} | {char: f"\\{char}" for char in "&%$#_{}"}
_LATEX["±"] = r"$\pm$"


def latex(text: str) -> str:
    return " ".join(text.translate(str.maketrans(_LATEX)).split())


def markdown(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|&$~])", r"\\\1", " ".join(text.split()))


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


def _text_rows(report: dict[str, Any]) -> list[list[str]]:
    metrics = shown_metrics(report)
    rows = [
        [
            name,
            *(with_interval(system["scores"].get(metric), system["intervals"].get(metric)) for metric in metrics),
            p_value(system["against"].get("cider")),
        ]
        for name, system in report["systems"].items()
    ]
    return [["System", *(TITLES[metric] for metric in metrics), "p"], *rows]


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


def write_markdown(path: Path, rows: list[list[str]], note: str) -> None:
    """The first row is the header."""
    lines = [f"| {' | '.join(map(markdown, row))} |" for row in rows]
    lines.insert(1, "| --- |" + " ---: |" * (len(rows[0]) - 1))
    write_text(path, "\n".join([markdown(note), "", *lines, ""]))


def write_latex(path: Path, rows: list[list[str]], note: str) -> None:
    """The first row is the header, and the note is the table's caption."""
    body = [" & ".join(map(latex, row)) + r" \\" for row in rows]
    tabular = [
        rf"\begin{{tabular}}{{l{'r' * (len(rows[0]) - 1)}}}",
        r"\toprule",
        body[0],
        r"\midrule",
        *body[1:],
        r"\bottomrule",
    ]
    start = [
        r"% Needs \usepackage{booktabs,graphicx}",
        r"\begin{table*}",
        r"\centering",
        r"\resizebox{\textwidth}{!}{%",
    ]
    end = [r"\end{tabular}}", rf"\caption{{{latex(note)}}}", r"\end{table*}", ""]
    write_text(path, "\n".join([*start, *tabular, *end]))


def write_tables(report: dict[str, Any], folder: Path) -> None:
    rows = _text_rows(report)
    note = f"{setting(report)}. In brackets, 95% intervals; p is the paired test of CIDEr against {report['against']}."
    write_markdown(folder / "results.md", rows, note)
    write_latex(folder / "results.tex", rows, note)
    write_csv(folder / "results.csv", _csv_rows(report))


def write_curves(report: dict[str, Any], folder: Path) -> None:
    # git cannot hold an empty folder, and a clone without it would rerun the report.
    for name, curve in (report["curves"] or {"none": {"epochs": []}}).items():
        columns = ("epoch", "train_loss", "val_loss")
        write_csv(
            folder / f"{name}.csv", [columns, *([epoch[key] for key in columns] for epoch in curve["epochs"])], mark=""
        )
