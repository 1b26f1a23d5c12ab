"""Finding a page's photos, each once, and telling them from icons and teasers."""

import re
from dataclasses import dataclass
from itertools import islice

from bs4 import BeautifulSoup, Tag

from pipeline.crawl.extraction.addresses import absolute, leaves_page, photo_key, renditions
from pipeline.crawl.extraction.captions import split_credit
from pipeline.crawl.extraction.clutter import name_words
from pipeline.crawl.extraction.frames import Frames
from pipeline.crawl.extraction.metadata import Metadata
from pipeline.crawl.extraction.page import PLACE, letters

MAX_PHOTOS = 1000
_SMALLEST_SIDE = 100
_ORNAMENT_NAME = re.compile(r"\b(?:logos?|avatar|icons?|emoji|smiley|badge|headshot|author|gravatar|sprite)\b")
_ORNAMENT_ADDRESS = re.compile(r"[/_.-](?:logos?|avatars?|icons?|emoji|gravatar|sprites?|themes)[/_.-]", re.IGNORECASE)
_BACKGROUND = re.compile(r"""background(?:-image)?: ?url\(['"]?([^'")]{1,2000})""")


@dataclass
class Photo:
    url: str
    width: float
    keys: set[str]
    caption: str
    credit: str
    place: int


def _place(tag: Tag) -> int:
    return int(str(tag.get(PLACE, 0)))


def _sources(picture: Tag) -> list[Tag]:
    return [tag for tag in islice(picture.descendants, 60) if isinstance(tag, Tag) and tag.name == "source"]


def _source_tags(tag: Tag) -> list[Tag]:
    """The tags that offer addresses for one photo, or none where this tag does not start a photo."""
    if tag.name in ("img", "amp-img"):
        picture = next((parent for parent in islice(tag.parents, 2) if parent.name == "picture"), None)
        return [tag, *(_sources(picture) if picture else [])]
    if tag.name == "picture":
        return [] if tag.find("img") else [tag, *_sources(tag)]
    if tag.name not in ("figure", "div", "span"):
        return []
    background = _BACKGROUND.search(str(tag.attrs.get("style", "")))
    address = background[1] if background else tag.attrs.get("itemid") or tag.attrs.get("data-src")
    if not address or not re.search(r"\.(?:jpe?g|png|webp)\b", str(address)) or tag.find(("img", "picture")):
        return []
    return [Tag(name="img", attrs={"src": str(address)})]


def _is_tiny(tag: Tag, offered_width: float) -> bool:
    sides = [str(tag.get(side, "")).removesuffix("px") for side in ("width", "height")]
    small = any(side.isdecimal() and len(side) < 4 and int(side) < _SMALLEST_SIDE for side in sides)
    # Lazy images state the size of their stand-in, or only a ratio.
    lazy = tag.name == "amp-img" or any("src" in name and name != "src" for name in tag.attrs)
    return 1 < offered_width < _SMALLEST_SIDE or (small and not (lazy and offered_width >= 400))


def _is_ornament(tag: Tag, url: str) -> bool:
    names = " ".join(str(holder.get("class", "")) for holder in (tag, *islice(tag.parents, 2)) if holder.name != "body")
    return bool(_ORNAMENT_NAME.search(name_words(re.sub(r"\bauthor-\S+", "", names))) or _ORNAMENT_ADDRESS.search(url))


def _merge(photos: list[Photo]) -> list[Photo]:
    merged: list[Photo] = []
    known: dict[str, Photo] = {}
    for photo in photos:
        first = next((known[key] for key in sorted(photo.keys) if key in known), None)
        if first is None:
            merged.append(first := photo)
        else:
            if photo.width > first.width:
                first.url, first.width = photo.url, photo.width
            if photo.caption and not first.caption:
                first.caption, first.place = photo.caption, photo.place
            first.credit = first.credit or photo.credit
        known.update(dict.fromkeys(photo.keys, first))
    return merged


def find_photos(soup: BeautifulSoup, metadata: Metadata, headline_place: int) -> tuple[list[Photo], set[int]]:
    """The photos in page order, and the places of all captions and credits."""
    found: list[tuple[Tag, Photo]] = []
    for tag in soup.descendants:
        if isinstance(tag, Tag) and (sources := _source_tags(tag)) and len(found) < MAX_PHOTOS:
            offers = renditions(sources, metadata.base)
            if offers and not _is_tiny(tag, offers[0].width):
                keys = {photo_key(offer.url) for offer in offers}
                found.append((tag, Photo(offers[0].url, offers[0].width, keys, "", "", _place(tag))))
    frames = Frames(soup, [(tag, min(photo.keys)) for tag, photo in found])
    described = {photo_key(url): label for url, label in metadata.photos.items()}
    photos, caption_tags = [], list(frames.labelled)
    for tag, photo in found:
        label = frames.label(tag, headline_place)
        link = next((parent for parent in islice(tag.parents, 8) if parent.name == "a"), None)
        is_link = link is not None and leaves_page(absolute(str(link.get("href", "")), metadata.base), metadata.url)
        # A story's own photo may link to its source, but then its caption is marked up and outside the link.
        if link is not None and is_link and (not label.caption or label.tags or link.get_text(strip=True)):
            continue
        if (not label.caption or label.tags) and _is_ornament(tag, photo.url):
            continue
        caption_tags += label.tags
        photo.caption, photo.credit = label.caption, label.credit
        stated = next((described[key] for key in sorted(photo.keys) if key in described), None)
        # WordPress fills the JSON-LD caption with the alt text where there is no caption.
        if stated and not photo.caption and letters(stated[0]) != letters(str(tag.get("alt", ""))):
            photo.caption, credit = split_credit(stated[0])
            photo.credit = photo.credit or stated[1] or credit
        if photo.caption:
            # Crops for phones and desktops have different addresses, but one caption and one alt text.
            photo.keys.add(f"{letters(photo.caption)} {tag.get('alt') or min(photo.keys).rpartition('/')[2]}")
        photos.append(photo)
    return _merge(photos), {_place(tag) for tag in caption_tags}
