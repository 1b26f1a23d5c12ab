"""Keeping a language model to the corpus's own kind of caption: as long as those are, and in whole sentences."""

import math
import re
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from ...core.files import Format
from ...core.records import split_items
from ...language.credits import split_credit
from ...language.text.normalise import WORD
from ..decoding.search import Guard, Hypothesis
from ..family.cases import Case, StoredCases
from ..inputs.reference import REFERENCE_TEXT
from ..pieces.preprocess import without_last_sentence
from .gist import Encode

LENGTH = Format("caption length", 1)
LENGTH_FILE = "length.json"
_SAMPLED_PHOTOS = 10_000
_PERCENTILE = 98  # the longest few captions would set the time and memory of every batch
_FEWEST_TOKENS, _MOST_TOKENS = 8, 256
_REPEATED_WORDS = 3
# It opens a sentence or a clause, which "holds a photograph taken by" does not.
_CREDIT_IN_PROSE = re.compile(
    r"(?:^|(?<=[.!?]) |, |—)(?i:(?:(?:the|this|a) )?(?:photo(?:graph)?|picture) (?:was |is )?taken by )"
)
# Where a credit may end though the text goes on. Brackets with no slash may be an aside, as in "Mr. (now Sir) Bo Li".
_STOP = re.compile(r"(?:[.!?]|/[^()]*\))(?= [A-Z])")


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


def repeats_itself(text: str, is_finished: bool) -> bool:
    """Whether three words in a row come twice. An unfinished text's last word may be half written."""
    words = WORD.findall(text.lower())
    if not is_finished:
        words = words[:-1]
    runs = [tuple(words[start : start + _REPEATED_WORDS]) for start in range(len(words) - _REPEATED_WORDS + 1)]
    return len(set(runs)) < len(runs)


def without_repeats(guard: Guard | None, decode: Callable[[list[int]], str]) -> Guard:
    """That guard, if any, and no phrase twice."""

    def allows(example: int, tokens: list[int], is_finished: bool) -> bool:
        return not repeats_itself(decode(tokens), is_finished) and (not guard or guard(example, tokens, is_finished))

    return allows


def without_credit(caption: str) -> str:
    """Up to its first credit. A model is never told the credit, so one that it writes names the wrong person."""
    if told := _CREDIT_IN_PROSE.search(caption):
        caption = caption[: told.start()]
    for stop in _STOP.finditer(caption):
        before, credit = split_credit(caption[: stop.end()])
        if credit:
            return before
    return split_credit(caption)[0]


def _is_cut(text: str, tokens: Sequence[int], limit: int) -> bool:
    return len(tokens) >= limit and not text.rstrip("\"'”’)]").endswith((".", "!", "?"))


def whole_sentences(text: str, tokens: Sequence[int], limit: int) -> str:
    """A caption that ran into the limit loses its unfinished last sentence, if it has another."""
    return (without_last_sentence(text) or text) if _is_cut(text, tokens, limit) else text


def finished_texts(outputs: list[Hypothesis], decode: Callable[[list[int]], str], limit: int) -> list[str]:
    """In their order, but that those which still break off come last."""
    texts = [(whole_sentences(decode(each.tokens), each.tokens, limit), each.tokens) for each in outputs]
    return [text for text, _ in sorted(texts, key=lambda pair: _is_cut(pair[0], pair[1], limit))]
