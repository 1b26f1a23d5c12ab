"""The story's text: trafilatura's choice, completed from the page and cleared of prompts."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable

import requests  # noqa: F401  # it silences urllib3's warning about SOCKS, which trafilatura would set off
import trafilatura
from lxml import etree
from lxml.html import HtmlElement
from trafilatura.settings import Document

from pipeline.crawl.extraction.addresses import absolute, site_of
from pipeline.crawl.extraction.clutter import name_words
from pipeline.crawl.extraction.page import Passage, count_words, letters, place_of, span_of, squeezed

_INLINE_TAGS = ("span", "em", "strong", "b", "i", "u", "time", "font", "small", "mark", "abbr", "sup", "sub")
_PROSE_WORDS = 12
_SHORT_STORY = 120
_LONGEST_PROMPT = 45
_LEAD_NAME = re.compile(r"\b(?:lead|lede|intro|introduction|summary)\b")
_PROMPT = re.compile(
    r"\W*(?:(?:advertisement|sponsored(?: content)?|share|tweet|print|comments?|related|loading|read more)\W*$"
    r"|(?:read (?:more|also|next)|also (?:read|see)|see (?:also|more)|related(?: \w+)?|more|read|watch)\s?[:|]"
    r"|(?:story|article) continues|continue reading|advertisement\W+(?:scroll|continue|article|story)"
    r"|share (?:this|on|via|the article)\b"
    r"|click (?:here )?(?:to|for) (?:\w+ ){0,3}(?:share|subscribe|sign up|follow|read|app|newsletter)\b"
    r"|follow (?:us|@|\S+ on (?:twitter|x|facebook|instagram))"
    r"|(?:sign up|subscribe) (?:for|to|now|here|today)\b|like us on|we use cookies|this (?:web)?site uses cookies"
    r"|(?:please )?enable javascript|copyright (?:©|\d{4})|all rights reserved)|©",
    re.IGNORECASE,
)
_GATE = re.compile(
    r"\b(?:subscribe|subscription|log ?in|sign in|sign up|register|account)\b.{0,60}"
    r"\bto (?:continue|keep|read|view|access|unlock)\b(?: reading| this| the (?:full|rest|whole)|\W*$)"
    r"|\bto (?:continue|keep) reading\b|\balready (?:a (?:subscriber|member)|have an account|subscribed)\?"
    r"|\b(?:article|story|content) is (?:only |exclusively )?(?:available|reserved|exclusive|for)\b.{0,30}"
    r"\b(?:subscribers|members)|\byou(?: have|.ve) reached your\b.{0,30}\blimit|\bforgot(?:ten)? (?:your )?password\?",
    re.IGNORECASE,
)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_TEXT_TAGS = ("p", "li", "blockquote", *_HEADINGS)


def is_gate(text: str) -> bool:
    """A demand to pay or to log in."""
    return len(text) < 400 and text[0] not in '"“‘' and bool(_GATE.search(text))


def is_prompt(text: str) -> bool:
    return (count_words(text) <= _LONGEST_PROMPT and bool(_PROMPT.match(text)) and text[0] not in '"“‘') or (
        ("ubscri" in text or " in" in text or "reading" in text) and is_gate(text)
    )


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


def _style(block: HtmlElement) -> tuple[object, ...]:
    """Equal for the paragraphs that one template wrote, even in different containers."""
    parent = block.getparent()
    named = next((holder for holder in block.iterancestors() if holder.get("class")), parent)
    return block.tag, block.get("class", ""), parent.tag, named.get("class", ""), named is parent


def _is_prose(passage: Passage) -> bool:
    return count_words(passage.text) >= _PROSE_WORDS and passage.link_share < 0.5


def _complete(chosen: list[Passage], passages: list[Passage], headline: HtmlElement | None) -> list[Passage]:
    """Add the paragraphs that are styled like the chosen ones but stand in another container."""
    weights: Counter[tuple[object, ...]] = Counter()
    first_of_style: dict[tuple[object, ...], HtmlElement] = {}
    for passage in filter(_is_prose, chosen):
        style = _style(passage.block)
        weights[style] += len(passage.text)
        first_of_style.setdefault(style, passage.block)
    if not weights:
        return chosen
    style = weights.most_common(1)[0][0]
    holders = list(first_of_style[style].iterancestors())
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
        and _style(passage.block) == style
        and letters(passage.text) not in taken
    ]
    return sorted([*chosen, *added], key=lambda passage: passage.place)


def _with_lead(chosen: list[Passage], passages: list[Passage], headline: HtmlElement | None) -> list[Passage]:
    """Some templates set the first paragraph apart, between the headline and the rest."""
    first = next((passage for passage in chosen if _is_prose(passage) and passage.block.tag not in _HEADINGS), None)
    if headline is None or first is None:
        return chosen
    taken = {letters(passage.text) for passage in chosen}
    for passage in passages:
        if place_of(headline) < passage.place < first.place and _is_prose(passage):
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
    prose_words = _words(filter(_is_prose, passages))
    article = None if headline is None else next(headline.iterancestors("article"), None)
    own = [] if article is None else _within(passages, [article])
    own_words = _words(passage for passage in own if passage.block.tag == "p")
    # Given so little text, trafilatura would widen its search to the whole page.
    if own_words >= _PROSE_WORDS and _words(own) <= _SHORT_STORY and prose_words - own_words < _SHORT_STORY:
        return [passage for passage in own if passage.block.tag in _TEXT_TAGS or _is_prose(passage)]
    # Inline tags only give trafilatura the chance to drop or detach a drop cap, a date or a name.
    etree.strip_tags(root, *_INLINE_TAGS)
    chosen = _locate(_main_text(root.getparent(), fast=True), passages, root)
    if _words(filter(_is_prose, chosen)) < min(_SHORT_STORY, prose_words / 3):
        chosen = _locate(_main_text(root.getparent(), fast=False), passages, root)
    return _with_lead(_complete(chosen, passages, headline), passages, headline)


def _is_signpost(passage: Passage, url: str) -> bool:
    """A line that is all link and no sentence: the title of another story on the site."""
    if passage.link_share < 0.9 or len(passage.text.split()) <= 3 or passage.text[-1] == ".":
        return False
    link = next(passage.block.iter("a"), None)
    return link is None or site_of(absolute(link.get("href", ""), url)) == site_of(url)


def clean(chosen: list[Passage], headline_place: int, banned: set[str], url: str) -> list[Passage]:
    """Without prompts, links to other stories, what precedes the headline, and the texts in `banned`."""
    below = sum(len(passage.text) for passage in chosen if passage.place > headline_place)
    start = headline_place if below > 0.7 * sum(len(passage.text) for passage in chosen) else 0
    kept = [
        passage
        for passage in chosen
        if passage.place >= start and letters(passage.text) not in banned and not is_prompt(passage.text)
    ]
    kept = [passage for passage in kept if not _is_signpost(passage, url)]
    while kept and (kept[-1].block.tag in _HEADINGS or kept[-1].link_share > 0.8):
        kept.pop()
    return kept
