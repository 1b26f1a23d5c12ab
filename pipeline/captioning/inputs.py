"""An article and a photo as people hand them over, checked before anything slow starts."""

import io
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

from PIL import Image
from w3lib.encoding import html_to_unicode

from pipeline.core.errors import NewscapError
from pipeline.core.story import Story
from pipeline.corpus.photos import FORMATS, UnusablePhotoError, store_photo
from pipeline.corpus.source import one_line, tidy
from pipeline.crawl.extraction.captions import html_to_text
from pipeline.crawl.extraction.page import MAX_BYTES
from pipeline.text.normalise import has_text

MAX_CHARACTERS = 500_000  # about 80,000 words
HEADLINE_WORDS = 30
SAVED_PAGE = "http://saved-page.invalid/"  # a reserved name, against which a saved page's relative addresses resolve

PhotoSource = str | os.PathLike[str] | bytes | BinaryIO | Image.Image

_PAGE = re.compile(r"\s*(<!--|<\?xml|<!doctype|<(html|head|meta|title|body|article)\b)", re.IGNORECASE)
_FRAGMENT = re.compile(r"\s*<(h1|p|div|section)[\s>]", re.IGNORECASE)
_TOO_LONG = f"the article has over {MAX_CHARACTERS:,} characters: give one article, or its opening"


def _checked(headline: str, body: str) -> Story:
    if len(headline) + len(body) > MAX_CHARACTERS:
        raise NewscapError(_TOO_LONG)
    if not has_text(headline, body):
        raise NewscapError("the article is empty: give its text, as the caption's names come from there")
    return Story(one_line(tidy(headline)), tidy(body))


def _from_text(text: str, headline: str | None) -> Story:
    text = text.removeprefix("\ufeff")
    if len(text) > MAX_CHARACTERS and not _PAGE.match(text):
        raise NewscapError(_TOO_LONG)
    if "\0" in text:
        raise NewscapError("the article is not text: save it as plain text or HTML, and give the photo first")
    if _PAGE.match(text):
        return _from_page(text.encode(errors="replace"), headline, "utf-8")
    text = tidy(html_to_text(text) if _FRAGMENT.match(text) else text)
    if headline is not None:
        return _checked(headline, text)
    first, _, rest = text.partition("\n")
    # A sentence's end, or a next line that carries on in small letters, shows that it is no headline.
    is_prose = re.search(r"""[.,;]["'”’]?\s*$""", first) and not re.search(r"\b[A-Z]\.\s*$", first)
    is_wrapped = len(first) >= 60 and 0 < len(rest.partition("\n")[0].strip()) <= 100
    is_headline = (
        not is_wrapped and rest and len(first.split()) <= HEADLINE_WORDS and not is_prose and not rest[0].islower()
    )
    return _checked(first.lstrip("# "), rest) if is_headline else _checked("", text)


def _from_page(content: bytes, headline: str | None, charset: str | None = None) -> Story:
    from pipeline.crawl.extraction.article import extract_article  # slow to import

    try:
        page = extract_article(content, SAVED_PAGE, charset=charset)
    except NewscapError as error:
        raise NewscapError(f"cannot take an article from the page ({error}): give its plain text") from None
    return _checked(page.headline if headline is None else headline, page.body)


def _decoded(content: bytes) -> str:
    from bs4 import UnicodeDammit

    # It would warn of an empty file that it cannot be decoded.
    return (content and UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup) or ""


def is_page(start: bytes) -> bool:
    return bool(_PAGE.match(html_to_unicode(None, start[:1024])[1]))


def read_limited(file: BinaryIO) -> bytes:
    content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise NewscapError(f"the article is over {MAX_BYTES // 2**20} MB: give one article, or its opening")
    return content


def read_story(article: Any, headline: str | None = None) -> Story:
    """From text or HTML, a file of either, or anything that has a `headline` and a `body`."""
    if isinstance(article, os.PathLike):
        try:
            with Path(article).open("rb") as file:
                return read_story(read_limited(file), headline)
        except (NewscapError, OSError) as error:
            raise NewscapError(f"{article}: {getattr(error, 'strerror', None) or error}") from None
    if isinstance(article, bytes):
        if article.startswith((b"%PDF", b"{\\rtf", b"PK\x03\x04")):
            raise NewscapError("the article is a PDF or a word processor's file: save it as plain text")
        return _from_page(article, headline) if is_page(article) else _from_text(_decoded(article), headline)
    if isinstance(article, str):
        if re.fullmatch(r"\S{1,300}\.(txt|md|html?)|https?://\S+", article, re.IGNORECASE):
            raise NewscapError(f"give the article's text or its file (in Python, as a Path), not the name {article}")
        return _from_text(article, headline)
    get = article.get if isinstance(article, Mapping) else lambda key: getattr(article, key, None)
    headline, body = get("headline") or "" if headline is None else headline, get("body")
    if not isinstance(body, str) or not isinstance(headline, str):
        raise NewscapError("an article is text, a Path, or something that has a `headline` and a `body` of text")
    return _checked(headline, body)


def read_photo(photo: PhotoSource, side: int, fast_jpeg: bool) -> bytes:
    """As a corpus would have stored it."""
    source = (
        Path(photo)
        if isinstance(photo, str | os.PathLike)
        else io.BytesIO(photo)
        if isinstance(photo, bytes)
        else photo
    )
    try:
        return store_photo(source, side, fast_jpeg).jpeg
    except UnusablePhotoError as error:
        where = f"{source}: " if isinstance(source, Path) else ""
        advice = "check the path" if "missing" in str(error) else "scale it down" if "pixels" in str(error) else None
        raise NewscapError(f"{where}the {error}; {advice or 'give a whole photo as ' + ', '.join(FORMATS)}") from None
