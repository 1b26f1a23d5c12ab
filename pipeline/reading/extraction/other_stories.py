"""Finding what a page holds of other stories: teasers, side lists, hidden boxes and whole further articles."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import takewhile

from lxml.html import HtmlElement

from ...language.text.normalise import WORD
from .meta_tags import Metadata
from .outline import HEADINGS, Outline, Style, is_prose, kind_of, style_of
from .page import Passage, text_of
from .photo_addresses import is_other_story

_LONGEST_CARD = 450  # characters
_LIST_TITLE = re.compile(
    r"(?:most[ -](?:read|popular|viewed|shared|commented|recent)|(?:now )?trending|popular|related|recommended"
    r"|(?:latest|top|more|other|recent) (?:\w+ )?(?:news|stories|articles|posts|headlines)|more (?:from|in|on) \w+"
    r"|you (?:may|might) (?:also )?(?:like|be interested in)|read (?:next|more|also)|up next|don.t miss"
    r"|editor.?s.? picks?)"
    r"(?: (?:news|stories|articles|posts|content|coverage|reading|now|today|this week|for you))?\W*",
    re.IGNORECASE,
)
_HIDDEN_STYLE = re.compile(r"(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_HIDDEN_CLASSES = frozenset({"hidden", "hide", "d-none", "is-hidden", "u-hidden", "modal", "popup"})
_SHOWN_WHEN_WIDE = re.compile(r"(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline)")
# A capital letter inside a sentence starts a name.
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][^\W\d_]{2,}")
_NO_TOPIC = re.compile(
    r"\w+day|january|february|march|april|may|june|july|august|september|october|november|december|the|about|after"
    r"|again|against|before|could|first|from|have|into|more|over|said|says|than|that|their|this|what|when|will|with"
    r"|would|years?"
)
_FEWEST_KEY_WORDS = 3
_TOP_LINES = 4  # of a box, among which its title stands


def _first_link(element: HtmlElement) -> HtmlElement | None:
    link = next(element.iter("a"), None)
    return next(element.iterancestors("a"), None) if link is None else link


def _is_title_of_other_story(passage: Passage, metadata: Metadata) -> bool:
    link = _first_link(passage.block)
    is_title = passage.link_share > 0.8 and len(passage.text.split()) >= 3
    return is_title and link is not None and is_other_story(link.get("href", ""), metadata.base, metadata.url)


def _is_hidden(element: HtmlElement) -> bool:
    classes = element.get("class", "")
    return (
        element.get("hidden") is not None
        or (element.tag == "dialog" and element.get("open") is None)
        or element.get("aria-hidden") == "true"
        or bool(_HIDDEN_STYLE.search(element.get("style", "")))
        or (not _HIDDEN_CLASSES.isdisjoint(classes.split()) and not _SHOWN_WHEN_WIDE.search(classes))
    )


def _listed_cards(outline: Outline, metadata: Metadata) -> list[HtmlElement]:
    """Two or more like boxes side by side, each a link to another story on a line of its own and a summary."""
    cards: dict[tuple[object, ...], list[HtmlElement]] = defaultdict(list)
    for passage in outline.passages:
        if _is_title_of_other_story(passage, metadata):
            for box in (passage.block, *passage.block.iterancestors()):
                if box in outline.above_headline or outline.length(box) > _LONGEST_CARD:
                    break
                lines = outline.inside(box)
                if passage in lines[:2] and lines[-1] is not passage:
                    cards[box.getparent(), kind_of(box)].append(box)
                    break
    return [card for alike in cards.values() if len(set(alike)) > 1 for card in alike]


def _repeated(elements: list[HtmlElement]) -> list[HtmlElement]:
    return [element for element, count in Counter(elements).items() if count > 1]


class _Story:
    """The story that the headline opens, known by its first paragraphs."""

    def __init__(self, outline: Outline, headline: HtmlElement, opening: list[Passage]) -> None:
        self._outline, self._headline, self._opening = outline, headline, opening
        self.holders = outline.above_headline | {
            holder for passage in opening for holder in (passage.block, *passage.block.iterancestors())
        }
        # The smallest box that holds both the headline and the opening.
        last = opening[-1].block
        self._box = next(holder for holder in (last, *last.iterancestors()) if holder in outline.above_headline)
        self._kinds = {kind_of(holder) for holder in self.holders if holder.get("class")}
        headline_words = [word for word in WORD.findall(text_of(headline)) if len(word) > 3]
        names = _NAME.findall(" ".join(passage.text for passage in opening))
        self._key_words = {word for word in map(str.lower, [*headline_words, *names]) if not _NO_TOPIC.fullmatch(word)}

    def _shares_fewer_words(self, boxes: list[HtmlElement], least: int) -> bool:
        """Whether the boxes mention fewer than `least` of the headline's words and the opening's names."""
        text = " ".join(passage.text for box in boxes for passage in self._outline.inside(box))
        shared = self._key_words.intersection(WORD.findall(text.lower()))
        return len(self._key_words) >= _FEWEST_KEY_WORDS and len(shared) < least

    def _is_outside(self, box: HtmlElement) -> bool:
        return self._box not in box.iterancestors()

    def _later_boxes(self) -> Iterator[tuple[HtmlElement, HtmlElement]]:
        """Each box with prose that follows the opening, and the opening's holder that it is a sibling of."""
        last = self._opening[-1].block
        for holder in (last, *last.iterancestors()):
            for box in holder.itersiblings():
                if any(map(is_prose, self._outline.inside(box))):
                    yield box, holder

    def is_hidden_aside(self, box: HtmlElement) -> bool:
        """A paywall or a "read more" button hides the rest of the same story, which then has the same names."""
        if box.tag == "p" or not any(map(is_prose, self._outline.inside(box))):
            return False
        return self._shares_fewer_words([box], least=_FEWEST_KEY_WORDS if self._is_outside(box) else 1)

    def further_articles(self, metadata: Metadata) -> Iterator[HtmlElement]:
        """Boxes that open with a title of their own, and are not sections of this story."""
        for box, holder in self._later_boxes():
            top = list(
                takewhile(lambda line: line.block.tag in HEADINGS or not is_prose(line), self._outline.inside(box))
            )
            title = next((line for line in top[:_TOP_LINES] if line.block.tag in HEADINGS), None)
            if title is None:
                continue
            is_linked = _is_title_of_other_story(title, metadata)
            is_twin = kind_of(box) == kind_of(holder) and (box.tag == "article" or bool(box.get("class")))
            if self._is_outside(box):
                is_article = box.tag == "article" or box.find(".//article") is not None
                looks_like_headline = is_linked or is_article or kind_of(title.block) == kind_of(self._headline)
                if looks_like_headline and (is_twin or len(self._opening) > 1):
                    yield box
            elif is_twin:
                is_titled_apart = (is_linked or box.tag == "article") and not self._has_subhead(holder)
                if is_titled_apart and self._shares_fewer_words([box], least=_FEWEST_KEY_WORDS):
                    yield box
            elif is_linked and box.tag == "article":
                yield box

    def earlier_stories(self) -> Iterator[HtmlElement]:
        """Boxes before the headline with paragraphs on another subject. A style sheet may hide them."""
        for holder in (self._headline, *self._headline.iterancestors()):
            for box in holder.itersiblings(preceding=True):
                if self._has_running_text(box) and self._shares_fewer_words([box], least=1):
                    yield box

    def nested_articles(self) -> list[HtmlElement]:
        """Titled articles inside the story's box. A live blog's posts are such too, but they keep to its subject."""
        boxes = [
            box
            for box, _ in self._later_boxes()
            if not self._is_outside(box) and next(box.iter("article"), None) is not None and self._has_subhead(box)
        ]
        is_one_of_them = any(
            holder.tag == "article" and holder not in self._outline.above_headline for holder in self.holders
        )
        return boxes if not is_one_of_them and self._shares_fewer_words(boxes, least=1) else []

    def _has_running_text(self, box: HtmlElement) -> bool:
        """Two paragraphs in one container, which a gallery's captions are not."""
        parents = [line.block.getparent() for line in self._outline.inside(box) if is_prose(line)]
        return any(parent.find(".//img") is None or parent.tag == "article" for parent in _repeated(parents))

    def after_second_headline(self) -> list[HtmlElement]:
        """Where no box parts two stories. Some sites set subheads as headlines, so the subject must change too."""
        for sibling in self._opening[-1].block.itersiblings("h1"):
            rest = [sibling, *sibling.itersiblings()]
            return rest if self._shares_fewer_words(rest, least=1) else []
        return []

    def _has_subhead(self, holder: HtmlElement) -> bool:
        """Then its twins with their titles are the further items of a list, or the posts of a live blog."""
        return any(line.block.tag in HEADINGS for line in self._outline.inside(holder)[:_TOP_LINES])

    def unrelated_boxes(self) -> Iterator[HtmlElement]:
        """Boxes of another kind beside the story's, which mention nothing that it is about."""
        if len(self._opening) < 2:
            return
        by_kind = defaultdict(list)
        for box, _ in self._later_boxes():
            if self._is_outside(box) and box.tag != "p" and kind_of(box) not in self._kinds:
                by_kind[kind_of(box)].append(box)
        for boxes in by_kind.values():
            if self._shares_fewer_words(boxes, least=1):
                yield from boxes


def _opening(paragraphs: list[Passage]) -> list[Passage]:
    """The first two paragraphs that are set alike. In another box, the second may belong to another story."""
    first_of_style: dict[Style, Passage] = {}
    for passage in paragraphs:
        first = first_of_style.setdefault(style_of(passage.block), passage)
        if first is not passage:
            return [first, passage] if first.block.getparent() is passage.block.getparent() else [first]
    return paragraphs[:1]


def _titled_lists(outline: Outline, story_holders: set[HtmlElement]) -> Iterator[HtmlElement]:
    """Each box under a title such as "Most read", or else the title and the list of links after it."""
    for passage in outline.passages:
        if len(passage.text) > 40 or passage.block in story_holders or not _LIST_TITLE.fullmatch(passage.text):
            continue
        box = passage.block
        for holder in passage.block.iterancestors():
            if holder in story_holders or outline.inside(holder)[0] is not passage or len(outline.inside(box)) > 1:
                break
            box = holder
        following = box.getnext() if len(outline.inside(box)) == 1 else box
        lines = [] if following is None or following in story_holders else outline.inside(following)
        linked = [line for line in lines if line.link_share > 0.5]
        is_list = following is box and 2 * sum(1 for line in lines if line.block.tag == "li") >= len(lines) > 1
        if following is not None and (is_list or 4 * len(linked) >= len(lines) > 0):
            yield from (box, following)


def find_other_stories(outline: Outline, metadata: Metadata) -> list[HtmlElement]:
    """Nothing is found on a page with no story of its own, so that an index is still known as one."""
    if outline.headline is None:
        return []
    cards = _listed_cards(outline, metadata)
    hidden = [box for box in outline.root.iter() if _is_hidden(box) and box not in outline.above_headline]
    set_aside = {passage for box in {*cards, *hidden} for passage in outline.inside(box)}
    opening = _opening([passage for passage in outline.paragraphs() if passage not in set_aside])
    if not opening or (len(opening) == 1 and cards and not metadata.is_article):
        return []
    story = _Story(outline, outline.headline, opening)
    boxes = [
        *cards,
        *filter(story.is_hidden_aside, hidden),
        *_titled_lists(outline, story.holders),
        *story.further_articles(metadata),
        *story.earlier_stories(),
        *story.nested_articles(),
        *story.after_second_headline(),
        *story.unrelated_boxes(),
    ]
    return [box for box in dict.fromkeys(boxes) if box not in story.holders]


def find_teasers(body: HtmlElement, metadata: Metadata, protected: set[HtmlElement]) -> list[HtmlElement]:
    """Cards built around a heading that links to another page of the site."""
    cards: dict[HtmlElement, None] = {}
    length = cache(lambda element: len(text_of(element)))
    for heading in body.iter(*HEADINGS[:5]):
        link = _first_link(heading)
        if link is None or heading in protected or length(link) < max(10, 0.8 * length(heading)):
            continue
        if not is_other_story(link.get("href", ""), metadata.base, metadata.url):
            continue
        card = heading
        for ancestor in heading.iterancestors():
            if ancestor in protected:
                break
            if ancestor.tag == "article" or length(ancestor) <= _LONGEST_CARD:
                card = ancestor
            if ancestor.tag in ("article", "li"):
                break
        cards[card] = None
    return list(cards)
