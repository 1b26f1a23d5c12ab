"""Telling an article from an error page, a paywall's stub and an index."""

import re

from lxml.html import HtmlElement

from ...core.errors import NewscapError
from .meta_tags import Metadata
from .page import Passage, count_words, place_of, read_passages, text_of
from .prompts import is_gate

MIN_WORDS = 15
# Below these lengths, signs of a paywall, an error or an index outweigh the text.
_STUB_WORDS = 60
NOTICE_WORDS = 150
_ERROR_TITLE = re.compile(
    r"(?:(?:oops|sorry|error|http)\W+)*(?:[45]\d\d(?:\W+error)?\W*)?"
    r"(?:(?:(?:this |that |the )?(?:page|article|file|content) )?(?:was |is )?(?:not (?:found|available)|unavailable)"
    r"|(?:this |that |the )?page (?:\S+ ){0,5}(?:be found|exist)|we (?:can.?t|couldn.?t|could not|cannot) find .{0,40}"
    r"|nothing found|access denied|forbidden|bad gateway|(?:internal )?server error|service (?:\w+ )?unavailable"
    r"|too many requests|just a moment|attention required|are you a (?:robot|human)|something went wrong"
    r"|error|[45]\d\d(?: error)?)\W*(?: [|–—-] .*)?",
    re.IGNORECASE,
)
_LOGIN_TITLE = re.compile(r"(?:log ?in|sign in|subscribe|register)(?: to .{0,40}| now)?\W*", re.IGNORECASE)


def has_gate(article: HtmlElement | None) -> bool:
    """Asked before clutter goes, as a paywall's box is named like any other promotion."""
    if article is None or count_words(text_of(article)) > 3 * NOTICE_WORDS:
        return False
    return any(is_gate(passage.text) for passage in read_passages(article))


def refuse_notices(headline: str, body: str, passages: list[Passage], is_gated: bool, metadata: Metadata) -> None:
    words = count_words(body)
    if words >= NOTICE_WORDS:
        return
    if any(_ERROR_TITLE.fullmatch(title) for title in (headline, *metadata.titles)):
        raise NewscapError("error page")
    is_gated = is_gated or metadata.is_paid or any(is_gate(passage.text) for passage in passages)
    if _LOGIN_TITLE.fullmatch(headline) or (is_gated and words < _STUB_WORDS):
        raise NewscapError("login or paywall page")


def refuse_index(
    body: str, story: list[Passage], passages: list[Passage], teasers: list[HtmlElement], metadata: Metadata
) -> None:
    """On an index the text is scant, or is only summaries that alternate with links to their stories."""
    words = count_words(body)
    links = [passage.place for passage in passages if passage.link_share > 0.8 and count_words(passage.text) > 3]
    links += map(place_of, teasers)
    among_text = sum(story[0].place <= place <= story[-1].place for place in links) if story else 0
    if words < MIN_WORDS:
        is_index = len(links) >= 3
    elif metadata.is_listing:
        is_index = len(teasers) >= 3 or words < NOTICE_WORDS
    else:
        is_scant = len(teasers) >= 3 and words < _STUB_WORDS
        is_index = not metadata.is_article and (is_scant or among_text >= max(3, 0.6 * len(story)))
    if is_index:
        raise NewscapError("index page")
