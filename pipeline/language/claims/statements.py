"""A clause of a caption as a sentence of its own, short enough for an entailment model to read well."""

import re
from typing import TYPE_CHECKING

from .clauses import subject_of, verb_of
from .parsed_caption import ParsedCaption

if TYPE_CHECKING:
    from spacy.tokens import Token


def _as_a_result(noun: "Token") -> str:
    """ "The Hawks' narrow win over the Owls" as "The Hawks beat the Owls", which the model reads far better."""
    owners = [child for child in noun.children if child.dep_ == "poss" and child.pos_ != "PRON"]
    rivals = [
        each for child in noun.children if child.lower_ in ("over", "against", "to", "by") for each in child.rights
    ]
    if noun.pos_ != "NOUN" or noun.lemma_ not in ("win", "victory", "triumph", "loss", "defeat") or not owners:
        return ""
    owner, *others = (noun.doc[each.left_edge.i : each.i + 1].text for each in [owners[0], *rivals[:1]])
    has_lost = noun.lemma_ in ("loss", "defeat")
    return (
        f"{owner} {'lost to' if has_lost else 'beat'} {others[0]}."
        if others
        else f"{owner} {'lost' if has_lost else 'won'}."
    )


def _is_aside(word: "Token", verb: "Token", token: "Token") -> bool:
    """What stands between commas, says when, or joins the clause to another, is no part of the outcome."""
    if word in (verb, token) or word.is_ancestor(token):
        return False
    is_set_off = (
        word.dep_ in ("relcl", "appos", "acl") and word.pos_ != "PROPN" and word.doc[word.left_edge.i - 1].text == ","
    )
    is_joint = word.head == verb and (word.dep_ == "mark" or word.tag_ in ("WRB", "WP", "WDT"))
    is_time = word.head == verb and word.dep_ == "npadvmod" and word.ent_type_ == "DATE"
    return is_set_off or is_joint or is_time


def _done_to(verb: "Token") -> str:
    """The "plan for a dam" of "the plan for a dam, which voters rejected"."""
    has_own_subject = any(child.dep_ == "nsubj" and child.tag_ not in ("WP", "WDT") for child in verb.children)
    has_own_object = any(child.dep_ == "dobj" and child.tag_ not in ("WP", "WDT") for child in verb.children)
    has_relative = any(child.tag_ in ("WP", "WDT") for child in verb.lefts)
    if verb.dep_ != "relcl" or not has_own_subject or has_own_object or not has_relative:
        return ""
    noun = verb.head
    while noun.dep_ == "conj" or (noun.dep_ == "pobj" and noun.head.lower_ == "for" and noun.head.head.pos_ == "NOUN"):
        noun = noun.head if noun.dep_ == "conj" else noun.head.head
    return verb.doc[noun.left_edge.i : verb.left_edge.i].text


def statement_of(token: "Token", caption: ParsedCaption) -> str:
    """With "who" or "she" replaced by what it stands for."""
    if result := _as_a_result(token):
        return result
    verb = token if token.pos_ == "VERB" else verb_of(token)
    while verb is not None and verb.dep_ in ("xcomp", "acomp"):
        verb = verb_of(verb)
    if verb is None or token.dep_ in ("amod", "compound"):
        return token.sent.text
    left_out = {each for word in verb.subtree if _is_aside(word, verb, token) for each in word.subtree}
    subject, lead = subject_of(verb), ""
    if subject is not None and (subject.head != verb or subject.pos_ == "PRON"):
        person = caption.referent(subject)
        lead = person.name if person else subject.doc[subject.left_edge.i : subject.i + 1].text
        has_helper = any(child.dep_.startswith("aux") for child in verb.children)
        lead += " was " if verb.tag_ in ("VBN", "VBG") and not has_helper and verb.dep_ != "relcl" else " "
        left_out.add(subject)
    text = lead + "".join(word.text_with_ws for word in verb.subtree if word not in left_out)
    text = f"{text.rstrip(' ,.')} {_done_to(verb)}"
    text = re.sub(r"(?:\s*,)+\s*,|,\s*(?=\.|$)", "", text).strip(" ,.")
    return f"{text[:1].upper()}{text[1:]}."
