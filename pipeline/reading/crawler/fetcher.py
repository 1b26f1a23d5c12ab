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

from ...core.errors import NewscapError
from ...core.files import digest
from ...core.settings import Runtime
from . import transport
from .addresses import BusyError, FetchError, NotAskedError, SkippedError, canonical, host_of, refuse_private
from .cache import Response, ResponseCache
from .pace import Pace
from .permission import AGENT, FORBIDDEN, OPTED_OUT, is_on_site, opts_out, read_robots
from .settings import CrawlSettings

T = TypeVar("T")

FIRST_BACKOFF = 1.0  # seconds; it doubles with each retry
LONGEST_WAIT = 300.0  # a host that asks for more is not asked again until then
_PAUSES_PER_RETRY = 3  # a busy host deserves more patience than a broken address: 9 pauses are 8.5 minutes
_FURTHER_PAUSES = 2  # for other addresses, before the host counts as closed; perhaps only one address is refused
_ROBOTS_SECONDS, _ROBOTS_FAILURE_SECONDS = 24 * 3600, 60
_BUSY_FAILURES = [f"HTTP {status}" for status in transport.BUSY]  # an older cache holds them


@dataclass
class _Robots:
    rules: Protego | None = None
    failure: str | None = None
    expires: float = -float("inf")
    lock: threading.Lock = field(default_factory=threading.Lock)


class Fetcher:
    """Safe to share between threads. `named_hosts` are those that the user named, which alone may be private."""

    def __init__(self, settings: CrawlSettings, runtime: Runtime, cache: ResponseCache, named_hosts: Set[str]) -> None:
        self._settings, self._cache = settings, cache
        self._prefix = settings.prefix or ""
        self._named_hosts = {*named_hosts, *map(_host_in, [self._prefix, *settings.private_hosts])}
        self._users_sites = list(map(_host_in, settings.own_hosts))
        self._patience = _PAUSES_PER_RETRY * settings.retries
        self._interval = 1 / runtime.requests_per_second
        contact = f"; {runtime.contact}" if runtime.contact else ""
        self._user_agent = f"{AGENT}/{importlib.metadata.version('newscap')} (photo caption corpus crawler{contact})"
        # A failure stands until something changes that could mend it.
        self._terms = digest(settings.model_dump(exclude={"fetch", "max_failure_share", "own_hosts"}))[:16]
        self._hosts: dict[str, Pace] = {}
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

    def fetch(self, url: str, use: Callable[[Response], T], page_url: str = "") -> T:
        """`use` raises NewscapError for a response that is no good, which then counts as a failure.

        `page_url` is that of a photo's article, as the photos of the user's site may be on another host.
        """
        url = canonical(url)
        address = url if url.startswith(self._prefix) else self._prefix + url

        def used(response: Response) -> T:
            if response.failure:
                raise (SkippedError if response.failure == FORBIDDEN else FetchError)(response.failure)
            is_users = is_on_site(response.url, self._users_sites) or is_on_site(page_url, self._users_sites)
            if not is_users and opts_out(response):
                raise SkippedError(OPTED_OUT)
            return use(response)

        # Two articles may ask for one photo at the same moment.
        with self._address_locks[hash(address) % len(self._address_locks)]:
            cached = self._cache.get(address)
            if cached and cached.failure not in _BUSY_FAILURES:
                try:
                    return used(cached)
                except NewscapError:
                    if cached.terms == self._terms:
                        raise
            try:
                final, reply = self._follow(address, obey_robots=True)
                original = url if self._prefix else final
                response = Response(original, self._terms, reply.body, reply.charset, robots_tags=reply.robots_tags)
            except (NotAskedError, BusyError):
                raise
            except FetchError as error:
                # A page that was of no use is kept all the same: a better extractor may read it.
                kept = cached if cached and not cached.failure else Response(url, "", failure=str(error))
                response = replace(kept, terms=self._terms)
            self._cache.put(address, response)
        return used(response)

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

    def _pace(self, url: str) -> Pace:
        return self._hosts.setdefault(host_of(url), Pace(self._interval))

    def _with_retries(self, url: str) -> transport.Reply:
        """A fault of the address delays only that address. A busy host is paused as a whole."""
        pace = self._pace(url)
        retries = refusals = 0
        while True:
            with pace.slots:
                asked_at = self._wait_for_turn(pace)
                try:
                    reply = self._request(url)
                except BusyError as error:
                    # One address that is always refused must not slow the others down again and again.
                    pace.count_refusal(asked_at, time.monotonic(), slows_down=refusals == 0)
                    pace.pause_until(time.monotonic() + max(error.wait, _backoff(pace.pauses - 1)))
                    refusals += 1
                    if max(refusals, pace.pauses) > self._patience or error.wait > LONGEST_WAIT:
                        raise
                    continue
                except FetchError as error:
                    if error.transient:  # Retry-After speaks for the whole host
                        pace.pause_until(time.monotonic() + error.wait)
                    else:
                        pace.count_answer(asked_at)
                    if not error.transient or retries == self._settings.retries or error.wait > LONGEST_WAIT:
                        raise
                else:
                    pace.count_answer(asked_at)
                    return reply
            self._sleep(_backoff(retries))
            retries += 1

    def _request(self, url: str) -> transport.Reply:
        watch = transport.Watch(self._settings.timeout_seconds, allow_private=host_of(url) in self._named_hosts)
        self._in_flight[threading.get_ident()] = watch
        try:
            return transport.request(url, self._user_agent, int(self._settings.max_mb * 2**20), watch)
        except FetchError:
            self._sleep(0)  # a request that `stop` cut short is no failure to remember
            raise

    def _wait_for_turn(self, pace: Pace) -> float:
        """Returns the time at which the request may start, which is now."""
        with pace.turn:
            self._sleep(0)
            while (wait := pace.next_start() - time.monotonic()) > 0:
                if (
                    pace.interval > max(LONGEST_WAIT, self._interval)
                    or pace.paused_until > time.monotonic() + LONGEST_WAIT
                ):
                    raise NotAskedError("the host asks for too long a wait")
                if pace.pauses > self._patience + _FURTHER_PAUSES:
                    raise NotAskedError("the host keeps answering 429 or 503")
                self._sleep(wait)
            pace.last_start = time.monotonic()
            return pace.last_start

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
                raise SkippedError(FORBIDDEN)

    def _read_robots(self, origin: str, robots: _Robots) -> None:
        """As RFC 9309 has it: a missing or empty file allows everything, and a failing server nothing."""
        robots.failure = None
        try:
            body = self._follow(f"{origin}/robots.txt", obey_robots=False)[1].body
            robots.rules = read_robots(body)
            self._pace(origin).interval = max(self._interval, robots.rules.crawl_delay(AGENT) or 0)
        except FetchError as error:
            if not error.transient and str(error).startswith(("HTTP 2", "HTTP 4", "too many redirects")):
                robots.rules = read_robots(b"")
            elif not robots.rules:  # else yesterday's still hold
                robots.failure = str(error)
        robots.expires = time.monotonic() + (_ROBOTS_FAILURE_SECONDS if robots.failure else _ROBOTS_SECONDS)


def _backoff(earlier_waits: int) -> float:
    return min(FIRST_BACKOFF * 2 ** min(earlier_waits, 20), LONGEST_WAIT)


def _host_in(setting: str) -> str:
    """A user may write a host with or without http://."""
    return host_of(setting if "://" in setting else f"http://{setting}")
