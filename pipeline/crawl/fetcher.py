"""Polite fetching: robots.txt, a rate per host, retries, redirects, and the cache."""

import importlib.metadata
import threading
import time
from collections.abc import Callable, Set
from concurrent.futures import CancelledError
from dataclasses import dataclass, field, replace
from typing import TypeVar
from urllib.parse import urljoin, urlsplit

from protego import Protego

from pipeline.core.errors import NewscapError
from pipeline.core.files import digest
from pipeline.core.settings import Runtime
from pipeline.crawl import transport
from pipeline.crawl.addresses import FetchError, NotAskedError, canonical, host_of, refuse_private
from pipeline.crawl.cache import Response, ResponseCache
from pipeline.crawl.settings import CrawlSettings

T = TypeVar("T")

AGENT = "newscap"
FIRST_BACKOFF = 1.0  # seconds; it doubles with each retry
LONGEST_WAIT = 300.0  # a host that asks for more is not asked again until then
_REQUESTS_PER_HOST = 4  # at one time
_ROBOTS_BYTES = 2**19  # RFC 9309 asks crawlers to read at least 500 KiB
_ROBOTS_SECONDS, _ROBOTS_FAILURE_SECONDS = 24 * 3600, 60


@dataclass
class _Host:
    interval: float
    last_start: float = -float("inf")
    paused_until: float = -float("inf")
    turn: threading.Lock = field(default_factory=threading.Lock)
    slots: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(_REQUESTS_PER_HOST))


@dataclass
class _Robots:
    rules: Protego | None = None
    failure: str | None = None
    expires: float = -float("inf")
    lock: threading.Lock = field(default_factory=threading.Lock)


class Fetcher:
    """Safe to share between threads. `named_hosts` are the user's own, which alone may be private."""

    def __init__(self, settings: CrawlSettings, runtime: Runtime, cache: ResponseCache, named_hosts: Set[str]) -> None:
        self._settings, self._cache = settings, cache
        self._prefix = settings.prefix or ""
        own = (url if "://" in url else f"http://{url}" for url in [self._prefix, *settings.private_hosts])
        self._named_hosts = {*named_hosts, *map(host_of, own)}
        self._interval = 1 / runtime.requests_per_second
        contact = f"; {runtime.contact}" if runtime.contact else ""
        self._user_agent = f"{AGENT}/{importlib.metadata.version('newscap')} (photo caption corpus crawler{contact})"
        # A failure stands until something changes that could mend it.
        self._terms = digest(settings.model_dump(exclude={"fetch", "max_failure_share"}))[:16]
        self._hosts: dict[str, _Host] = {}
        self._robots: dict[str, _Robots] = {}
        self._address_locks = [threading.Lock() for _ in range(4096)]
        self._stopped = threading.Event()
        self._in_flight: dict[int, transport.Watch] = {}  # each thread's latest request

    def name_host(self, host: str) -> None:
        self._named_hosts.add(host)

    def stop(self) -> None:
        """Ends the waits and the requests of all threads."""
        self._stopped.set()
        for watch in list(self._in_flight.values()):
            watch.expire()

    def fetch(self, url: str, use: Callable[[Response], T]) -> T:
        """`use` raises NewscapError for a response that is no good, which then counts as a failure."""
        url = canonical(url)
        address = url if url.startswith(self._prefix) else self._prefix + url
        # Two articles may ask for one photo at the same moment.
        with self._address_locks[hash(address) % len(self._address_locks)]:
            if cached := self._cache.get(address):
                try:
                    return _used(cached, use)
                except NewscapError:
                    if cached.terms == self._terms:
                        raise
            try:
                final, reply = self._follow(address, obey_robots=True)
                response = Response(url if self._prefix else final, self._terms, reply.body, reply.charset)
            except NotAskedError:
                raise
            except FetchError as error:
                # A page that was of no use is kept all the same: a better extractor may read it.
                kept = cached if cached and not cached.failure else Response(url, "", failure=str(error))
                response = replace(kept, terms=self._terms)
            self._cache.put(address, response)
        return _used(response, use)

    def _follow(self, url: str, obey_robots: bool) -> tuple[str, transport.Reply]:
        transport.forget_cookies()
        for _ in range(self._settings.max_redirects + 1):
            url = canonical(url)
            if host_of(url) not in self._named_hosts:
                refuse_private(host_of(url))
            if obey_robots:
                self._check_robots(url)
            reply = self._with_retries(url)
            if not reply.redirect:
                return url, reply
            try:
                url = urljoin(url, reply.redirect)
            except ValueError:
                raise FetchError("not a valid address") from None
        raise FetchError("too many redirects")

    def _host(self, url: str) -> _Host:
        return self._hosts.setdefault(host_of(url), _Host(self._interval))

    def _with_retries(self, url: str) -> transport.Reply:
        settings, host, named = self._settings, self._host(url), host_of(url) in self._named_hosts
        max_bytes = int(settings.max_mb * 2**20)
        retry = 0
        while True:
            with host.slots:
                self._wait_for_turn(host)
                watch = self._in_flight[threading.get_ident()] = transport.Watch(settings.timeout_seconds, named)
                try:
                    return transport.request(url, self._user_agent, max_bytes, watch)
                except FetchError as error:
                    self._sleep(0)  # a request that `stop` cut short is no failure to remember
                    if error.transient:  # Retry-After speaks for the whole host
                        host.paused_until = max(host.paused_until, time.monotonic() + error.wait)
                    if not error.transient or retry == settings.retries or error.wait > LONGEST_WAIT:
                        raise
            self._sleep(min(FIRST_BACKOFF * 2 ** min(retry, 20), LONGEST_WAIT))
            retry += 1

    def _wait_for_turn(self, host: _Host) -> None:
        with host.turn:
            self._sleep(0)
            while (wait := max(host.last_start + host.interval, host.paused_until) - time.monotonic()) > 0:
                if wait > max(LONGEST_WAIT, self._interval):
                    raise NotAskedError("the host asks for too long a wait")
                self._sleep(wait)
            host.last_start = time.monotonic()

    def _sleep(self, seconds: float) -> None:
        if self._stopped.wait(seconds):
            raise CancelledError

    def _check_robots(self, url: str) -> None:
        parts = urlsplit(url)
        origin = f"{parts.scheme}://{parts.netloc}"
        robots = self._robots.setdefault(origin, _Robots())
        with robots.lock:
            if time.monotonic() > robots.expires:
                self._read_robots(origin, robots)
            if robots.failure:
                raise NotAskedError(f"robots.txt is unreachable: {robots.failure}")
            if robots.rules and not robots.rules.can_fetch(url, AGENT):
                raise FetchError("forbidden by robots.txt")

    def _read_robots(self, origin: str, robots: _Robots) -> None:
        """As RFC 9309 has it: a missing file allows everything, and a failing server nothing."""
        robots.failure = None
        try:
            body = self._follow(f"{origin}/robots.txt", obey_robots=False)[1].body
            robots.rules = Protego.parse(body[:_ROBOTS_BYTES].decode("utf-8-sig", errors="replace"))
            self._host(origin).interval = max(self._interval, robots.rules.crawl_delay(AGENT) or 0)
        except FetchError as error:
            if not error.transient and str(error).startswith(("HTTP 4", "too many redirects")):
                robots.rules = Protego.parse("")
            elif not robots.rules:  # else yesterday's still hold
                robots.failure = str(error)
        robots.expires = time.monotonic() + (_ROBOTS_FAILURE_SECONDS if robots.failure else _ROBOTS_SECONDS)


def _used(response: Response, use: Callable[[Response], T]) -> T:
    if response.failure:
        raise FetchError(response.failure)
    return use(response)
