"""A table of text, as Markdown and as LaTeX."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core.files import write_text

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"} | {char: f"\\{char}" for char in "&%$#_{}"}
_LATEX["±"] = r"$\pm$"


@dataclass(frozen=True)
class PrintedTable:
    header: list[str]
    groups: dict[str, list[list[str]]]  # rows, under the line that heads them, which may be empty
    note: str


def latex(text: str) -> str:
    return " ".join(text.translate(str.maketrans(_LATEX)).split())


def markdown(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|&$~])", r"\\\1", " ".join(text.split()))


def _as_markdown(table: PrintedTable) -> str:
    def line(cells: list[str]) -> str:
        return f"| {' | '.join(map(markdown, cells))} |"

    lines = [line(table.header), "| --- |" + " ---: |" * (len(table.header) - 1)]
    for heading, rows in table.groups.items():
        if heading:
            lines.append(f"| **{markdown(heading)}** |" + " |" * (len(table.header) - 1))
        lines += map(line, rows)
    return "\n".join([markdown(table.note), "", *lines, ""])


def _as_latex(table: PrintedTable) -> str:
    def line(cells: list[str]) -> str:
        return " & ".join(map(latex, cells)) + r" \\"

    body = []
    for heading, rows in table.groups.items():
        body.append(r"\midrule")
        if heading:
            body.append(rf"\multicolumn{{{len(table.header)}}}{{l}}{{\emph{{{latex(heading)}}}}} \\")
        body += map(line, rows)
    start = [r"\begin{table*}", r"\centering", r"\resizebox{\textwidth}{!}{%"]
    top = [rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}", r"\toprule", line(table.header)]
    end = [r"\bottomrule", r"\end{tabular}}", rf"\caption{{{latex(table.note)}}}", r"\end{table*}", ""]
    return "\n".join([*start, *top, *body, *end])


def write_for_print(stem: Path, tables: Sequence[PrintedTable]) -> None:
    """As Markdown and as LaTeX."""
    write_text(stem.with_suffix(".md"), "\n".join(map(_as_markdown, tables)))
    write_text(
        stem.with_suffix(".tex"), "\n".join([r"% Needs \usepackage{booktabs,graphicx}", *map(_as_latex, tables)])
    )
