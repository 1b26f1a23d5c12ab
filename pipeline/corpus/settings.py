"""Where a corpus is, and how to read it."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt

from pipeline.core.settings import Section

FormatName = Literal["auto", "jsonl", "csv", "urls", "goodnews", "nytimes800k", "visualnews", "breakingnews"]
Column = Literal[
    "article_id",
    "url",
    "headline",
    "body",
    "image",
    "caption",
    "credit",
    "split",
    "date",
    "people",
    "place",
    "photo_date",
    "note",
]


class CorpusSettings(Section):
    format: FormatName = "auto"
    path: str = Field(min_length=1)
    manifest: str | None = None
    columns: dict[Column, Annotated[str, Field(min_length=1)]] = Field(default_factory=dict)
    sample: PositiveInt | None = None
    photo_side: int = Field(default=256, ge=32, le=1024)
    fast_jpeg: bool = False

    @classmethod
    def at(cls, path: Path, columns: list[str], format_name: str = "auto") -> Self:
        """As a command line gives them: a folder or its manifest, and each column as NAME=TITLE."""
        where = {"path": str(path)} if path.is_dir() else {"path": str(path.parent), "manifest": path.name}
        titles = {name: title for name, _, title in (column.partition("=") for column in columns)}
        return cls.parse({**where, "format": format_name.lower(), "columns": titles}, "corpus")
