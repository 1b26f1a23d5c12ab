"""The text of a Word document or of Markdown, without its markup."""

import io
import re
import tomllib
import zipfile
from collections.abc import Mapping
from typing import Any

from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from ruamel.yaml import YAML, YAMLError

from ...core.errors import NewscapError, first_line
from ...core.story import Story
from ..extraction.fragments import html_to_text

MAX_WORD_XML_MB = 16  # unpacked, and without its pictures

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(.*?\n)??(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_SETTING = re.compile(r"""^["']?[\w -]+["']? ?[:=]""", re.MULTILINE)
_MARKDOWN = re.compile(
    r"\A(---|\+\+\+)[ \t]*$|^#{1,6} |^={3,}$"  # front matter, or a heading
    r"|\*\*\w[^*\n]{0,300}\*\*|(?<!\w)__\w[^_\n]{0,300}__"  # bold
    r"|\][(\[][^\s()\[\]]{1,2000}[)\] ]"  # a link
    r"|(?<![\w*])([*_])[^\W_][^*_\n]{0,300}(?<! )\2(?![\w*])",  # italics
    re.MULTILINE,
)
# What site generators and note-taking programs add to Markdown. None of it is the story's text.
_EXTENSIONS = re.compile(
    r"^\[\^[^\s\]]{1,50}\]:.*(?:\n+(?: {2,}|\t).*)*+|\[\^[^\s\]]{1,50}\]"  # a footnote, and its mark
    r"|\{\{[<%][^{}]{0,2000}\}\}|\{%[^{}]{0,2000}%\}"  # Hugo's shortcodes and Jekyll's tags
    r"|\{(?:#[\w-]+|: ?[.#][^{}\n]{1,200})\}"  # a block's id or class
    r"|!\[\[[^\[\]\n]{1,300}\]\]",  # an embedded file
    re.MULTILINE,
)
_WIKI_LINK = re.compile(r"\[\[(?:[^\[\]|\n]{1,300}\|)?([^\[\]|\n]{1,300})\]\]")
# Markdown has no captions, so people put one in italics on the line under the image.
_IMAGE_WITH_CAPTION = re.compile(r"^<p><img [^<>]*>(?:<br />| )?<em>(?:(?!</em>).)*+</em></p>$", re.MULTILINE)
_WORD_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='Headline'] => h1:fresh
p[style-name='Caption'] => !
"""
# Footnotes, and words that an editor has struck out.
_NOT_THE_STORY = "s, del, a[id*='note-ref-'], li[id^='footnote-'], li[id^='endnote-']"


def _from_html(html: str) -> Story:
    """Its headline is a heading at the very top, or empty. `html` is of our own making, with a block to a line."""
    soup = BeautifulSoup(html, "lxml")
    for tag in soup.select(_NOT_THE_STORY):
        tag.extract()
    heading = soup.find(["h1", "h2", "h3"])
    headline = ""
    if heading and soup.get_text().strip().startswith(heading.get_text().strip()):
        headline = heading.extract().get_text()
    return Story(headline, html_to_text(str(soup)))


def read_docx(content: bytes) -> Story:
    """As it reads with all tracked changes accepted, and without its comments."""
    import mammoth  # slow to import

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            parts = [part for part in archive.infolist() if not part.filename.startswith("word/media/")]
        if not any(part.filename.startswith("word/") for part in parts):
            raise NewscapError("the article is an archive, or another program's document: save it as .docx or text")
        if sum(part.file_size for part in parts) > MAX_WORD_XML_MB * 2**20:
            raise NewscapError(f"the document unpacks to over {MAX_WORD_XML_MB} MB: give one article, or its opening")
        html = mammoth.convert_to_html(io.BytesIO(content), style_map=_WORD_STYLES, convert_image=lambda _: []).value
    except NewscapError:
        raise
    except Exception as error:  # the archive, its XML and the converter each have errors of their own
        raise NewscapError(f"the Word document is damaged ({first_line(error)}): save it again") from None
    return _from_html(html)


def looks_like_markdown(text: str) -> bool:
    """For text that was pasted or piped, and so has no file name to go by."""
    return bool(_MARKDOWN.search(text))


def _settings(fence: str, text: str) -> dict[str, Any]:
    """Front matter is YAML between dashes, and TOML between plus signs."""
    try:
        values = tomllib.loads(text) if fence == "+++" else YAML(typ="base", pure=True).load(text)
    except (YAMLError, tomllib.TOMLDecodeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"line {mark.line + 2}: " if mark else ""
        raise NewscapError(
            f"{where}the front matter cannot be read ({getattr(error, 'problem', None) or first_line(error)}): "
            "put a title that has a colon in quotes"
        ) from None
    return {str(key).lower(): value for key, value in values.items()} if isinstance(values, Mapping) else {}


def _first_text(settings: Mapping[str, Any], *keys: str) -> str:
    values = (settings.get(key) for key in keys)
    return next((str(value) for value in values if value and not isinstance(value, list | dict)), "")


def read_markdown(text: str) -> Story:
    """The front matter gives the headline and the date. `text` has plain line ends."""
    settings = {}
    front = _FRONT_MATTER.match(text)
    if front and _SETTING.search(front[2] or ""):  # else the dashes are rules across the page
        settings, text = _settings(front[1], front[2]), text[front.end() :]
    # People indent paragraphs without meaning code.
    markdown = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"]).disable("code")
    html = markdown.render(_WIKI_LINK.sub(r"\1", _EXTENSIONS.sub("", text))).replace("<br />\n", "<br />")
    story = _from_html(_IMAGE_WITH_CAPTION.sub("", html))
    title = _first_text(settings, "title", "headline")
    return Story(title or story.headline, story.body, _first_text(settings, "date", "pubdate", "publishdate"))
