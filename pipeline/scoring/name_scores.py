"""How well an output's names match the reference's."""

from collections.abc import Collection, Hashable, Sequence
from statistics import fmean, harmonic_mean

from ..language.names.finding import FoundName
from ..language.text.normalise import words
from ..language.text.templates import PLACEHOLDER
from .scores import Scores

NAME_METRICS = ("entity_precision", "entity_recall", "entity_f1")
_NO_NAMES = "no reference holds a name"

Names = Collection[Hashable]  # one caption's; a name counts as often as it is listed


def shared_count(names: Names, others: Names) -> int:
    return sum(name in others for name in names)


def precision_and_recall(kind: str, what: str, written: Sequence[Names], wanted: Sequence[Names]) -> Scores:
    """Micro averages, as `KIND_precision` and `KIND_recall`."""

    def share(metric: str, side: str, own: Sequence[Names], others: Sequence[Names]) -> Scores:
        if not (total := sum(map(len, own))):
            return Scores(absent={metric: f"no {side} holds {what}"})
        return Scores({metric: 100 * sum(map(shared_count, own, others)) / total})

    precision = share(f"{kind}_precision", "output", written, wanted)
    return precision | share(f"{kind}_recall", "reference", wanted, written)


def name_scores(written: Sequence[Names], wanted: Sequence[Names]) -> Scores:
    if not any(wanted):
        return Scores(absent=dict.fromkeys(NAME_METRICS, _NO_NAMES))
    scores = precision_and_recall("entity", "a name", written, wanted)
    return scores | Scores({"entity_f1": float(harmonic_mean(list(scores.values.values())))})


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
