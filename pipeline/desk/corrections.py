"""Captions that an editor approved, kept as a corpus in the `jsonl` format."""

import hashlib
import json
from pathlib import Path
from typing import Any

from ..core.errors import NewscapError
from ..core.files import digest, new_file, write_text
from ..core.story import Facts, Story
from ..language.credits import split_credit
from ..reading.corpus.source import one_line
from ..reading.formats.manifests import json_lines
from ..reading.photos.listed_facts import repeats_caption

MANIFEST = "approved.jsonl"
VERSION = 1


class Corrections:
    """A folder that grows by one caption at a time. One server writes to it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        (folder / "photos").mkdir(parents=True, exist_ok=True)
        self._articles()  # so that a damaged file is found before an editor's work depends on it

    def _articles(self) -> dict[str, dict[str, Any]]:
        """Read again each time, so that a line that someone mended by hand is kept."""
        manifest = self._folder / MANIFEST
        articles = {}
        for place, row in json_lines(manifest) if manifest.exists() else []:
            match row:
                case {"id": str(key), "version": str(version), "images": list()} if version == str(VERSION):
                    articles[key] = {**row, "version": VERSION}
                case _:
                    raise NewscapError(f"{place}: this newscap did not write that line; save to another folder")
        return articles

    def add(self, photo: bytes, ending: str, story: Story, facts: Facts, caption: str, alt_text: str) -> None:
        """Approving a photo again for the same story replaces its caption."""
        # As in other corpora the credit stands apart, or a model would learn to invent one.
        caption, credit = split_credit(one_line(caption))
        if facts.credit:
            caption = caption.removesuffix(f"({facts.credit})").strip()
        if not caption:
            raise NewscapError("the caption is empty")
        name = f"photos/{hashlib.sha256(photo).hexdigest()[:20]}{ending}"
        with new_file(self._folder / name) as draft:  # first, so that the manifest never names a missing photo
            draft.write_bytes(photo)
        image = {
            "file": name,
            "caption": caption,
            "alt_text": one_line(alt_text),
            "people": list(facts.people),
            "place": facts.place,
            "date": facts.date,
            "credit": facts.credit or credit,
            "note": "" if repeats_caption(facts.note, caption) else facts.note,
        }
        articles, key = self._articles(), digest(story.headline, story.body)[:16]
        earlier = articles.get(key, {"images": []})
        images = [*(each for each in earlier["images"] if each.get("file") != name), image]
        texts = {"headline": story.headline, "body": story.body, "date": story.date}
        articles[key] = {**earlier, "id": key, "version": VERSION, **texts, "images": images}
        lines = (json.dumps(article, ensure_ascii=False) + "\n" for article in articles.values())
        write_text(self._folder / MANIFEST, "".join(lines))
