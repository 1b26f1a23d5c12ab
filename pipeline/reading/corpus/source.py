"""What every reader of a corpus format yields, and the tidying that they share."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from ...core.errors import NewscapError
from ...core.story import Facts
from ...language.notes import part_note
from ..photos.listed_facts import repeats_caption

SYNTHETIC_MARK = "SYNTHETIC.txt"  # beside a manifest, it labels every score on that corpus

_SPLIT_NAMES = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["val", "valid", "validation", "dev"], "val"),
    **dict.fromkeys(["test", "testing"], "test"),
}
SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class SourcePhoto:
    file: Path | None = None
    url: str = ""
    caption: str = ""
    credit: str = ""
    split: str | None = None
    index: str | None = None  # the source's own number for it; by default, its position
    people: tuple[str, ...] = ()
    place: str = ""
    date: str = ""
    note: str = ""

    @property
    def given_facts(self) -> Facts:
        return Facts(self.people, self.place, self.date, self.credit, self.note)

    @property
    def facts(self) -> Facts:
        """A note that repeats the reference caption would give the answer away. Only its instructions are kept."""
        if not repeats_caption(self.note, self.caption):
            return self.given_facts
        return replace(self.given_facts, note="", instructions=part_note(self.note)[1])


@dataclass(frozen=True)
class SourceArticle:
    id: str
    place: str  # file and line, for messages
    url: str = ""
    headline: str = ""
    body: str = ""
    split: str | None = None  # for photos that the crawl finds
    photos: list[SourcePhoto] = field(default_factory=list)
    unusable: str | None = None  # the reader's reason for dropping it
    date: str = ""  # of publication, as the source writes it


def tidy(text: str) -> str:
    # Half an emoji, from a text cut short, would crash spaCy and pyarrow.
    return "\n".join(SURROGATE.sub("\ufffd", text).strip().splitlines())


def one_line(text: str) -> str:
    return " ".join(text.split())


def split_named(name: str) -> str | None:
    if name and name.lower() not in _SPLIT_NAMES:
        raise NewscapError(f"`split` must be train, val or test, not {name[:40]!r}")
    return _SPLIT_NAMES.get(name.lower())


def _loosely(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


@lru_cache(maxsize=64)
def _listing(folder: Path) -> dict[str, Path | None]:
    """None where two names differ only loosely."""
    found: dict[str, Path | None] = {}
    for path in folder.iterdir():
        found[_loosely(path.name)] = None if _loosely(path.name) in found else path
    return found


def local_file(folder: Path, name: str) -> Path | None:
    """Windows and macOS ignore a name's case and Unicode form, and a CMS writes spaces as %20."""
    if not name:
        return None
    written = folder / name.replace("\\", "/")
    with suppress(OSError, ValueError):
        if not written.exists():
            path = folder
            for part in Path(unquote(name.replace("\\", "/"))).parts:
                path = (
                    path / part
                    if (path / part).exists()
                    else _listing(path.resolve()).get(_loosely(part)) or path / part
                )
            return path if path.exists() else written
    return written
