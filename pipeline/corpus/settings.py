"""Where a corpus is, and how to read it."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from pipeline.core.settings import Section

FormatName = Literal["auto", "jsonl", "csv", "urls", "goodnews", "nytimes800k", "visualnews", "breakingnews"]
Column = Literal["article_id", "url", "headline", "body", "image", "caption", "credit", "split"]


class CorpusSettings(Section):
    format: FormatName = "auto"
    path: str = Field(min_length=1)
    manifest: str | None = None
    columns: dict[Column, Annotated[str, Field(min_length=1)]] = Field(default_factory=dict)
    sample: PositiveInt | None = None
    photo_side: int = Field(default=256, ge=32, le=1024)
    fast_jpeg: bool = False
