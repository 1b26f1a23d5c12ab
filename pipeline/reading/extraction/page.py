"""Parsing a page within limits, and reading its tree as runs of text."""

import re
from collections.abc import Sized
from dataclasses import dataclass
from functools import lru_cache

from lxml import etree
from lxml.html import HtmlElement, HTMLParser
from w3lib.encoding import html_to_unicode

from ...core.errors import NewscapError
from ...language.text.normalise import WORD
from .fragments import BLOCK_TAGS

MAX_BYTES = 16 * 2**20
MAX_ELEMENTS = 30_000
MAX_CHILDREN = 5000
MAX_DEPTH = 200
MAX_ATTRIBUTES = 500
# The attribute that numbers elements in page order, so that the soup and the tree can refer to each other.
PLACE = "data-newscap"
_LAST_PLACE = "data-newscap-last"

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_BINARY_SHARE = 0.02
_SIGNATURES = (b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF", b"PK\x03\x04", b"\x1f\x8b")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\xad\u200b\u2060\ufeff\ufffe\uffff]")
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
_SOURCE_ATTRIBUTE = re.compile(r"[a-z-]*(?:src|srcset|width)$")
# Classes that describe a post or a state say nothing of the element's role: "tag-sharing", "has-sidebar".
_INCIDENTAL_CLASS = re.compile(r"(?<!\S)(?:(?:tag|category|has|with|no|is|topic)[-_]\S*|[^\s\[:]*+[\[:]\S*)")
_WORD_BOUNDARY = re.compile(r"[-_]+|(?<=[a-z])(?=[A-Z])")
_BREAKS = BLOCK_TAGS | {"br", "td", "th"}


@dataclass(frozen=True, eq=False)
class Passage:
    """Text between two line breaks or block boundaries."""

    text: str
    block: HtmlElement
    place: int
    link_share: float


class _Limits:
    """A parser's target that builds nothing, and refuses a page at the first limit it passes."""

    def __init__(self) -> None:
        self._elements = 0
        self._children_by_level = [0]

    def start(self, tag: str, attributes: Sized) -> None:
        self._elements += 1
        self._children_by_level[-1] += 1
        if self._elements > MAX_ELEMENTS or self._children_by_level[-1] > MAX_CHILDREN:
            raise NewscapError("page too large")
        if len(attributes) > MAX_ATTRIBUTES:
            raise NewscapError("page too large")
        if len(self._children_by_level) > MAX_DEPTH:
            raise NewscapError("page nested too deeply")
        self._children_by_level.append(0)

    def end(self, tag: str) -> None:
        self._children_by_level.pop()

    def close(self) -> None:
        pass


def parse_page(html: bytes, charset: str | None) -> HtmlElement:
    if len(html) > MAX_BYTES:
        raise NewscapError("page too large")
    if not html.strip():
        raise NewscapError("empty page")
    if html.startswith(_SIGNATURES):
        raise NewscapError("not HTML")
    # As a browser does: a stray byte costs one character, and only a page that declares nothing is guessed at.
    _, text = html_to_unicode(f"text/html; charset={charset}" if charset else None, html)
    start = text[:4096]
    if "<" not in text or len(_CONTROL.findall(start)) > _BINARY_SHARE * len(start):
        raise NewscapError("not HTML")
    markup = text.encode(errors="replace")
    # Measured before any tree is built, as building one is quadratic in an element's attributes.
    etree.fromstring(markup, HTMLParser(encoding="utf-8", huge_tree=True, target=_Limits()))
    # A parser cannot be shared between threads.
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False)
    parser.set_element_class_lookup(etree.ElementDefaultClassLookup(element=HtmlElement))
    tree = etree.fromstring(markup, parser)
    if tree is None:
        raise NewscapError("empty page")
    _repair(tree)
    return tree


def _repair(tree: HtmlElement) -> None:
    """Put all content in one body, and remove the characters that lxml reads but refuses to write."""
    body = tree.find("body")
    if body is None:
        body = etree.SubElement(tree, "body")
    # libxml2 leaves HTML5 elements in a head that is not closed, and what follows </body> outside it.
    body[:0] = tree.xpath("head/*[self::article or self::main or self::section or self::header or self::figure]")
    body.extend(list(body.itersiblings()))
    for extra_root in list(tree.itersiblings()):
        body.extend(list(extra_root))
    etree.strip_attributes(tree, f"{PLACE}*")
    etree.strip_elements(tree, "style", "svg", with_tail=False)
    # libxml2 does not know that <source> is empty, so it nests all that follows inside it.
    for source in list(body.iter("source")):
        if len(source):
            twin = source.makeelement("source")
            twin.attrib.update(
                (name, squeezed(value)) for name, value in source.items() if _SOURCE_ATTRIBUTE.match(name)
            )
            source.insert(0, twin)
            source.tag = "unwrapped"
    etree.strip_tags(body, "unwrapped")
    for element in body.iter():
        if element.tag != "script" and element.text and _CONTROL.search(element.text):
            element.text = _CONTROL.sub(" ", element.text)
        if element.tail and _CONTROL.search(element.tail):
            element.tail = _CONTROL.sub(" ", element.tail)


def number_elements(tree: HtmlElement) -> None:
    elements = list(tree.iter())
    for number, element in enumerate(elements):
        element.set(PLACE, str(number))
    # Noted now, so that a box still covers the places of what is later removed from its end.
    for element in reversed(elements):
        if (last := next(reversed(element), None)) is not None:
            element.set(_LAST_PLACE, last.get(_LAST_PLACE) or last.get(PLACE))


def place_of(element: HtmlElement) -> int:
    return int(element.get(PLACE, 0))


def span_of(element: HtmlElement) -> range:
    """The places of an element and all that it holds."""
    return range(place_of(element), int(element.get(_LAST_PLACE) or place_of(element)) + 1)


def remove(elements: list[HtmlElement], tree: HtmlElement) -> None:
    """All at once, as removing one at a time copies the growing text between them again and again."""
    for element in elements:
        if element.tag in BLOCK_TAGS:
            element.clear(keep_tail=True)
            element.tag = "br"
        else:
            element.tag = "removed"
    etree.strip_elements(tree, "removed", with_tail=False)


@lru_cache(maxsize=4096)  # a page repeats a few hundred names
def name_words(names: str) -> str:
    """Class names in any convention as lower-case words: "articleBody img__wrap" -> "article body img wrap"."""
    return _WORD_BOUNDARY.sub(" ", _INCIDENTAL_CLASS.sub("", names[:400])).lower()


def squeezed(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", text).split())


def text_of(element: HtmlElement) -> str:
    return squeezed(etree.tostring(element, method="text", encoding="unicode", with_tail=False))


def letters(text: str) -> str:
    """A key under which two renderings of one text are equal."""
    return "".join(WORD.findall(text)).casefold()


def count_words(text: str) -> int:
    """Two characters make a word in the scripts that use no spaces."""
    return len(text.split()) + (0 if text.isascii() else len(_UNSPACED_SCRIPT.findall(text)) // 2)


def read_passages(root: HtmlElement) -> list[Passage]:
    passages: list[Passage] = []
    blocks = [root]
    pieces: list[str] = []
    linked = open_links = place = 0
    for event, element in etree.iterwalk(root, events=("start", "end")):
        starting, tag = event == "start", element.tag
        if tag in _BREAKS or element is root:
            if pieces and (text := squeezed("".join(pieces))):
                passages.append(Passage(text, blocks[-1], place, linked / len(text)))
            pieces, linked = [], 0
            if starting:
                blocks.append(element)
            else:
                blocks.pop()
        elif tag == "a" and element.get("href"):
            open_links += 1 if starting else -1
        if starting:
            place = place_of(element) or place
        if piece := element.text if starting else element.tail:
            pieces.append(piece)
            linked += len(squeezed(piece)) if open_links else 0
    return passages
