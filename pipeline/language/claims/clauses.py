"""What a word's clause is about: the scene in the photo, or something that happened at another time."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from ..brief import Person

if TYPE_CHECKING:
    from spacy.tokens import Span, Token

    from .parsed_caption import ParsedCaption

Referent = Callable[["Token"], Person | None]  # whom a word stands for

_SHOWS = ("picture", "see", "show", "photograph", "take", "pose")
_ELSEWHEN = ("after", "before", "since", "until", "ahead", "following")


def verb_of(token: "Token") -> "Token | None":
    """The verb of the word's own clause."""
    return next((each for each in token.ancestors if each.pos_ in ("VERB", "AUX") and each.dep_ != "amod"), None)


def person_at(token: "Token", referent: Referent) -> Person | None:
    """The person for whom a noun stands, by its own word or one in apposition."""
    if token.tag_ in ("WP", "WDT") and token.head.dep_ == "relcl":
        token = token.head.head
    beside = [child for child in token.children if child.dep_ == "appos"] + (
        [token.head] if token.dep_ == "appos" else []
    )
    return next(filter(None, map(referent, [token, *beside])), None)


def is_past(verb: "Token") -> bool:
    """Captions tell their scene in the present tense, and its background in the past."""
    helpers = [child for child in verb.children if child.dep_.startswith("aux")]
    if verb.dep_ == "pcomp" and verb.head.lower_ == "after":
        return True
    if not helpers and verb.dep_ in ("conj", "xcomp", "pcomp") and (above := verb_of(verb)):
        return verb.tag_ == "VBD" or is_past(above)
    if verb.dep_ == "ROOT" and verb.lower_ == verb.lemma_ and not helpers and verb.sent.start == 0:
        return False  # "Crews cut a path"
    is_perfect = any(each.lemma_ == "have" for each in helpers)
    return verb.tag_ == "VBD" or is_perfect or any(each.tag_ == "VBD" for each in helpers)


def is_planned(verb: "Token") -> bool:
    """Whether it has yet to happen, or only may."""
    return any(child.tag_ in ("MD", "TO") or child.lower_ in ("if", "whether", "unless") for child in verb.children)


def is_denied(verb: "Token") -> bool:
    return any(child.dep_ == "neg" or child.lower_ in ("no", "without") for child in verb.children)


def is_of_the_scene(token: "Token", caption: "ParsedCaption") -> bool:
    """Whether a place or a date says where or when the photo was taken."""
    if caption.language != "en":
        return token.sent.start == 0
    verb = verb_of(token)
    if verb is not None and verb.lemma_ in _SHOWS and verb.tag_ == "VBN":
        return True
    if token.sent.start > 0 and token.sent.root.tag_ not in ("NN", "NNP", "IN"):
        return False
    for above in token.ancestors:
        is_verb = above.pos_ in ("VERB", "AUX")
        if is_verb and (
            is_past(above)
            or (above.dep_ in ("relcl", "acl") and above.tag_ != "VBG")
            or (above.lemma_ == "be" and above.dep_ == "ROOT" and any(child.dep_ == "attr" for child in above.children))
        ):
            return _closes_a_wire_sentence(token, caption)
        if any(token in (role.span or ()) for named in caption.names for role in named.roles):
            return False
    return True


def _closes_a_wire_sentence(token: "Token", caption: "ParsedCaption") -> bool:
    """Agencies end the first sentence with the photo's place and full date, whatever clause comes before."""
    ending = token.doc[max(token.sent.start, token.i - 3) : token.sent.end]
    has_full_date = any(each.shape_ == "dddd" for each in ending[-3:]) and any(
        each.shape_ in ("d", "dd") for each in ending[-6:]
    )
    is_only_names = all(each.pos_ in ("PROPN", "NUM", "PUNCT", "ADP") for each in token.doc[token.i : token.sent.end])
    return token.sent.start == 0 and has_full_date and is_only_names and not is_past(token.sent.root)


def follows_another_event(token: "Token") -> bool:
    """In "smiles after the vote on Tuesday", the day may be the vote's."""
    return any(each.lower_ in _ELSEWHEN for each in token.doc[token.sent.start : token.i])


def stems(tokens: Iterable["Token"]) -> set[str]:
    """Of those words that say what a passage is about, cut so that "organise" and "organizer" are one."""
    words = (token for token in tokens if token.is_alpha and not token.is_stop and not token.like_num)
    lemmas = (token.lemma_.lower() for token in words if token.pos_ in ("NOUN", "VERB", "ADJ", "PROPN"))
    return {lemma.removesuffix("ing").removesuffix("e")[:6] for lemma in lemmas}


@lru_cache(maxsize=16384)
def topic_words(span: "Span") -> frozenset[str]:
    return frozenset(stems(span))


def subject_of(verb: "Token") -> "Token | None":
    """Its own, or else the noun that "who" stands for, or the subject of the clause that it hangs on."""
    for each in [verb, *verb.ancestors]:
        own = [child for child in each.children if child.dep_.startswith("nsubj") and child.tag_ not in ("WP", "WDT")]
        if own or each.dep_ in ("relcl", "acl"):
            return own[0] if own else each.head
    return None
