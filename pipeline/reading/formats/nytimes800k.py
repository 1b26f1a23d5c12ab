"""NYTimes800k (Tran et al., 2020): its `articles` collection, as `mongoexport` writes it."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..corpus.dates import date_in_address
from ..corpus.source import SourceArticle, SourcePhoto, split_named, tidy
from .json_files import Fields, json_lines
from .photo_text import published
from .purpose import at
from .unpacked import fullest_folder

_PHOTO = re.compile(r"[0-9a-f]+\.jpg")


def _date(fields: Fields) -> str:
    """mongoexport wraps a date as {"$date": ...}, and older versions wrap that again as {"$numberLong": ...}."""
    value = fields.get("pub_date")
    while isinstance(value, dict):
        value = next(iter(value.values()), None)
    return tidy(value) if isinstance(value, str) else date_in_address(fields.text("web_url"))


def read_nytimes800k(manifest: Path, root: Path) -> Iterator[SourceArticle]:
    folder = fullest_folder(root, _PHOTO) or root / "images"
    for place, value in json_lines(manifest):
        with at(place):
            fields = Fields(value, "an NYTimes800k article")
            fields.require("_id")
            key = fields.get("_id")
            split = split_named(fields.text("split"))
            parts = [Fields(part, "each of `parsed_section`") for part in fields.items("parsed_section")]
            photos = [
                SourcePhoto(folder / f"{part.text('hash')}.jpg", part.text("url"), part.text("text"), split=split)
                for part in parts
                if part.text("type") == "caption"
            ]
            foreign = fields.text("language") not in ("", "en")
            article = SourceArticle(
                id=Fields(key, "`_id`").text("$oid") if isinstance(key, dict) else fields.text("_id"),
                place=place,
                url=fields.text("web_url"),
                headline=fields.headline(),
                body="\n\n".join(part.text("text") for part in parts if part.text("type") == "paragraph"),
                split=split,
                photos=list(map(published, photos)),
                unusable="not in English" if foreign else None if photos else "no `images` listed",
                date=_date(fields),
            )
        yield article
