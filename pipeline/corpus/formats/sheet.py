"""The `csv` format: a row per photo, as a spreadsheet or a CMS saves it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import get_args

from pipeline.core.errors import NewscapError
from pipeline.core.files import digest
from pipeline.corpus.formats.reading import at, plain_line, published
from pipeline.corpus.formats.rows import Sheet
from pipeline.corpus.settings import Column
from pipeline.corpus.source import SourceArticle, SourcePhoto, local_file, one_line, split_named, tidy
from pipeline.crawl.extraction.captions import html_to_text

_ADVICE = "; corpus.columns maps other names, as in {body: Story, image: File}"


@dataclass
class _Story:
    """What the rows of one article say, apart from its long text."""

    photos: list[SourcePhoto] = field(default_factory=list)
    url: str = ""
    headline: str = ""
    split: str | None = None
    body_digest: str = ""
    place: str = ""  # of the row that gives its body


def _article_id(row: dict[str, str]) -> str:
    if row["article_id"]:
        return row["article_id"]
    text = (one_line(row["headline"]), one_line(row["body"]))
    return digest(text if row["body"] or not row["url"] else row["url"])[:16]


def _photo(row: dict[str, str], folder: Path) -> SourcePhoto:
    is_url = re.match("https?://", row["image"], re.IGNORECASE)
    file, url = (None, row["image"]) if is_url else (local_file(folder, row["image"]), "")
    return published(SourcePhoto(file, url, row["caption"], row["credit"], split_named(row["split"])))


def read_csv(manifest: Path, names: Mapping[Column, str]) -> Iterator[SourceArticle]:
    """An article's rows need not be adjacent, so the file is read once for the photos and again for the text."""
    titles: dict[str, str] = {column: names.get(column, column) for column in get_args(Column)}
    sheet = Sheet(manifest, titles, ["image", "caption", *names], _ADVICE)
    if "url" not in sheet.columns:
        sheet.require("body", titles=titles, advice=_ADVICE)

    def rows() -> Iterator[tuple[str, dict[str, str]]]:
        return ((place, dict.fromkeys(titles, "") | row) for place, row in sheet.rows())

    stories: dict[str, _Story] = {}
    for place, row in rows():
        story = stories.setdefault(_article_id(row), _Story(place=place))
        with at(place):
            if row["image"] or row["caption"]:
                story.photos.append(_photo(row, manifest.parent))
            story.split = story.split or split_named(row["split"])
            story.url, story.headline = story.url or row["url"], story.headline or row["headline"]
            body_digest = digest(one_line(row["body"])) if row["body"] else ""
            if body_digest and not story.body_digest:
                story.body_digest, story.place = body_digest, place
            elif body_digest and body_digest != story.body_digest:
                raise NewscapError(f"article {row['article_id']!r} has another body at {story.place}")

    for place, row in rows():
        story = stories[article_id := _article_id(row)]
        if place == story.place:
            photos = [replace(photo, split=photo.split or story.split) for photo in story.photos]
            body = tidy(html_to_text(row["body"]))
            yield SourceArticle(article_id, place, story.url, plain_line(story.headline), body, story.split, photos)
