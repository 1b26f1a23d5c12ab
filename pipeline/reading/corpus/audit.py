"""What a corpus holds, and the faults that would flatter a model."""

from collections import Counter
from typing import Any

from ...core.tables import Row
from ...language.text.normalise import has_text
from ..formats import find_source
from ..formats.catalogue import FORMATS
from .copied_captions import without_captions
from .drops import Drops
from .ingest import needs_page, read_source
from .settings import CorpusSettings

ONLY_CAPTIONS = "no text but its captions"
LABELS = {
    "articles": "Usable articles",
    "photos": "Usable photos",
    "pages_to_fetch": "Pages left to the crawl",
    "photos_to_fetch": "Photos left to the crawl",
    "articles_without_body": "Articles with only a headline",
    "photos_per_article": "Photos per article",
    "single_photo_percent": "Articles with one photo, %",
    "mean_body_words": "Mean words in a body",
    "mean_headline_words": "Mean words in a headline",
    "mean_caption_words": "Mean words in a caption",
    "captions_in_body": "Captions found verbatim in their body",
    "captions_taken_out": "Of those, taken out of it",
    "straddling_articles": "Articles that straddle the source's split",
    "completed_articles": "Articles completed by the crawl",
    "recovered_words": "Words recovered by the crawl",
}


class Audit:
    """The lengths are those of Yang and Okazaki's section 3.1."""

    def __init__(self, keeps_captions: bool) -> None:
        """`keeps_captions` is for a published corpus that is read as published."""
        self._keeps_captions = keeps_captions
        self._totals: Counter[str] = Counter()

    def add(self, article: Row, photos: list[Row]) -> Row | None:
        """Counts the article as it came, and gives it as a model may read it. None if it held only captions."""
        body, copied = without_captions(article["body"], [photo["caption"] for photo in photos])
        admitted = article if self._keeps_captions else article | {"body": body}
        if not has_text(admitted["headline"], admitted["body"]):
            return None
        self._totals.update(
            articles=1,
            photos=len(photos),
            bodiless=not article["body"],
            single=len(photos) == 1,
            body=len(article["body"].split()),
            headline=len(article["headline"].split()),
            caption=sum(len(photo["caption"].split()) for photo in photos),
            verbatim=copied,
            straddling=len({photo["given_split"] for photo in photos} - {None}) > 1,
        )
        return admitted

    def summary(self) -> dict[str, Any]:
        totals = self._totals

        def mean(total: float, per: str) -> float | None:
            return round(total / totals[per], 2) if totals[per] else None

        return {
            "articles": totals["articles"],
            "photos": totals["photos"],
            "articles_without_body": int(totals["bodiless"]),
            "photos_per_article": mean(totals["photos"], "articles"),
            "single_photo_percent": mean(100 * totals["single"], "articles"),
            "mean_body_words": mean(totals["body"], "articles"),
            "mean_headline_words": mean(totals["headline"], "articles"),
            "mean_caption_words": mean(totals["caption"], "photos"),
            "captions_in_body": int(totals["verbatim"]),
            "captions_taken_out": 0 if self._keeps_captions else int(totals["verbatim"]),
            "straddling_articles": int(totals["straddling"]),
        }


def audit_lines(summary: dict[str, Any]) -> list[str]:
    return [f"{label:<42}{summary[key]:>12,}" for key, label in LABELS.items() if summary.get(key) is not None]


def check_corpus(settings: CorpusSettings) -> tuple[dict[str, Any], Drops]:
    """The audit of what is on disk. What only a crawl can supply is counted apart."""
    source, drops = find_source(settings), Drops()
    audit = Audit(keeps_captions=FORMATS[source.format].is_published)
    pages_to_fetch = photos_to_fetch = 0
    for article, _ in read_source(source, drops, workers=None):
        on_disk = [photo for photo in article["photos"] if photo["digest"]]
        if on_disk and has_text(article["headline"], article["body"]) and not audit.add(article, on_disk):
            drops.add("articles", article["article_id"], ONLY_CAPTIONS, article["article_id"])
        pages_to_fetch += needs_page(article, "missing")
        photos_to_fetch += len(article["photos"]) - len(on_disk)
    pending = {"pages_to_fetch": pages_to_fetch, "photos_to_fetch": photos_to_fetch}
    return {
        "format": source.format,
        "manifest": str(source.manifest),
        **audit.summary(),
        **pending,
        "dropped": drops.counts,
    }, drops
