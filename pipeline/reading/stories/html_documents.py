"""The story in HTML that holds nothing else: rendered Markdown, a piece from a CMS, or a page that Word saved."""

import re
import warnings

from bs4 import BeautifulSoup, Tag
from w3lib.encoding import html_to_unicode

from ...core.story import Story
from ..extraction.fragments import caption_to_text, html_to_text

_NOT_THE_STORY = (
    "head, s, strike, del, [hidden]"
    # Word's captions, footnotes and comments
    ", .MsoCaption, .MsoFootnoteReference, .MsoFootnoteText, .MsoEndnoteReference, .MsoEndnoteText"
    ", .MsoCommentReference, .MsoCommentText, .msocomanchor, .msocomtxt"
)
_UNSEEN = re.compile(r"display\s*:\s*none|mso-hide\s*:\s*all|line-through", re.IGNORECASE)
_CLASS_SELECTOR = re.compile(r"(?:^|[,/>])\s*\w*\.([\w-]+)\s*(?=,|$)", re.MULTILINE)
_SAVED_BY_WORD = re.compile(r"""<meta\s+name=["']?Generator["']?\s+content=["']Microsoft Word""", re.IGNORECASE)


def decoded_html(content: bytes, charset: str | None = None) -> str:
    return html_to_unicode(f"text/html; charset={charset}" if charset else None, content)[1]


def is_saved_by_word(html: str) -> bool:
    return bool(_SAVED_BY_WORD.search(html, 0, 4096))


def _unseen_classes(soup: BeautifulSoup) -> set[str]:
    """Word writes each of its styles as a class."""
    rules = (rule.partition("{") for sheet in soup("style") for rule in sheet.get_text().split("}"))
    return {name for names, _, effects in rules if _UNSEEN.search(effects) for name in _CLASS_SELECTOR.findall(names)}


def _is_unseen(tag: Tag, classes: set[str]) -> bool:
    return bool(_UNSEEN.search(str(tag.get("style", "")))) or not classes.isdisjoint(tag.get_attribute_list("class"))


def read_html(html: str) -> Story:
    """Without hidden and struck-out words. Its headline is a heading at the very top, or empty."""
    with warnings.catch_warnings(action="ignore"):  # that the text looks like XML, or like a file's name
        soup = BeautifulSoup(html, "lxml")
    classes = _unseen_classes(soup)
    for tag in [*soup.select(_NOT_THE_STORY), *soup.find_all(lambda tag: _is_unseen(tag, classes))]:
        tag.extract()
    body = html_to_text(str(soup))
    heading = soup.select_one("h1, h2, h3, .MsoTitle")
    headline = caption_to_text(str(heading)) if heading else ""
    first, _, rest = body.partition("\n\n")
    return Story(headline, rest) if headline == first else Story("", body)
