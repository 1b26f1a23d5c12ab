"""Finding a page's photos, each once, and telling them from icons and teasers."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import islice, takewhile

from bs4 import BeautifulSoup, Tag

from ...language.credits import split_credit
from .element_labels import Label, Labels
from .frames import Frames, place_of_tag
from .meta_tags import Metadata
from .outline import LARGE_WIDTH
from .page import letters, name_words
from .photo_addresses import absolute, is_other_story, leaves_page, photo_key, renditions

MAX_PHOTOS = 1000
# Enough to tell captions apart where one copy is cut short.
_CAPTION_KEY_LETTERS = 100
_SMALLEST_SIDE = 100
_TELLING_LETTERS = 20  # two texts that long are not equal by chance
_STAND_IN_USERS = 3
_ORNAMENT_NAME = re.compile(r"\b(?:logos?|avatar|icons?|emoji|smiley|badge|headshot|author|gravatar|sprite)\b")
_ORNAMENT_ADDRESS = re.compile(r"[/_.-](?:logos?|avatars?|icons?|emoji|gravatar|sprites?|themes)[/_.-]", re.IGNORECASE)
# The words under an advertisement or the still of a video.
_NOT_A_CAPTION = re.compile(
    r"\b(?:Subscribe (?:to|now)|[Gg]et a subscription|Media playback|Play [Vv]ideo)\b"
    r"|^(?i:watch|video|listen):| [–—-] video$"
)
_FILE_NAME = re.compile(r"\S+\.(?:jpe?g|png|webp)|[A-Za-z\d-]*_\S*", re.IGNORECASE)
_CUT_SHORT = re.compile(r"\.\.\.|…")
_BACKGROUND = re.compile(r"""background(?:-image)?: ?url\(['"]?([^'")]{1,2000})""")


@dataclass
class Photo:
    url: str
    width: float
    keys: set[str]  # two pictures that have one of these in common are the same photo
    place: int
    caption: str = ""
    credit: str = ""
    is_caption_inferred: bool = False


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
    if not address or any(not _is_tiny(inner, 0) for inner in tag.find_all(("img", "picture"), limit=3)):
        return []
    is_in_figure = any(holder.name == "figure" for holder in (tag, *islice(tag.parents, 3)))
    if not re.search(r"\.(?:jpe?g|png|webp)\b", str(address)) and not (background and is_in_figure):
        return []
    return [Tag(name="img", attrs={"src": str(address)})]


def _is_tiny(tag: Tag, offered_width: float) -> bool:
    sides = [str(tag.get(side, "")).removesuffix("px") for side in ("width", "height")]
    small = any(side.isdecimal() and len(side) < 4 and int(side) < _SMALLEST_SIDE for side in sides)
    # Lazy images state the size of their stand-in, or only a ratio.
    lazy = tag.name == "amp-img" or any("src" in name and name != "src" for name in tag.attrs)
    return 1 < offered_width < _SMALLEST_SIDE or (small and not (lazy and offered_width >= 400))


def _is_large(tag: Tag, photo: Photo) -> bool:
    """Words that only happen to stand beside a thumbnail or a drawn badge are no caption."""
    stated = str(tag.get("width", "")).removesuffix("px")
    is_shown_small = stated.isdecimal() and len(stated) < 4 and _SMALLEST_SIDE <= int(stated) < LARGE_WIDTH
    return not is_shown_small and not 1 < photo.width < LARGE_WIDTH and ".gif" not in photo.url


def _is_ornament(tag: Tag, url: str) -> bool:
    names = " ".join(str(holder.get("class", "")) for holder in (tag, *islice(tag.parents, 2)) if holder.name != "body")
    return bool(_ORNAMENT_NAME.search(name_words(re.sub(r"\bauthor-\S+", "", names))) or _ORNAMENT_ADDRESS.search(url))


def _merge(photos: list[Photo]) -> list[Photo]:
    """Each photo once, with the widest address and the best caption among its copies."""
    merged: list[Photo] = []
    known: dict[str, Photo] = {}
    for photo in photos:
        first = next((known[key] for key in sorted(photo.keys) if key in known), None)
        if first is None:
            merged.append(first := photo)
        else:
            if photo.width > first.width:
                first.url, first.width = photo.url, photo.width
            if photo.caption and (not first.caption or (first.is_caption_inferred and not photo.is_caption_inferred)):
                first.caption, first.place = photo.caption, photo.place
                first.is_caption_inferred = photo.is_caption_inferred
            elif _CUT_SHORT.search(first.caption[-20:]) and len(photo.caption) > len(first.caption):
                first.caption = photo.caption
            first.credit = first.credit or photo.credit
        known.update(dict.fromkeys(photo.keys, first))
    return merged


def _in_noscript(tag: Tag) -> bool:
    return any(holder.name == "noscript" for holder in islice(tag.parents, 3))


def _follows_directly(tag: Tag, earlier: Tag) -> bool:
    """With no words and no other picture between them."""
    between = takewhile(lambda node: node is not tag, earlier.next_elements)
    return not any(node.name == "img" if isinstance(node, Tag) else letters(str(node)) for node in between)


def _is_copy_of(tag: Tag, earlier: Tag) -> bool:
    """Whether this is the photo before it once more: for a browser with no scripts, or for another width of screen."""
    near_earlier = set(map(id, islice(earlier.parents, 3)))
    shared_box = next((holder for holder in islice(tag.parents, 4) if id(holder) in near_earlier), None)
    if shared_box is None or not _follows_directly(tag, earlier) or len(shared_box.find_all("figure", limit=2)) > 1:
        return False
    alt, earlier_alt = (letters(str(each.get("alt", ""))) for each in (tag, earlier))
    if _in_noscript(tag) and not _in_noscript(earlier):
        return not alt or earlier_alt in ("", alt)
    return alt == earlier_alt and len(alt) >= _TELLING_LETTERS and len(shared_box.find_all("img", limit=3)) == 2


def _forget_stand_ins(photos: list[Photo]) -> None:
    """An address that several different photos offer is shown while they load, and does not make them one photo."""
    users = defaultdict(set)
    for photo in photos:
        for key in photo.keys:
            users[key].add(photo_key(photo.url))
    for photo in photos:
        photo.keys = {key for key in photo.keys if len(users[key]) < _STAND_IN_USERS} | {photo_key(photo.url)}


def _titles_of_other_stories(soup: BeautifulSoup, metadata: Metadata) -> set[str]:
    links = (link for link in soup.find_all("a", href=True) if link.find_parent("figcaption") is None)
    titles = ((link, letters(link.get_text())) for link in links)
    return {
        title
        for link, title in titles
        if len(title) >= _TELLING_LETTERS and is_other_story(str(link["href"]), metadata.base, metadata.url)
    }


def _candidates(soup: BeautifulSoup, base: str) -> list[tuple[Tag, Photo]]:
    found: list[tuple[Tag, Photo]] = []
    for tag in soup.descendants:
        if not isinstance(tag, Tag) or len(found) == MAX_PHOTOS or not (sources := _source_tags(tag)):
            continue
        offers = renditions(sources, base)
        if not offers or _is_tiny(tag, offers[0].width):
            continue
        # An offer of width 0 is the stand-in of a lazy picture.
        keys = {photo_key(offer.url) for offer in offers if offer.width or offer is offers[0]}
        photo = Photo(offers[0].url, offers[0].width, keys, place_of_tag(tag))
        if found and _is_copy_of(tag, found[-1][0]):
            first = found[-1][1]
            first.keys |= photo.keys
            if photo.width >= first.width:
                first.url, first.width = photo.url, photo.width
        else:
            found.append((tag, photo))
    _forget_stand_ins([photo for _, photo in found])
    return found


def _keys_by_caption(photo: Photo, alt: str) -> set[str]:
    """Crops for phones and desktops have different addresses, but one caption and one alt text, name or folder."""
    folder, _, name = min(photo.keys).rpartition("/")
    clues = [alt, name, folder if re.search(r"\d{7}", folder) else ""]
    return {f"{letters(photo.caption)[:_CAPTION_KEY_LETTERS]} {clue}" for clue in clues if clue}


def find_photos(
    soup: BeautifulSoup, metadata: Metadata, headline_place: int, story_places: set[int]
) -> tuple[list[Photo], set[int]]:
    """The photos in page order, and the places of all captions and credits."""
    found = _candidates(soup, metadata.base)
    labels = Labels(soup, [(tag, min(photo.keys)) for tag, photo in found])
    frames = Frames(soup, labels, metadata, headline_place, story_places)
    described = {photo_key(url): label for url, label in metadata.photos.items()}
    titles = _titles_of_other_stories(soup, metadata)
    photos, caption_tags = [], list(labels.labelled)
    for tag, photo in found:
        label = frames.label(tag)
        link = next((parent for parent in islice(tag.parents, 8) if parent.name == "a"), None)
        is_link = link is not None and leaves_page(absolute(str(link.get("href", "")), metadata.base), metadata.url)
        # A story's photo may link to its source, but then its caption is marked up and outside the link.
        if link is not None and is_link and (not label.caption or label.tags or link.get_text(strip=True)):
            continue
        if (not label.caption or label.tags) and _is_ornament(tag, photo.url):
            continue
        if label.is_inferred and not _is_large(tag, photo):
            label = Label()
        caption_tags += label.tags
        photo.caption, photo.credit = label.caption, label.credit
        photo.is_caption_inferred = label.is_inferred and bool(label.caption)
        stated = next((described[key] for key in sorted(photo.keys) if key in described), None)
        # WordPress fills the JSON-LD caption with the alt text where there is no caption.
        if stated and not photo.caption and letters(stated[0]) != letters(str(tag.get("alt", ""))):
            photo.caption, credit = split_credit(stated[0])
            photo.credit = photo.credit or stated[1] or credit
        if _NOT_A_CAPTION.search(photo.caption) or letters(photo.caption) in titles:
            continue
        if _FILE_NAME.fullmatch(photo.caption):
            photo.caption = ""
        if photo.caption:
            photo.keys |= _keys_by_caption(photo, str(tag.get("alt", "")))
        photos.append(photo)
    return _merge(photos), {place_of_tag(tag) for tag in caption_tags}
