"""The `csv` format: a row per photo, as a spreadsheet or a CMS saves it."""

import csv
import re
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any, get_args

from pipeline.core.errors import NewscapError
from pipeline.core.files import digest
from pipeline.corpus.formats.reading import MAX_LINE_CHARACTERS, at, plain_line, published, text_lines
from pipeline.corpus.settings import Column
from pipeline.corpus.source import SourceArticle, SourcePhoto, local_file, one_line, split_named, tidy
from pipeline.crawl.extraction.captions import html_to_text

SEPARATORS = ",;\t|"
HEADER_LINES = 50  # a title or notes may stand above the header

csv.field_size_limit(MAX_LINE_CHARACTERS)


def _key(title: str) -> str:
    return re.sub(r"[\W_]+", "", title.casefold())


@dataclass
class _Header:
    line: int
    separator: str
    titles: list[str]
    positions: dict[str, int]

    @property
    def missing(self) -> list[str]:
        needed = ["image", "caption"] if "url" in self.positions else ["body", "image", "caption"]
        return [column for column in needed if column not in self.positions]


def _find_header(path: Path, names: Mapping[Column, str]) -> _Header:
    keys = {column: _key(names.get(column, column)) for column in get_args(Column)}
    candidates = [_Header(1, ",", [], {})]
    for number, line in enumerate(islice(text_lines(path), HEADER_LINES), start=1):
        for separator in SEPARATORS:
            titles = [title.strip() for title in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
            found = list(map(_key, titles))
            positions = {column: found.index(key) for column, key in keys.items() if key in found}
            candidates.append(_Header(number, separator, titles, positions))
    header = max(candidates, key=lambda each: (not each.missing, len(each.positions), -each.line, len(each.titles)))
    absent = [*header.missing, *(column for column in names if column not in header.positions)]
    if absent:
        wanted = ", ".join(dict.fromkeys(names.get(column, column) for column in absent))  # type: ignore[call-overload]
        raise NewscapError(
            f"{path}, line {header.line}: the header lacks {wanted}, "
            f"and has {', '.join(header.titles)[:200] or 'nothing'}; "
            "corpus.columns maps other names, as in {body: Story, image: File}"
        )
    for column, position in header.positions.items():
        if list(map(_key, header.titles)).count(keys[column]) > 1:
            raise NewscapError(f"{path}, line {header.line}: two columns are named {header.titles[position]}")
    return header


def _rows(path: Path, header: _Header, quoting: Any) -> Iterator[tuple[str, dict[str, str]]]:
    lines = islice(text_lines(path), header.line, None)
    # Between tabs a space is no padding, and a quote after it opens nothing.
    padded = header.separator != "\t"
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=padded, strict=True, quoting=quoting)
    titles = list(map(_key, header.titles))
    while True:
        place = f"{path}, line {header.line + reader.line_num + 1}"
        try:
            cells = next(reader, None)
        except csv.Error:
            raise _QuotingError(f'{place}: a quoted cell is not closed, or holds a " that is not doubled') from None
        if cells is None:
            return
        if any(cell.strip() for cell in cells[len(titles) :]):
            raise NewscapError(
                f"{place}: more cells than the header has; is a cell with {header.separator!r} unquoted?"
            )
        row = {column: tidy(cells[position]) for column, position in header.positions.items() if position < len(cells)}
        repeats_header = len(cells) == len(titles) and all(
            _key(cell[:100]) == title for cell, title in zip(cells, titles, strict=True)
        )
        if any(row.values()) and not repeats_header:
            yield place, dict.fromkeys(get_args(Column), "") | row


class _QuotingError(NewscapError):
    pass


def _quoting(path: Path, header: _Header) -> Any:
    """Databases write tab-separated text with no quoting, where a cell may well open with a quote."""
    if header.separator == "\t":
        try:
            deque(_rows(path, header, csv.QUOTE_MINIMAL), maxlen=0)
        except _QuotingError:
            return csv.QUOTE_NONE
    return csv.QUOTE_MINIMAL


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
    header = _find_header(manifest, names)
    quoting = _quoting(manifest, header)
    stories: dict[str, _Story] = {}
    for place, row in _rows(manifest, header, quoting):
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

    for place, row in _rows(manifest, header, quoting):
        story = stories[article_id := _article_id(row)]
        if place == story.place:
            photos = [replace(photo, split=photo.split or story.split) for photo in story.photos]
            body = tidy(html_to_text(row["body"]))
            yield SourceArticle(article_id, place, story.url, plain_line(story.headline), body, story.split, photos)
