"""The `csv` format: a row per photo, as a spreadsheet or a CMS saves it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import get_args

from ...core.errors import NewscapError
from ...core.files import digest
from ..corpus.dates import read_days
from ..corpus.settings import COLUMNS_EXAMPLE, Column
from ..corpus.source import SourceArticle, SourcePhoto, local_file, one_line, split_named, tidy
from ..extraction.fragments import html_to_text
from .cells import row_per_photo, unescaped
from .lines import say_once
from .photo_text import people_in, plain_line, published
from .purpose import FOR_CORPUS, Purpose, at
from .rows import Sheet, title_key

_ADVICE = f"; map other titles with {COLUMNS_EXAMPLE}"
_FACT_COLUMNS = ("date", "people", "place", "photo_date", "note")
_PROSE_COLUMNS = ("headline", "body", "caption", "credit", "people", "place", "note")
_DATE_IN_FIGURES = re.compile(r"\d\d?[./-]\d\d?[./-]\d\d|\d{5}(?!\d)")  # or a spreadsheet's number of the day
_NO_VALUE = ("NULL", "\\N", "#N/A", "NaN", "nan")  # how databases and spreadsheets write an empty cell


@dataclass
class _Story:
    """What the rows of one article say, apart from its long text."""

    photos: list[SourcePhoto] = field(default_factory=list)
    url: str = ""
    headline: str = ""
    date: str = ""
    split: str | None = None
    body_digest: str = ""
    place: str = ""  # of the row that gives its body


def _with_ids(sheet: Sheet, purpose: Purpose) -> Iterator[tuple[str, str, dict[str, str]]]:
    """Each row's place, article and cells. A row with no body joins the story that it names, or the one above."""
    by_url: dict[str, str] = {}
    above, headline_above, skipped = "", "", purpose.skipped_rows()
    for place, cells in sheet.rows():
        if purpose.skipped_rows() > skipped:  # the row above was skipped, and the story before it is another one
            above, headline_above = digest(place)[:16], ""
        row = dict.fromkeys(get_args(Column), "") | {key: text for key, text in cells.items() if text not in _NO_VALUE}
        row |= {column: unescaped(row[column]) for column in _PROSE_COLUMNS}
        headline = one_line(row["headline"])
        if row["article_id"]:
            above = row["article_id"]
        elif row["url"] and not row["body"]:
            above = by_url.get(row["url"]) or digest(row["url"])[:16]
        elif row["body"] or not above or headline not in ("", headline_above) or not row["image"]:
            above = digest(headline, one_line(row["body"]))[:16]
        by_url[row["url"]] = above
        headline_above = headline if row["body"] else headline or headline_above
        yield place, above, row
        skipped = purpose.skipped_rows()


def _photo(row: dict[str, str], manifest: Path) -> SourcePhoto:
    image, file, url = row["image"], None, ""
    if re.match("https?://|//", image, re.IGNORECASE):
        url = f"https:{image}" if image.startswith("//") else image
    else:
        file = local_file(manifest.parent, image)
        if image.startswith("/") and (site := re.match("https?://[^/]+", row["url"], re.IGNORECASE)):
            url = site[0] + image  # a CMS's path on its own site
    photo = SourcePhoto(
        file=file,
        url=url,
        caption=row["caption"],
        credit=plain_line(row["credit"]),
        split=split_named(row["split"]),
        people=people_in(html_to_text(row["people"]), manifest),
        place=plain_line(row["place"]),
        date=one_line(row["photo_date"]),
        note=plain_line(row["note"]),
    )
    return published(photo)


def _open(manifest: Path, names: Mapping[Column, str], purpose: Purpose) -> Sheet:
    """`names` are the titles that the user gave. The other columns go by their own names."""
    taken = set(map(title_key, names.values()))
    unused = [] if purpose.reads_captions else ["caption"]
    extras = [column for column in (*_FACT_COLUMNS, *unused) if column not in names]
    titles: dict[str, str] = {
        column: names.get(column, column)
        for column in get_args(Column)
        if not (column in extras and title_key(column) in taken) and (column != "split" or purpose.needs_references)
    }
    needed = ["image", "caption"] if purpose.needs_references else ["image"]
    sheet = Sheet(
        manifest, titles, [*needed, *(column for column in names if column in titles)], _ADVICE, purpose, extras
    )
    if "url" not in sheet.columns:
        sheet.require("body", titles=titles, advice=_ADVICE)
    _tell_of_near_misses(sheet, titles, manifest)
    return sheet


def _tell_of_near_misses(sheet: Sheet, titles: Mapping[str, str], manifest: Path) -> None:
    """Other columns are ignored, which must not go unnoticed for one that is titled "Notes" or "Headlines"."""
    read = {title_key(title) for title in titles.values()}
    absent = [column for column in titles if column not in sheet.columns]
    for title in sheet.titles:
        if title_key(title) not in read and (close := get_close_matches(title.lower(), absent, 1, cutoff=0.8)):
            say_once(f"{manifest}: the column {title!r} is not read. If it is the {close[0]}, title it {close[0]}.")


def _plain_dates(written: set[str], manifest: Path) -> dict[str, str]:
    """Each date in figures, as 2024-03-25. A spreadsheet writes all in one way, so 25/04/2024 settles 03/04/2024."""
    in_figures = {date: date for date in sorted(written) if _DATE_IN_FIGURES.match(date)}
    try:
        return {date: day.isoformat() for date, day in read_days(in_figures).items()}
    except NewscapError:
        say_once(f"{manifest}: its dates do not show whether the day or the month comes first. Write 2024-03-25.")
        return {}


def read_csv(manifest: Path, names: Mapping[Column, str], purpose: Purpose = FOR_CORPUS) -> Iterator[SourceArticle]:
    """An article's rows need not be adjacent, so the file is read once for the photos and again for the text."""
    sheet = _open(manifest, names, purpose)
    stories: dict[str, _Story] = {}
    for place, article_id, row in _with_ids(sheet, purpose):
        story = stories.setdefault(article_id, _Story(place=place))
        with at(place, purpose):
            story.url, story.headline = story.url or row["url"], story.headline or row["headline"]
            story.date = story.date or one_line(row["date"])
            body_digest = digest(one_line(row["body"])) if row["body"] else ""
            if body_digest and not story.body_digest:
                story.body_digest, story.place = body_digest, place
            elif body_digest and body_digest != story.body_digest:
                raise NewscapError(f"article {row['article_id']!r} has another body at {story.place}")
            story.split = story.split or split_named(row["split"])
            if row["image"] or (row["caption"] and not row["url"] and purpose.reads_captions):
                rows = row_per_photo(row, manifest.parent, purpose.reads_captions)
                story.photos += [_photo(each, manifest) for each in rows]

    written = {date for story in stories.values() for date in (story.date, *(photo.date for photo in story.photos))}
    dates = {} if purpose.needs_references else _plain_dates(written, manifest)  # a corpus keeps them as written
    for place, article_id, row in _with_ids(sheet, purpose):
        story = stories[article_id]
        if place == story.place:
            photos = [
                replace(photo, split=photo.split or story.split, date=dates.get(photo.date, photo.date))
                for photo in story.photos
            ]
            date = dates.get(story.date, story.date)
            body = tidy(html_to_text(row["body"]))
            yield SourceArticle(
                article_id, place, story.url, plain_line(story.headline), body, story.split, photos, date=date
            )
