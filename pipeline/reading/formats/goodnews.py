"""GoodNews (Biten et al., 2019), as its authors publish it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..corpus.dates import date_in_address
from ..corpus.source import SourceArticle, SourcePhoto, split_named
from .json_files import Fields, json_members
from .photo_text import published
from .purpose import at
from .unpacked import fullest_folder

MANIFESTS = ("captioning_dataset.json", "article_caption.json")
_PHOTO = re.compile(r"\w+_\d+\.jpg")


def _beside(manifest: Path, *names: str) -> dict[str, Any]:
    """The small files that go with the manifest are optional. The first that has a key wins."""
    paths = [manifest.with_name(name) for name in reversed(names)]
    return {key: value for path in paths if path.is_file() for key, value in json_members(path, dict)}


def read_goodnews(manifest: Path, root: Path) -> Iterator[SourceArticle]:
    article_urls = Fields(_beside(manifest, "article_urls.json"), "article_urls.json")
    photo_urls = _beside(manifest, "img_urls_all.json", "img_urls.json", "image_urls.json")
    splits = Fields(_beside(manifest, "img_splits.json"), "img_splits.json")
    folder = fullest_folder(root, _PHOTO) or root / "images"
    for article_id, value in json_members(manifest, dict):
        place = f"{manifest}, article {article_id}"
        with at(place):
            fields = Fields(value, "a GoodNews article")
            fields.require("images")
            captions, urls = (
                Fields(fields.get("images"), "`images`"),
                Fields(photo_urls.get(article_id) or {}, "its photo URLs"),
            )
            # By index, never by position: indices have gaps, and differ between the two files.
            photos = [
                SourcePhoto(
                    file=folder / f"{article_id}_{index}.jpg",
                    url=urls.text(index),
                    caption=captions.text(index),
                    split=split_named(splits.text(f"{article_id}_{index}")),
                    index=index,
                )
                for index in captions.values
            ]
            url = fields.text("article_url") or article_urls.text(article_id)
            article = SourceArticle(
                id=article_id,
                place=place,
                url=url,
                headline=fields.headline(),
                body=fields.text("article"),
                photos=list(map(published, photos)),
                unusable=None if photos else "no `images` listed",
                date=date_in_address(url),
            )
        yield article
