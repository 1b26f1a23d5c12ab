"""News pages and their photos, fetched from the web or as a browser saved them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from urllib.parse import unquote, urlsplit

from ..core.errors import NewscapError
from ..core.settings import Runtime
from ..reading.corpus.completion import MAX_PAGE_PHOTOS
from ..reading.corpus.source import SourcePhoto, local_file
from ..reading.crawler.addresses import host_of
from ..reading.crawler.cache import Response, ResponseCache
from ..reading.crawler.fetcher import Fetcher
from ..reading.crawler.permission import OPTED_OUT
from ..reading.crawler.settings import CrawlSettings
from ..reading.extraction.article import Article, extract_article
from ..reading.stories.story_files import SAVED_PAGE, is_page, read_limited
from ..reading.stories.web_archives import is_web_archive, read_web_archive

_MANIFESTS = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".tab", ".txt", ".xml", ".rss", ".atom")


def is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


class Web:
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
def open_web(own_sites: Sequence[str]) -> Iterator[Web]:
    with TemporaryDirectory() as cache:
        yield Web(Path(cache), own_sites)


@dataclass(frozen=True)
class Page:
    name: str  # its address or its file
    article: Article
    saved_as: Path | None = None
    inside: dict[str, bytes] = field(default_factory=dict)  # the photos in a web archive, by their addresses

    def photos(self) -> list[SourcePhoto]:
        """Each with the caption and the credit that it has on the page."""
        if not self.article.images:
            raise NewscapError(f"{self.name}: found no photo in the article; give a photo, then the page")
        return [
            SourcePhoto(*self._whereabouts(image.url), caption=image.caption, credit=image.credit)
            for image in self.article.images[:MAX_PAGE_PHOTOS]
        ]

    def _whereabouts(self, url: str) -> tuple[Path | None, str]:
        """A browser saves a page's photos in a folder beside it, and may leave their old addresses in the page."""
        if not self.saved_as or url in self.inside:
            return None, url
        path = urlsplit(url).path
        if url.startswith(SAVED_PAGE):
            return local_file(self.saved_as.parent, path.lstrip("/")), ""
        copy = self.saved_as.with_name(f"{self.saved_as.stem}_files") / PurePosixPath(unquote(path)).name
        return copy if len(copy.name) < 250 and copy.is_file() else None, url


def _extracted(content: bytes, url: str, charset: str | None, name: object) -> Article:
    try:
        return extract_article(content, url, charset=charset)
    except NewscapError as error:
        raise NewscapError(
            f"{name}: cannot take an article from the page ({error}); give a photo and its text"
        ) from None


def fetched_page(url: str, web: Web) -> Page:
    response = web.get(url, is_named=True)
    return Page(url, _extracted(response.body, response.url, response.charset, url))


def is_saved_page(path: Path) -> bool:
    if not path.is_file() or path.suffix.lower() in _MANIFESTS:
        return False
    with path.open("rb") as file:
        start = file.read(16384)
    return ".htm" in path.suffix.lower() or is_page(start[:1024]) or is_web_archive(start)


def saved_page(path: Path) -> Page:
    with path.open("rb") as file:
        content = read_limited(file)
    if not is_web_archive(content):
        return Page(str(path), _extracted(content, SAVED_PAGE, None, path), path)
    archive = read_web_archive(content)
    url = archive.url if is_url(archive.url) else SAVED_PAGE
    return Page(str(path), _extracted(archive.html, url, archive.charset, path), path, archive.photos)
