"""Fitting the lexicon on the training split, and encoding the corpus with it."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt
from safetensors.numpy import save_file

from pipeline.core.errors import NewscapError
from pipeline.core.files import file_digest
from pipeline.core.parallel import Conversion, convert_tables
from pipeline.core.progress import say, track
from pipeline.core.records import split_items
from pipeline.core.settings import Section
from pipeline.core.tables import Row, Table
from pipeline.text.annotate import ARTICLE_ANNOTATIONS, CAPTION_ANNOTATIONS
from pipeline.text.lexicon import (
    ARTICLE_TEMPLATES,
    CAPTION_TEMPLATES,
    LEXICON,
    RESERVED,
    VECTORS_FILE,
    WORDS_FILE,
    Lexicon,
    spelt_out,
)
from pipeline.text.normalise import WORD
from pipeline.text.templates import passages, tokenise
from pipeline.text.word_vectors import Vectors, glove_vectors, spacy_vectors

SIF_SMOOTHING = 1e-3
VECTOR_WORDS = 100_000  # sentence vectors know this many of the commonest training words


class VocabSettings(Section):
    min_count: PositiveInt = 5
    article_words: NonNegativeInt = 0
    headline: bool = True
    vectors: str = Field(default="spacy", min_length=1)
    sha256: str | None = Field(default=None, pattern="^[0-9a-f]{64}$")


def check_vectors(settings: VocabSettings) -> None:
    if settings.vectors != "spacy" and not Path(settings.vectors).is_file():
        raise NewscapError(f"vocab.vectors: there is no file {settings.vectors}; give a GloVe text file, or spacy")


def _pretrained(words: list[str], settings: VocabSettings, spacy_model: str) -> Vectors:
    """Each word's vector, or else that of its lower-cased form."""
    check_vectors(settings)
    wanted = {*words, *(word.lower() for word in words)}
    if settings.vectors == "spacy":
        found = spacy_vectors(spacy_model, wanted)
    else:
        path = Path(settings.vectors)
        if settings.sha256 and file_digest(path) != settings.sha256:
            raise NewscapError(f"vocab.sha256: {path} has another SHA-256")
        found = glove_vectors(path, wanted)
    if not found:
        raise NewscapError(f"vocab.vectors: {settings.vectors} has no vector for any word of the training text")
    return {word: found[form] for word in words if (form := word if word in found else word.lower()) in found}


def _by_count(counts: Counter[str], least: int = 1) -> list[str]:
    return sorted((word for word, count in counts.items() if count >= least), key=lambda word: (-counts[word], word))


def _rows(table: Table, key: str, wanted: set[str], description: str) -> Iterator[Row]:
    return (row for row in track(table.rows(), description, len(table)) if row[key] in wanted)


def _save_vectors(folder: Path, arrays: dict[str, np.ndarray]) -> Lexicon:
    save_file(arrays, folder / VECTORS_FILE)
    return Lexicon(folder)


def build_vocab(annotations: Path, split: Path, out: Path, settings: VocabSettings) -> None:
    articles = Table(annotations / "articles", ARTICLE_ANNOTATIONS)
    captions = Table(annotations / "captions", CAPTION_ANNOTATIONS)
    training = split_items(split, "train")
    training_articles = {item.article_id for item in training}

    in_captions: Counter[str] = Counter()
    for row in _rows(captions, "photo_id", {item.photo_id for item in training}, "Counting captions"):
        in_captions.update(token.text for token in tokenise(row["caption"]) if not token.label)
    outside_names: Counter[str] = Counter()
    anywhere: Counter[str] = Counter()
    for row in _rows(articles, "article_id", training_articles, "Counting articles"):
        for tokens in map(tokenise, passages(row, settings.headline)):
            outside_names.update(token.text for token in tokens if not token.label)
            anywhere.update(spelt_out(tokens))

    outputs = [*RESERVED, *_by_count(in_captions, settings.min_count)]
    inputs = list(dict.fromkeys([*outputs, *_by_count(outside_names, settings.min_count)]))
    inputs = inputs[: len(outputs) + settings.article_words]
    words = list(dict.fromkeys([*inputs, *_by_count(anywhere)[:VECTOR_WORDS]]))
    pretrained = _pretrained(words[len(RESERVED) :], settings, articles.details["model"])

    width = len(next(iter(pretrained.values())))
    vectors = np.random.default_rng(0).uniform(-0.1, 0.1, (len(words), width)).astype(np.float16)
    weights, total = np.zeros(len(words), np.float32), max(1, anywhere.total())
    for index, word in enumerate(words):
        if word in pretrained:
            vectors[index] = pretrained[word]
            weights[index] = bool(WORD.search(word)) * SIF_SMOOTHING / (SIF_SMOOTHING + anywhere[word] / total)
    folder = out / "lexicon"
    sizes = {"outputs": len(outputs), "inputs": len(inputs), "headline": settings.headline}
    LEXICON.write(folder / WORDS_FILE, {**sizes, "annotated_by": articles.details, "words": words})
    arrays: dict[str, np.ndarray] = {"vectors": vectors, "weights": weights, "component": np.zeros(width, np.float32)}
    lexicon = _save_vectors(folder, arrays)

    conversions = [
        Conversion(articles, lambda rows: list(map(lexicon.encode_article, rows)), out / "articles", ARTICLE_TEMPLATES),
        Conversion(captions, lambda rows: list(map(lexicon.encode_caption, rows)), out / "captions", CAPTION_TEMPLATES),
    ]
    convert_tables(conversions, "Encoding", workers=1)

    scatter = np.zeros((width, width))
    for row in _rows(Table(out / "articles", ARTICLE_TEMPLATES), "article_id", training_articles, "Fitting SIF"):
        means = lexicon.sentence_vectors(row["words"], "wavg")
        scatter += means.T @ means
    _save_vectors(folder, {**arrays, "component": np.linalg.eigh(scatter).eigenvectors[:, -1].astype(np.float32)})
    covered = sum(word in pretrained for word in inputs)
    say(f"{len(outputs):,} words to write and {len(inputs):,} to read, {covered:,} with a pretrained vector.")
