"""The name scores of the protocol `tell`, by the method of Tran, Mathews and Xie's Transform and Tell (2020).

Their scripts/compute_metrics.py is what later papers on GoodNews and NYTimes800k follow. It tags the text as it was
written, so a model that writes in lower case loses by it, and it counts a name each time it occurs.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from ..language.names.finding import FoundName
from ..language.text.spacy_model import model_version, require_model
from .name_scores import precision_and_recall
from .scores import Scores

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

RARE_METRICS = ("rare_noun_precision", "rare_noun_recall")
TELL_METRICS = ("person_precision", "person_recall", *RARE_METRICS)
_BATCH = 64


class _Tagged(NamedTuple):
    entities: list[FoundName]
    proper_nouns: list[str]


@dataclass(frozen=True)
class TellNames:
    written: list[list[FoundName]]  # each caption's entities
    wanted: list[list[FoundName]]  # those of its references
    scores: Scores  # of people's names, and of rare proper nouns


@cache
def _tagger(model: str) -> "Language":
    """With the parser, which annotation does without: an entity ends where the parser ends its sentence."""
    import spacy  # takes seconds

    return spacy.load(require_model(model), exclude=["lemmatizer"])


def tagger_name(model: str) -> str:
    return f"{model} {model_version(model)}"


def _proper_nouns(doc: "Doc") -> list[str]:
    return [token.text for token in doc if token.pos_ == "PROPN"]


def _tag(texts_by_photo: list[list[str]], model: str) -> list[_Tagged]:
    tagged = [_Tagged([], []) for _ in texts_by_photo]
    numbered = ((text, row) for row, texts in enumerate(texts_by_photo) for text in texts)
    for doc, row in _tagger(model).pipe(numbered, as_tuples=True, batch_size=_BATCH):
        tagged[row].entities.extend(FoundName(entity.text, entity.label_) for entity in doc.ents)
        tagged[row].proper_nouns.extend(_proper_nouns(doc))
    return tagged


def _never_in(training: Iterable[str], nouns: set[str], model: str) -> set[str]:
    """Those of `nouns` that no training caption has as a proper noun.

    Tagging is slow, so a caption is tagged only if it holds a word that is still in doubt.
    """
    nlp, unseen = _tagger(model), set(nouns)
    telling = (doc for doc in map(nlp.make_doc, training) if any(token.text in unseen for token in doc))
    for doc in nlp.pipe(telling, batch_size=_BATCH, disable=["parser", "ner"]):
        unseen.difference_update(_proper_nouns(doc))
    return unseen


def tell_names(
    captions: list[str], references: list[list[str]], training: Iterable[str] | None, model: str
) -> TellNames:
    """An entity is right if the other side has its text with its label. `training` is the training split's captions."""
    sides = _tag([[caption] for caption in captions], model), _tag(references, model)
    written, wanted = ([each.entities for each in side] for side in sides)
    people = ([[name for name in names if name.label == "PERSON"] for names in side] for side in (written, wanted))
    scores = precision_and_recall("person", "a person's name", *people)
    if training is None:
        scores |= Scores(absent=dict.fromkeys(RARE_METRICS, "needs the training captions, as --training"))
    else:
        rare = _never_in(training, {noun for side in sides for each in side for noun in each.proper_nouns}, model)
        nouns = ([[noun for noun in each.proper_nouns if noun in rare] for each in side] for side in sides)
        scores |= precision_and_recall("rare_noun", "a rare proper noun", *nouns)
    return TellNames(written, wanted, scores)
