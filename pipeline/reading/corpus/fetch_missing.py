"""From what `ingest` read to the finished corpus, fetching whatever is missing."""

from collections import Counter, defaultdict
from collections.abc import Generator, Iterable
from contextlib import closing
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path

from ...core.errors import NewscapError
from ...core.files import digest
from ...core.parallel import in_threads
from ...core.progress import say, track
from ...core.records import ARTICLES, CORPUS, CORPUS_SUMMARY, IMAGES, PHOTOS
from ...core.settings import Runtime
from ...core.tables import Row, Table, TableWriter
from ...language.text.normalise import has_text
from ..crawler.addresses import host_of
from ..crawler.cache import ResponseCache
from ..crawler.fetcher import Fetcher
from ..crawler.settings import CrawlSettings
from ..formats.catalogue import FORMATS
from ..formats.urls import url_article
from .audit import ONLY_CAPTIONS, Audit, audit_lines
from .completion import Completed, Failure, complete
from .drops import Drops
from .ingest import SOURCE, needs_page, sampled, source_row
from .tally import FAILURES_FILE, Tally

MAX_LISTING_DEPTH = 3  # a sitemap index, its sitemaps, and one to spare
HOPELESS_FAILURES = 200  # so many with no success, and waiting for the end would waste days


def _first_request(article: Row, fetch: str) -> str | None:
    if needs_page(article, fetch):
        return article["url"]
    pending = (photo["url"] for photo in article["photos"] if not photo["digest"])
    return None if fetch == "none" else next(pending, None)


def _across_hosts(requests: Iterable[tuple[str, str]]) -> list[str]:
    """The keys of (key, address) pairs with their hosts in turn, so that no thread waits on another's host."""
    by_host = defaultdict(list)
    for key, url in requests:
        by_host[host_of(url)].append(key)
    return [key for key in chain.from_iterable(zip_longest(*by_host.values())) if key is not None]


def _photo_storage(source: Table) -> Row:
    return {"photo_side": source.details["photo_side"], "fast_jpeg": source.details.get("fast_jpeg", False)}


def _completed(
    source: Table, settings: CrawlSettings, runtime: Runtime, cache: Path
) -> Generator[Completed, None, None]:
    """In an order that depends on the source alone: first what needs no request."""
    requests, named_hosts, seen = [], set(), set()
    for article in source.rows():
        seen.add(article["article_id"])
        if url := _first_request(article, settings.fetch):
            requests.append((article["article_id"], url))
            named_hosts |= {host_of(each["url"]) for each in [article, *article["photos"]]}
        else:
            yield Completed(article)

    fetcher = Fetcher(settings, runtime, ResponseCache(cache), named_hosts)
    work = partial(complete, fetcher=fetcher, fetch=settings.fetch, **_photo_storage(source))
    articles: Iterable[Row] = map(source.__getitem__, _across_hosts(requests))
    total = len(requests)
    for depth in range(MAX_LISTING_DEPTH + 1):
        listed: dict[str, Row] = {}
        with closing(in_threads(work, articles, runtime.connections)) as results:
            try:
                for done in track(results, "Crawling", total):
                    if done.listed is None:
                        yield done
                    elif depth == MAX_LISTING_DEPTH or not done.listed:
                        reason = "sitemaps nested too deeply" if done.listed else "empty sitemap or feed"
                        done.failures.append(Failure("page", done.article["article_id"], done.article["url"], reason))
                        yield done
                    else:
                        found = (url_article(url, "") for url in done.listed)
                        listed |= {each.id: source_row(each) for each in found if each.id not in seen}
            except BaseException:
                fetcher.stop()  # before the threads are waited for
                raise
        chosen = sampled(listed, source.details["sample"])
        seen |= chosen
        order = _across_hosts((key, row["url"]) for key, row in listed.items() if key in chosen)
        articles, total = [listed[key] for key in order], len(order)


class _CorpusWriter:
    def __init__(self, ingested: Path, out: Path, drops: Drops, audit: Audit) -> None:
        self.audit, self.drops = audit, drops
        self.recovered = Counter(completed_articles=0, recovered_words=0)
        self._articles, self._photos = TableWriter(out / "articles", ARTICLES), TableWriter(out / "photos", PHOTOS)
        self._fetched: set[str] = set()
        self._images = TableWriter(out / "images", IMAGES)
        # The same bytes as ingest's, which DVC's cache then holds once.
        self._images.take_shards(ingested / "images")

    def add(self, done: Completed) -> None:
        article = done.article
        reasons = {failure.id: failure.reason for failure in [*done.failures, *done.skipped]}
        readable = has_text(article["headline"], article["body"])
        photos = [photo for photo in article["photos"] if photo["digest"] and readable]
        for photo in article["photos"]:
            if photo not in photos:
                reason = reasons.get(photo["photo_id"], "not on disk, and crawl.fetch is none")
                self.drops.add(
                    "photos", photo["photo_id"], reason if readable else "its article is dropped", photo["url"]
                )
        fault = self._fault(done, photos, reasons.get(article["article_id"]))
        if fault or not (admitted := self.audit.add(article, photos)):
            place = article["url"] or article["article_id"]
            self.drops.add("articles", article["article_id"], fault or ONLY_CAPTIONS, place)
            return
        self.recovered.update(completed_articles=1 if done.recovered_words else 0, recovered_words=done.recovered_words)
        self._articles.add(admitted)
        for photo in photos:
            self._photos.add({**photo, "article_id": article["article_id"]})
        for image in done.images:
            self._images.add(image)

    def _fault(self, done: Completed, photos: list[Row], page_failure: str | None) -> str | None:
        article = done.article
        if not has_text(article["headline"], article["body"]):
            return page_failure or "no text"
        if not article["photos"]:
            return page_failure or "no captioned photo"
        if not photos:
            return "no usable photo"
        if done.recovered_words:
            # Redirects and tracking parameters give one page many addresses.
            pairs = [(photo["caption"], photo["digest"]) for photo in photos]
            if (content := digest(article["headline"], article["body"], pairs)) in self._fetched:
                return "same page as another address"
            self._fetched.add(content)
        return None

    def finish(self, photo_storage: Row) -> None:
        self._articles.finish()
        self._photos.finish()
        self._images.finish(photo_storage)  # it reaches each model's folder, for new photos to be treated alike


def _is_hopeless(tally: Tally, articles: int, max_failure_share: float) -> bool:
    """Every request so far has failed, and too much of the corpus depends on those that remain."""
    at_stake = 1 - tally.local_articles / articles
    return len(tally.failures) == tally.tried() >= HOPELESS_FAILURES and at_stake > max_failure_share


def _too_many_failures(tally: Tally, failed: str, remedy: str, cache: Path) -> NewscapError:
    tally.write(cache)  # DVC keeps no output of a failed stage
    advice = (
        f"They are listed in {cache / FAILURES_FILE}. Raise crawl.attempt to ask for them again, "
        f"or {remedy} to go on without them."
    )
    return NewscapError("\n".join([f"{failed} failed", *tally.lines(), advice]))


def crawl(ingested: Path, out: Path, settings: CrawlSettings, runtime: Runtime, cache: Path) -> None:
    """Writes the finished corpus to `out`, unless too many of its pages or too many of its photos failed."""
    source = Table(ingested / "articles", SOURCE)
    is_as_published = FORMATS[source.details["source_format"]].is_published and settings.fetch != "all"
    corpus = _CorpusWriter(ingested, out, Drops(earlier=source.details["dropped"]), Audit(is_as_published))
    tally = Tally(photos_on_disk=len(Table(ingested / "images", IMAGES)))
    with closing(_completed(source, settings, runtime, cache)) as results:
        for done in results:
            corpus.add(done)
            tally.add(done)
            if _is_hopeless(tally, len(source), settings.max_failure_share):
                failed = f"{len(tally.failures):,} of {tally.tried():,} addresses"
                raise _too_many_failures(tally, failed, "set crawl.max_failure_share to 1", cache)
    if kinds := tally.past_limit(settings.max_failure_share):
        raise _too_many_failures(tally, " and ".join(kinds), "crawl.max_failure_share", cache)

    summary = corpus.audit.summary() | corpus.recovered
    lines = [*corpus.drops.lines(), *tally.lines()]
    if not summary["photos"]:
        raise NewscapError("\n".join(["the corpus has no usable photo with a caption", *lines]))
    corpus.finish(_photo_storage(source))
    tally.write(out)
    CORPUS.write(out / CORPUS_SUMMARY, {**source.details, **summary, **tally.summary(), "dropped": corpus.drops.counts})
    say("\n".join([*audit_lines(summary), *lines]))
