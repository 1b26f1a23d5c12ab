"""VisualNews (Liu et al., 2021): `data.json`, with a text file and a photo for each record."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..corpus.source import SourceArticle, SourcePhoto, local_file, tidy
from .json_files import Fields, json_members
from .lines import MAX_LINE_CHARACTERS
from .photo_text import published
from .purpose import at


def read_visualnews(manifest: Path) -> Iterator[SourceArticle]:
    articles: dict[Path | None, SourceArticle] = {}  # without their text
    for number, value in enumerate(json_members(manifest, list), start=1):
        with at(place := f"{manifest}, record {number}"):
            fields = Fields(value, "a VisualNews record")
            fields.require("id", "image_path", "article_path")
            photo = SourcePhoto(local_file(manifest.parent, fields.text("image_path")), caption=fields.text("caption"))
            text_file = local_file(manifest.parent, fields.text("article_path"))
            articles.setdefault(text_file, SourceArticle(fields.text("id"), place)).photos.append(published(photo))
    for text_file, article in articles.items():
        if text_file and text_file.is_file():
            with text_file.open(encoding="utf-8-sig", errors="replace") as file:
                yield replace(article, body=tidy(file.read(MAX_LINE_CHARACTERS)))
        else:
            yield replace(article, unusable="article file is missing")
