"""From the user's corpus to a table of articles and one of the photos that are on disk."""

import heapq
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import pyarrow as pa

from ...core.errors import NewscapError
from ...core.files import Format, digest
from ...core.parallel import in_threads, worker_count
from ...core.parts import parts
from ...core.progress import say, track
from ...core.records import IMAGES
from ...core.tables import Row, TableSpec, TableWriter, chunks, read_shard, shard_bytes
from ...language.notes import without_withheld
from ...language.text.normalise import WORD, has_text
from ..formats import Source, find_source
from ..metadata.sidecars import possible_sidecars
from ..photos.scaling import StoredPhoto, UnusablePhotoError, store_photo
from .drops import Drops
from .off_limits import why_off_limits
from .settings import CorpusSettings
from .source import SYNTHETIC_MARK, SourceArticle, SourcePhoto

# A photo with no digest is yet to be fetched, and so are the photos of an article that lists none.
_PHOTO = pa.struct(
    {
        **dict.fromkeys(["photo_id", "url", "caption", "credit", "given_split", "digest"], pa.string()),
        # Version 1 lacks these four, which then get the defaults of PHOTOS.
        "people": pa.list_(pa.string()),
        **dict.fromkeys(["place", "date", "note"], pa.string()),
    }
)
SOURCE = TableSpec(
    Format("source", 2),
    pa.schema(
        {
            **dict.fromkeys(["article_id", "url", "headline", "body", "split", "date"], pa.string()),
            "photos": pa.list_(_PHOTO),
        }
    ),
    shard_rows=1024,
    group_rows=16,
    defaults={"date": ""},
)

_LOADED = TableSpec(
    Format("loaded photos", 1),
    pa.schema({"jpeg": pa.large_binary(), "digest": pa.string(), "reason": pa.string()}),
    compressed=False,
)
_PART_ARTICLES = 256

_Loaded = StoredPhoto | str | None  # the photo; or the reason for dropping it; or None, if it is left to the crawl


def sampled(ids: Collection[str], sample: int | None) -> set[str]:
    """By hash, so that a sample is spread over the corpus and is part of every larger sample."""
    return set(heapq.nsmallest(sample, ids, key=partial(digest, "sample")) if sample else ids)


def _chosen_ids(source: Source) -> set[str]:
    """Reads the whole manifest, so that a bad line is found before any photo is opened."""
    places: dict[str, str] = {}
    any_source = False
    for article in source.articles():
        if article.id in places:
            raise NewscapError(f"{article.place}: the id {article.id!r} was already used at {places[article.id]}")
        places[article.id] = article.place
        any_source = any_source or bool(article.body or article.url or article.unusable)
    if not places:
        raise NewscapError(f"{source.manifest}: expected articles in the {source.format} format, and found none")
    if not any_source:
        raise NewscapError(f"{source.manifest}: no article has a `body`, nor a `url` to fetch one from")
    return sampled(places, source.settings.sample)


def needs_page(article: Row, fetch: str) -> bool:
    incomplete = not article["body"] or not article["photos"]
    return bool(article["url"]) and (fetch == "all" or (fetch == "missing" and incomplete))


def _fault(article: SourceArticle) -> str | None:
    return article.unusable or (None if article.url or has_text(article.headline, article.body) else "no text")


def _load(photo: SourcePhoto, settings: CorpusSettings) -> _Loaded:
    if not WORD.search(photo.caption):
        return "caption is empty"
    try:
        if forbidden := why_off_limits(photo):
            return forbidden  # and its address is not tried either
        if photo.file:
            return store_photo(photo.file, settings.photo_side, settings.fast_jpeg)
        reason = "photo has no `file` or `url`"
    except UnusablePhotoError as error:
        reason = str(error)
    except (OSError, ValueError):
        reason = "photo or its sidecar is unreadable"
    return None if photo.url else reason


def _stamp(photo: SourcePhoto) -> list[object]:
    """Changes if the result of loading the photo could."""
    statuses = []
    with suppress(OSError, ValueError):
        files = [photo.file, *possible_sidecars(photo.file)] if photo.file else []
        statuses = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.exists()]
    return [repr(photo), statuses]


def _load_all(photos: list[SourcePhoto], settings: CorpusSettings, workers: int | None) -> Iterator[_Loaded]:
    def load() -> bytes:
        loaded = in_threads(partial(_load, settings=settings), photos, worker_count(workers))
        rows = [each._asdict() if isinstance(each, StoredPhoto) else {"reason": each} for each in loaded]
        return shard_bytes(_LOADED, rows)

    with parts("photos") as done:
        content = done.content(list(map(_stamp, photos)), load)
    for row in read_shard(pa.BufferReader(content)):
        yield StoredPhoto(row["jpeg"], row["digest"]) if row["jpeg"] else row["reason"]


def _with_photos(
    articles: Iterable[SourceArticle], settings: CorpusSettings, workers: int | None
) -> Iterator[tuple[SourceArticle, list[_Loaded]]]:
    for part in chunks(articles, _PART_ARTICLES):
        loaded = _load_all([photo for each in part if not _fault(each) for photo in each.photos], settings, workers)
        for article in part:
            yield article, ["its article is dropped" if _fault(article) else next(loaded) for _ in article.photos]


def source_row(article: SourceArticle) -> Row:
    """Without its photos."""
    texts = {"url": article.url, "headline": article.headline, "body": article.body, "split": article.split}
    return {"article_id": article.id, **texts, "date": article.date, "photos": []}


def photo_row(photo_id: str, photo: SourcePhoto, pixel_digest: str | None) -> Row:
    """One of the `photos` of a row of SOURCE. What a note says to the desk alone is not stored."""
    facts = without_withheld(photo.facts)
    return {
        "photo_id": photo_id,
        "url": photo.url,
        "caption": photo.caption,
        "credit": facts.credit,
        "given_split": photo.split,
        "digest": pixel_digest,
        "people": list(facts.people),
        "place": facts.place,
        "date": facts.date,
        "note": facts.note,
    }


def read_source(source: Source, drops: Drops, workers: int | None) -> Iterator[tuple[Row, list[Row]]]:
    """Each usable article as a row of SOURCE, with its rows of IMAGES."""
    chosen = _chosen_ids(source)
    articles = (article for article in source.articles() if article.id in chosen)
    usable = False
    for article, loaded in track(_with_photos(articles, source.settings, workers), "Reading", len(chosen)):
        row, images = source_row(article), []
        for position, (photo, stored) in enumerate(zip(article.photos, loaded, strict=True)):
            photo_id = f"{article.id}_{photo.index or position}"
            if isinstance(stored, str):
                drops.add("photos", photo_id, stored, f"{article.place}: {photo.file or photo.url or photo_id}")
                continue
            row["photos"].append(photo_row(photo_id, photo, stored.digest if stored else None))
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
            "fast_jpeg": settings.fast_jpeg,
            "dropped": drops.counts,
        }
    )
    images.finish()
    say(
        "\n".join(
            [f"Read {len(articles):,} articles and {len(images):,} photo files as {source.format}.", *drops.lines()]
        )
    )
