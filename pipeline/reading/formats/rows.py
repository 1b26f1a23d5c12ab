"""The rows of a CSV or TSV file, as a spreadsheet or a database saves it."""

import csv
import re
import threading
from collections import deque
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from ...core.errors import NewscapError
from ..corpus.source import tidy
from .lines import MAX_LINE_CHARACTERS, say_once, text_lines
from .purpose import FOR_CORPUS, Purpose

SEPARATORS = ",;\t|"
HEADER_LINES = 50  # a title or notes may stand above the header

_LIMIT_LOCK = threading.Lock()


def _next_cells(reader: Iterator[list[str]]) -> list[str] | None:
    """The csv module has one limit of a cell's size for the whole process, so ours holds only for this call."""
    with _LIMIT_LOCK:
        usual_limit = csv.field_size_limit(MAX_LINE_CHARACTERS)
        try:
            return next(reader, None)
        finally:
            csv.field_size_limit(usual_limit)


def _explain(error: csv.Error) -> str:
    if "field limit" in str(error):
        return f'a cell is longer than {MAX_LINE_CHARACTERS:,} characters; if none should be, look for a stray "'
    return 'a quoted cell is not closed, or holds a " that is not doubled'


def title_key(title: str) -> str:
    """A remark in brackets, as in "Overlap (1-5)", is no part of it."""
    return re.sub(r"(?<=\w) *\([^()]*\)\s*$|[\W_]", "", title.casefold())


@dataclass(frozen=True)
class _Header:
    line: int
    separator: str
    titles: list[str]
    positions: dict[str, int]


class HeaderError(NewscapError):
    pass


class _QuotingError(NewscapError):
    pass


class Sheet:
    """`titles` maps each column that may be read to its title, in any case or spacing.

    `extras` are columns whose titles a sheet may well use for something else, so they are never the cause of an error.
    """

    def __init__(
        self,
        path: Path,
        titles: Mapping[str, str],
        needed: Collection[str],
        advice: str = "",
        purpose: Purpose = FOR_CORPUS,
        extras: Collection[str] = (),
    ) -> None:
        self._path, self._purpose, self._extras = path, purpose, extras
        keys = {column: title_key(title) for column, title in titles.items()}
        self._header = header = max(
            self._candidates(keys),
            key=lambda each: (set(needed) <= set(each.positions), len(each.positions), -each.line, len(each.titles)),
        )
        self.columns, self.width, self.titles = set(header.positions), len(header.titles), header.titles
        self.require(*needed, titles=titles, advice=advice)
        for column, position in list(header.positions.items()):
            if list(map(title_key, header.titles)).count(keys[column]) > 1:
                fault = f"{path}, line {header.line}: two columns are named {header.titles[position]}"
                if column not in extras:
                    raise NewscapError(fault)
                say_once(f"{fault}, so neither is read.")
                del header.positions[column]

        self._quoting: Any = csv.QUOTE_MINIMAL
        if header.separator == "\t":
            try:
                deque(self._rows(trying_quotes=True), maxlen=0)
            except _QuotingError:  # databases write tab-separated text unquoted, and a cell may open with a quote
                self._quoting = csv.QUOTE_NONE

    def require(self, *columns: str, titles: Mapping[str, str], advice: str) -> None:
        if absent := [titles[column] for column in dict.fromkeys(columns) if column not in self.columns]:
            found = ", ".join(self._header.titles)[:200] or "nothing"
            raise HeaderError(
                f"{self._path}, line {self._header.line}: the header lacks {', '.join(absent)}, and has {found}{advice}"
            )

    def _candidates(self, keys: Mapping[str, str]) -> Iterator[_Header]:
        yield _Header(1, ",", [], {})
        for number, line in enumerate(islice(text_lines(self._path, self._purpose), HEADER_LINES), start=1):
            for separator in SEPARATORS:
                cells = _next_cells(csv.reader([line], delimiter=separator, skipinitialspace=True)) or []
                titles = [title.strip() for title in cells]
                found = list(map(title_key, titles))
                yield _Header(
                    number,
                    separator,
                    titles,
                    {column: found.index(key) for column, key in keys.items() if key in found},
                )

    def rows(self) -> Iterator[tuple[str, dict[str, str]]]:
        """Each row's place, and its cells in the columns that the header has."""
        return self._rows(trying_quotes=False)

    def _rows(self, trying_quotes: bool) -> Iterator[tuple[str, dict[str, str]]]:
        header = self._header
        lines = islice(text_lines(self._path, self._purpose), header.line, None)
        # Between tabs a space is no padding, and a quote after it opens nothing.
        padded = header.separator != "\t"
        reader = csv.reader(
            lines, delimiter=header.separator, skipinitialspace=padded, strict=True, quoting=self._quoting
        )
        keys = list(map(title_key, header.titles))
        while True:
            place = f"{self._path}, line {header.line + reader.line_num + 1}"
            try:
                cells = _next_cells(reader)
            except csv.Error as error:
                if trying_quotes:
                    raise _QuotingError from None
                self._purpose.report(f"{place}: {_explain(error)}")
                continue
            if cells is None:
                return
            if any(cell.strip() for cell in cells[len(keys) :]):
                cause = f"is a cell with {header.separator!r} unquoted?"
                self._purpose.report(f"{place}: more cells than the header has; {cause}")
                continue
            cells = [*cells, *[""] * len(keys)][: len(keys)]
            row = {
                column: tidy(cells[position].replace("_x000D_", "")) for column, position in header.positions.items()
            }
            is_empty = not any(text for column, text in row.items() if column not in self._extras)
            repeats_header = all(title_key(cell[:100]) == key for cell, key in zip(cells, keys, strict=True))
            if not is_empty and not repeats_header:
                yield place, row
