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
# Enough to tell captions apart where one copy is cut short.
_CAPTION_KEY_LETTERS = 100
_SMALLEST_SIDE = 100
_ORNAMENT_NAME = re.compile(r"\b(?:logos?|avatar|icons?|emoji|smiley|badge|headshot|author|gravatar|sprite)\b")
_ORNAMENT_ADDRESS = re.compile(r"[/_.-](?:logos?|avatars?|icons?|emoji|gravatar|sprites?|themes)[/_.-]", re.IGNORECASE)
# The words under an advertisement or the still of a video.
_NOT_A_CAPTION = re.compile(r"\b(?:Subscribe (?:to|now)|[Gg]et a subscription|Media playback|Play [Vv]ideo)\b")
_FILE_NAME = re.compile(r"\S+\.(?:jpe?g|png|webp)|[A-Za-z\d-]*_\S*", re.IGNORECASE)
_CUT_SHORT = re.compile(r"\.\.\.|…")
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
    return int(str(tag.get(PLACE, "0")))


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
            elif _CUT_SHORT.search(first.caption[-20:]) and len(photo.caption) > len(first.caption):
                first.caption = photo.caption
            first.credit = first.credit or photo.credit
        known.update(dict.fromkeys(photo.keys, first))
    return merged


def _is_fallback_for(tag: Tag, earlier: Tag) -> bool:
    """Whether this is the <noscript> copy of the photo before it, which may be of another size."""
    noscript = tag.parent
    if noscript is None or noscript.name != "noscript" or (earlier.parent and earlier.parent.name == "noscript"):
        return False
    before = noscript.find_previous_sibling()
    return any(before is holder for holder in (earlier, *islice(earlier.parents, 2))) and (
        earlier.get("alt", "") in ("", tag.get("alt", ""))
    )


def _candidates(soup: BeautifulSoup, base: str) -> list[tuple[Tag, Photo]]:
    found: list[tuple[Tag, Photo]] = []
    for tag in soup.descendants:
        if not isinstance(tag, Tag) or len(found) == MAX_PHOTOS or not (sources := _source_tags(tag)):
            continue
        offers = renditions(sources, base)
        if not offers or _is_tiny(tag, offers[0].width):
            continue
        photo = Photo(offers[0].url, offers[0].width, {photo_key(offer.url) for offer in offers}, "", "", _place(tag))
        if found and _is_fallback_for(tag, found[-1][0]):
            first = found[-1][1]
            first.keys |= photo.keys
            if photo.width >= first.width:
                first.url, first.width = photo.url, photo.width
        else:
            found.append((tag, photo))
    return found


def _keys_by_caption(photo: Photo, alt: str) -> set[str]:
    """Crops for phones and desktops have different addresses, but one caption and one alt text, name or folder."""
    folder, _, name = min(photo.keys).rpartition("/")
    clues = [alt, name, folder if re.search(r"\d{7}", folder) else ""]
    return {f"{letters(photo.caption)[:_CAPTION_KEY_LETTERS]} {clue}" for clue in clues if clue}


def find_photos(soup: BeautifulSoup, metadata: Metadata, headline_place: int) -> tuple[list[Photo], set[int]]:
    """The photos in page order, and the places of all captions and credits."""
    found = _candidates(soup, metadata.base)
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
        if _NOT_A_CAPTION.search(photo.caption):
            continue
        if _FILE_NAME.fullmatch(photo.caption):
            photo.caption = ""
        if photo.caption:
            photo.keys |= _keys_by_caption(photo, str(tag.get("alt", "")))
        photos.append(photo)
    return _merge(photos), {_place(tag) for tag in caption_tags}
