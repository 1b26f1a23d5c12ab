"""What every reader of a corpus format yields."""

from dataclasses import dataclass
from pathlib import Path

SYNTHETIC_MARK = "SYNTHETIC.txt"  # beside a manifest, it labels every score on that corpus

SPLIT_NAMES = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["val", "valid", "validation", "dev"], "val"),
    **dict.fromkeys(["test", "testing"], "test"),
}


@dataclass(frozen=True)
class SourcePhoto:
    file: Path | None
    url: str
    caption: str
    credit: str
    split: str | None


@dataclass(frozen=True)
class SourceArticle:
    id: str
    url: str
    headline: str
    body: str
    photos: list[SourcePhoto]
    place: str  # file and line, for messages
