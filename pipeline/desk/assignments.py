"""The photos of a command line, a folder, a page or a manifest, each with its article."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from ..core.errors import NewscapError
from ..core.settings import Runtime
from ..core.story import Facts, Story
from ..reading.corpus.completion import MAX_PAGE_PHOTOS
from ..reading.corpus.settings import CorpusSettings, naming_flags
from ..reading.corpus.source import SourceArticle, SourcePhoto, local_file
from ..reading.crawler.addresses import host_of
from ..reading.crawler.cache import Response, ResponseCache
from ..reading.crawler.fetcher import Fetcher
from ..reading.crawler.permission import OPTED_OUT
from ..reading.crawler.settings import CrawlSettings
from ..reading.extraction.article import Article, extract_article
from ..reading.formats import find_source
from ..reading.formats.photo_folder import photos_in
from ..reading.formats.purpose import ForCaptioning
from ..reading.metadata.sidecars import PHOTO_ENDINGS
from ..reading.stories.story_files import SAVED_PAGE, is_page, read_limited

_MANIFESTS = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".tab", ".txt", ".xml", ".rss", ".atom")


class Entry(NamedTuple):
    """A photo to caption, or the reason why there is none."""

    about: dict[str, str]  # `photo`, and `id` where the source has ids
    place: str
    pair: tuple[Any, Any] | None = None
    error: str | None = None
    facts: Facts = Facts()  # those that a manifest gives


class _Web:
    """The crawler's manners and limits. Only a host that the user named may be a private one."""

    def __init__(self, cache: Path, own_sites: Sequence[str]) -> None:
        self._fetcher = Fetcher(
            CrawlSettings(retries=1, own_hosts=list(own_sites)), Runtime(), ResponseCache(cache), set()
        )

    def get(self, url: str, is_named: bool, page_url: str = "") -> Response:
        if is_named:
            self._fetcher.name_host(host_of(url))
        try:
            return self._fetcher.fetch(url, lambda response: response, page_url)
        except NewscapError as error:
            advice = "save it, and give the file"
            if str(error) == OPTED_OUT:
                advice = f"if the site is yours, add --own-site {host_of(page_url or url)}"
            raise NewscapError(f"cannot fetch {url} ({error}): {advice}") from None


@contextmanager
def _web(own_sites: Sequence[str]) -> Iterator[_Web]:
    with TemporaryDirectory() as cache:
        yield _Web(Path(cache), own_sites)


def _extracted(content: bytes, url: str, charset: str | None, name: object) -> Article:
    try:
        return extract_article(content, url, charset=charset)
    except NewscapError as error:
        raise NewscapError(
            f"{name}: cannot take an article from the page ({error}); give a photo and its text"
        ) from None


def _fetched_page(url: str, web: _Web) -> Article:
    response = web.get(url, is_named=True)
    return _extracted(response.body, response.url, response.charset, url)


def _page_photos(page: Article, name: object) -> list[SourcePhoto]:
    if not page.images:
        raise NewscapError(f"{name}: found no photo in the article; give a photo, then the page")
    return [SourcePhoto(url=image.url) for image in page.images[:MAX_PAGE_PHOTOS]]


def _saved_copy(url: str, page: Path) -> SourcePhoto:
    """A browser saves a page's photos in a folder beside it, and may leave their old addresses in the page."""
    path = urlsplit(url).path
    if url.startswith(SAVED_PAGE):
        return SourcePhoto(file=local_file(page.parent, path.lstrip("/")))
    copy = page.with_name(f"{page.stem}_files") / PurePosixPath(unquote(path)).name
    return SourcePhoto(file=copy if len(copy.name) < 250 and copy.is_file() else None, url=url)


def _entries(
    photos: list[SourcePhoto],
    article: Any,
    about: dict[str, str],
    place: str,
    web: _Web,
    is_named: bool,
    page_url: str = "",
) -> Iterator[Entry]:
    for photo in photos:
        on_disk = photo.file and (not photo.url or photo.file.is_file())
        labels = {**about, "photo": str(photo.file) if on_disk else photo.url}
        try:
            if not (on_disk or photo.url):
                raise NewscapError("no photo is named")
            source = photo.file if on_disk else web.get(photo.url, is_named, page_url).body
            yield Entry(labels, place, (source, article), facts=photo.facts)
        except NewscapError as error:
            yield Entry(labels, place, error=str(error))


def _row_entries(row: SourceArticle, web: _Web) -> Iterator[Entry]:
    about, article, photos = {"id": row.id}, {"headline": row.headline, "body": row.body, "date": row.date}, row.photos
    try:
        if row.url and not (row.body and photos):
            page = _fetched_page(row.url, web)
            article = {
                "headline": row.headline or page.headline,
                "body": row.body or page.body,
                "date": row.date or page.date,
            }
            photos = photos or _page_photos(page, row.url)
        if row.unusable or not photos:
            raise NewscapError(row.unusable or "no photo is named")
    except NewscapError as error:
        yield Entry(about, row.place, error=str(error))
    else:
        yield from _entries(photos, article, about, row.place, web, is_named=bool(row.photos), page_url=row.url)


def _manifest_entries(path: Path, columns: list[str], web: _Web) -> Iterator[Entry]:
    source = find_source(CorpusSettings.at(path, columns))
    purpose = ForCaptioning()
    for row in source.articles(purpose):
        yield from _row_entries(row, web)
    yield from (Entry({}, "", error=fault) for fault in dict.fromkeys(purpose.faults))  # a sheet is read twice


def source_entries(source: str, columns: list[str], own_sites: Sequence[str] = ()) -> Iterator[Entry]:
    """`source` is a page's address, a saved page, a manifest, or a folder with a manifest or with stories."""
    path = Path(source)
    with _web(own_sites) as web:
        if source.lower().startswith(("http://", "https://")):
            page = _fetched_page(source, web)
            yield from _entries(_page_photos(page, source), page, {}, source, web, is_named=False, page_url=source)
        elif not path.exists():
            raise NewscapError(f"there is no file {source}; give a photo and its article, a page or a manifest")
        elif path.is_file() and _is_saved_page(path):
            with path.open("rb") as file:
                page = _extracted(read_limited(file), SAVED_PAGE, None, path)
            photos = [_saved_copy(photo.url, path) for photo in _page_photos(page, path)]
            yield from _entries(photos, page, {}, source, web, is_named=False)
        elif is_photo_name(source):
            raise NewscapError(f"give the article too: newscap caption {source} ARTICLE, or - for standard input")
        else:
            with naming_flags():
                yield from _manifest_entries(path, columns, web)


def is_photo_name(name: str) -> bool:
    """Whether the name ends as a photo's does."""
    return Path(name).suffix.lower() in PHOTO_ENDINGS


def story_entries(photos: Sequence[str], story: Story, own_sites: Sequence[str] = ()) -> Iterator[Entry]:
    """The photos of one story. Each is a file, an address, or a folder of photos."""
    with _web(own_sites) as web:
        for name in photos:
            if name.lower().startswith(("http://", "https://")):
                found = [SourcePhoto(url=name)]
            elif Path(name).is_dir():
                found = [SourcePhoto(file) for file in photos_in(Path(name))]
            else:
                found = [SourcePhoto(Path(name))]
            if not found:
                yield Entry({"photo": name}, name, error="the folder holds no photo")
            yield from _entries(found, story, {}, "", web, is_named=True)


def _is_saved_page(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix.lower() not in _MANIFESTS and (".htm" in path.suffix.lower() or is_page(file.read(1024)))


def fetch_article(url: str, own_sites: Sequence[str] = ()) -> Article:
    with _web(own_sites) as web:
        return _fetched_page(url, web)


def fetch_photo(url: str, own_sites: Sequence[str] = ()) -> bytes:
    with _web(own_sites) as web:
        return web.get(url, is_named=True).body
