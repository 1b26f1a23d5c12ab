"""One HTTP request, bounded in time and bytes."""

import socket
import string
import threading
import time
from contextlib import suppress
from email.message import Message
from email.utils import mktime_tz, parsedate_tz
from typing import Any, NamedTuple
from urllib.parse import quote

import requests
from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.connection import HTTPConnection, HTTPSConnection

from .addresses import PRIVATE, BusyError, FetchError, is_public

_REDIRECTS = (301, 302, 303, 307, 308)
BUSY = (429, 503)
_TRANSIENT = (408, 425, 500, 502, 504, *range(520, 525))
_ROBOTS_HEADERS = ("X-Robots-Tag", "X-Archive-Orig-X-Robots-Tag")  # the Wayback Machine renames a page's headers

_thread = threading.local()


class Reply(NamedTuple):
    body: bytes
    charset: str | None
    redirect: str | None
    robots_tags: str = ""


class Watch:
    """Cuts the connection at the deadline: a server that drips bytes never trips a read time-out."""

    def __init__(self, seconds: float, allow_private: bool) -> None:
        self.seconds, self.allow_private, self.expired = seconds, allow_private, False
        self.socket: socket.socket | None = None
        self.timer = threading.Timer(seconds, self.expire)
        self.timer.daemon = True

    def expire(self) -> None:
        self.expired = True
        with suppress(OSError):
            if self.socket:
                socket.socket.shutdown(self.socket, socket.SHUT_RDWR)  # beneath TLS, which another thread is using


class _Connection(HTTPConnection):
    def _new_conn(self) -> socket.socket:
        connected = super()._new_conn()
        # The name was checked before, but may have resolved differently this time.
        if not _thread.watch.allow_private and not is_public(connected.getpeername()[0]):
            connected.close()
            raise FetchError(PRIVATE)
        return connected

    def getresponse(self) -> Any:
        _thread.watch.socket = self.sock
        if _thread.watch.expired:
            raise TimeoutError
        return super().getresponse()


class _SecureConnection(_Connection, HTTPSConnection):
    pass


class _Pool(HTTPConnectionPool):
    ConnectionCls = _Connection


class _SecurePool(HTTPSConnectionPool):
    ConnectionCls = _SecureConnection


class _Adapter(HTTPAdapter):
    def init_poolmanager(self, *arguments: Any, **options: Any) -> None:
        super().init_poolmanager(*arguments, **options)
        self.poolmanager.pool_classes_by_scheme = {"http": _Pool, "https": _SecurePool}

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:
        _thread.watch.allow_private = True  # the peer is the user's own proxy
        manager = super().proxy_manager_for(proxy, **options)
        if not proxy.lower().startswith("socks"):
            manager.pool_classes_by_scheme = self.poolmanager.pool_classes_by_scheme
        return manager


class _Session(requests.Session):
    def __init__(self) -> None:
        super().__init__()
        for scheme in ("http://", "https://"):
            self.mount(scheme, _Adapter())

    def get_redirect_target(self, resp: requests.Response) -> None:
        """requests would read a redirect's whole body, however long, even with allow_redirects off."""


def _session() -> _Session:
    if not hasattr(_thread, "session"):
        _thread.session = _Session()
    return _thread.session


def forget_cookies() -> None:
    """Cookies last for one chain of redirects, so that a page does not depend on those before it."""
    _session().cookies.clear()


def _retry_after(header: str) -> float:
    if header.strip().isdecimal():
        return float(header)
    date = parsedate_tz(header)
    return max(0.0, mktime_tz(date) - time.time()) if date else 0.0


def _read(response: requests.Response, max_bytes: int) -> Reply:
    status, headers = response.status_code, response.headers
    if status in _REDIRECTS and headers.get("Location"):
        return Reply(b"", None, quote(headers["Location"].encode("latin-1"), safe=string.punctuation))
    if status not in (200, 203):
        wait = _retry_after(headers.get("Retry-After", ""))
        if status in BUSY:
            raise BusyError(f"HTTP {status}", transient=True, wait=wait)
        raise FetchError(f"HTTP {status}", status in _TRANSIENT, wait)
    body = bytearray()
    for chunk in response.iter_content(2**16):
        body += chunk
        if len(body) > max_bytes:
            raise FetchError("larger than crawl.max_mb")
    content_type = Message()
    content_type["Content-Type"] = headers.get("Content-Type", "")
    robots_tags = "\n".join(tag for name in _ROBOTS_HEADERS for tag in response.raw.headers.getlist(name))
    return Reply(bytes(body), content_type.get_content_charset(), None, robots_tags)


def _reason(error: Exception) -> FetchError:
    match error:
        case requests.Timeout():
            return FetchError("timed out", transient=True)
        case requests.exceptions.SSLError():
            return FetchError("TLS failed")
        case requests.exceptions.ChunkedEncodingError() | requests.exceptions.ContentDecodingError():
            return FetchError("body was cut off", transient=True)
        case requests.ConnectionError():
            return FetchError("connection failed", transient=True)
    return FetchError("not a valid address or reply")


def request(url: str, user_agent: str, max_bytes: int, watch: Watch) -> Reply:
    _thread.watch = watch
    watch.timer.start()
    try:
        headers = {"User-Agent": user_agent}
        with _session().get(
            url, headers=headers, timeout=watch.seconds, stream=True, allow_redirects=False
        ) as response:
            reply = _read(response, max_bytes)
        if not watch.expired:  # else the body may have ended only because the connection was cut
            return reply
    except FetchError:
        raise
    except (OSError, ValueError, OverflowError) as error:  # requests' own errors are OSErrors
        if not watch.expired:
            raise _reason(error) from None
    finally:
        watch.timer.cancel()
    raise FetchError("timed out", transient=True)
