"""The `urls` format: a list of addresses, a sitemap or a feed. The crawl finds the rest."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...core.errors import NewscapError
from ...core.files import digest
from ..corpus.source import SourceArticle
from ..crawler.addresses import FetchError, canonical
from ..crawler.listings import MAX_BYTES, is_listing, listed_urls, unzipped
from .lines import text_lines
from .purpose import at
from .rows import HeaderError, Sheet

_QUOTED = re.compile(r"""["'<](https?://[^\s"<>]+)["'>]""", re.IGNORECASE)
_BARE = re.compile(r"(https?://\S+)( +[^#\s])?", re.IGNORECASE)
_NO_SCHEME = re.compile(r"(?:www\.[\w.-]+|[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}(?=/))\S*", re.IGNORECASE)


def url_article(url: str, place: str) -> SourceArticle:
    """Its id comes from its address, so that a longer list moves no article to another split."""
    with suppress(FetchError):  # the crawl lists it as a failure
        url = canonical(url)
    return SourceArticle(digest(url)[:16], place, url)


def _address(line: str) -> str | None:
    if quoted := _QUOTED.search(line):
        return quoted[1]
    if bare := _BARE.search(line):
        url = bare[1].rstrip(",;|")
        if bare[2] and url == bare[1] and re.search("[,;|]", url):
            raise NewscapError("cannot tell where the address ends; with several columns, title that one `url`")
        return url
    cell = line.strip("\"',; ")
    return f"https://{cell}" if _NO_SCHEME.fullmatch(cell) else None


def _sheet(manifest: Path) -> Sheet | None:
    """The file as a sheet, if it has a column of addresses among others."""
    for title in ("url", "urls", "link", "address"):
        with suppress(HeaderError):
            sheet = Sheet(manifest, {"url": title}, ["url"])
            return sheet if sheet.width > 1 else None
    return None


def _from_list(manifest: Path) -> Iterator[SourceArticle]:
    if sheet := _sheet(manifest):
        for place, row in sheet.rows():
            cell = row["url"]
            yield url_article(f"https://{cell}" if _NO_SCHEME.fullmatch(cell) else cell, place)
        return
    started = False
    for number, raw in enumerate(text_lines(manifest), start=1):
        line, place = raw.strip(), f"{manifest}, line {number}"
        if line.startswith("#") or not line.strip("\"',;"):
            continue
        if len(re.findall(r"(?:^|[\s,;\"])https?://", line, re.IGNORECASE)) > 1:
            raise NewscapError(f"{place}: several addresses; give one on each line")
        with at(place):
            url = _address(line)
        if url:
            started = True
            yield url_article(url, place)
        elif started:  # what comes before the first address is a title or a header
            raise NewscapError(f"{place}: expected an http(s) address, found {line[:60]!r}")


def read_urls(manifest: Path) -> Iterator[SourceArticle]:
    with manifest.open("rb") as file, at(str(manifest)):
        head = file.read(4096)
        is_xml = head.startswith(b"\x1f\x8b") or is_listing(head)
        listed = listed_urls(unzipped(head + file.read(MAX_BYTES))) if is_xml else []
    articles = (url_article(url, str(manifest)) for url in listed) if is_xml else _from_list(manifest)
    seen = set()
    for article in articles:
        if article.id not in seen:
            seen.add(article.id)
            yield article
