"""Test photos drawn at random, with every system's caption: for the gallery, and for raters."""

import re
from dataclasses import dataclass
from pathlib import Path
from random import Random

from ..core.records import ARTICLES, IMAGES
from ..core.tables import Row, Table
from ..language.text.annotate import ARTICLE_ANNOTATIONS
from ..language.text.normalise import uncased
from ..scoring.predictions import read_predictions

_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")


@dataclass(frozen=True)
class Sample:
    photo_id: str
    jpeg: bytes
    article: Row
    sentences: list[str]  # the headline, then the body's
    reference: str
    predictions: dict[str, Row]


def draw_samples(data: Path, results: Path, systems: list[str], count: int, seed: int) -> list[Sample]:
    photos = [row["photo_id"] for row in read_predictions(results / systems[0] / "test.jsonl")]
    chosen: dict[str, dict[str, Row]] = {photo: {} for photo in Random(seed).sample(photos, min(count, len(photos)))}
    for name in systems:
        for row in read_predictions(results / name / "test.jsonl"):
            if row["photo_id"] in chosen:
                chosen[row["photo_id"]][name] = row
    images, articles = Table(data / "corpus" / "images", IMAGES), Table(data / "corpus" / "articles", ARTICLES)
    annotations = Table(data / "annotate" / "articles", ARTICLE_ANNOTATIONS)
    samples = []
    for photo, rows in chosen.items():
        article_id, reference = rows[systems[0]]["article_id"], rows[systems[0]]["reference"]
        sentences = [
            each["text"] for each in [annotations[article_id]["headline"], *annotations[article_id]["sentences"]]
        ]
        samples.append(Sample(photo, images[photo]["jpeg"], articles[article_id], sentences, reference, rows))
    return samples


def marked(caption: str, names: list[Row]) -> list[tuple[str, str | None]]:
    """The caption in pieces, each name with its verdict: right, wrong or unsupported."""
    words = [(word, found.span()) for found in _WORD.finditer(caption) for word in uncased(found[0]).split()]
    verdicts = {
        tuple(uncased(name["text"]).split()): "right"
        if name["right"]
        else "wrong"
        if name["supported"]
        else "unsupported"
        for name in sorted(names, key=lambda name: -len(name["text"]))
    }
    pieces: list[tuple[str, str | None]] = []
    position = 0
    for index, (_, (start, _)) in enumerate(words):
        for name, verdict in verdicts.items():
            if name and start >= position and tuple(word for word, _ in words[index : index + len(name)]) == name:
                end = words[index + len(name) - 1][1][1]
                pieces += [(caption[position:start], None), (caption[start:end], verdict)]
                position = end
    return [*pieces, (caption[position:], None)]
