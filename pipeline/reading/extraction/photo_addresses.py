"""Choosing a photo's address among those on offer, and telling when two addresses show one photo."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote, urljoin, urlsplit

from bs4 import Tag

# Wider renditions cost bandwidth and show a model nothing more.
MAX_WIDTH = 2600
_LONGEST_ADDRESS = 4000
_MOST_RENDITIONS = 50
_ASSUMED_WIDTH = 600
_IMAGE_FILE = re.compile(r"\.(?:jpe?g|png|webp|avif|gif)\b", re.IGNORECASE)
# An address ends at white space, not at a comma: image servers put commas in addresses.
_SRCSET_ENTRY = re.compile(r"[\s,]*+(\S++)(?:(?<=,)|\s*+(?:(\d{1,5}(?:\.\d+)?)([wx]))?[^,]*+)")
_GLUED_ENTRY = re.compile(r"(?<=\.jpg|\.png|jpeg|webp),(?=https?://|/)")
_LAZY_SOURCE = re.compile(
    r"data-(?:[\w-]*src(?:-\w+)?|original|[\w-]*lazy(?:-?load)?|url|image|img|full|(?:orig|large)-file|hi-?res)"
)
_ADDRESS_IN_JSON = re.compile(r'"((?:https?:)?/[^"{}\s]+)"')
_PLACEHOLDER = re.compile(
    r"placeholder|\{\{|%7B%7B|\.svg$|(?:^|[_.-])(?:blank|spacer|pixel|transparent|1x1|lazy(?:load)?|loading|loader|spinner|gr[ae]y)"
    r"(?:[_-]?(?:img|image|\d+x\d+))?\.(?:gif|png)$",
    re.IGNORECASE,
)
_WIDTH_HINT = re.compile(
    r"(?:[?&,/_](?:w|width|imwidth|resize|fit)[=_/-]?(\d{2,4})(?![\da-f]))|[/_-](\d{2,4})x\d{2,4}\b"
)
_RENDITION_FOLDER = re.compile(r"\d{2,4}x\d{0,4}|(?:[a-z]{1,2}_[\w.:]+,?){1,12}|(?:w|width)[=-]?\d{2,4}\b.*")
_RENDITION_SUFFIX = re.compile(
    r"(?:-\d{2,4}x\d{2,4}|-scaled|@\dx|_w\d{2,4}\w{0,12}|-(?:super|mobile)?(?:jumbo|master\w{0,8}|popup|articleLarge"
    r"|articleInline|blog\d+|facebookJumbo|thumb(?:Standard|Large|Wide))(?:-v\d+)?)$",
    re.IGNORECASE,
)
_RENDITION_PARAMETER = re.compile(r"(?:w|h|q|width|height|quality|size|resize|fit|crop|format|auto|dpr)=")


@dataclass(frozen=True)
class Rendition:
    url: str
    width: float


def absolute(address: str, base: str) -> str:
    """Empty unless the result is an http(s) address."""
    address = address.strip()
    if not address or address[0] == "#" or len(address) > _LONGEST_ADDRESS:
        return ""
    try:
        url = address if address.startswith(("https://", "http://")) else urljoin(base, address)
        parts = urlsplit(url)
    except ValueError:
        return ""
    return url.replace(" ", "%20") if parts.scheme in ("http", "https") and parts.hostname else ""


def site_of(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.") if url else ""


def leaves_page(link: str, page: str) -> bool:
    """Whether an absolute link opens another story, and not this one, its gallery or a larger photo."""
    if not link or _IMAGE_FILE.search(link) or re.search(r"attachment|slideshow|lightbox", link):
        return False
    if site_of(link) != site_of(page):
        return True
    there, here = urlsplit(link), urlsplit(page)
    if page_path := here.path.rstrip("/"):
        return not there.path.startswith(page_path)
    return bool(there.path.rstrip("/")) or there.query != here.query


def is_other_story(address: str, base: str, page: str) -> bool:
    """Whether a link, as the page writes it, opens another page of the same site."""
    link = absolute(address, base)
    return site_of(link) == site_of(page) and leaves_page(link, page)


def photo_key(url: str) -> str:
    """The same for every size and format of a photo."""
    inner = re.split(r"https?://?", unquote(url))[-1].partition("#")[0]
    path, _, query = inner.partition("?")
    *folders, name = path.split("/")[1:] or [""]
    extension = _IMAGE_FILE.search(name)
    stem = _RENDITION_SUFFIX.sub("", name[: extension.start()] if extension else name)
    parameters = [] if extension else [part for part in query.split("&") if not _RENDITION_PARAMETER.match(part)]
    return "/".join([*(folder for folder in folders if not _RENDITION_FOLDER.fullmatch(folder)), stem, *parameters])


def _hinted_width(address: str) -> float:
    hints = _WIDTH_HINT.findall(address[:_LONGEST_ADDRESS])
    return float(max(hints[-1])) if hints else 0


def _is_lazy_source(name: str, value: str) -> bool:
    if not _LAZY_SOURCE.fullmatch(name) or re.search(r"[{}<]|%7B", value):
        return False
    return bool(_IMAGE_FILE.search(value)) or ("src" in name and "/" in value)


def _offers(tag: Tag) -> Iterator[tuple[str, float]]:
    """Lazy-loading attributes come first, as they hold the photo where `src` is a stand-in."""
    stated = str(tag.get("width", ""))
    shown = float(stated) if stated.isdecimal() and len(stated) < 6 and int(stated) > 100 else _ASSUMED_WIDTH
    lazy = False
    for name, content in sorted(tag.attrs.items(), key=lambda item: item[0] == "src"):
        value = str(content)
        if name.endswith("srcset") and not value.startswith("data:"):
            for address, size, unit in _SRCSET_ENTRY.findall(_GLUED_ENTRY.sub(", ", value))[:_MOST_RENDITIONS]:
                width = float(size) if unit == "w" else _hinted_width(address) or shown * float(size or 1)
                yield address.rstrip(","), width
        elif name == "src":
            yield value, 0 if lazy else _hinted_width(value) or shown
        elif name == "itemid" and _IMAGE_FILE.search(value):
            yield value, _hinted_width(value) or 0.5
        elif "src" in name and value.startswith(('{"', "[")):  # a script's settings, with an address for each size
            for address in _ADDRESS_IN_JSON.findall(value.replace("\\/", "/"))[:_MOST_RENDITIONS]:
                lazy = True
                yield address, _hinted_width(address) or shown
        elif _is_lazy_source(name, value):
            lazy = True
            yield value, _hinted_width(value) or shown


def renditions(tags: list[Tag], base: str) -> list[Rendition]:
    """What the tags of one photo offer, best first: the widest that is not too wide."""
    offers = [offer for tag in tags for offer in _offers(tag)]
    # Of two equally wide, AVIF comes last: fewer programs read it.
    offers.sort(key=lambda offer: (offer[1] if offer[1] > MAX_WIDTH else -offer[1], "avif" in offer[0]))
    found: list[Rendition] = []
    for address, width in offers:
        url = absolute(address, base)
        if url and address != "/" and not _PLACEHOLDER.search(url.partition("?")[0].rpartition("/")[2]):
            found.append(Rendition(url, width))
            # A few are enough to recognise the photo elsewhere on the page.
            if len(found) == 3:
                break
    return found
