"""Finding the caption and the credit that go with a photo."""

import re
from collections import Counter
from dataclasses import dataclass, field

from bs4 import BeautifulSoup, NavigableString, Tag

from pipeline.crawl.extraction.captions import bare_credit, split_credit
from pipeline.crawl.extraction.clutter import name_words
from pipeline.crawl.extraction.fragments import BLOCK_TAGS, caption_to_text
from pipeline.crawl.extraction.page import PLACE, letters, squeezed

_LONGEST_CAPTION = 1200
_LONGEST_UNLABELLED = 500
_LONGEST_CREDIT = 200
_MOST_LEVELS = 8
_MEDIUM = r"(?:image|img|photo|picture|pic|media|figure|foto|gallery|slide|hero|asset)"
_CAPTION_NAME = re.compile(
    rf"(?<!without )(?<!no )caption|cutline|\blegende?\b|bildunterschrift|\b{_MEDIUM} (?:desc|text\b|info\b)"
)
_CREDIT_NAME = re.compile(rf"credit|copyright|photographer|attribution|\b{_MEDIUM} (?:source|author|by)")
_CREDIT_IN_CAPTION = re.compile(r"\b(?:source|author|byline|owner|agency|distributor)\b")
_CONTROL_NAME = re.compile(r"\b(?:toggle|counter|count|button|btn|icon|expand|zoom|close|prev|next|label|ellipsis)\b")
_FRAME_NAME = re.compile(rf"\b{_MEDIUM}|thumb")
_CONTROL_TEXT = re.compile(
    r"(?:(?:hide|show|toggle|view|open|close|expand|enlarge|see|buy|previous|next|click to|read)\b ?)+"
    r"(?:this |all |full ?|the |more|less)?(?:caption|image|photo|picture|gallery|slide|screen|size)?s?"
    r"(?: in \w+ ?\w*)?"
    r"|(?:image|photo|slide)? ?\d+ ?(?:of|/) ?\d+"
    r"|(?:\.\.\.|…)? ?(?:more|less|\[\+\])|image|photo|caption|(?:image )?copyright|advertisement",
    re.IGNORECASE,
)
_LEADING_LABEL = re.compile(
    r"^(?:(?:image |photo )?caption ?[:,] ?|(?:image |photo |slide )?\d+ (?:of|/) \d+ ?[|:] ?)", re.IGNORECASE
)
_CAPTION_ATTRIBUTES = ("data-mediaviewer-caption", "data-caption", "data-image-caption")
_CREDIT_ATTRIBUTES = ("data-mediaviewer-credit", "data-credit")
# Marks the end of a labelled element among the pieces of text.
_END = "\0"
_SMALL_PRINT = ("em", "i", "small")


@dataclass
class Label:
    caption: str = ""
    credit: str = ""
    # Where the words stand, so that they can be taken out of the body.
    tags: list[Tag] = field(default_factory=list)


def _beside(tag: Tag, following: bool) -> Tag | None:
    """The neighbouring element, unless text comes between."""
    for _, node in zip(range(8), tag.next_siblings if following else tag.previous_siblings, strict=False):
        if isinstance(node, Tag):
            if node.name != "br":
                return node
        elif str(node).strip():
            break
    return None


class Frames:
    """Counts what each element holds once, so that no question about a photo walks the whole page."""

    def __init__(self, soup: BeautifulSoup, photos: list[tuple[Tag, str]]) -> None:
        # By id(), as a Tag hashes by writing out its whole subtree.
        self._length: Counter[int] = Counter()
        self._figcaptions: Counter[int] = Counter()
        self._keys: dict[int, set[str]] = {}
        self._roles: dict[int, str] = {}
        self._names: dict[int, str] = {}
        self._labels: dict[int, Label] = {}
        self.labelled: list[Tag] = []
        for tag, key in photos:
            for holder in (tag, *tag.parents):
                keys = self._keys.setdefault(id(holder), set())
                if key in keys:
                    break
                keys.add(key)
        for node in reversed(list(soup.descendants)):
            if isinstance(node, Tag):
                if length := self._length.get(id(node), 0):
                    self._length[id(node.parent)] += length
                    self._figcaptions[id(node.parent)] += self._figcaptions[id(node)] + (node.name == "figcaption")
                    self._note_role(node, length)
            else:
                self._length[id(node.parent)] += len(squeezed(str(node))) if str(node).strip() else 0

    def names(self, tag: Tag) -> str:
        if id(tag) not in self._names:
            names = " ".join(str(tag.attrs.get(name, "")) for name in ("class", "itemprop", "data-testid", "id"))
            self._names[id(tag)] = name_words(f"{names} {tag.name if '-' in tag.name else ''}")
        return self._names[id(tag)]

    def _note_role(self, tag: Tag, length: int) -> None:
        if length > _LONGEST_CAPTION and tag.name != "figcaption":
            return
        if id(tag) in self._keys and tag.name != "figcaption":
            return
        names = self.names(tag)
        is_caption = tag.name == "figcaption" or _CAPTION_NAME.search(names)
        credit = _CREDIT_NAME.search(names)
        # "caption__credit" is a credit; "caption-and-credit" and a figcaption may hold both.
        both = tag.name == "figcaption" or " and " in names or any(id(child) in self._roles for child in tag.children)
        if credit and length <= _LONGEST_CREDIT and not (is_caption and both):
            self._roles[id(tag)] = "credit"
        elif is_caption:
            self._roles[id(tag)] = "caption"
        else:
            return
        self.labelled.append(tag)

    def _collect(self, tag: Tag, role: str, parts: dict[str, list[str]]) -> None:
        """Sort the words under a tag into "caption", "credit" and "" for those with no label."""
        names = self.names(tag)
        own = self._roles.get(id(tag))
        length = self._length.get(id(tag), 0)
        if 0 < length < 40 and not own and _CONTROL_NAME.search(names) and id(tag) not in self._keys:
            return
        if 0 < length < 40 and _CONTROL_TEXT.fullmatch(squeezed(tag.get_text())):
            return
        is_source = role == "caption" and (tag.name == "cite" or _CREDIT_IN_CAPTION.search(names))
        if role == "caption" and 0 < length <= _LONGEST_CREDIT and not is_source and tag.name != "a":
            text = squeezed(tag.get_text())
            is_source = bool(split_credit(f"A scene. {text}")[0] == "A scene.") and _ends_line(tag)
        role = "credit" if role == "credit" or is_source else own or role
        gap = " " if tag.name in BLOCK_TAGS or tag.name == "br" or own else ""
        parts[role].append(gap)
        for child in tag.children:
            if isinstance(child, Tag):
                self._collect(child, role, parts)
            elif type(child) is NavigableString:
                parts[role].append(str(child))
        parts[role].append(gap)
        if own:
            parts[role].append(_END)

    def _read(self, tags: list[Tag], unlabelled_is_caption: bool) -> Label:
        parts: dict[str, list[str]] = {"caption": [], "credit": [], "": []}
        for tag in tags:
            self._collect(tag, "", parts)
        caption, used = _once(parts["caption"]), []
        if not caption and unlabelled_is_caption:
            caption, used = squeezed("".join(parts[""])), tags
        caption, trailing = split_credit(_LEADING_LABEL.sub("", caption))
        credit = bare_credit(_once(parts["credit"])) or trailing
        return Label(caption.rstrip(" |/-–—") if letters(caption) else "", credit, used)

    def _is_plain_frame(self, holder: Tag) -> bool:
        """A box named for its photo, whose few words can only be about that photo."""
        if self._length[id(holder)] > _LONGEST_UNLABELLED or "video" in self.names(holder):
            return False
        return holder.name == "figure" or bool(_FRAME_NAME.search(self.names(holder)))

    def _is_caption_beside(self, neighbour: Tag, image: Tag) -> bool:
        """An unlabelled line under a photo: in small print, ending in a credit, or repeating the alt text."""
        if id(neighbour) in self._keys or not 0 < self._length[id(neighbour)] <= _LONGEST_UNLABELLED:
            return False
        text = squeezed(neighbour.get_text())
        small = neighbour if neighbour.name in _SMALL_PRINT else neighbour.find(_SMALL_PRINT)
        return (
            (isinstance(small, Tag) and squeezed(small.get_text()) == text)
            or (letters(text) == letters(str(image.get("alt", ""))) and not re.fullmatch(r"h\d", neighbour.name))
            or bool(split_credit(text)[1])
        )

    def _label_beside(self, frame: Tag, image: Tag) -> Label:
        tags: list[Tag] = []
        neighbour = _beside(frame, following=True)
        while neighbour is not None and id(neighbour) in self._roles and len(tags) < 3:
            tags.append(neighbour)
            neighbour = _beside(neighbour, following=True)
        if not tags and neighbour is not None and id(neighbour) not in self._keys:
            if self._is_caption_beside(neighbour, image):
                return self._read([neighbour], unlabelled_is_caption=True)
            tags = [neighbour] if self._length[id(neighbour)] <= _LONGEST_CAPTION else []
        return self._read(tags, unlabelled_is_caption=False)

    def _label_within(self, holder: Tag, headline_place: int) -> Label:
        if id(holder) not in self._labels:
            plain = self._is_plain_frame(holder) and not holder.find(True, {PLACE: str(headline_place)})
            self._labels[id(holder)] = self._read([holder], plain)
        return self._labels[id(holder)]

    def label(self, image: Tag, headline_place: int) -> Label:
        """Widen the frame around a photo until it holds a caption, another photo or the story's text."""
        frame, found = image, Label()
        if self._length[id(image)] and (own := self._label_within(image, headline_place)).caption:
            return own
        for _, holder in zip(range(_MOST_LEVELS), image.parents, strict=False):
            photos, length = len(self._keys[id(holder)]), self._length[id(holder)]
            shares_caption = holder.name == "figure" and photos <= 4 and self._figcaptions[id(holder)] == 1
            too_long = length > _LONGEST_CAPTION and holder.name != "figure"
            if (photos > 1 and not shares_caption) or too_long or holder.name in ("article", "main", "body"):
                break
            if length > self._length[id(frame)]:
                label = self._label_within(holder, headline_place)
                found = Label(label.caption, found.credit or label.credit, label.tags)
                if found.caption:
                    return found
                if length > _LONGEST_CREDIT or self._label_beside(frame, image).caption:
                    break
            frame = holder
        beside = self._label_beside(frame, image)
        caption, credit = split_credit(beside.caption or _attribute(image, _CAPTION_ATTRIBUTES))
        credit = found.credit or beside.credit or credit or bare_credit(_attribute(image, _CREDIT_ATTRIBUTES))
        return Label(caption, credit, [*found.tags, *beside.tags])


def _ends_line(tag: Tag) -> bool:
    following = tag.next_sibling
    return following is None or isinstance(following, Tag) or not letters(str(following))


def _once(pieces: list[str]) -> str:
    """Responsive pages repeat a caption, whole or cut short, for each width of screen."""
    versions = [text for text in dict.fromkeys(map(squeezed, "".join(pieces).split(_END))) if letters(text)][:20]
    return " ".join(text for text in versions if not any(_extends(other, text) for other in versions))


def _extends(longer: str, shorter: str) -> bool:
    return len(longer) > len(shorter) and longer.startswith(shorter.rstrip(".… "))


def _attribute(image: Tag, names: tuple[str, ...]) -> str:
    values = (str(tag[name]) for tag in (image, image.parent) if tag for name in names if tag.has_attr(name))
    return squeezed(caption_to_text(next(values, "")))
