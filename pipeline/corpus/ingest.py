"""From the user's corpus to the tables of articles, photos and images."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Literal

import pyarrow as pa
from pydantic import Field, PositiveInt

from pipeline.core.errors import NewscapError
from pipeline.core.files import Format, digest
from pipeline.core.parallel import worker_count
from pipeline.core.progress import say, track
from pipeline.core.records import ARTICLES, CORPUS, CORPUS_SUMMARY, IMAGES, PHOTOS
from pipeline.core.settings import Section
from pipeline.core.tables import TableSpec, TableWriter, chunks
from pipeline.corpus.jsonl import SUFFIXES, read_jsonl
from pipeline.corpus.photos import StoredPhoto, UnusablePhotoError, store_photo
from pipeline.corpus.source import SYNTHETIC_MARK, SourceArticle, SourcePhoto
from pipeline.text.normalise import WORD

DROPS = TableSpec(Format("drops", 1), pa.schema(dict.fromkeys(["id", "kind", "reason"], pa.string())))


class CorpusSettings(Section):
    format: Literal["jsonl"] = "jsonl"
    path: str = Field(min_length=1)
    manifest: str | None = None
    sample: PositiveInt | None = None
    photo_side: int = Field(default=256, ge=32, le=1024)


def find_manifest(settings: CorpusSettings) -> Path:
    folder = Path(settings.path)
    if folder.is_file():
        raise NewscapError(
            f"corpus.path: give the corpus's folder, so that DVC sees its photos too, "
            f"and set corpus.manifest to {folder.name}"
        )
    if not folder.is_dir():
        raise NewscapError(f"corpus.path: there is no folder {folder}; set it to your corpus's folder")
    if settings.manifest:
        if not (folder / settings.manifest).is_file():
            raise NewscapError(f"corpus.manifest: there is no file {settings.manifest} in {folder}")
        return folder / settings.manifest
    names = sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))
    manifests = [name for name in names if name.lower().endswith(SUFFIXES)]
    if len(manifests) != 1:
        raise NewscapError(
            f"corpus.manifest: expected one .jsonl file in {folder}, and found "
            f"{', '.join((manifests or names)[:8]) or 'nothing'}; name the file to read"
        )
    return folder / manifests[0]


def _chosen_ids(manifest: Path, sample: int | None) -> set[str]:
    """Reads the whole manifest, so that a bad line is found before any photo is opened."""
    places: dict[str, str] = {}
    has_body = False
    for article in read_jsonl(manifest):
        if article.id in places:
            raise NewscapError(f"{article.place}: the id {article.id!r} was already used at {places[article.id]}")
        places[article.id] = article.place
        has_body = has_body or bool(article.body)
    if not has_body:
        raise NewscapError(f"{manifest}: no article has a `body`; that key must hold the article's text")
    # By hash, so that a sample is spread over the corpus and is part of every larger sample.
    return set(heapq.nsmallest(sample, places, key=partial(digest, "sample")) if sample else places)


def _has_text(article: SourceArticle) -> bool:
    return bool(WORD.search(article.headline) or WORD.search(article.body))


def _load(article: SourceArticle, photo: SourcePhoto, side: int) -> StoredPhoto | str:
    """The photo, or the reason for dropping it."""
    if not _has_text(article):
        return "article has no text"
    if not WORD.search(photo.caption):
        return "caption is empty"
    if not photo.file:
        return "photo has a `url` but no `file`" if photo.url else "photo has no `file`"
    try:
        return store_photo(photo.file, side)
    except UnusablePhotoError as error:
        return str(error)


def _with_photos(
    articles: Iterable[SourceArticle], side: int, workers: int
) -> Iterator[tuple[SourceArticle, list[StoredPhoto | str]]]:
    with ThreadPoolExecutor(workers) as pool:  # Pillow releases the GIL
        for chunk in chunks(articles, 16 * workers):
            started = [[pool.submit(_load, article, photo, side) for photo in article.photos] for article in chunk]
            for article, futures in zip(chunk, started, strict=True):
                yield article, [future.result() for future in futures]


class _CorpusWriter:
    def __init__(self, out: Path) -> None:
        self.kept: Counter[str] = Counter(articles=0, photos=0)
        self.dropped: dict[str, Counter[str]] = {"articles": Counter(), "photos": Counter()}
        self.first_drop: dict[str, str] = {}
        specs = {"articles": ARTICLES, "photos": PHOTOS, "images": IMAGES, "drops": DROPS}
        self._tables = {name: TableWriter(out / name, spec) for name, spec in specs.items()}

    def add(self, article: SourceArticle, loaded: list[StoredPhoto | str]) -> None:
        for index, (photo, stored) in enumerate(zip(article.photos, loaded, strict=True)):
            photo_id = f"{article.id}_{index}"
            if isinstance(stored, str):
                self._drop("photos", photo_id, stored, f"{article.place}: {photo.file or photo.url or photo_id}")
                continue
            self.kept["photos"] += 1
            self._tables["images"].add({"photo_id": photo_id, "jpeg": stored.jpeg})
            ids = {"photo_id": photo_id, "article_id": article.id, "digest": stored.digest}
            self._tables["photos"].add(
                {**ids, "caption": photo.caption, "credit": photo.credit, "given_split": photo.split}
            )
        if any(isinstance(stored, StoredPhoto) for stored in loaded):
            self.kept["articles"] += 1
            self._tables["articles"].add(
                {
                    "article_id": article.id,
                    "url": article.url,
                    "headline": article.headline,
                    "body": article.body,
                }
            )
        else:
            reason = "no usable photo" if article.photos else "no `images` listed"
            self._drop("articles", article.id, reason if _has_text(article) else "no text", article.place)

    def _drop(self, kind: str, record_id: str, reason: str, place: str) -> None:
        self.dropped[kind][reason] += 1
        self.first_drop.setdefault(reason, place)
        self._tables["drops"].add({"id": record_id, "kind": kind, "reason": reason})

    def drop_lines(self) -> list[str]:
        return [
            f"  {kind} dropped, {reason}: {count:,} (first at {self.first_drop[reason]})"
            for kind, reasons in self.dropped.items()
            for reason, count in reasons.most_common()
        ]

    def finish(self) -> None:
        for table in self._tables.values():
            table.finish()


def ingest(settings: CorpusSettings, out: Path, workers: int | None) -> None:
    manifest = find_manifest(settings)
    chosen = _chosen_ids(manifest, settings.sample)
    articles = (article for article in read_jsonl(manifest) if article.id in chosen)
    corpus = _CorpusWriter(out)
    loaded = _with_photos(articles, settings.photo_side, worker_count(workers))
    for article, photos in track(loaded, "Reading", len(chosen)):
        corpus.add(article, photos)
    if not corpus.kept["photos"]:
        raise NewscapError("\n".join([f"{manifest}: no usable photo with a caption", *corpus.drop_lines()]))
    corpus.finish()
    summary = {
        "name": Path(settings.path).resolve().name,
        "synthetic": (manifest.parent / SYNTHETIC_MARK).exists(),
        "sample": settings.sample,
        "photo_side": settings.photo_side,
        **corpus.kept,
        "dropped": corpus.dropped,
    }
    CORPUS.write(out / CORPUS_SUMMARY, summary)
    kept = f"Kept {corpus.kept['articles']:,} articles and {corpus.kept['photos']:,} photos."
    say("\n".join([kept, *corpus.drop_lines()]))
