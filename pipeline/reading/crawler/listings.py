"""The addresses in a sitemap, a sitemap index, or an RSS or Atom feed."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from urllib.parse import urljoin

from lxml import etree

from ...core.errors import NewscapError

MAX_BYTES = 64 * 2**20  # the sitemap protocol allows 50 MB

_ROOT = re.compile(rb"<(?![?!])(?:\w+:)?(\w+)")
_ROOTS = (b"urlset", b"sitemapindex", b"rss", b"feed", b"RDF")
_BARE_AMPERSAND = re.compile(
    rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)", re.DOTALL
)


def unzipped(content: bytes) -> bytes:
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise NewscapError("damaged gzip file") from None
    if len(content) > MAX_BYTES:
        raise NewscapError(f"larger than {MAX_BYTES // 2**20} MB")
    return content


def is_listing(content: bytes) -> bool:
    root = _ROOT.search(content[:4096].replace(b"\0", b""))
    return root is not None and root[1] in _ROOTS


def _links(entry: etree._Element) -> Iterator[str]:
    # A sitemap's <image:loc> lies deeper, and is no article.
    for child in entry.iterchildren("{*}loc", "{*}link"):
        if child.get("rel", "alternate") == "alternate" and not child.get("hreflang"):
            yield child.get("href") or child.text or ""
    for child in entry.iterchildren("{*}link", "{*}guid"):
        if child.get("rel", "alternate") == "alternate" and child.get("isPermaLink") != "false":
            yield child.get("href") or child.text or ""


def listed_urls(content: bytes, base: str = "") -> list[str]:
    if b"\0" not in content[:4]:  # not UTF-16
        # Generators commonly put a blank line first, and leave "&" unescaped in addresses.
        content = _BARE_AMPERSAND.sub(
            lambda found: found[1] or b"&amp;", content.removeprefix(b"\xef\xbb\xbf").lstrip()
        )
    try:
        root = etree.fromstring(content, etree.XMLParser(resolve_entities=False, no_network=True), base_url=base)
    except etree.XMLSyntaxError as error:
        raise NewscapError(f"line {error.lineno}: not a well-formed sitemap or feed") from None
    urls = []
    is_sitemap = etree.QName(root).localname in ("urlset", "sitemapindex")
    for entry in root.iterchildren("{*}url", "{*}sitemap") if is_sitemap else root.iter("{*}item", "{*}entry"):
        if link := next(filter(None, map(str.strip, _links(entry))), None):
            try:
                urls.append(urljoin(entry.base or "", link))
            except ValueError:
                urls.append(link)  # the crawl lists it as not valid
    return urls
