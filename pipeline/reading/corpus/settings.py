"""Where a corpus is, and how to read it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt, field_validator

from ...core.errors import NewscapError
from ...core.settings import Section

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

COLUMNS_EXAMPLE = "corpus.columns ({body: Story})"
# What a message's opening key becomes for someone who gave a path and flags.
_FLAGS = {"path: ": "", "manifest: ": "", "format: ": "--format: ", "columns.": "--column ", "columns: ": "--column: "}
_OPENING_KEY = re.compile(rf"^corpus\.({'|'.join(map(re.escape, _FLAGS))})", re.MULTILINE)


@contextmanager
def naming_flags() -> Iterator[None]:
    """For a command, whose user has no params.yaml: an error in the block names flags in place of its keys."""
    try:
        yield
    except NewscapError as error:
        message = _OPENING_KEY.sub(lambda key: _FLAGS[key[1]], str(error))
        raise NewscapError(message.replace(COLUMNS_EXAMPLE, "--column body=Story")) from None


class CorpusSettings(Section):
    format: str = "auto"
    path: str = Field(min_length=1)
    manifest: str | None = None
    columns: dict[Column, Annotated[str, Field(min_length=1)]] = Field(default_factory=dict)
    sample: PositiveInt | None = None
    photo_side: int = Field(default=256, ge=32, le=1024)
    fast_jpeg: bool = False

    @field_validator("format")
    @classmethod
    def _is_listed(cls, name: str) -> str:
        from ..formats.catalogue import FORMATS  # the readers import this module

        if name != "auto" and name not in FORMATS:
            raise ValueError(f"should be auto or one of {', '.join(FORMATS)}, not {name[:40]!r}")
        return name

    @classmethod
    def at(cls, path: Path, columns: list[str], format_name: str = "auto") -> Self:
        """As a command line gives them: a folder or its manifest, and each column as NAME=TITLE."""
        where = {"path": str(path)} if path.is_dir() else {"path": str(path.parent), "manifest": path.name}
        if unclear := [column for column in columns if not column.partition("=")[2]]:
            raise NewscapError(f"--column {unclear[0]}: give a name and your title for it, as in --column body=Story")
        titles = {name.strip().lower(): title for name, _, title in (column.partition("=") for column in columns)}
        return cls.parse({**where, "format": format_name.lower(), "columns": titles}, "corpus")
