"""How something turned out: won or lost, passed or rejected, rose or fell, lived or died.

A word of outcome picks the clause to check. An entailment model then reads it beside the few sentences that bear on
it. The model is never shown a clause that only describes the scene, as it finds contradictions in any that is new.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...core.errors import NewscapError
from ..brief import Person, Sentence
from ..text.normalise import uncased
from . import entailment
from .claim import Claim, left_out
from .clauses import Referent, is_denied, is_past, is_planned, person_at, topic_words, verb_of
from .parsed_caption import ParsedCaption

if TYPE_CHECKING:
    from spacy.tokens import Span, Token

# Each line is a matter that can turn out two ways. The words are lemmas.
_MATTERS = [
    "win victory winner winning beat defeat triumph champion elect reelect retain hold clinch advance qualify unseat "
    "oust upset victorious | lose loss loser losing concede eliminate draw tie runner relegate",
    "pass passage approve approval adopt enact ratify uphold grant accept sign back support endorse agree allow "
    "legalize legalise confirm favor favour welcome | reject rejection defeat veto block fail overturn strike deny "
    "refuse oppose dismiss scrap ban repeal withdraw against decline quash table postpone",
    "rise grow growth increase gain climb jump surge soar raise double expand boost profit rally widen hire add "
    "| fall drop decline decrease shrink cut plunge slump tumble lower reduce halve slide loss sink narrow eliminate",
    "survive survivor rescue alive recover escape unharmed unhurt uninjured safe save spare stable injure wound "
    "find discharge | die dead death kill fatal perish drown body destroy missing late",
    "open reopen resume launch continue remain stay keep complete start return renew extend | close closure shut "
    "cancel suspend halt end abandon demolish delay retire resign quit fire sack leave",
    "succeed success successful positive settle reach contain | failure negative collapse unsuccessful",
]
_SIDES = [[frozenset(side.split()) for side in matter.split("|")] for matter in _MATTERS]
_EVERYDAY = frozenset(
    [
        "hold",
        "sign",
        "back",
        "pass",
        "rise",
        "fall",
        "climb",
        "jump",
        "raise",
        "drop",
        "cut",
        "open",
        "close",
        "leave",
        "start",
        "return",
        "keep",
        "stay",
        "remain",
        "find",
        "add",
        "draw",
        "tie",
        "strike",
        "table",
        "welcome",
        "support",
        "reach",
        "save",
        "lower",
        "slide",
        "sink",
        "end",
        "fire",
        "block",
        "continue",
        "rally",
        "advance",
        "against",
        "body",
        "late",
        "safe",
        "launch",
        "complete",
        "allow",
        "accept",
        "double",
        "narrow",
        "escape",
        "rescue",
        "recover",
        "grow",
    ]
)  # these mostly describe the scene, unless they are in the past tense
_CONTEST = 0  # its line above. There the same word contradicts, if it is said of the other side
_PRIZES = ("seat", "election", "race", "title", "final", "match", "vote", "primary", "runoff", "contest")
_PREMISES = 3
_SURE = 0.9
_BORNE_OUT = 0.5


def _matters(token: "Token") -> set[tuple[int, int]]:
    """Each matter that the word settles, and which way."""
    forms = {token.lemma_.lower(), token.lower_}
    return {(matter, way) for matter, sides in enumerate(_SIDES) for way, side in enumerate(sides) if forms & side}


def _tells_an_outcome(token: "Token") -> bool:
    if not _matters(token) or (token.pos_ == "PROPN" and not token.is_sent_start) or token.text == "left":
        return False
    if not {token.lemma_.lower(), token.lower_} & _EVERYDAY:
        return token.tag_ != "VB" or token.head.tag_ != "NN"  # not "a bill to ban it"
    if token.pos_ == "NOUN":
        return token.lemma_ in ("rise", "fall", "drop", "cut", "draw", "jump")
    verb = token if token.pos_ == "VERB" else verb_of(token) if token.lower_ == "against" else None
    if verb is None or (verb.lower_ == verb.lemma_ and verb.dep_ == "ROOT" and not is_planned(verb)):
        return False  # "They cut a ribbon"
    is_present_passive = any(child.lower_ in ("is", "are") for child in verb.children) and verb.tag_ == "VBN"
    is_ahead = is_planned(verb) and verb.dep_ in ("ROOT", "relcl", "xcomp", "conj")
    is_after = verb.dep_ == "pcomp" and verb.head.lower_ == "after"
    return not is_present_passive and (is_past(verb) or is_ahead or is_after or verb.tag_ == "VBN")


def _turns_otherwise(token: "Token", sentence: Sentence) -> bool:
    """Whether the sentence has a word that could overturn this one. The model alone is too ready to contradict."""
    for matter, way in _matters(token):
        ways = {other_way for word in sentence.span for other, other_way in _matters(word) if other == matter}
        is_negated = any(word.dep_ == "neg" or word.lower_ in ("no", "none") for word in [*sentence.span, *token.sent])
        is_contest = matter == _CONTEST and not any(child.dep_ == "dobj" and child.like_num for child in token.children)
        if 1 - way in ways or (way in ways and (is_negated or is_contest)):
            return True
    return False


def _contestants(span: "Span", referent: Referent) -> Iterator[tuple[Person, bool]]:
    """Each person who is said to have won or lost, and whether they won."""
    for verb in span:
        is_asserted = (
            verb.pos_ == "VERB" and not is_denied(verb) and not any(each.tag_ == "MD" for each in verb.children)
        )
        objects = [child for child in verb.children if child.dep_ == "dobj"]
        is_for_a_post = any(each.lemma_ in _PRIZES for each in objects)
        beats = verb.lemma_ in ("beat", "defeat", "unseat", "oust")
        if not is_asserted or not (
            beats or (verb.lemma_ in ("win", "lose", "hold", "retain", "keep") and is_for_a_post)
        ):
            continue
        for child in verb.children:
            if child.dep_ in ("nsubj", "nsubjpass", "dobj") and (person := person_at(child, referent)):
                yield person, verb.lemma_ != "lose" and child.dep_ == "nsubj"


def _other_result(token: "Token", caption: ParsedCaption) -> Sentence | None:
    """The story's sentence, if it has as the loser someone whom this verb makes the winner, or the reverse."""
    for person, has_won in _contestants(caption.doc[token.i : token.i + 1], caption.referent):
        told = [
            (each, won)
            for each in person.sentences
            for who, won in _contestants(each.span, caption.brief.referent)
            if who is person
        ]
        if (
            told
            and all(won != has_won for _, won in told)
            and not re.search(r"\b(?:19|20)\d\d\b", token.sent.text + told[0][0].text)
        ):
            return told[0][0]
    return None


def _statement(token: "Token", caption: ParsedCaption) -> str:
    """The word's clause as a sentence of its own, with "who" or "she" replaced by what it stands for."""
    doc, verb = token.doc, token if token.pos_ == "VERB" else verb_of(token)
    while (
        verb is not None
        and verb.dep_ in ("xcomp", "conj", "pcomp", "acomp")
        and not any(each.dep_.startswith("nsubj") for each in verb.children)
    ):
        verb = verb_of(verb)
    if verb is None or token.dep_ in ("amod", "compound"):
        return token.sent.text
    asides = {
        each
        for word in verb.subtree
        if word.dep_ in ("relcl", "appos", "acl")
        and word != verb
        and not word.is_ancestor(token)
        and word != token
        and word.left_edge.i
        and doc[word.left_edge.i - 1].text == ","
        and word.pos_ != "PROPN"
        for each in word.subtree
    }
    words = [word for word in verb.subtree if word not in asides and not (word.dep_ == "mark" and word.head == verb)]
    subject = next((child for child in verb.children if child.dep_.startswith("nsubj")), None)
    noun = (
        verb.head
        if verb.dep_ in ("relcl", "acl")
        else next((each for each in verb.head.children if each.dep_.startswith("nsubj")), None)
        if subject is None
        else None
    )
    person = caption.referent(noun) if noun is not None else None
    meant = person.name if person else doc[noun.left_edge.i : noun.i + 1].text if noun is not None else ""
    pieces = []
    for word in words:
        is_relative = word.tag_ in ("WP", "WDT") and word.head == verb
        known = caption.referent(word) if word == subject and word.pos_ == "PRON" else None
        pieces.append(
            ""
            if word.tag_ == "WRB" and word == words[0]
            else (meant if is_relative else known.name if known else word.text) + word.whitespace_
        )
    lead = f"{meant} {'was ' if verb.tag_ == 'VBN' else ''}" if subject is None and meant else ""
    text = re.sub(r"(?:\s*,)+\s*,|,\s*(?=\.|$)", "", lead + "".join(pieces)).strip(" ,.")
    return f"{text[:1].upper()}{text[1:]}."


def _bearing_on(token: "Token", statement: str, caption: ParsedCaption) -> list[Sentence]:
    """The sentences that share most with the clause: its rare words, its people, and the matter that it settles."""
    passages, matters = caption.brief.passages, {matter for matter, _ in _matters(token)}
    topics = [topic_words(each.span) for each in passages]
    wanted = {stem for stem in topic_words(token.sent) if stem in statement.lower()}
    rarity = {
        stem: 1 / sum(stem in each for each in topics) ** 0.5 for stem in wanted if any(stem in each for each in topics)
    }
    people = list(caption.brief.people_in(statement))

    def bearing(index: int) -> float:
        shared = (
            sum(rarity[stem] for stem in wanted & topics[index])
            + sum(passages[index] in each.sentences for each in people) / 2
        )
        settles = shared and any(matter in matters for word in passages[index].span for matter, _ in _matters(word))
        return shared + bool(settles)

    scores = sorted(((bearing(index), -index) for index in range(len(passages))), reverse=True)
    return [passages[-index] for score, index in scores[:_PREMISES] if score >= 1]


def _premise(sentence: Sentence, caption: ParsedCaption) -> str:
    """With a name in place of "he" or "she"."""
    people = {token: caption.brief.referent(token) for token in sentence.span if token.lower_ in ("he", "she")}
    return "".join(
        (person.name if (person := people.get(token)) else token.text) + token.whitespace_ for token in sentence.span
    ).strip()


def check_outcomes(caption: ParsedCaption, settled: list[Claim]) -> Iterator[Claim]:
    """`settled` are the other checks' claims. A clause in which they found a fault is not read again."""
    statements: dict[str, Token] = {}
    for token in filter(_tells_an_outcome, caption.doc):
        statements.setdefault(_statement(token, caption), token)
    for statement, token in list(statements.items())[:_PREMISES]:
        words = caption.words(caption.doc[token.i : token.i + 1], "outcome")
        if any(claim.verdict == "contradicted" and claim.text in statement for claim in settled):
            continue
        if copied := next(
            (each for each in caption.brief.passages if uncased(token.sent.text) in uncased(each.text)), None
        ):
            yield words.supported(copied.text)
            continue
        if result := _other_result(token, caption):
            yield words.contradicted("The story has the other result.", result.text)
            continue
        sentences = _bearing_on(token, statement, caption)
        try:
            odds = entailment.weigh([_premise(each, caption) for each in sentences], statement) if sentences else []
        except NewscapError as error:
            yield left_out(f"Outcomes, such as “{token.text}”, were not checked: {error}.")
            return
        weighed = list(zip(odds, sentences, strict=True))
        against = [
            sentence for each, sentence in weighed if each.contradiction > _SURE and _turns_otherwise(token, sentence)
        ]
        if borne_out := [sentence for each, sentence in weighed if each.entailment > _BORNE_OUT]:
            yield words.supported(borne_out[0].text)
        elif against:
            yield words.contradicted("The story tells it otherwise.", against[0].text)
        else:
            yield words.unverified("The story does not settle this.")
