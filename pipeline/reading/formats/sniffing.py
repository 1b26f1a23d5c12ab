"""Telling from a file's name and its first bytes which format it may hold."""

import re
from collections.abc import Callable
from enum import IntEnum
from pathlib import Path

from .wordpress_items import is_export

_SHEET_ENDINGS = (".csv", ".tsv", ".tab", ".txt")
_JSON_ENDINGS = (".json", ".jsonl", ".ndjson")


class Fit(IntEnum):
    """How well a file suits a format."""

    NONE = 0
    POSSIBLE = 1  # it is read so only if the user names the format
    LIKELY = 2


def named(*patterns: str) -> Callable[[Path], Fit]:
    """For a format whose file is known by its name, in any letter case, as in `named("*.nitf")`."""
    return lambda path: Fit.LIKELY if any(map(Path(path.name.lower()).match, patterns)) else Fit.NONE


def head_of(path: Path) -> bytes:
    """The start of a text file, without its comments, and with UTF-16 made to look like ASCII."""
    with path.open("rb") as file:
        return re.sub(rb"(?m)^[\xbb-\xff]*#.*\n", b"", file.read(4096).replace(b"\0", b"").lower())


def _only_urls(head: bytes) -> bool:
    rows = [row for line in head.splitlines()[1:-1] if (row := line.strip(b'",; '))]
    return (
        b"http" in head
        and all(row.startswith(b"http") and b" " not in row for row in rows)
        and b"," not in head.partition(b"\n")[0]
    )


def _is_list(path: Path) -> bool:
    """A sheet has a caption column; a bare list of addresses has none, whatever it is called."""
    head = head_of(path)
    before_addresses = head[: max(head.find(b"http"), 0) or None]
    return b"caption" not in before_addresses and (path.suffix.lower() == ".txt" or _only_urls(head))


def _json_head(path: Path) -> bytes:
    if path.suffix.lower() not in _JSON_ENDINGS:
        return b""
    with path.open("rb") as file:
        return file.read(2**20).replace(b"\0", b"")


def fits_csv(path: Path) -> Fit:
    if path.suffix.lower() not in _SHEET_ENDINGS:
        return Fit.NONE
    return Fit.POSSIBLE if _is_list(path) else Fit.LIKELY


def fits_urls(path: Path) -> Fit:
    if path.suffix.lower() in _SHEET_ENDINGS:
        return Fit.LIKELY if _is_list(path) else Fit.POSSIBLE
    return Fit.NONE if fits_wordpress(path) else named("*.xml", "*.rss", "*.atom", "*.xml.gz")(path)


def fits_wordpress(path: Path) -> Fit:
    return Fit.LIKELY if path.suffix.lower() in (".xml", ".wxr") and is_export(path) else Fit.NONE


def fits_jsonl(path: Path) -> Fit:
    head = _json_head(path)
    if b'"parsed_section"' in head:
        return Fit.POSSIBLE
    return Fit.LIKELY if b'"body"' in head.partition(b"\n")[0] else named("*.jsonl", "*.ndjson")(path)


def fits_nytimes800k(path: Path) -> Fit:
    if b'"parsed_section"' in _json_head(path):
        return Fit.LIKELY
    return Fit.POSSIBLE if fits_jsonl(path) else Fit.NONE


def fits_visualnews(path: Path) -> Fit:
    is_list = path.name.lower() == "data.json" and _json_head(path).lstrip(b"\xef\xbb\xbf \r\n\t").startswith(b"[")
    return Fit.LIKELY if is_list else Fit.NONE


def is_story(path: Path) -> bool:
    """A text file in which no line is only an address, and whose first line is no sheet's header."""
    if path.suffix.lower() != ".txt":
        return False
    head = head_of(path)
    is_list = re.search(rb"(?m)^\W*(https?://|www\.)\S+\s*$", head) and b". " not in head
    return not is_list and not re.search(
        rb"[,;|\t]\W*(caption|image|url)\b|\b(caption|image|url)\W*[,;|\t]", head[:300]
    )
