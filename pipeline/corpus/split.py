"""Assigning each photo to train, val or test."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from pipeline.core.errors import NewscapError
from pipeline.core.files import digest
from pipeline.core.progress import say
from pipeline.core.records import ARTICLES, PHOTOS, SPLIT, SPLITS
from pipeline.core.settings import Section, Seed
from pipeline.core.tables import Table, write_table
from pipeline.text.normalise import words

# An updated story keeps its opening, and the opening is what the models read.
_SAME_TEXT_WORDS = 200


class SplitSettings(Section):
    by: Literal["article", "given"] = "article"
    seed: Seed = 1
    val: float = Field(default=0.1, gt=0, lt=1)
    test: float = Field(default=0.1, gt=0, lt=1)

    @model_validator(mode="after")
    def _leaves_training_data(self) -> Self:
        if self.val + self.test >= 1:
            raise ValueError("val and test are shares, and must add up to less than 1")
        return self


def _fingerprints(articles: Table, photos: Table) -> Iterator[tuple[str, str]]:
    for row in articles.rows():
        text = words(row["body"]) or words(row["headline"])
        yield row["article_id"], digest(" ".join(text[:_SAME_TEXT_WORDS]).lower())
    for row in photos.rows("article_id", "digest"):
        yield row["article_id"], row["digest"]


def _groups(articles: Table, photos: Table) -> dict[str, str]:
    """Article -> the smallest id among all that are linked to it by a shared text or photo."""
    parent: dict[str, str] = {}

    def root(article: str) -> str:
        while parent.setdefault(article, article) != article:
            parent[article] = parent[parent[article]]
            article = parent[article]
        return article

    first_holder: dict[str, str] = {}
    for article, fingerprint in _fingerprints(articles, photos):
        low, high = sorted([root(article), root(first_holder.setdefault(fingerprint, article))])
        parent[high] = low
    return {article: root(article) for article in parent}


def _draw(group: str, settings: SplitSettings) -> str:
    position = int(digest("split", settings.seed, group)[:13], 16) / 16**13
    # From opposite ends, so that resizing one held-out split leaves the other alone.
    return "test" if position < settings.test else "val" if position >= 1 - settings.val else "train"


def _advice(settings: SplitSettings, empty: str, groups: dict[str, str]) -> str:
    if settings.by == "given":
        return f"mark some photos `split: {empty}`, raise corpus.sample if it is set, or set split.by to article"
    shares = "lower split.val and split.test" if empty == "train" else f"raise split.{empty}"
    return (
        f"{len(groups):,} articles form {len(set(groups.values())):,} groups that share no text or photo; "
        f"{shares}, try another split.seed, or add articles"
    )


def split_corpus(corpus: Path, out: Path, settings: SplitSettings) -> None:
    photos = Table(corpus / "photos", PHOTOS)
    groups = _groups(Table(corpus / "articles", ARTICLES), photos)
    rows = []
    for row in photos.rows("photo_id", "article_id", "given_split"):
        side = row["given_split"] if settings.by == "given" else _draw(groups[row["article_id"]], settings)
        if side:  # GoodNews's own split leaves some photos out
            rows.append({**row, "split": side})

    counts = Counter(row["split"] for row in rows)
    for name in SPLITS:
        if not counts[name]:
            raise NewscapError(f"the {name} split is empty: {_advice(settings, name, groups)}")
    trained = {groups[row["article_id"]] for row in rows if row["split"] == "train"}
    for row in rows:
        row["leaked"] = row["split"] != "train" and groups[row["article_id"]] in trained
    leaked = sum(row["leaked"] for row in rows if row["split"] == "test")
    details = {
        "by": settings.by,
        "photos": {name: counts[name] for name in SPLITS},
        "leaked_test_photos": leaked,
        "photos_in_no_split": len(photos) - len(rows),
    }
    write_table(out, SPLIT, rows, details)
    say("Photos: " + ", ".join(f"{counts[name]:,} {name}" for name in SPLITS))
    if len(rows) < len(photos):
        say(f"{len(photos) - len(rows):,} photos have no `split` in the source, and are left out.")
    if leaked:
        say(f"{leaked:,} test photos belong to an article whose text or photo is also in training.")
