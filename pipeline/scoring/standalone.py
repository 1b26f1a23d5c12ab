"""Scoring captions that come without the pipeline's corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args

import numpy as np

from ..core.errors import NewscapError
from ..core.settings import Runtime
from ..language.names.finding import find_names
from ..language.text.annotate import AnnotatedArticle, AnnotateSettings, Passage
from ..language.text.casing import usual_case
from ..language.text.normalise import paragraphs
from ..language.text.spacy_model import find_model
from ..reading.corpus.source import tidy
from ..reading.formats.purpose import at
from .java import JavaTool
from .name_scores import NAME_METRICS
from .outputs import Output, reference_texts
from .protocols import Protocol
from .scores import Scores
from .statistics import by_article, intervals, paired_test
from .tell import TELL_METRICS, tell_names
from .text_metrics import Pairs, java_score, name_form, normalised, score_pairs

MAX_CAPTION_CHARACTERS = 10_000
_MINUTES, _SPACY_MODEL = Runtime().java_minutes, AnnotateSettings().model


@dataclass(frozen=True)
class _Scored:
    scores: Scores
    pairs: Pairs
    parts: np.ndarray


def _with_articles(outputs: list[Output]) -> Iterator[tuple[str, AnnotatedArticle]]:
    for number, output in enumerate(outputs):
        sentences = [Passage(text=text, entities=[]) for text in paragraphs(output.article)]
        article = AnnotatedArticle(article_id=str(number), headline=Passage(text="", entities=[]), sentences=sentences)
        yield from ((text, article) for text in [output.caption, *output.references])


def _names(outputs: list[Output]) -> list[tuple[list[str], list[str]]] | None:
    if all(output.names for output in outputs):
        return [output.names for output in outputs if output.names]
    if not find_model(_SPACY_MODEL):
        return None
    # With no training text, the references are what tells a word's usual case.
    references = [text for output in outputs for text in output.references]
    usual = usual_case(f"- the {text}" for text in references) | usual_case(references)
    found = ([name.text for name in names] for names in find_names(_with_articles(outputs), usual, _SPACY_MODEL))
    return [(next(found), [name for _ in output.references for name in next(found)]) for output in outputs]


def check_lengths(outputs: list[Output]) -> None:
    """A text far longer than a caption is some other column, and could stall the scorers."""
    for output in outputs:
        if max(map(len, [output.caption, *output.references])) > MAX_CAPTION_CHARACTERS:
            raise NewscapError(f"{output.place}: a caption or reference has over {MAX_CAPTION_CHARACTERS:,} characters")


def _score(outputs: list[Output], protocol: Protocol, training: list[Output] | None = None) -> _Scored:
    check_lengths([*outputs, *(training or [])])
    captions, references = [each.caption for each in outputs], [each.references for each in outputs]
    pairs = normalised(captions, references, protocol, _MINUTES)
    if protocol == "tell" and find_model(_SPACY_MODEL):
        trained_on = [each.caption for each in training] if training else None
        tagged = tell_names(captions, references, trained_on, _SPACY_MODEL)
        scores, parts = score_pairs(pairs, tagged.written, tagged.wanted)
        scores |= tagged.scores
    elif protocol != "tell" and (names := _names(outputs)):
        sets = [[{name_form(name, protocol) for name in side} for side in row] for row in names]
        scores, parts = score_pairs(pairs, [written for written, _ in sets], [wanted for _, wanted in sets])
    else:
        scores, parts = score_pairs(pairs, [()] * len(outputs), [()] * len(outputs))
        lost = (*NAME_METRICS, *TELL_METRICS) if protocol == "tell" else NAME_METRICS
        scores |= Scores(absent=dict.fromkeys(lost, f"needs `python -m spacy download {_SPACY_MODEL}`"))
    return _Scored(scores, pairs, parts[:, None])


def score_outputs(
    outputs: list[Output], protocol: Any, others: list[Output] | None = None, training: list[Output] | None = None
) -> dict[str, Any]:
    if protocol not in get_args(Protocol):
        raise NewscapError(f"the protocol must be one of {', '.join(get_args(Protocol))}, not {protocol!r}")
    if training and protocol != "tell":
        raise NewscapError("only the protocol tell reads the training captions: add --protocol tell")
    if others and not all(output.names for output in [*outputs, *others]):
        # Both sides' names must be found in the same way, and from the same articles.
        outputs = [replace(output, names=None) for output in outputs]
        others = [
            replace(output, caption=other.caption, place=other.place)
            for output, other in zip(outputs, others, strict=True)
        ]
    with JavaTool("meteor", _MINUTES) as meteor, JavaTool("spice", _MINUTES) as spice:
        scored = _score(outputs, protocol, training)
        scores = (
            scored.scores | java_score("meteor", meteor, [scored.pairs]) | java_score("spice", spice, [scored.pairs])
        )
    articles = [f"article {each.article_id}" if each.article_id else f"row {row}" for row, each in enumerate(outputs)]
    sums = by_article(scored.parts, articles)
    result = {
        **scores.values,
        "protocol": protocol,
        "photos": len(outputs),
        "absent": scores.absent,
        "intervals": scores.only_present(intervals(sums)),
    }
    if others:
        result["against"] = scores.only_present(paired_test(sums, by_article(_score(others, protocol).parts, articles)))
    return result


def score(
    captions: Sequence[str],
    references: Sequence[str | Sequence[str]],
    protocol: str = "uncased",
    *,
    training: Sequence[str] = (),
) -> dict[str, Any]:
    """Score captions against a reference, or a list of references, each.

    Returns what `newscap score --json` prints, but for `file`. Raises a ValueError for input that cannot be scored.
    `training` is the training split's captions, by which the protocol `tell` knows which proper nouns are rare.
    """
    if isinstance(captions, str) or isinstance(references, str):
        raise NewscapError("give a list of captions and a list of references, not single texts")
    captions, references = list(captions), list(references)
    if not captions or len(captions) != len(references):
        raise NewscapError(f"expected as many references as captions, and got {len(references)} for {len(captions)}")
    outputs = []
    for index, (caption, reference) in enumerate(zip(captions, references, strict=True)):
        with at(place := f"item {index}"):
            if not isinstance(caption, str):
                raise NewscapError("a caption must be text")
            outputs.append(Output(tidy(caption), reference_texts(reference), place))
    if isinstance(training, str) or not all(isinstance(text, str) for text in training):
        raise NewscapError("`training` must be a list of captions")
    trained_on = [Output(tidy(text), [], f"training caption {index}") for index, text in enumerate(training)]
    return score_outputs(outputs, protocol, training=trained_on or None)
