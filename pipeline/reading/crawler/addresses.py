"""Which addresses a crawl may ask for."""

import ipaddress
import socket
from contextlib import suppress
from urllib.parse import urldefrag, urlsplit

import requests

from ...core.errors import NewscapError

MAX_URL_LENGTH = 8192


class FetchError(NewscapError):
    """Its message is the reason under which the failure is listed. It never holds a port or a time."""

    def __init__(self, reason: str, transient: bool = False, wait: float = 0) -> None:
        super().__init__(reason)
        self.transient, self.wait = transient, wait


class NotAskedError(FetchError):
    """The host could not be asked just now. That says nothing of the address, so it is not remembered."""


class BusyError(FetchError):
    """The host answered 429 or 503. That too says nothing of the address, and is not remembered."""


class SkippedError(FetchError):
    """The site does not want this address used. It is counted, but not as a failure."""


PRIVATE = "leads to a private host that was not named"


def canonical(url: str) -> str:
    """As it will be sent, so that the host that is checked is the host that is asked."""
    if not url.lower().startswith(("http://", "https://")):
        raise FetchError("not an http(s) address")
    try:
        request = requests.PreparedRequest()
        request.prepare_url(url[: MAX_URL_LENGTH + 1], None)
        if len(url) <= MAX_URL_LENGTH:
            return urldefrag(request.url or "").url
    except (ValueError, requests.RequestException):
        pass
    raise FetchError("not a valid address")


def host_of(url: str) -> str:
    """Empty for an address that cannot be asked for."""
    try:
        return urlsplit(canonical(url)).hostname or ""
    except ValueError:
        return ""


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    parsed = getattr(parsed, "ipv4_mapped", None) or parsed
    return parsed.is_global and not parsed.is_multicast


def refuse_private(host: str) -> None:
    # A name that does not resolve here fails when it is asked for, unless a proxy knows it.
    with suppress(OSError, UnicodeError):
        if not all(is_public(str(entry[4][0])) for entry in socket.getaddrinfo(host, None)):
            raise FetchError(PRIVATE)
