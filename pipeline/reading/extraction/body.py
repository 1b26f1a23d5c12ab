"""The story's text: trafilatura's choice, completed from the page and cleared of prompts."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable
from itertools import pairwise, takewhile

import requests  # noqa: F401  # it silences urllib3's warning about SOCKS, which trafilatura would set off
import trafilatura
from lxml import etree
from lxml.html import HtmlElement
from trafilatura.settings import Document

from .meta_tags import Metadata
from .outline import HEADINGS, PROSE_WORDS, commonest_style, is_prose, style_of
from .page import Passage, count_words, letters, name_words, place_of, span_of, squeezed
from .photo_addresses import absolute, site_of
from .prompts import is_byline, is_prompt

_INLINE_TAGS = ("span", "em", "strong", "b", "i", "u", "time", "font", "small", "mark", "abbr", "sup", "sub")
_SHORT_STORY = 120
_LEAD_NAME = re.compile(r"\b(?:lead|lede|intro|introduction|summary)\b")
_SET_APART = ("ul", "ol", "dl", "blockquote", *HEADINGS)
_DEEPEST_LIST = 4  # levels below the paragraphs' container: a box, a list, an item and its paragraph
_TEXT_TAGS = ("p", "li", "blockquote", *HEADINGS)


def _main_text(tree: HtmlElement, fast: bool) -> list[str]:
    document = trafilatura.bare_extraction(tree, fast=fast, include_comments=False, deduplicate=False)
    text = document.text if isinstance(document, Document) else ""
    return [line for line in map(squeezed, (text or "").splitlines()) if letters(line)]


def _locate(lines: list[str], passages: list[Passage], root: HtmlElement) -> list[Passage]:
    """Find each line on the page. One that trafilatura has rewritten, like a table's row, follows the last found."""
    by_letters: dict[str, deque[Passage]] = defaultdict(deque)
    for passage in passages:
        by_letters[letters(passage.text)].append(passage)
    located: list[Passage] = []
    place = 0
    for line in lines:
        twins = by_letters.get(letters(line))
        if twins is None:
            located.append(Passage(" ".join(line.replace("|", " ").removeprefix("- ").split()), root, place, 0))
        elif twins:
            while len(twins) > 1 and twins[0].place < place:
                twins.popleft()
            located.append(twins.popleft())
            place = located[-1].place
    return located


def _complete(chosen: list[Passage], passages: list[Passage], headline: HtmlElement | None) -> list[Passage]:
    """Add the paragraphs that are styled like the chosen ones but stand in another container."""
    prose = list(filter(is_prose, chosen))
    if (style := commonest_style(prose)) is None:
        return chosen
    holders = list(next(each.block for each in prose if style_of(each.block) == style).iterancestors())
    above_headline = set() if headline is None else set(headline.iterancestors())
    story = next((holder for holder in holders if holder.tag == "article" or holder in above_headline), holders[0])
    span = span_of(story)
    taken = {letters(passage.text) for passage in chosen}
    added = [
        passage
        for passage in passages
        if passage.place in span
        and passage.link_share < 0.7
        and passage.block.tag == style[0]
        and style_of(passage.block) == style
        and letters(passage.text) not in taken
    ]
    return sorted([*chosen, *added], key=lambda passage: passage.place)


def _between_boxes(paragraphs: list[Passage], passages: list[Passage]) -> set[Passage]:
    """The subheads and lists that alone stand between two paragraphs in boxes that are set alike."""
    positions = {passage: position for position, passage in enumerate(passages)}
    found: set[Passage] = set()
    for earlier, later in pairwise(filter(positions.__contains__, paragraphs)):
        between = passages[positions[earlier] + 1 : positions[later]]
        if style_of(earlier.block) == style_of(later.block) and all(map(_is_subhead_or_list, between)):
            found.update(between)
    return found


def _is_subhead_or_list(passage: Passage) -> bool:
    tags = {passage.block.tag, passage.block.getparent().tag}
    return not tags.isdisjoint(("li", *HEADINGS)) and passage.link_share <= 0.5


def _with_lists_and_subheads(chosen: list[Passage], passages: list[Passage]) -> list[Passage]:
    """trafilatura keeps only paragraphs where it finds no container that is named for the story."""
    paragraphs = [passage for passage in chosen if is_prose(passage) and passage.block.tag == "p"]
    if not paragraphs:
        return chosen
    containers = {passage.block.getparent() for passage in paragraphs}
    between_boxes = _between_boxes(paragraphs, passages)
    taken = {letters(passage.text) for passage in chosen}

    def belongs(passage: Passage) -> bool:
        if passage.place < paragraphs[0].place or passage.link_share > 0.5 or letters(passage.text) in taken:
            return False
        if passage in between_boxes:
            return True
        holders = [passage.block, *passage.block.iterancestors()]
        depth = next((depth for depth, holder in enumerate(holders) if holder in containers), 0)
        if not 0 < depth <= _DEEPEST_LIST or not any(holder.tag in _SET_APART for holder in holders[:depth]):
            return False
        outermost = holders[depth - 1]
        is_plain = not outermost.get("class")
        if passage.place > paragraphs[-1].place:
            return is_plain and outermost.getprevious() is paragraphs[-1].block
        return is_plain or outermost.tag in _SET_APART

    return sorted([*chosen, *filter(belongs, passages)], key=lambda passage: passage.place)


def _with_lead(chosen: list[Passage], passages: list[Passage], headline: HtmlElement | None) -> list[Passage]:
    """Some templates set the first paragraph apart, between the headline and the rest."""
    first = next((passage for passage in chosen if is_prose(passage) and passage.block.tag not in HEADINGS), None)
    if headline is None or first is None:
        return chosen
    taken = {letters(passage.text) for passage in chosen}
    for passage in passages:
        if place_of(headline) < passage.place < first.place and is_prose(passage):
            names = name_words(f"{passage.block.get('class', '')} {passage.block.getparent().get('class', '')}")
            if _LEAD_NAME.search(names) and passage.text[-1] in '.!?"”' and letters(passage.text) not in taken:
                return sorted([passage, *chosen], key=lambda passage: passage.place)
    return chosen


def _words(passages: Iterable[Passage]) -> int:
    return sum(count_words(passage.text) for passage in passages)


def _within(passages: list[Passage], holders: list[HtmlElement]) -> list[Passage]:
    blocks: set[HtmlElement] = set()
    for holder in holders:
        if holder not in blocks:
            blocks.update(holder.iter())
    return [passage for passage in passages if passage.block in blocks]


def choose_passages(
    root: HtmlElement, passages: list[Passage], headline: HtmlElement | None, holders: list[HtmlElement]
) -> list[Passage]:
    """`holders` are the elements known to hold the story, if any are."""
    if known := _within(passages, holders):
        return known
    prose_words = _words(filter(is_prose, passages))
    article = None if headline is None else next(headline.iterancestors("article"), None)
    in_article = [] if article is None else _within(passages, [article])
    article_words = _words(passage for passage in in_article if passage.block.tag == "p")
    # Given so little text, trafilatura would widen its search to the whole page.
    if (
        article_words >= PROSE_WORDS
        and _words(in_article) <= _SHORT_STORY
        and prose_words - article_words < _SHORT_STORY
    ):
        return [passage for passage in in_article if passage.block.tag in _TEXT_TAGS or is_prose(passage)]
    # Inline tags only give trafilatura the chance to drop or detach a drop cap, a date or a name.
    etree.strip_tags(root, *_INLINE_TAGS)
    chosen = _locate(_main_text(root.getparent(), fast=True), passages, root)
    if _words(filter(is_prose, chosen)) < min(_SHORT_STORY, prose_words / 3):
        chosen = _locate(_main_text(root.getparent(), fast=False), passages, root)
    chosen = _with_lists_and_subheads(_complete(chosen, passages, headline), passages)
    return _with_lead(chosen, passages, headline)


def _is_signpost(passage: Passage, url: str) -> bool:
    """A line that is all link and no sentence: the title of another story on the site."""
    if passage.link_share < 0.9 or len(passage.text.split()) <= 3 or passage.text[-1] == ".":
        return False
    link = next(passage.block.iter("a"), None)
    return link is None or site_of(absolute(link.get("href", ""), url)) == site_of(url)


def clean(chosen: list[Passage], headline_place: int, banned: set[str], metadata: Metadata) -> list[Passage]:
    """Without prompts, bylines, links to other stories, what precedes the headline, and the texts in `banned`."""
    below = sum(len(passage.text) for passage in chosen if passage.place > headline_place)
    start = headline_place if below > 0.7 * sum(len(passage.text) for passage in chosen) else 0
    kept = [
        passage
        for passage in chosen
        if passage.place >= start and letters(passage.text) not in banned and not is_prompt(passage.text)
    ]
    kept = [passage for passage in kept if not _is_signpost(passage, metadata.url)]
    top = list(takewhile(lambda passage: not is_prose(passage) or is_byline(passage.text, metadata.authors), kept))
    kept = [passage for passage in top if not is_byline(passage.text, metadata.authors)] + kept[len(top) :]
    while kept and (kept[-1].block.tag in HEADINGS or kept[-1].link_share > 0.8):
        kept.pop()
    return kept
