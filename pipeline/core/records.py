"""The corpus and its split, as every later stage reads them."""

from pathlib import Path
from random import Random
from typing import NamedTuple

import pyarrow as pa

from .files import Format
from .tables import Table, TableSpec

SPLITS = ("train", "val", "test")

ARTICLES = TableSpec(
    Format("articles", 2),
    pa.schema(dict.fromkeys(["article_id", "url", "headline", "body", "date"], pa.string())),
    shard_rows=256,
    group_rows=32,
    defaults={"date": ""},
)
PHOTOS = TableSpec(
    Format("photos", 2),
    pa.schema(
        {
            **dict.fromkeys(["photo_id", "article_id", "caption", "credit", "given_split", "digest"], pa.string()),
            "people": pa.list_(pa.string()),
            **dict.fromkeys(["place", "date", "note"], pa.string()),
        }
    ),
    shard_rows=4096,
    defaults={"people": [], "place": "", "date": "", "note": ""},
)
IMAGES = TableSpec(
    Format("images", 1),
    pa.schema({"photo_id": pa.string(), "jpeg": pa.large_binary()}),
    shard_rows=256,
    group_rows=16,
    compressed=False,
)
SPLIT = TableSpec(
    Format("split", 1),
    pa.schema({**dict.fromkeys(["photo_id", "article_id", "split"], pa.string()), "leaked": pa.bool_()}),
)
CORPUS = Format("corpus", 1)
CORPUS_SUMMARY = "corpus.json"


class Item(NamedTuple):
    """One photo to caption."""

    photo_id: str
    article_id: str
    shown_id: str  # the photo that the model sees: another one when photos are shuffled


def split_items(folder: Path, split: str) -> list[Item]:
    return [
        Item(row["photo_id"], row["article_id"], row["photo_id"])
        for row in Table(folder, SPLIT).rows()
        if row["split"] == split
    ]


def shuffle_photos(items: list[Item], seed: int) -> list[Item]:
    """Show each item another's photo: a random cycle, so that none keeps its own."""
    order = Random(seed).sample(items, len(items))
    shown = {item: order[index - 1].photo_id for index, item in enumerate(order)}
    return [item._replace(shown_id=shown[item]) for item in items]
