"""Reading the words near a photo as a caption and a credit."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from bs4 import BeautifulSoup, NavigableString, Tag

from ...language.credits import bare_credit, is_names, split_credit
from .fragments import BLOCK_TAGS
from .page import letters, name_words, squeezed
from .prompts import is_time_stamp

LONGEST_CAPTION = 1200
LONGEST_CREDIT = 200
_LONGEST_CONTROL = 40
_LONGEST_NAME = 60
_RECENT_PIECES = 30  # of text, which are enough to show how the words so far end
MEDIUM = r"(?:image|img|photo|picture|pic|media|figure|foto|gallery|slide|hero|asset)"
_CAPTION_NAME = re.compile(
    rf"(?<!without )(?<!no )caption|cutline|\blegende?\b|bildunterschrift|\b{MEDIUM} (?:desc|text\b|info\b)"
)
_CREDIT_NAME = re.compile(rf"credit|copyright|photographer|attribution|\b{MEDIUM} (?:source|author|by)")
_CREDIT_IN_CAPTION = re.compile(r"\b(?:source|author|byline|owner|agency|distributor)\b")
_CONTROL_NAME = re.compile(r"\b(?:toggle|counter|count|button|btn|icon|expand|zoom|close|prev|next|label|ellipsis)\b")
_CONTROL_TEXT = re.compile(
    r"(?:(?:hide|show|toggle|view|open|close|expand|enlarge|see|buy|previous|next|click to|read)\b ?)+"
    r"(?:this |all |full ?|the |more|less)?(?:caption|image|photo|picture|gallery|slide|screen|size)?s?"
    r"(?: in \w+ ?\w*)?"
    r"|(?:image|photo|slide)? ?\d+ ?(?:of|/) ?\d+"
    r"|(?:\.\.\.|…)? ?(?:more|less|\[\+\])|image|photo|caption|(?:image )?copyright|advertisement",
    re.IGNORECASE,
)
_SHARING_TEXT = re.compile(
    r"(?:share|pin|tweet|save|download)(?: it| this)?(?: (?:image|photo|picture))?(?: (?:on|via|by|to) \w+)?"
    r"|facebook|twitter|pinterest|whatsapp|linkedin|e-?mail|copy link|link copied!?",
    re.IGNORECASE,
)
_LEADING_LABEL = re.compile(
    r"^(?:(?:image |photo )?caption ?[:,] ?|image caption |(?:image |photo |slide )?\d+ (?:of|/) \d+ ?[|:] ?)",
    re.IGNORECASE,
)
_TITLE = re.compile(r"\b(?:[A-Z]|Mr|Mrs|Ms|Dr|St|Gen|Gov|Sen|Rep|Prof|Rev)\.$")
_SENTENCE_END = re.compile(r"""[.!?]["”’')]?$""")
# Marks the end of a labelled element among the pieces of text.
_END = "\0"

Role = Literal["caption", "credit", "unlabelled"]
_Parts = dict[Role, list[str]]


@dataclass
class Label:
    caption: str = ""
    credit: str = ""
    # Where words with no label stand, so that they can be taken out of the body.
    tags: list[Tag] = field(default_factory=list)
    is_inferred: bool = False  # from the layout alone, with no word in the markup to say so


class Labels:
    """Counts what each element holds once, so that no question about a photo walks the whole page."""

    def __init__(self, soup: BeautifulSoup, photos: list[tuple[Tag, str]]) -> None:
        # By id(), as a Tag hashes by writing out its whole subtree.
        self._lengths: Counter[int] = Counter()
        self._figcaptions: Counter[int] = Counter()
        self._photo_keys: dict[int, set[str]] = {}
        self._roles: dict[int, Role] = {}
        self._names: dict[int, str] = {}
        self.labelled: list[Tag] = []
        for tag, key in photos:
            for holder in (tag, *tag.parents):
                keys = self._photo_keys.setdefault(id(holder), set())
                if key in keys:
                    break
                keys.add(key)
        for node in reversed(list(soup.descendants)):
            if not isinstance(node, Tag):
                self._lengths[id(node.parent)] += len(squeezed(str(node))) if str(node).strip() else 0
            elif length := self.length(node):
                self._lengths[id(node.parent)] += length
                self._figcaptions[id(node.parent)] += self.figcaptions(node) + (1 if node.name == "figcaption" else 0)
                self._note_role(node, length)

    def length(self, tag: Tag) -> int:
        return self._lengths[id(tag)]

    def figcaptions(self, tag: Tag) -> int:
        return self._figcaptions[id(tag)]

    def photos(self, tag: Tag) -> int:
        return len(self._photo_keys.get(id(tag), ()))

    def is_labelled(self, tag: Tag) -> bool:
        return id(tag) in self._roles

    def names(self, tag: Tag) -> str:
        if id(tag) not in self._names:
            names = " ".join(str(tag.attrs.get(name, "")) for name in ("class", "itemprop", "data-testid", "id"))
            self._names[id(tag)] = name_words(f"{names} {tag.name if '-' in tag.name else ''}")
        return self._names[id(tag)]

    def _note_role(self, tag: Tag, length: int) -> None:
        if length > LONGEST_CAPTION and tag.name != "figcaption":
            return
        if self.photos(tag) and tag.name != "figcaption":
            return
        names = self.names(tag)
        is_caption = tag.name == "figcaption" or _CAPTION_NAME.search(names)
        credit = _CREDIT_NAME.search(names)
        # "caption__credit" is a credit; "caption-and-credit" and a figcaption may hold both.
        both = tag.name == "figcaption" or " and " in names or any(id(child) in self._roles for child in tag.children)
        if credit and length <= LONGEST_CREDIT and not (is_caption and both):
            self._roles[id(tag)] = "credit"
        elif is_caption:
            self._roles[id(tag)] = "caption"
        else:
            return
        self.labelled.append(tag)

    def _is_control(self, tag: Tag) -> bool:
        """A button, a counter or a time stamp. The same words inside a sentence belong to it."""
        if not 0 < self.length(tag) < _LONGEST_CONTROL:
            return False
        if _CONTROL_NAME.search(self.names(tag)) and not self.is_labelled(tag) and not self.photos(tag):
            return True
        text = squeezed(tag.get_text())
        if tag.name == "time" or is_time_stamp(text) or _SHARING_TEXT.fullmatch(text):
            return not _is_in_sentence(tag) and not text.endswith(":")
        return bool(_CONTROL_TEXT.fullmatch(text))

    def _is_source(self, tag: Tag, outer_role: Role, words_before: str) -> bool:
        """Whether a part of a caption that is not labelled as a credit is one."""
        if outer_role == "caption" and (tag.name == "cite" or _CREDIT_IN_CAPTION.search(self.names(tag))):
            return True
        is_whole_caption = self.is_labelled(tag) and outer_role != "caption"
        if is_whole_caption or not 0 < self.length(tag) <= LONGEST_CREDIT or not _ends_line(tag):
            return False
        text = squeezed(tag.get_text())
        # Names set apart after the last full stop, with none of their own.
        follows_sentence = bool(_SENTENCE_END.search(words_before)) and not _TITLE.search(words_before)
        if follows_sentence and len(text) <= _LONGEST_NAME and is_names(text) and not _SENTENCE_END.search(text):
            return not self.is_labelled(tag)
        caption, credit = split_credit(f"A scene. {text}" if words_before else text)
        return tag.name != "a" and bool(credit) and caption in ("", "A scene.")

    def _collect(self, tag: Tag, outer_role: Role, parts: _Parts) -> None:
        """Sorts the words under a tag by their role."""
        role = "credit" if outer_role == "credit" else self._roles.get(id(tag), outer_role)
        if self._is_control(tag):
            return
        words_before = squeezed("".join(parts[role][-_RECENT_PIECES:]).replace(_END, " "))
        if outer_role != "credit" and not self.photos(tag) and self._is_source(tag, outer_role, words_before):
            role = "credit"
        gap = " " if tag.name in BLOCK_TAGS or tag.name == "br" or self.is_labelled(tag) else ""
        parts[role].append(gap)
        for child in tag.children:
            if isinstance(child, Tag):
                self._collect(child, role, parts)
            elif type(child) is NavigableString:
                parts[role].append(str(child))
        parts[role].append(gap)
        if self.is_labelled(tag) or tag.name in BLOCK_TAGS:
            parts[role].append(_END)

    def read(self, tags: list[Tag], unlabelled_is_caption: bool) -> Label:
        parts: _Parts = {"caption": [], "credit": [], "unlabelled": []}
        for tag in tags:
            self._collect(tag, "unlabelled", parts)
        caption, used = _once(parts["caption"]), []
        if not caption and unlabelled_is_caption:
            caption, used = _once(parts["unlabelled"]), tags
        caption, trailing = split_credit(_LEADING_LABEL.sub("", caption))
        credit = bare_credit(_once(parts["credit"])) or trailing
        return Label(caption.rstrip(" |/-–—") if letters(caption) else "", credit, used)


def _is_words(node: object) -> bool:
    return isinstance(node, NavigableString) and bool(letters(str(node)))


def _ends_line(tag: Tag) -> bool:
    return not _is_words(tag.next_sibling)


def _is_in_sentence(tag: Tag) -> bool:
    """Whether words run on into the tag, or out of it in small letters."""
    if tag.name in BLOCK_TAGS:
        return False
    before, after = tag.previous_sibling, tag.next_sibling
    runs_in = _is_words(before) and not _SENTENCE_END.search(str(before).strip())
    return runs_in or (_is_words(after) and bool(re.match(r"\s*[a-z,:’']", str(after))))


def _once(pieces: list[str]) -> str:
    """Responsive pages repeat a caption, whole or cut short, for each width of screen."""
    versions = [text for text in dict.fromkeys(map(squeezed, "".join(pieces).split(_END))) if letters(text)][:20]
    return " ".join(text for text in versions if not any(_extends(other, text) for other in versions))


def _extends(longer: str, shorter: str) -> bool:
    return len(longer) > len(shorter) and longer.startswith(shorter.rstrip(".… "))
