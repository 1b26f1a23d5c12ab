"""The names in a caption, and how well an output's names match the reference's."""

from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import NamedTuple

from pipeline.core.tables import Row
from pipeline.evaluation.scores import Scores
from pipeline.text.annotate import annotate_passages
from pipeline.text.casing import ArticleCase
from pipeline.text.normalise import WORD, fold_accents, words
from pipeline.text.templates import PLACEHOLDER

NAME_METRICS = ("entity_precision", "entity_recall", "entity_f1")
_NO_NAMES = "no reference holds a name"


class Name(NamedTuple):
    text: str  # as the caption wrote it, in single-spaced words
    label: str


def find_names(
    captions: Iterable[tuple[str, Row]], usual_case: Mapping[str, str], spacy_model: str
) -> list[list[Name]]:
    """The names in each (caption, annotated article).

    Every caption, reference or output, loses its own case and has it restored from the article, so that a
    model that writes in lower case is read as one that does not. Punctuation stays: it parts listed names.
    """
    written, restored = [], []
    last_article, case = None, None
    for caption, article in captions:
        if case is None or article["article_id"] != last_article:
            last_article, case = article["article_id"], ArticleCase(article, usual_case)
        text = " ".join(fold_accents(PLACEHOLDER.sub(" ", caption)).split())  # an unfilled placeholder is no name
        written.append(WORD.findall(text))
        restored.append(_recased(text, case.restore([word.lower() for word in written[-1]])))
    passages = annotate_passages(restored, spacy_model)
    return [_names(passage, own_words) for passage, own_words in zip(passages, written, strict=True)]


def _recased(text: str, forms: list[str]) -> str:
    gaps = WORD.split(text)
    for index in range(1, len(forms)):
        if forms[index].lower() == "s":
            # "Smith s" was "Smith's"; after a single letter it is the S of "U.S.".
            possessive = len(forms[index - 1]) > 1
            forms[index] = "s" if possessive else "S"
            gaps[index] = "'" if possessive and gaps[index] == " " else gaps[index]
    return "".join(gap + form for gap, form in zip(gaps, [*forms, ""], strict=True))


def _names(passage: Row, own_words: list[str]) -> list[Name]:
    spans = [found.span() for found in WORD.finditer(passage["text"])]
    names = []
    for entity in passage["entities"]:
        inside = (
            word
            for word, (start, end) in zip(own_words, spans, strict=False)
            if start < entity["end"] and end > entity["start"]
        )
        names.append(Name(" ".join(inside), entity["label"]))
    return names


def name_scores(found: list[set[str]], wanted: list[set[str]]) -> Scores:
    """Micro precision, recall and F1 on each caption's set of normalised names."""
    right = sum(len(own & reference) for own, reference in zip(found, wanted, strict=True))
    generated, expected = sum(map(len, found)), sum(map(len, wanted))
    if not expected:
        return Scores(absent=dict.fromkeys(NAME_METRICS, _NO_NAMES))
    values = {"entity_recall": 100 * right / expected, "entity_f1": 200 * right / (generated + expected)}
    if not generated:
        return Scores(values, {"entity_precision": "no output holds a name"})
    return Scores({"entity_precision": 100 * right / generated, **values})


def coverage_share(caption: str, names: set[str]) -> float | None:
    """Yang and Okazaki's Coverage_NE (section 3.5): the share of a reference's names whose words the output holds."""
    return fmean(f" {name} " in f" {caption} " for name in names) if names else None


def coverage(shares: list[float | None]) -> Scores:
    known = [share for share in shares if share is not None]
    return Scores({"coverage_ne": 100 * fmean(known)}) if known else Scores(absent={"coverage_ne": _NO_NAMES})


def template_of(caption: str, names: list[Name]) -> str:
    """The caption's words, with each of its names, which are in order, replaced by its type."""
    done, rest = "", f" {' '.join(words(PLACEHOLDER.sub(lambda found: found[0].replace('_', ''), caption)))} "
    for name in names:
        before, found, after = rest.partition(f" {name.text} ")
        if found:
            done, rest = f"{done}{before} {name.label.replace('_', '')}", f" {after}"
    return (done + rest).strip()
