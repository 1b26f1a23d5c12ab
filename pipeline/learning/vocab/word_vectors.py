"""Pretrained word vectors, from a GloVe text file or from the spaCy model."""

from collections.abc import Set
from pathlib import Path

import numpy as np

from ...core.errors import NewscapError
from ...language.text.spacy_model import load_model

Vectors = dict[str, np.ndarray]


def spacy_vectors(model: str, wanted: Set[str]) -> Vectors:
    vocab = load_model(model).vocab
    if not vocab.vectors_length:
        raise NewscapError(f"vocab.vectors: {model} has no word vectors; use en_core_web_md, or a GloVe file")
    return {word: np.asarray(vocab.get_vector(word)) for word in wanted if vocab.has_vector(word)}


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def glove_vectors(path: Path, wanted: Set[str]) -> Vectors:
    """A word and its numbers on each line. Only the wanted words are parsed and kept."""
    vectors: Vectors = {}
    width = 0
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, start=1):
            fields = line.split(maxsplit=1)
            if not fields or (width and fields[0] not in wanted):
                continue
            word, *values = line.split()
            if not width and len(values) == 1 and word.isdigit():
                continue  # word2vec's and fastText's header of counts
            if width and len(values) > width and not _is_number(values[0]):
                continue  # a few of GloVe's words hold spaces
            width = width or len(values)
            vector = np.array([float(value) if _is_number(value) else np.nan for value in values], np.float32)
            if not width or len(vector) != width or not np.isfinite(vector).all():
                raise NewscapError(
                    f"{path}, line {number}: expected a word and the same count of numbers on every line, "
                    "separated by spaces; vocab.vectors takes GloVe's text format, unzipped"
                )
            if word in wanted:
                vectors.setdefault(word, vector)
    return vectors
