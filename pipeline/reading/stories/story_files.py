"""A story from its text or its file: plain text, Markdown, a Word document or a saved page."""

import re
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from bs4 import UnicodeDammit

from ...core.errors import NewscapError
from ...core.story import Story
from ...language.text.normalise import has_text
from ..corpus.source import one_line, tidy
from ..extraction.fragments import without_invisible
from ..extraction.page import MAX_BYTES, parse_page
from .html_documents import decoded_html, is_saved_by_word, read_html
from .markdown import looks_like_markdown, read_markdown
from .web_archives import is_web_archive, read_web_archive
from .word import read_docx

MAX_CHARACTERS = 500_000  # about 80,000 words
MAX_FILE_MB = 128  # with the pictures in it
HEADLINE_WORDS = 30
SAVED_PAGE = "http://saved-page.invalid/"  # a reserved name, against which a saved page's relative addresses resolve
STORY_ENDINGS = (".txt", ".md", ".markdown", ".docx", ".html", ".htm", ".mhtml", ".mht")

_COMMENTS = r"\s*(?><!--.*?-->\s*)*+"  # Markdown may open with one, as a page may
_PAGE = re.compile(rf"(?is){_COMMENTS}<(?:\?xml|!doctype|(?:html|head|meta|title|link|script|body|article)\b)")
_FRAGMENT = re.compile(rf"(?is){_COMMENTS}<(?:h[1-6]|p|div|section|figure|table|ul|blockquote)[\s>]")
# A picture written into the text. Base64 may be wrapped over many lines.
_EMBEDDED_FILE = re.compile(
    r"""data:[a-z]++/[\w.+;=-]{1,100}+,[^\s"'<>)]*+(?:(?:\s++[\w+/=]{60,}+)++(?:\s++[\w+/=]++(?=[)>"']))?)?""", re.ASCII
)
_NO_PICTURE = "data:image/gif;base64,"
_TOO_LONG = f"the article has over {MAX_CHARACTERS:,} characters: give one article, or its opening"
_ADDRESS = re.compile(r"(?:(?:https?|file)://|www\.|(?:[\w-]{1,63}\.){1,5}[a-z]{2,20}/)\S+", re.IGNORECASE)
_PATH = re.compile(r"(?:[A-Za-z]:[\\/]|\\\\\w|(?:~|\.\.?)/|/\w[^/\n]{0,100}/).{1,300}")  # with any ending, or none
_FILE_NAME = re.compile(r".{1,300}\.(?:txt|md|markdown|docx?|html?|mht(?:ml)?|rtf|odt|pdf|pages)", re.IGNORECASE)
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
    body = without_invisible(tidy(story.body)).replace("\xa0", " ")  # or a program would not find a name in it
    return Story(one_line(without_invisible(tidy(story.headline))), body, one_line(story.date))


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


def _without_pictures(text: str) -> str:
    """Embedded pictures may be a hundred times as long as the story."""
    text = _EMBEDDED_FILE.sub(_NO_PICTURE, text.removeprefix("\ufeff"))
    if len(text) > MAX_BYTES:
        raise NewscapError(f"the article is over {MAX_BYTES // 2**20} MB without its pictures: give one article")
    return text


def story_in_text(text: str, headline: str | None = None, is_markdown: bool = False) -> Story:
    """From plain text, Markdown or HTML."""
    text = _without_pictures(text)
    if is_web_archive(text[:16384].encode(errors="replace")):
        return story_in_bytes(text.encode(errors="replace"), headline)
    if "\0" in text:
        raise NewscapError("the article is not text: save it as plain text or HTML, and give the photo first")
    if _PAGE.match(text) and not is_markdown:
        return _from_page(text, headline)
    if len(text) > MAX_CHARACTERS:
        raise NewscapError(_TOO_LONG)
    text = tidy(text)
    if _FRAGMENT.match(text) and not is_markdown and not re.search("(?m)^#{1,6} ", text):
        return _with_headline(read_html(text), headline)
    is_markdown = (is_markdown or looks_like_markdown(text)) and not named_instead(text)
    return _with_headline(read_markdown(text) if is_markdown else Story("", text), headline)


def _from_page(html: str, headline: str | None) -> Story:
    from ..extraction.article import extract_article  # slow to import

    if "<?mso-application" in html[:1024]:
        raise NewscapError("the article is in Word's XML format: save it as .docx or as plain text")
    content = _without_pictures(html).encode(errors="replace")
    try:
        if is_saved_by_word(html):  # it has no clutter to remove, but may hold hidden text
            parse_page(content, "utf-8")  # for a page's limits of size and nesting
            return _with_headline(read_html(content.decode()), headline)
        page = extract_article(content, SAVED_PAGE, charset="utf-8")
    except NewscapError as error:
        raise NewscapError(f"cannot take an article from the page ({error}): give its plain text") from None
    return checked(Story(page.headline if headline is None else headline, page.body, page.date))


def _decoded(content: bytes) -> str:
    # It would warn of an empty file that it cannot be decoded.
    return (content and UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup) or ""


def is_page(start: bytes) -> bool:
    """Whether a file that starts so is a whole web page."""
    return bool(_PAGE.match(decoded_html(start[:16384])))


def read_limited(file: BinaryIO) -> bytes:
    """All of an article's file, unless it is too large to be one."""
    content = file.read(MAX_FILE_MB * 2**20 + 1)
    if len(content) > MAX_FILE_MB * 2**20:
        raise NewscapError(f"the article is over {MAX_FILE_MB} MB: give one article, or its opening")
    return content


def story_in_bytes(content: bytes, headline: str | None = None) -> Story:
    """From a file's content, whatever the file was called."""
    if content.startswith(b"PK\x03\x04"):
        return _with_headline(read_docx(content), headline)
    if content.startswith((b"%PDF", b"{\\rtf", b"\xd0\xcf\x11\xe0")):
        raise NewscapError("the article is a PDF, RTF, older Word or locked file: save it as .docx or as plain text")
    if is_web_archive(content):
        archive = read_web_archive(content)
        return _from_page(decoded_html(archive.html, archive.charset), headline)
    if is_page(content):
        return _from_page(decoded_html(content), headline)
    return story_in_text(_decoded(content), headline)


def story_in_file(path: Path, headline: str | None = None) -> Story:
    """An error names the file."""
    try:
        with path.open("rb") as file:
            content = read_limited(file)
        if path.suffix.lower() in (".md", ".markdown"):
            return story_in_text(_decoded(content), headline, is_markdown=True)
        return story_in_bytes(content, headline)
    except (NewscapError, OSError) as error:
        raise NewscapError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
