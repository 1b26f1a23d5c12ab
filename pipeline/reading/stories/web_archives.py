"""A page that a browser or Word saved as one file (.mhtml), with its photos inside. The format is that of an e-mail."""

import email
import re
from email.message import Message
from typing import NamedTuple

from ...core.errors import NewscapError

_MOST_PARTS = 5000
_HEADERS = re.compile(rb"(?:\xef\xbb\xbf)?\s*((?:[\w-]+:.*\n(?:[ \t].*\n)*)+)")


class WebArchive(NamedTuple):
    html: bytes
    charset: str | None
    url: str  # from which the page was saved
    photos: dict[str, bytes]  # by the address that the page gives each


def is_web_archive(content: bytes) -> bool:
    """Whether a file that starts so is a web archive or an e-mail."""
    headers = _HEADERS.match(content[:16384])
    return bool(headers and re.search(rb"(?im)^(?:MIME-Version:|Content-Type:\s*multipart/)", headers[1]))


def _content(part: Message) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _address(part: Message) -> str:
    """A long header is folded over several lines."""
    return "".join(str(part["Content-Location"] or f"cid:{str(part['Content-ID']).strip('<> ')}").split())


def read_web_archive(content: bytes) -> WebArchive:
    """The first page in it is the one that was saved. Any others are its frames."""
    if len(re.findall(rb"(?im)^Content-Type:", content)) > _MOST_PARTS:
        raise NewscapError(f"the saved page has over {_MOST_PARTS:,} parts: give the article's plain text")
    try:
        message = email.message_from_bytes(content.removeprefix(b"\xef\xbb\xbf").lstrip())
        parts = list(message.walk())
    except RecursionError:
        raise NewscapError("the saved page is nested too deeply: give the article's plain text") from None
    page = next((part for part in parts if part.get_content_type() in ("text/html", "application/xhtml+xml")), None)
    if message["To"] or page is None:
        raise NewscapError("the article is an e-mail, or a saved page that is damaged: give its plain text")
    if len(parts) == 2 and message.defects:  # it ends inside the page itself
        raise NewscapError("the saved page is cut short: save it again")
    photos = {_address(part): _content(part) for part in parts if part.get_content_maintype() == "image"}
    return WebArchive(_content(page), page.get_content_charset(), _address(page), photos)
