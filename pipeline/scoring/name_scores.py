"""How well an output's names match the reference's."""

from statistics import fmean

from ..language.names.finding import FoundName
from ..language.text.normalise import words
from ..language.text.templates import PLACEHOLDER
from .scores import Scores

NAME_METRICS = ("entity_precision", "entity_recall", "entity_f1")
_NO_NAMES = "no reference holds a name"


def name_scores(found: list[set[str]], wanted: list[set[str]]) -> Scores:
    """Micro precision, recall and F1 on each caption's set of normalised names."""
    right = sum(len(written & reference) for written, reference in zip(found, wanted, strict=True))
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


def template_of(caption: str, names: list[FoundName]) -> str:
    """The caption's words, with each of its names, which are in order, replaced by its type."""
    done, rest = "", f" {' '.join(words(PLACEHOLDER.sub(lambda found: found[0].replace('_', ''), caption)))} "
    for name in names:
        before, found, after = rest.partition(f" {name.text} ")
        if found:
            done, rest = f"{done}{before} {name.label.replace('_', '')}", f" {after}"
    return (done + rest).strip()
