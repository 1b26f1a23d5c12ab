"""The story in Markdown, without its markup."""

import re
import tomllib
from collections.abc import Mapping
from typing import Any

from markdown_it import MarkdownIt
from ruamel.yaml import YAML, YAMLError

from ...core.errors import NewscapError, first_line
from ...core.story import Story
from .html_documents import read_html

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(.*?\n)??(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_SETTING = re.compile(r"""^["']?[\w -]+["']? ?[:=]""", re.MULTILINE)
_MARKDOWN = re.compile(
    r"\A(---|\+\+\+)[ \t]*$|^#{1,6} |^={3,}$"  # front matter, or a heading
    r"|\A(?:<!--|%%|\[(?://|comment)\]:)"  # a comment at the top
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
    r"|(?<=[)\]])\{[^{}\n]{0,100}(?:width|height)=[^{}]{1,200}\}"  # a picture's size
    r"|^:::.*|(?<=^> )\[!\w+\][+-]?"  # the fence or the label of a box
    r"|^\[(?://|comment)\]:.*"  # a comment in the guise of a link
    r"|!\[\[[^\[\]\n]{1,300}\]\]",  # an embedded file
    re.MULTILINE,
)
# What opens and closes a comment in HTML, Obsidian, MDX, Jekyll and CriticMarkup, and a deletion in the last.
_COMMENTS = {
    "<!--": "-->",
    "%%": "%%",
    "{/*": "*/}",
    "{% comment %}": "{% endcomment %}",
    "{>>": "<<}",
    "{--": "--}",
    "{~~": "~>",
}
_KEPT_CHANGE_MARK = re.compile(r"\{\+\+|\+\+\}|\{==|==\}|~~\}")  # around what CriticMarkup adds or highlights
_WIKI_LINK = re.compile(r"\[\[(?:[^\[\]|\n]{1,300}\|)?([^\[\]|\n]{1,300})\]\]")
# Markdown has no captions, so people put one in italics on the line under the image.
_IMAGE_WITH_CAPTION = re.compile(r"^<p><img [^<>]*>(?:<br />| )?<em>(?:(?!</em>).)*+</em></p>$", re.MULTILINE)


def looks_like_markdown(text: str) -> bool:
    """For text that was pasted or piped, and so has no file name to go by."""
    return bool(_MARKDOWN.search(text))


def _without_comments(text: str) -> str:
    for opening, closing in _COMMENTS.items():
        kept, position = [], 0
        while (start := text.find(opening, position)) >= 0 and (end := text.find(closing, start + len(opening))) >= 0:
            kept.append(text[position:start])
            position = end + len(closing)
        text = "".join(kept) + text[position:]
    return _KEPT_CHANGE_MARK.sub("", text).lstrip()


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
    settings, text = {}, _without_comments(text)
    front = _FRONT_MATTER.match(text)
    if front and _SETTING.search(front[2] or ""):  # else the dashes are rules across the page
        settings, text = _settings(front[1], front[2]), text[front.end() :]
    # People indent paragraphs without meaning code.
    markdown = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"]).disable("code")
    markdown.validateLink = lambda url: True  # type: ignore[method-assign]  # or an odd address stays in the text
    html = markdown.render(_WIKI_LINK.sub(r"\1", _EXTENSIONS.sub("", text))).replace("<br />\n", "<br />")
    story = read_html(_IMAGE_WITH_CAPTION.sub("", html))
    title = _first_text(settings, "title", "headline")
    return Story(title or story.headline, story.body, _first_text(settings, "date", "pubdate", "publishdate"))
