"""How many tokens a language model's caption may have, measured on the training captions."""

import math
from pathlib import Path

import numpy as np

from ...core.files import Format
from ...core.records import split_items
from ..family.cases import Case, StoredCases
from ..inputs.reference import REFERENCE_TEXT
from ..pieces.preprocess import without_last_sentence
from .gist import Encode

LENGTH = Format("caption length", 1)
LENGTH_FILE = "length.json"
_SAMPLED_PHOTOS = 10_000
_PERCENTILE = 98  # the longest few captions would set the time and memory of every batch
_FEWEST_TOKENS, _MOST_TOKENS = 8, 256


def training_sample(cases: StoredCases) -> list[Case]:
    """Spread evenly over the training split."""
    items = split_items(cases.data / "split", "train")
    return [cases[item] for item in items[:: math.ceil(len(items) / _SAMPLED_PHOTOS)]]


def measure_length(sample: list[Case], encode: Encode, folder: Path) -> int:
    """How many tokens nearly all training captions fit in. It is saved in the folder."""
    lengths = [len(encode(case[REFERENCE_TEXT])) for case in sample]
    tokens = int(np.clip(np.percentile(lengths, _PERCENTILE, method="higher"), _FEWEST_TOKENS, _MOST_TOKENS))
    LENGTH.write(folder / LENGTH_FILE, {"tokens": tokens})
    return tokens


def saved_length(folder: Path) -> int:
    """Until it has been measured, the most that it can be."""
    return LENGTH.read(folder / LENGTH_FILE)["tokens"] if (folder / LENGTH_FILE).exists() else _MOST_TOKENS


def target_tokens(caption: str, encode: Encode, limit: int, end: int) -> list[int]:
    """A long caption is cut after a sentence if it can be, and else is left without an end."""
    kept = caption
    while len(tokens := encode(kept)) > limit:
        kept = without_last_sentence(kept)
    return [*tokens, end] if kept or not caption else encode(caption)[:limit]
