"""CSV files that a spreadsheet opens as they are meant."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..core.files import write_text


def _as_cell(value: object) -> object:
    """A spreadsheet takes text that starts so for a formula; the apostrophe keeps it text."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(tuple("=+-@＝＋－＠")) else value


def write_csv(path: Path, rows: Iterable[Sequence[object]], mark: str = "\ufeff") -> None:
    """The byte-order mark is what makes Excel read UTF-8."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([_as_cell(value) for value in row] for row in rows)
    write_text(path, mark + text.getvalue())
