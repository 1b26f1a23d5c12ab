"""The photos of a command line, a folder, a page or a manifest, each with its article."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..core.errors import NewscapError
from ..core.story import Facts, Story
from ..reading.corpus.settings import CorpusSettings, naming_flags
from ..reading.corpus.source import SourceArticle, SourcePhoto
from ..reading.formats import find_source
from ..reading.formats.purpose import ForCaptioning, ForChecking
from ..reading.metadata.sidecars import PHOTO_ENDINGS, RAW_ENDINGS
from ..reading.photos.folders import list_photos, one_per_shot
from ..reading.stories.story_files import STORY_ENDINGS
from .pages import Page, Web, fetched_page, is_saved_page, is_url, saved_page

NO_PHOTO = "no photo is named"


class Entry(NamedTuple):
    """A photo with its article, or the reason why there is none."""

    about: dict[str, str]  # `photo`, and `id` where the source has ids
    place: str  # in its source, for messages
    article: Any = None
    file: Path | None = None
    fetch: Callable[[], bytes] | None = None  # for a photo that has no file. Checking a caption needs no photo
    error: str | None = None
    facts: Facts = Facts()  # those that a manifest or a page gives
    caption: str = ""  # the one that it has there, which is never shown to a model
    raw: Path | None = None  # the RAW of the same shot
    is_published: bool = False  # found on a page, so it may be anyone's

    def photo(self) -> Path | bytes:
        if self.file:
            return self.file
        if not self.fetch:
            raise NewscapError(self.error or NO_PHOTO)
        return self.fetch()


@dataclass(frozen=True)
class Assignment:
    """All that one command works on. A manifest's rows are read as they are needed."""

    entries: Iterator[Entry]
    count: Callable[[], int | None]  # for a progress bar. None if only fetching pages would tell
    passed_over: list[tuple[Path, str]] = field(default_factory=list)  # what else its folders held
    is_one_photo: bool = False  # that the user named


def is_photo_name(name: str) -> bool:
    """Whether the name ends as a photo's does."""
    return Path(name).suffix.lower() in (*PHOTO_ENDINGS, *RAW_ENDINGS)


def _entry(photo: SourcePhoto, article: Any, about: dict[str, str], place: str, fetch: Callable[[], bytes]) -> Entry:
    file = photo.file if photo.file and (not photo.url or photo.file.is_file()) else None
    about = {**about, "photo": str(file or photo.url)}
    return Entry(about, place, article, file, fetch if photo.url else None, facts=photo.facts, caption=photo.caption)


def _named_entry(photo: SourcePhoto, article: Any, about: dict[str, str], place: str, web: Web, page: str) -> Entry:
    return _entry(photo, article, about, place, lambda: web.get(photo.url, True, page).body)


def _page_entries(page: Page, article: Any, about: dict[str, str], place: str, web: Web) -> list[Entry]:
    def entry(photo: SourcePhoto) -> Entry:
        def fetch() -> bytes:
            return page.inside.get(photo.url) or web.get(photo.url, False, "" if page.saved_as else page.name).body

        return _entry(photo, article, about, place, fetch)._replace(is_published=True)

    return [entry(photo) for photo in page.photos()]


def _row_entries(row: SourceArticle, web: Web) -> list[Entry]:
    about, article = {"id": row.id}, {"headline": row.headline, "body": row.body, "date": row.date}
    try:
        if row.unusable:
            raise NewscapError(row.unusable)
        if row.url and not (row.body and row.photos):
            page = fetched_page(row.url, web)
            article = {key: text or getattr(page.article, key) for key, text in article.items()}
            if not row.photos:
                return _page_entries(page, article, about, row.place, web)
        if not row.photos:
            raise NewscapError(NO_PHOTO)
    except NewscapError as error:
        return [Entry(about, row.place, error=str(error))]
    return [_named_entry(photo, article, about, row.place, web, row.url) for photo in row.photos]


def _manifest_assignment(path: Path, columns: Sequence[str], web: Web, for_checking: bool) -> Assignment:
    with naming_flags():
        source = find_source(CorpusSettings.at(path, list(columns)))
    listings = [list_photos(Path(folder)) for folder, _, _ in os.walk(path)] if source.format == "photos" else []
    raws = {jpeg.absolute(): raw for listing in listings for jpeg, raw in listing.raws.items()}

    def entries() -> Iterator[Entry]:
        purpose = ForChecking() if for_checking else ForCaptioning()
        with naming_flags():
            for row in source.articles(purpose):
                for entry in _row_entries(row, web):
                    yield entry._replace(raw=raws.get(entry.file.absolute())) if entry.file else entry
        yield from (Entry({}, "", error=fault) for fault in dict.fromkeys(purpose.faults))  # a sheet is read twice

    def count() -> int | None:
        with suppress(NewscapError):
            counts = [len(row.photos) for row in source.articles(ForCaptioning())]
            return sum(counts) if all(counts) else None
        return None

    others = [each for listing in listings for each in listing.passed_over]
    unused = [(file, kind) for file, kind in others if file.suffix.lower() not in STORY_ENDINGS and not file.is_dir()]
    return Assignment(entries(), count, unused)


def source_assignment(source: str, columns: Sequence[str], web: Web, for_checking: bool = False) -> Assignment:
    """`source` is a page's address, a saved page, a manifest, or a folder with a manifest or with stories."""
    path = Path(source)
    if not is_url(source) and not path.exists():
        raise NewscapError(f"there is no file {source}; give a photo and its article, a page or a manifest")
    if not is_url(source) and not is_saved_page(path):
        return _manifest_assignment(path, columns, web, for_checking)
    page = fetched_page(source, web) if is_url(source) else saved_page(path)
    entries = _page_entries(page, page.article, {}, source, web)
    return Assignment(iter(entries), lambda: len(entries))


def story_assignment(names: Sequence[str], story: Story, web: Web) -> Assignment:
    """The photos of one story, each once. A name is a file, an address, or a folder of photos."""
    found: dict[str, Path | Entry] = {}  # by what it really is, however it was spelt or linked to
    raws, passed_over = dict[Path, Path](), list[tuple[Path, str]]()
    for name in names:
        if is_url(name):
            found.setdefault(name, _named_entry(SourcePhoto(url=name), story, {}, "", web, ""))
            continue
        files = [Path(name)]
        if Path(name).is_dir():
            listing = list_photos(Path(name))
            files, raws = listing.photos, raws | listing.raws
            passed_over += listing.passed_over
        if not files:
            found.setdefault(name, Entry({"photo": name}, "", error="the folder holds no photo"))
        for file in files:
            found.setdefault(os.path.realpath(file), file)
    shots = one_per_shot(each for each in found.values() if isinstance(each, Path))
    raws, photos = raws | shots.raws, set(shots.photos)
    entries = [
        each if isinstance(each, Entry) else Entry({"photo": str(each)}, "", story, each, raw=raws.get(each))
        for each in found.values()
        if isinstance(each, Entry) or each in photos
    ]
    named = {os.path.realpath(name) for name in names}
    unused = [(path, kind) for path, kind in dict.fromkeys(passed_over) if os.path.realpath(path) not in named]
    is_one_photo = len(names) == 1 and (is_url(names[0]) or not Path(names[0]).is_dir())
    return Assignment(iter(entries), lambda: len(entries), unused, is_one_photo)
