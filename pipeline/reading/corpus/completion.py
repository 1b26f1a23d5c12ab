"""Completing one article from the web: its text, its photos, or both."""

import io
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from ...core.errors import NewscapError
from ...core.tables import Row
from ...language.text.normalise import WORD, uncased
from ..crawler.addresses import SkippedError
from ..crawler.cache import Response
from ..crawler.fetcher import Fetcher
from ..crawler.listings import is_listing, listed_urls, unzipped
from ..metadata.training_bans import forbids_training
from ..photos.scaling import StoredPhoto, store_photo
from .ingest import needs_page
from .off_limits import BANNED
from .source import one_line, tidy

if TYPE_CHECKING:
    from ..extraction.article import Article

MAX_PAGE_PHOTOS = 100
_RECOGNISABLE_WORDS = 30  # different words; a shorter source text may be a teaser in other words


class Failure(NamedTuple):
    kind: str  # page or photo
    id: str
    url: str
    reason: str


@dataclass
class Completed:
    article: Row
    images: list[Row] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    skipped: list[Failure] = field(default_factory=list)  # at the site's wish
    asked: Counter[str] = field(default_factory=Counter)  # by kind
    recovered_words: int = 0
    listed: list[str] | None = None  # the address was a sitemap or a feed

    def note(self, kind: str, record_id: str, url: str, error: NewscapError) -> None:
        if isinstance(error, SkippedError):
            self.skipped.append(Failure(kind, record_id, url, str(error)))
        else:
            self.failures.append(Failure(kind, record_id, url, str(error)))


def _read_page(response: Response, article: Row) -> "Article | list[str]":
    from ..extraction.article import extract_article  # a corpus that is all local never needs it

    content = unzipped(response.body)
    if is_listing(content) and not article["body"] and not article["photos"]:
        return listed_urls(content, response.url)
    page = extract_article(content, response.url, charset=response.charset)
    had, found = uncased(article["body"]).split(), uncased(page.body).split()
    if 2 * len(found) < len(had):
        raise NewscapError("far shorter than the source's text")
    # A dead link often redirects to another page, which may well be longer.
    if len(set(had)) >= _RECOGNISABLE_WORDS and 2 * len(set(had) & set(found)) < len(set(had)):
        raise NewscapError("not the source's article")
    return page


def _take_page(done: Completed, page: "Article") -> None:
    article = done.article
    article["headline"] = article["headline"] or one_line(tidy(page.headline))
    article["date"] = article["date"] or page.date
    if (gain := len(page.body.split()) - len(article["body"].split())) > 0:
        article["body"], done.recovered_words = tidy(page.body), gain
    if not article["photos"]:
        captioned = [image for image in page.images if WORD.search(image.caption)][:MAX_PAGE_PHOTOS]
        article["photos"] = [
            {
                "photo_id": f"{article['article_id']}_{position}",
                "url": tidy(image.url),
                "caption": one_line(tidy(image.caption)),
                "credit": tidy(image.credit),
                "given_split": article["split"],
                "digest": None,
            }
            for position, image in enumerate(captioned)
        ]


def _read_photo(response: Response, side: int, fast_jpeg: bool) -> StoredPhoto:
    if response.body.lstrip()[:1] == b"<":
        raise NewscapError("a page in place of the photo")
    if forbids_training(response.body):
        raise SkippedError(BANNED)
    return store_photo(io.BytesIO(response.body), side, fast_jpeg)


def complete(article: Row, fetcher: Fetcher, fetch: str, photo_side: int, fast_jpeg: bool) -> Completed:
    """Fetches the article's page if it needs it, and then its photos. What goes wrong is noted, and not raised."""
    done = Completed(article)
    if needs_page(article, fetch):
        done.asked["page"] += 1
        try:
            page = fetcher.fetch(article["url"], partial(_read_page, article=article))
        except NewscapError as error:
            done.note("page", article["article_id"], article["url"], error)
        else:
            if isinstance(page, list):
                done.listed = page
            else:
                _take_page(done, page)
    if fetch == "none" or not (article["headline"] or article["body"]):
        return done
    read_photo = partial(_read_photo, side=photo_side, fast_jpeg=fast_jpeg)
    for photo in article["photos"]:
        if not photo["digest"]:
            done.asked["photo"] += 1
            try:
                stored = fetcher.fetch(photo["url"], read_photo, page_url=article["url"])
            except NewscapError as error:
                done.note("photo", photo["photo_id"], photo["url"], error)
            else:
                photo["digest"] = stored.digest
                done.images.append({"photo_id": photo["photo_id"], "jpeg": stored.jpeg})
    return done
