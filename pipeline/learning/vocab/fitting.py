"""Fitting the lexicon on the training split, and encoding the corpus with it."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt
from safetensors.numpy import save_file

from ...core.conversion import Conversion, convert_tables, per_shard
from ...core.errors import NewscapError
from ...core.files import file_digest
from ...core.progress import say
from ...core.records import split_items
from ...core.settings import Section
from ...core.tables import Row, RowT, Table, folder_digest
from ...language.text.annotate import ARTICLE_ANNOTATIONS, CAPTION_ANNOTATIONS, Passage
from ...language.text.normalise import WORD
from ...language.text.templates import passages, read_template
from .lexicon import ARTICLE_TEMPLATES, CAPTION_TEMPLATES, LEXICON, RESERVED, VECTORS_FILE, WORDS_FILE, Lexicon
from .word_vectors import Vectors, glove_vectors, spacy_vectors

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


def _count_words(
    table: Table[RowT], texts: Callable[[RowT], list[Passage]], description: str
) -> tuple[Counter[str], Counter[str]]:
    """Outside names, and anywhere."""

    def count(rows: list[RowT]) -> list[Counter[str]]:
        templates = [read_template(text) for row in rows for text in texts(row)]
        return [
            Counter(chain.from_iterable(each.tokens for each in templates)),
            Counter(chain.from_iterable(each.spelt_out for each in templates)),
        ]

    outside_names, anywhere = Counter[str](), Counter[str]()
    for tokens, spelt_out in per_shard(table, count, description):
        outside_names.update({token: count for token, count in tokens.items() if token not in RESERVED})
        anywhere.update(spelt_out)
    return outside_names, anywhere


def _each(encode: Callable[[Any], Any], rows: list[Row]) -> list[Any]:
    return list(map(encode, rows))


def _save_vectors(folder: Path, arrays: dict[str, np.ndarray]) -> Lexicon:
    save_file(arrays, folder / VECTORS_FILE)
    return Lexicon(folder)


def build_vocab(annotations: Path, split: Path, out: Path, settings: VocabSettings) -> None:
    articles = Table(annotations / "articles", ARTICLE_ANNOTATIONS)
    captions = Table(annotations / "captions", CAPTION_ANNOTATIONS)
    training = split_items(split, "train")
    training_articles = {item.article_id for item in training}
    training_photos = {item.photo_id for item in training}
    in_captions, _ = _count_words(
        captions, lambda row: [row["caption"]] if row["photo_id"] in training_photos else [], "Counting captions"
    )
    outside_names, anywhere = _count_words(
        articles,
        lambda row: passages(row, settings.headline) if row["article_id"] in training_articles else [],
        "Counting articles",
    )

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
        if word in pretrained and WORD.search(word):  # punctuation has no weight
            weights[index] = SIF_SMOOTHING / (SIF_SMOOTHING + anywhere[word] / total)
    folder = out / "lexicon"
    sizes = {"outputs": len(outputs), "inputs": len(inputs), "headline": settings.headline}
    LEXICON.write(folder / WORDS_FILE, {**sizes, "annotated_by": articles.details, "words": words})
    arrays: dict[str, np.ndarray] = {"vectors": vectors, "weights": weights, "component": np.zeros(width, np.float32)}
    lexicon = _save_vectors(folder, arrays)

    # DVC does not see a GloVe file change, so the parts of a killed run are tied to the vectors themselves.
    details = {"lexicon": folder_digest(folder)}
    conversions = [
        Conversion(table, partial(_each, encode), out / name, spec, details)
        for table, encode, name, spec in (
            (articles, lexicon.encode_article, "articles", ARTICLE_TEMPLATES),
            (captions, lexicon.encode_caption, "captions", CAPTION_TEMPLATES),
        )
    ]
    convert_tables(conversions, "Encoding", workers=1)

    def measure_scatter(rows: list[Row]) -> list[list[float]]:
        sentences = [words for row in rows if row["article_id"] in training_articles for words in row["words"]]
        means = lexicon.sentence_vectors(sentences, "wavg").astype(float)
        return (means.T @ means).tolist()

    scatter = np.zeros((width, width))
    for part in per_shard(Table(out / "articles", ARTICLE_TEMPLATES), measure_scatter, "Fitting SIF", details):
        scatter += part
    _save_vectors(folder, {**arrays, "component": np.linalg.eigh(scatter).eigenvectors[:, -1].astype(np.float32)})
    covered = sum(word in pretrained for word in inputs)
    say(f"{len(outputs):,} words to write and {len(inputs):,} to read, {covered:,} with a pretrained vector.")
