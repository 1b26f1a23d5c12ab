"""Where the story tells of the same event as a caption's clause: the same verb, said of the same people or things."""

from typing import TYPE_CHECKING

from ..brief.dictionaries import person_noun, word_set
from .clauses import Referent, person_at, stems, topic_words
from .parsed_caption import ParsedCaption

if TYPE_CHECKING:
    from spacy.tokens import Token

_LIGHT_VERBS = word_set("be have say do make take get go come tell")


def _parties(verb: "Token", referent: Referent) -> list[set[object]]:
    """Who or what does it, and to whom or what: for each, its person and the stems of its words."""
    nouns = [child for child in verb.children if child.tag_ not in ("WP", "WDT")]
    doers = [each for each in nouns if each.dep_ == "nsubj"]
    done_to = [each for each in nouns if each.dep_ in ("dobj", "nsubjpass")]
    if verb.dep_ in ("relcl", "acl") and not doers:
        (done_to if verb.tag_ == "VBN" else doers).append(verb.head)

    def marks(noun: "Token") -> set[object]:
        is_crowd = noun.tag_ == "NNS" and (noun.lower_ == "people" or person_noun(noun.lemma_))
        return {
            *filter(None, [person_at(noun, referent), is_crowd and "people"]),
            *stems(noun.doc[noun.left_edge.i : noun.i + 1]),
        }

    return [{mark for noun in side for mark in marks(noun)} for side in (doers, done_to)]


def is_same_event(verb: "Token | None", told: "Token | None", caption: ParsedCaption) -> bool:
    if verb is None or told is None or verb.lemma_ in _LIGHT_VERBS or not stems([verb]) & stems([told]):
        return False
    mine, theirs = _parties(verb, caption.referent), _parties(told, caption.brief.referent)
    # "The plant opened" and "they opened the plant" are one event, and so are "she faces him" and "he faces her".
    is_turned = mine[0] & theirs[1] or mine[1] & theirs[0]
    shared = [one & other for one, other in zip(mine, theirs, strict=True) if one and other]
    if shared and all(each == {"people"} for each in shared):  # a story may have several crowds
        return len(topic_words(verb.sent) & topic_words(told.sent)) > 1
    return bool(is_turned) or (bool(shared) and all(shared))
