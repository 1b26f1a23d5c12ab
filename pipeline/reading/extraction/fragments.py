"""Plain text from a piece of an article as a CMS stores it: plain already, or with HTML and shortcodes."""

import html
import re
from collections.abc import Callable, Mapping

from lxml import etree

from ...language.text.normalise import paragraphs

BLOCK_TAGS = frozenset(
    {"address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl", "dt"}
    | {"figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "html", "li"}
    | {"main", "nav", "ol", "p", "pre", "section", "summary", "table", "tr", "ul"}
)
# Soft hyphens and the like, which nobody sees but which split a name in two for a program.
_INVISIBLE = re.compile("[\xad\u200b\u2060\ufeff]")
_CODE_TAGS = frozenset({"script", "style", "noscript", "template", "svg", "iframe", "title"})
_GAPS = {**dict.fromkeys(BLOCK_TAGS, "\n\n"), "br": "\n", "td": " ", "th": " "}
# A closing tag, an attribute, a comment, or a tag that often stands alone. The "<b and c>" of plain text is none.
_SIGN_OF_HTML = re.compile(r"</[a-z][\w:-]*>|<[a-z][\w:-]*\s[^<>=]*=[^<>]*>|<!--|<(?:p|br|hr|li|div|b|i) ?/?>", re.I)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#x[\da-f]{1,6}|[a-z][a-z\d]{1,30});", re.IGNORECASE)

_SHORTCODE = re.compile(r"\[(?P<closing>/?)(?P<name>[A-Za-z][\w-]*+)(?P<attributes>[\s=/][^\[\]]*+)?\]")
# What these enclose is a caption, an address or code.
_MEDIA_SHORTCODE = re.compile(
    r"\[((?:wp_)?caption|embed|video|audio|youtube|vimeo|vc_raw_html|vc_raw_js|et_pb_code)\b[^\[\]]*+\]"
    r"(?:[^\[]++|\[(?!/?\1\b))*+\[/\1\]"
)
_BARE_SHORTCODES = frozenset({"gallery", "playlist", "toc", "ad", "divider", "adsense", "contact-form"})
_SENTENCE_ENDS = (".", "!", "?", "”", '"')

Attributes = Mapping[str, str]


def _without_shortcodes(text: str) -> str:
    """Removes [gallery ids="1"] and both tags of [column]...[/column], but not an editor's [sic] or [the mayor]."""
    text = _MEDIA_SHORTCODE.sub("\n\n", text)
    closed = {code["name"] for code in _SHORTCODE.finditer(text) if code["closing"]}

    def replacement(code: re.Match[str]) -> str:
        name, attributes = code["name"], code["attributes"] or ""
        has_settings = "=" in attributes or "://" in attributes or attributes.endswith("/")
        is_code_name = name.islower() and (has_settings or "_" in name or name + attributes in _BARE_SHORTCODES)
        if name not in closed and not is_code_name:
            return code[0]
        # Page builders leave no space between the last sentence of one box and the first of the next.
        ends_box = text.endswith(_SENTENCE_ENDS, 0, code.start()) and not text.startswith(" ", code.end())
        return "\n\n" if ends_box else ""

    return _SHORTCODE.sub(replacement, text)


class _TextCollector:
    """A target for lxml's parser. It builds no tree, so no depth of nesting is too much."""

    def __init__(self, is_left_out: Callable[[str, Attributes], bool], keeps_line_breaks: bool) -> None:
        self._is_left_out, self._keeps_line_breaks = is_left_out, keeps_line_breaks
        self._pieces: list[str] = []
        self._open_left_out = 0  # elements, from the outermost one that is left out

    def start(self, tag: str, attributes: Attributes) -> None:
        if not self._open_left_out:
            self._pieces.append(_GAPS.get(tag, ""))
        if self._open_left_out or self._is_left_out(tag, attributes):
            self._open_left_out += 1

    def end(self, tag: str) -> None:
        if self._open_left_out:
            self._open_left_out -= 1
        elif tag != "br":
            self._pieces.append(_GAPS.get(tag, ""))

    def data(self, text: str) -> None:
        if not self._open_left_out:
            self._pieces.append(text if self._keeps_line_breaks else text.replace("\n", " "))

    def close(self) -> str:
        return "\n\n".join(paragraphs("".join(self._pieces)))


def _text(fragment: str, is_left_out: Callable[[str, Attributes], bool]) -> str:
    fragment = _without_shortcodes(fragment)
    if _SIGN_OF_HTML.search(fragment):
        # WordPress stores paragraphs as blank lines, and only there do they mean something.
        collector = _TextCollector(is_left_out, keeps_line_breaks=not re.search(r"<[pP][\s>]", fragment))
        parser = etree.HTMLParser(target=collector, encoding="utf-8", huge_tree=True)
        return etree.fromstring(f"<body>{fragment}".encode(errors="replace"), parser)
    # Only entities that end in a semicolon, so that "?a=1&copy=2" survives.
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), fragment)


def _is_code(tag: str, attributes: Attributes) -> bool:
    """Or what Word hides, which comes along when a story is pasted into a CMS."""
    return tag in _CODE_TAGS or "mso-hide:all" in attributes.get("style", "").replace(" ", "")


def _is_code_or_figure(tag: str, attributes: Attributes) -> bool:
    is_figure = tag in ("figure", "figcaption") or "caption" in attributes.get("class", "").lower()
    return is_figure or _is_code(tag, attributes)


def without_invisible(text: str) -> str:
    return _INVISIBLE.sub("", text)


def html_to_text(fragment: str) -> str:
    """The paragraphs of a body, without its figures and their captions. Plain text keeps its line breaks."""
    return without_invisible(_text(fragment, _is_code_or_figure))


def caption_to_text(fragment: str) -> str:
    """A caption on one line. Exports often keep it inside its <figcaption>."""
    return " ".join(without_invisible(_text(fragment, _is_code)).split())
