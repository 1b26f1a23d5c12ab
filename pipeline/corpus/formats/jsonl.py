"""The `jsonl` format: one JSON object per line, one line per article. Its text is taken as it is."""

from collections.abc import Iterator
from pathlib import Path

from pipeline.corpus.formats.reading import Faults, Fields, at, json_lines
from pipeline.corpus.source import SourceArticle, SourcePhoto, local_file, one_line, split_named


def read_jsonl(manifest: Path, faults: Faults = None) -> Iterator[SourceArticle]:
    for place, value in json_lines(manifest, faults):
        with at(place, faults):
            fields = Fields(value, "the article")
            if faults is None:
                fields.require("id")
            split = split_named(fields.text("split"))
            images = [Fields(image, "each of `images`") for image in fields.items("images")]
            yield SourceArticle(
                id=fields.text("id"),
                place=place,
                url=fields.text("url"),
                headline=one_line(fields.text("headline")),
                body=fields.text("body"),
                split=split,
                photos=[_photo(image, manifest.parent, split) for image in images],
            )


def _photo(fields: Fields, folder: Path, article_split: str | None) -> SourcePhoto:
    return SourcePhoto(
        file=local_file(folder, fields.text("file")),
        url=fields.text("url"),
        caption=one_line(fields.text("caption")),
        credit=fields.text("credit"),
        split=split_named(fields.text("split")) or article_split,
    )
