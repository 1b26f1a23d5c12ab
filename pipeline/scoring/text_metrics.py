"""Scoring one set of captions: the totals, and each photo's part in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from pycocoevalcap.bleu.bleu_scorer import BleuScorer
from pycocoevalcap.rouge.rouge import Rouge

from ..language.text.normalise import cased, uncased
from ..language.text.templates import PLACEHOLDER
from .java import JavaTool, JavaToolError
from .name_scores import Names, name_scores, shared_count
from .overlap import cider_by_photo, cider_scores
from .protocols import Protocol, normalise
from .scores import Scores

_NO_LINE_BREAKS = str.maketrans("", "", "\r\n")


@dataclass(frozen=True)
class Pairs:
    """Normalised captions, each with its references."""

    captions: list[str]
    references: list[list[str]]


def normalised(captions: list[str], references: list[list[str]], protocol: Protocol, java_minutes: float) -> Pairs:
    # An unfilled placeholder counts as one wrong word: <WORK_OF_ART> must not match "of". `tell` leaves it one word.
    if protocol != "tell":
        captions = [PLACEHOLDER.sub(" UNFILLEDNAME ", caption) for caption in captions]
    texts = iter(normalise([*captions, *(text for each in references for text in each)], protocol, java_minutes))
    return Pairs([next(texts) for _ in captions], [[next(texts) for _ in each] for each in references])


def name_form(name: str, protocol: Protocol) -> str:
    return cased(name) if protocol in ("cased", "icecap", "tell") else uncased(name)


def score_pairs(pairs: Pairs, written: Sequence[Names], wanted: Sequence[Names]) -> tuple[Scores, np.ndarray]:
    """Every score that needs no Java, and [photos, statistics.COLUMNS]."""
    bleu = BleuScorer(n=4)
    for pair in zip(pairs.captions, pairs.references, strict=True):
        bleu += pair
    bleus, _ = bleu.compute_score(option="closest", verbose=0)
    ciders = cider_by_photo(pairs.captions, pairs.references)
    rouges = [
        100 * Rouge().calc_score([caption], each)
        for caption, each in zip(pairs.captions, pairs.references, strict=True)
    ]

    parts = []
    for row, counts in enumerate(bleu.ctest):
        closest = min(counts["reflen"], key=lambda length: (abs(length - counts["testlen"]), length))
        names = [shared_count(written[row], wanted[row]), len(written[row]), len(wanted[row])]
        words = [counts["testlen"], closest, *counts["guess"], *counts["correct"]]
        found = shared_count(wanted[row], written[row])
        parts.append([1, 0 if ciders is None else ciders[row], rouges[row], *names, *words, found])
    values = {f"bleu{order}": 100 * score for order, score in enumerate(bleus, start=1)} | {"rouge_l": fmean(rouges)}
    return Scores(values) | cider_scores(ciders) | name_scores(written, wanted), np.array(parts, float)


def java_score(metric: str, tool: JavaTool, runs: list[Pairs]) -> Scores:
    def lines(run: Pairs) -> list[tuple[str, list[str]]]:
        """Only `tell` leaves line breaks, which would hang METEOR. Its script deletes them here too."""
        return [
            (caption.translate(_NO_LINE_BREAKS), [text.translate(_NO_LINE_BREAKS) for text in references])
            for caption, references in zip(run.captions, run.references, strict=True)
        ]

    try:
        answers = tool.ask(list(map(lines, runs)))
    except JavaToolError as error:
        return Scores(absent={metric: str(error)})
    return Scores({metric: 100 * fmean(answers)})
