"""A story from its text or its file: plain text, Markdown, a Word document or a saved page."""

import re
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from bs4 import UnicodeDammit
from w3lib.encoding import html_to_unicode

from ...core.errors import NewscapError
from ...core.story import Story
from ...language.text.normalise import has_text
from ..corpus.source import one_line, tidy
from ..extraction.fragments import html_to_text
from ..extraction.page import MAX_BYTES
from .documents import looks_like_markdown, read_docx, read_markdown

MAX_CHARACTERS = 500_000  # about 80,000 words
HEADLINE_WORDS = 30
SAVED_PAGE = "http://saved-page.invalid/"  # a reserved name, against which a saved page's relative addresses resolve
STORY_ENDINGS = (".txt", ".md", ".markdown", ".docx", ".html", ".htm")

_PAGE = re.compile(r"\s*(<!--|<\?xml|<!doctype|<(html|head|meta|title|body|article)\b)", re.IGNORECASE)
_FRAGMENT = re.compile(r"\s*<(h1|p|div|section)[\s>]", re.IGNORECASE)
_TOO_LONG = f"the article has over {MAX_CHARACTERS:,} characters: give one article, or its opening"
_ADDRESS = re.compile(r"(?:(?:https?|file)://|www\.|(?:[\w-]{1,63}\.){1,5}[a-z]{2,20}/)\S+", re.IGNORECASE)
_PATH = re.compile(r"(?:[A-Za-z]:[\\/]|\\\\\w|(?:~|\.\.?)/|/\w[^/\n]{0,100}/).{1,300}")  # with any ending, or none
_FILE_NAME = re.compile(r".{1,300}\.(?:txt|md|markdown|docx?|html?|rtf|odt|pdf|pages)", re.IGNORECASE)
_SENTENCE_BREAK = re.compile(r"[a-z]{3}[.!?] [A-Z]")


def named_instead(text: str) -> str:
    """The address or the file's name that stands where a story should, or else nothing."""
    name = text.strip().strip("\"'<>")
    looks_like_file = _FILE_NAME.fullmatch(name) or _PATH.fullmatch(name)
    is_file = looks_like_file and not _SENTENCE_BREAK.search(name) and "://" not in name
    return name if is_file or _ADDRESS.fullmatch(name) else ""


def checked(story: Story) -> Story:
    """Tidied, or refused if it is empty or too long."""
    if len(story.headline) + len(story.body) > MAX_CHARACTERS:
        raise NewscapError(_TOO_LONG)
    if not has_text(story.headline, story.body):
        raise NewscapError("the article is empty: give its text, as the caption's names come from there")
    if name := named_instead(story.body):
        raise NewscapError(f"give the article's text or its file, not the name {name[:300]}")
    return Story(one_line(tidy(story.headline)), tidy(story.body), one_line(story.date))


def _opens_with_headline(text: str) -> bool:
    first, _, rest = text.partition("\n")
    # A sentence's end, or a next line that carries on in small letters, shows that it is no headline.
    is_prose = re.search(r"""[.,;]["'”’]?\s*$""", first) and not re.search(r"\b[A-Z]\.\s*$", first)
    is_wrapped = len(first) >= 60 and 0 < len(rest.partition("\n")[0].strip()) <= 100
    if not rest or is_prose or is_wrapped:
        return False
    return len(first.split()) <= HEADLINE_WORDS and not rest[0].islower()


def _with_headline(story: Story, headline: str | None) -> Story:
    """The headline that was given, or the document's own, or its first line if that reads as one."""
    body = tidy(story.body)
    if headline is not None:
        return checked(replace(story, headline=headline))
    if story.headline and body:
        return checked(story)
    if _opens_with_headline(body):
        first, _, rest = body.partition("\n")
        return checked(Story(first.lstrip("# "), rest, story.date))
    return checked(Story("", body or story.headline, story.date))


def story_in_text(text: str, headline: str | None = None) -> Story:
    """From plain text, Markdown or HTML."""
    text = text.removeprefix("\ufeff")
    if len(text) > MAX_CHARACTERS and not _PAGE.match(text):
        raise NewscapError(_TOO_LONG)
    if "\0" in text:
        raise NewscapError("the article is not text: save it as plain text or HTML, and give the photo first")
    if _PAGE.match(text):
        return _from_page(text.encode(errors="replace"), headline, "utf-8")
    if _FRAGMENT.match(text):
        return _with_headline(Story("", html_to_text(text)), headline)
    text = tidy(text)
    is_markdown = looks_like_markdown(text) and not named_instead(text)
    return _with_headline(read_markdown(text) if is_markdown else Story("", text), headline)


def _from_page(content: bytes, headline: str | None, charset: str | None = None) -> Story:
    from ..extraction.article import extract_article  # slow to import

    try:
        page = extract_article(content, SAVED_PAGE, charset=charset)
    except NewscapError as error:
        raise NewscapError(f"cannot take an article from the page ({error}): give its plain text") from None
    return checked(Story(page.headline if headline is None else headline, page.body, page.date))


def _decoded(content: bytes) -> str:
    # It would warn of an empty file that it cannot be decoded.
    return (content and UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup) or ""


def is_page(start: bytes) -> bool:
    """Whether a file that starts so is a whole web page."""
    return bool(_PAGE.match(html_to_unicode(None, start[:1024])[1]))


def read_limited(file: BinaryIO) -> bytes:
    """All of an article's file, unless it is too large to be one."""
    content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise NewscapError(f"the article is over {MAX_BYTES // 2**20} MB: give one article, or its opening")
    return content


def story_in_bytes(content: bytes, headline: str | None = None) -> Story:
    """From a file's content, whatever the file was called."""
    if content.startswith(b"PK\x03\x04"):
        return _with_headline(read_docx(content), headline)
    if content.startswith((b"%PDF", b"{\\rtf", b"\xd0\xcf\x11\xe0")):
        raise NewscapError("the article is a PDF, RTF, older Word or locked file: save it as .docx or as plain text")
    return _from_page(content, headline) if is_page(content) else story_in_text(_decoded(content), headline)


def story_in_file(path: Path, headline: str | None = None) -> Story:
    """An error names the file."""
    try:
        with path.open("rb") as file:
            content = read_limited(file)
        if path.suffix.lower() in (".md", ".markdown"):  # it may open with a comment, as a page does
            text = tidy(_decoded(content).removeprefix("\ufeff"))
            return _with_headline(read_markdown(checked(Story("", text)).body), headline)
        return story_in_bytes(content, headline)
    except (NewscapError, OSError) as error:
        raise NewscapError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
