"""Captions that an editor approved, kept as a corpus in the `jsonl` format."""

import hashlib
import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock
from rapidfuzz.distance import Indel

from ..core.errors import NewscapError
from ..core.files import digest, new_file, write_text
from ..core.story import Facts, Story
from ..language.credits import split_credit
from ..language.notes import without_withheld
from ..reading.corpus.source import one_line
from ..reading.formats.json_files import json_lines
from ..reading.metadata.training_bans import forbids_training
from ..reading.photos.listed_facts import repeats_caption
from ..reading.photos.photo_files import open_photo
from .embedding.exporting import for_corpus
from .embedding.writing import Wording

MANIFEST = "approved.jsonl"
VERSION = 1
_LEAST_SHARED_WORDS = 0.6  # of two versions of one story, in their order

Articles = dict[str, dict[str, Any]]  # the manifest's lines, by their ids


def photo_ending(content: bytes) -> str:
    """What a file with this content should end in."""
    try:
        kind = str(open_photo(io.BytesIO(content)).format).lower()
    except OSError:
        raise NewscapError("the photo is corrupt or unreadable") from None
    return {"jpeg": ".jpg", "heif": ".heic"}.get(kind, f".{kind}")


def _key(story: Story) -> str:
    return digest(story.headline, story.body)[:16]


def _photo_id(photo: bytes) -> str:
    """Of the photo as it was handed in. The name of its file in the corpus begins with it."""
    return hashlib.sha256(photo).hexdigest()[:20]


def _is_version_of(story: Story, article: dict[str, Any]) -> bool:
    """A story in which a name was corrected, or a paragraph added, is still the same story."""
    words = str(article.get("body", "")).split()
    return Indel.normalized_similarity(story.body.split(), words) >= _LEAST_SHARED_WORDS


def _take_out(articles: Articles, photo_id: str, stories: list[Story]) -> None:
    """The photo stays in any other story that it was approved for."""
    for key, article in list(articles.items()):
        others = [each for each in article["images"] if not each.get("file", "").startswith(f"photos/{photo_id}")]
        if others != article["images"] and any(key == _key(each) or _is_version_of(each, article) for each in stories):
            article["images"] = others
            if not others:
                del articles[key]


def _files(articles: Articles) -> set[str]:
    return {image.get("file", "") for article in articles.values() for image in article["images"]}


def _entry(name: str, wording: Wording, facts: Facts) -> dict[str, Any]:
    # As in other corpora the credit stands apart, or a model would learn to invent one.
    caption, credit = split_credit(one_line(wording.caption))
    if facts.credit:
        caption = caption.removesuffix(f"({facts.credit})").strip()
    if not caption:
        raise NewscapError("the caption is empty")
    return {
        "file": name,
        "caption": caption,
        "alt_text": one_line(wording.alt_text),
        "people": list(facts.people),
        "place": facts.place,
        "date": facts.date,
        "credit": facts.credit or credit,
        "note": "" if repeats_caption(facts.note, caption) else facts.note,
    }


class Corrections:
    """A folder that changes by one caption at a time. Several servers may share it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        (folder / "photos").mkdir(parents=True, exist_ok=True)
        self._articles()  # so that a damaged file is found before an editor's work depends on it

    def add(
        self,
        photo: bytes,
        story: Story,
        facts: Facts,
        wording: Wording,
        sidecar: bytes | None = None,
        earlier: Story | None = None,
    ) -> None:
        """It replaces the photo's caption in any version of this story, and in the `earlier` one."""
        if forbids_training(photo, sidecar):
            raise NewscapError("the photo's Data Mining field forbids training on it, so it is not kept")
        content = for_corpus(photo, wording, facts, sidecar)
        facts, key = without_withheld(facts), _key(story)
        # The file holds the caption and the facts too, so each story has a copy of its own.
        image = _entry(f"photos/{_photo_id(photo)}-{key[:8]}{photo_ending(content)}", wording, facts)
        with self._changing() as articles:
            with new_file(self._folder / image["file"]) as draft:  # first, so the manifest never names a missing photo
                draft.write_bytes(content)
            known = articles.get(key, {"images": []})  # with any keys that were added by hand
            _take_out(articles, _photo_id(photo), [story, earlier] if earlier else [story])
            texts = {"headline": story.headline, "body": story.body, "date": story.date}
            articles[key] = {**known, "id": key, "version": VERSION, **texts, "images": [*known["images"], image]}

    def withdraw(self, photo: bytes, story: Story) -> None:
        """Takes an approval back. A story goes with its last photo."""
        with self._changing() as articles:
            _take_out(articles, _photo_id(photo), [story])

    def _articles(self) -> Articles:
        """Read again each time, so that a line that someone mended by hand is kept."""
        manifest = self._folder / MANIFEST
        articles = {}
        for place, row in json_lines(manifest) if manifest.exists() and manifest.stat().st_size else []:
            match row:
                case {"id": str(key), "version": str(version), "images": list()} if version == str(VERSION):
                    articles[key] = {**row, "version": VERSION}
                case _:
                    raise NewscapError(f"{place}: this newscap did not write that line; save to another folder")
        return articles

    @contextmanager
    def _changing(self) -> Iterator[Articles]:
        """Stores what the block makes of the articles, and deletes the photos that it took out of them."""
        with FileLock(self._folder / ".lock"):
            articles = self._articles()
            files_before = _files(articles)
            yield articles
            lines = (json.dumps(article, ensure_ascii=False) + "\n" for article in articles.values())
            write_text(self._folder / MANIFEST, "".join(lines))
            for name in files_before - _files(articles):
                (self._folder / "photos" / Path(name).name).unlink(missing_ok=True)
