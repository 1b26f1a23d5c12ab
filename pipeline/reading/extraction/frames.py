"""Finding the words that go with a photo, by widening a frame around it."""

import re
from dataclasses import replace
from itertools import islice

from bs4 import BeautifulSoup, Tag

from ...language.credits import bare_credit, is_names, split_credit
from ...language.text.normalise import WORD
from .element_labels import LONGEST_CAPTION, LONGEST_CREDIT, MEDIUM, Label, Labels
from .fragments import BLOCK_TAGS, caption_to_text
from .meta_tags import Metadata
from .outline import HEADINGS
from .page import PLACE, count_words, letters, squeezed
from .prompts import is_byline, is_prompt

_LONGEST_UNLABELLED = 500
_LONGEST_PARAGRAPH_CAPTION = 220  # of a caption whose tag is that of the story's paragraphs
_MOST_LEVELS = 8
_LONGEST_NAME = 4  # words
_MOST_LINES = 4  # a counter, a caption, a date and a credit
_FRAME_NAME = re.compile(rf"\b{MEDIUM}|thumb")
_STORY_TEXT_NAME = re.compile(
    r"\b(?:lead|lede|intro\w*|summary|standfirst|dek|sub ?(?:head\w*|title)|quote|meta|date)\b"
)
_POSITIONED = re.compile(r"(?:^|[\s;])(?:top|left|right|bottom): ?[\d.]+%")
_BOLD = re.compile(r"\b(?:strong|bold)\b")
_NO_CAPTION_TAGS = (*HEADINGS[:4], "blockquote", "th", "ul", "ol", "pre")
_CAPTION_ATTRIBUTES = ("data-mediaviewer-caption", "data-caption", "data-image-caption")
_CREDIT_ATTRIBUTES = ("data-mediaviewer-credit", "data-credit")
_SMALL_PRINT = ("em", "i", "small")


def place_of_tag(tag: Tag) -> int:
    return int(str(tag.get(PLACE, "0")))


def _attribute(image: Tag, names: tuple[str, ...]) -> str:
    values = (str(tag[name]) for tag in (image, image.parent) if tag for name in names if tag.has_attr(name))
    return squeezed(caption_to_text(next(values, "")))


class Frames:
    """`story_places` are those of the blocks that are set like the story's paragraphs."""

    def __init__(
        self, soup: BeautifulSoup, labels: Labels, metadata: Metadata, headline_place: int, story_places: set[int]
    ) -> None:
        self._labels, self._metadata, self._story_start = labels, metadata, min(story_places, default=0)
        self._summaries = [summary for summary in map(letters, metadata.summaries) if summary]
        self._read_frames: dict[int, Label] = {}
        # By id(), as a Tag hashes by writing out its whole subtree.
        self._holds_headline: set[int] = set()
        self._holds_story: set[int] = set()
        self._paragraph_tag, self._paragraph_classes = "p", set[str]()
        for tag in soup.find_all(True):
            place = place_of_tag(tag)
            if place == headline_place and place:
                self._holds_headline.update(map(id, (tag, *tag.parents)))
            if place in story_places:
                self._paragraph_tag, self._paragraph_classes = tag.name, set(str(tag.get("class", "")).split())
                self._holds_story.update(map(id, (tag, *tag.parents)))

    def _next_element(self, tag: Tag) -> Tag | None:
        """The following neighbour that holds words or another photo, unless loose text comes between."""
        for node in islice(tag.next_siblings, 12):
            if not isinstance(node, Tag):
                if str(node).strip():
                    break
            elif (
                node.name == "hr"
                or self._labels.length(node)
                or (self._labels.photos(node) and node.name != "noscript")
            ):
                return node
        return None

    def _is_named_frame(self, holder: Tag) -> bool:
        """A box named for its photo, whose few words can only be about that photo."""
        if self._labels.length(holder) > _LONGEST_UNLABELLED or id(holder) in self._holds_headline:
            return False
        return holder.name == "figure" or bool(_FRAME_NAME.search(self._labels.names(holder)))

    def _is_set_apart(self, box: Tag) -> bool:
        """Whether a box holds a few words that are not set like the story, nor like a title, a quote or a byline."""
        length = self._labels.length(box)
        if not 0 < length <= _LONGEST_UNLABELLED or id(box) in self._holds_story or id(box) in self._holds_headline:
            return False
        parts = [part for part in (box, *box.find_all(True)) if self._labels.length(part)]
        if any(part.name in _NO_CAPTION_TAGS or _STORY_TEXT_NAME.search(self._labels.names(part)) for part in parts):
            return False
        if any(_POSITIONED.search(str(part.get("style", ""))) for part in parts):
            return False  # the labels of a chart or a map
        lines = [part for part in parts if part.name in BLOCK_TAGS and part.find(string=WORD, recursive=False)]
        if len(lines) > _MOST_LINES:
            return False
        has_paragraph = self._paragraph_tag == "p" and any(part.name == "p" for part in parts)
        if has_paragraph and length > _LONGEST_PARAGRAPH_CAPTION:
            return False
        linked = [part for part in parts if part.name == "a"]
        return 2 * sum(map(self._labels.length, linked)) < length

    def _inferred(self, boxes: list[Tag]) -> Label:
        """The caption in boxes that only the layout ties to the photo."""
        label = self._labels.read(boxes, unlabelled_is_caption=True)
        text = label.caption
        is_summary = any(letters(text)[:60] == summary[:60] for summary in self._summaries)
        is_phrase = count_words(text) > 1 and text[0] not in "–—-"  # a dash starts the source of a quote
        if text and (not is_phrase or is_summary or is_prompt(text) or is_byline(text, self._metadata.authors)):
            return Label()
        return Label(text, label.credit, label.tags, is_inferred=True)

    def _is_small_print(self, neighbour: Tag, image: Tag) -> bool:
        """An unlabelled line under a photo that is in italics, ends in a credit, or repeats the alt text."""
        if not 0 < self._labels.length(neighbour) <= _LONGEST_UNLABELLED:
            return False
        text = squeezed(neighbour.get_text())
        small = neighbour if neighbour.name in _SMALL_PRINT else neighbour.find(_SMALL_PRINT)
        return (
            (isinstance(small, Tag) and squeezed(small.get_text()) == text)
            or (letters(text) == letters(str(image.get("alt", ""))) and neighbour.name not in HEADINGS)
            or bool(split_credit(text)[1])
        )

    def _label_beside(self, frame: Tag, image: Tag) -> Label:
        """From what follows the frame, where no box holds the photo and its caption alone."""
        tags: list[Tag] = []
        neighbour = self._next_element(frame)
        while neighbour is not None and self._labels.is_labelled(neighbour) and len(tags) < 3:
            tags.append(neighbour)
            neighbour = self._next_element(neighbour)
        if tags or neighbour is None or self._labels.photos(neighbour):
            return self._labels.read(tags, unlabelled_is_caption=False)
        if self._labels.length(neighbour) > LONGEST_CAPTION:
            return Label()
        if self._is_small_print(neighbour, image):
            return self._labels.read([neighbour], unlabelled_is_caption=True)
        label = self._labels.read([neighbour], unlabelled_is_caption=False)
        # A story's first paragraph often has a class of its own.
        has_story_class = not self._paragraph_classes.isdisjoint(str(neighbour.get("class", "")).split())
        is_like_paragraph = neighbour.name == self._paragraph_tag and (neighbour.name == "p" or has_story_class)
        may_be_lead = is_like_paragraph and place_of_tag(neighbour) < self._story_start
        if label.caption or may_be_lead or self._is_bold(neighbour) or not self._is_set_apart(neighbour):
            return label
        return self._inferred([neighbour, *self._credit_after(neighbour)])

    def _is_bold(self, line: Tag) -> bool:
        """As a subhead is."""
        parts = (
            part
            for part in (line, *line.find_all(True, limit=5))
            if self._labels.length(part) == self._labels.length(line)
        )
        return any(part.name in ("b", "strong") or _BOLD.search(self._labels.names(part)) for part in parts)

    def _credit_after(self, caption: Tag) -> list[Tag]:
        following = self._next_element(caption)
        if following is None or self._labels.photos(following) or not self._is_set_apart(following):
            return []
        alone, together = (self._labels.read(tags, True) for tags in ([caption], [caption, following]))
        return [following] if together.caption == alone.caption else []

    def _label_within(self, holder: Tag) -> Label:
        if id(holder) not in self._read_frames:
            label = self._labels.read([holder], unlabelled_is_caption=self._is_named_frame(holder))
            if not label.caption and not label.tags and self._is_set_apart(holder):
                label = self._inferred([holder])
            self._read_frames[id(holder)] = label
        return self._read_frames[id(holder)]

    def _is_too_wide(self, holder: Tag) -> bool:
        """Whether a box holds another photo or the story's text. A figure may give a few photos one caption."""
        photos = self._labels.photos(holder)
        if holder.name == "figure":
            return photos > 4 or (photos > 1 and self._labels.figcaptions(holder) != 1)
        return photos > 1 or self._labels.length(holder) > LONGEST_CAPTION or holder.name in ("article", "main", "body")

    def _widen(self, image: Tag) -> tuple[Tag, Label]:
        """Widens the frame around a photo until it holds a caption, another photo or the story's text."""
        frame, found = image, Label()
        if self._labels.length(image) and (label := self._label_within(image)).caption:
            return frame, label
        for holder in islice(image.parents, _MOST_LEVELS):
            if self._is_too_wide(holder):
                break
            if self._labels.length(holder) > self._labels.length(frame):
                label = self._label_within(holder)
                found = replace(label, credit=found.credit or label.credit)
                if found.caption:
                    return holder, found
                if self._labels.length(holder) > LONGEST_CREDIT or self._label_beside(frame, image).caption:
                    break
            frame = holder
        return frame, found

    def label(self, image: Tag) -> Label:
        """What the markup calls a caption outweighs what only the layout suggests."""
        frame, found = self._widen(image)
        # A name with no label may be the photographer's, printed on the picture, with the caption below.
        may_be_credit = bool(found.tags) and len(found.caption.split()) <= _LONGEST_NAME and is_names(found.caption)
        if found.caption and not found.is_inferred and not may_be_credit:
            return found
        beside = self._label_beside(frame, image)
        if found.caption and (not beside.caption or (beside.is_inferred and not may_be_credit)):
            return found
        caption, credit = split_credit(beside.caption or _attribute(image, _CAPTION_ATTRIBUTES))
        credit = found.credit or beside.credit or credit or bare_credit(_attribute(image, _CREDIT_ATTRIBUTES))
        if may_be_credit and not credit:
            credit = found.caption
        return Label(caption, credit, [*found.tags, *beside.tags], beside.is_inferred)
