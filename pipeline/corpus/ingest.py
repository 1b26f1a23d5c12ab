"""From the user's corpus to a table of articles and one of the photos that are on disk."""

import heapq
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa

from pipeline.core.errors import NewscapError
from pipeline.core.files import Format, digest
from pipeline.core.parallel import in_threads, worker_count
from pipeline.core.progress import say, track
from pipeline.core.records import IMAGES
from pipeline.core.tables import Row, TableSpec, TableWriter
from pipeline.corpus.drops import Drops
from pipeline.corpus.formats import Source, find_source
from pipeline.corpus.photos import StoredPhoto, UnusablePhotoError, store_photo
from pipeline.corpus.settings import CorpusSettings
from pipeline.corpus.source import SYNTHETIC_MARK, SourceArticle, SourcePhoto
from pipeline.text.normalise import WORD

# A photo with no digest is yet to be fetched, and so are the photos of an article that lists none.
_PHOTO = pa.struct(dict.fromkeys(["photo_id", "url", "caption", "credit", "given_split", "digest"], pa.string()))
SOURCE = TableSpec(
    Format("source", 1),
    pa.schema(
        {**dict.fromkeys(["article_id", "url", "headline", "body", "split"], pa.string()), "photos": pa.list_(_PHOTO)}
    ),
    shard_rows=1024,
    group_rows=16,
)


def sampled(ids: Collection[str], sample: int | None) -> set[str]:
    """By hash, so that a sample is spread over the corpus and is part of every larger sample."""
    return set(heapq.nsmallest(sample, ids, key=partial(digest, "sample")) if sample else ids)


def _chosen_ids(source: Source) -> set[str]:
    """Reads the whole manifest, so that a bad line is found before any photo is opened."""
    places: dict[str, str] = {}
    has_text = False
    for article in source.articles():
        if article.id in places:
            raise NewscapError(f"{article.place}: the id {article.id!r} was already used at {places[article.id]}")
        places[article.id] = article.place
        has_text = has_text or bool(article.body or article.url or article.unusable)
    if not places:
        raise NewscapError(f"{source.manifest}: expected articles in the {source.format} format, and found none")
    if not has_text:
        raise NewscapError(f"{source.manifest}: no article has a `body`, nor a `url` to fetch one from")
    return sampled(places, source.settings.sample)


def has_text(headline: str, body: str) -> bool:
    return bool(WORD.search(headline) or WORD.search(body))


def _fault(article: SourceArticle) -> str | None:
    return article.unusable or (None if article.url or has_text(article.headline, article.body) else "no text")


def _load(photo: SourcePhoto, side: int) -> StoredPhoto | str | None:
    """The photo; or the reason for dropping it; or None, if it is left to the crawl."""
    if not WORD.search(photo.caption):
        return "caption is empty"
    try:
        if photo.file:
            return store_photo(photo.file, side)
        reason = "photo has no `file` or `url`"
    except UnusablePhotoError as error:
        reason = str(error)
    return None if photo.url else reason


def source_row(article: SourceArticle) -> Row:
    """Without its photos."""
    texts = {"url": article.url, "headline": article.headline, "body": article.body, "split": article.split}
    return {"article_id": article.id, **texts, "photos": []}


def read_source(source: Source, drops: Drops, workers: int | None) -> Iterator[tuple[Row, list[Row]]]:
    """Each usable article as a row of SOURCE, with its rows of IMAGES."""

    def load(article: SourceArticle) -> tuple[SourceArticle, list[StoredPhoto | str | None]]:
        side = source.settings.photo_side
        return article, [
            "its article is dropped" if _fault(article) else _load(photo, side) for photo in article.photos
        ]

    chosen = _chosen_ids(source)
    articles = (article for article in source.articles() if article.id in chosen)
    usable = False
    for article, loaded in track(in_threads(load, articles, worker_count(workers)), "Reading", len(chosen)):
        row, images = source_row(article), []
        for position, (photo, stored) in enumerate(zip(article.photos, loaded, strict=True)):
            photo_id = f"{article.id}_{photo.index or position}"
            if isinstance(stored, str):
                drops.add("photos", photo_id, stored, f"{article.place}: {photo.file or photo.url or photo_id}")
                continue
            texts = {"url": photo.url, "caption": photo.caption, "credit": photo.credit, "given_split": photo.split}
            row["photos"].append({"photo_id": photo_id, **texts, "digest": stored and stored.digest})
            images += [{"photo_id": photo_id, "jpeg": stored.jpeg}] if stored else []
        if row["photos"] or (article.url and not article.photos and not _fault(article)):
            usable = True
            yield row, images
        else:
            reason = _fault(article) or ("no usable photo" if article.photos else "no `images` listed")
            drops.add("articles", article.id, reason, article.place)
    if not usable:
        raise NewscapError("\n".join([f"{source.manifest}: no usable photo with a caption", *drops.lines()]))


def ingest(settings: CorpusSettings, out: Path, workers: int | None) -> None:
    source = find_source(settings)
    articles, images = TableWriter(out / "articles", SOURCE), TableWriter(out / "images", IMAGES)
    with (out / "drops.jsonl").open("w", encoding="utf-8", newline="\n") as log:
        drops = Drops(log)
        for row, image_rows in read_source(source, drops, workers):
            articles.add(row)
            for image in image_rows:
                images.add(image)
    folder = Path(settings.path)
    articles.finish(
        {
            "name": folder.resolve().name,
            "source_format": source.format,
            "synthetic": (folder / SYNTHETIC_MARK).exists(),
            "sample": settings.sample,
            "photo_side": settings.photo_side,
            "dropped": drops.counts,
        }
    )
    images.finish()
    say(
        "\n".join(
            [f"Read {len(articles):,} articles and {len(images):,} photo files as {source.format}.", *drops.lines()]
        )
    )
