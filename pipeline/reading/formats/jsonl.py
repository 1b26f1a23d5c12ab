"""The `jsonl` format: one JSON object per line, one line per article. Its text is plain, and never HTML."""

from collections.abc import Iterator
from pathlib import Path

from ..corpus.source import SourceArticle, SourcePhoto, local_file, one_line, split_named
from .json_files import Fields, json_lines
from .photo_text import caption_and_credit, people_in
from .purpose import FOR_CORPUS, Purpose, at


def read_jsonl(manifest: Path, purpose: Purpose = FOR_CORPUS) -> Iterator[SourceArticle]:
    for place, value in json_lines(manifest, purpose):
        with at(place, purpose):
            fields = Fields(value, "the article")
            if purpose.needs_references:
                fields.require("id")
            split = _split(fields, purpose)
            images = [Fields(image, "each of `images`") for image in fields.items("images")]
            yield SourceArticle(
                id=fields.text("id"),
                place=place,
                url=fields.text("url"),
                headline=one_line(fields.text("headline")),
                body=fields.text("body"),
                split=split,
                photos=[_photo(image, manifest, split, purpose) for image in images],
                date=fields.fact("date"),
            )


def _split(fields: Fields, purpose: Purpose) -> str | None:
    return split_named(fields.text("split")) if purpose.needs_references else None


def _photo(fields: Fields, manifest: Path, article_split: str | None, purpose: Purpose) -> SourcePhoto:
    caption, credit = caption_and_credit(
        one_line(fields.text("caption")) if purpose.reads_captions else fields.fact("caption")
    )
    return SourcePhoto(
        file=local_file(manifest.parent, fields.text("file")),
        url=fields.text("url"),
        caption=caption,
        credit=fields.text("credit") or credit,
        split=_split(fields, purpose) or article_split,
        people=people_in(fields.get("people"), manifest),
        place=fields.fact("place"),
        date=fields.fact("date"),
        note=fields.fact("note"),
    )
