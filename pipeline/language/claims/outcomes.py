"""How something turned out, against the story.

A word of outcome picks the clause to check. An entailment model then reads it beside the few sentences that bear on
it. The model is never shown a clause that only describes the scene, as it finds contradictions in any that is new.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ...core.errors import NewscapError
from ..brief import Brief, Person, Sentence
from ..brief.dictionaries import word_set
from ..brief.mentions import word_at
from ..text.normalise import uncased
from . import entailment
from .claim import Claim, Words, left_out
from .clauses import Referent, is_denied, is_planned, person_at, subject_of, topic_words
from .events import is_same_event
from .matters import matters, tells_an_outcome, turns_otherwise
from .parsed_caption import ParsedCaption
from .statements import statement_of

if TYPE_CHECKING:
    from spacy.tokens import Token

_PRIZES = word_set("seat election race title final semifinal semi match primary runoff contest")
# The model cannot tell whose side this is, and takes it for the other.
_NAMES_NO_SIDE = re.compile(r"(?:Her|His|Their) (?:side|team|club|party)\b|The (?:winner|loser)s?\b")
_MOST_CLAUSES = 3  # of a caption, that the model reads
_PREMISES = 3  # for each
_SURE = 0.9
_BORNE_OUT = 0.5


def _describes(word: "Token") -> bool:
    """As in "flanked by defeated rivals", where the parser may see a verb."""
    return word.dep_ == "amod" or (word.tag_ != "VBG" and word.i > 0 and word.nbor(-1).pos_ in ("ADP", "DET"))


def _contestants(words: Iterable["Token"], referent: Referent) -> Iterator[tuple[Person, bool]]:
    """Each person who is said to have won or lost, and whether they won."""
    for verb in (word for word in words if word.pos_ == "VERB" and not (is_denied(word) or _describes(word))):
        objects = [child for child in verb.children if child.dep_ == "dobj"]
        is_for_a_prize = verb.lemma_ in ("win", "lose", "hold", "retain") and any(
            each.lemma_ in _PRIZES for each in objects
        )
        beats = verb.lemma_ in ("beat", "defeat", "unseat", "oust")
        is_open = is_planned(verb) and verb.dep_ != "advcl"  # "took 900 votes to beat him" is done
        if is_open or not (beats or is_for_a_prize) or (subject := subject_of(verb)) is None:
            continue
        is_passive = verb.tag_ == "VBN" and not objects
        if person := person_at(subject, referent):
            yield person, verb.lemma_ != "lose" and not is_passive
        yield from ((loser, False) for each in objects if beats and (loser := person_at(each, referent)))


def _conceded(person: Person, brief: Brief) -> Sentence | None:
    """Where a candidate gives up an election. One who "conceded that ..." or "conceded a goal" does not."""
    for sentence in person.sentences if re.search(r"\b(?:votes|election)\b", brief.story.body) else []:
        for verb in (word for word in sentence.span if word.lower_ == "conceded" and word.dep_ == "ROOT"):
            things = [child.lemma_ for child in verb.children if child.dep_ in ("dobj", "ccomp", "neg")]
            subject = subject_of(verb)
            is_theirs = subject is not None and person_at(subject, brief.referent) is person
            if is_theirs and set(things) <= {"defeat", *_PRIZES} and not re.search('["“]', sentence.text):
                return sentence
    return None


def _by_the_result(token: "Token", words: Words, caption: ParsedCaption) -> Claim | None:
    """Who beat whom needs no model, which takes one contestant for another."""
    subject = subject_of(token) if re.fullmatch("re-?elected", word_at(token).text) else None
    candidate = person_at(subject, caption.referent) if subject is not None else None
    is_of_now = not (caption.is_old_photo or re.search(r"\b(?:not|ago|twice|times|last|\d{4})\b", token.sent.text))
    if candidate and is_of_now and (sentence := _conceded(candidate, caption.brief)):
        return words.contradicted("The story has the other result.", sentence.text)
    for person, has_won in _contestants([token], caption.referent):
        told = [
            (each, won)
            for each in person.sentences
            for who, won in _contestants(each.span, caption.brief.referent)
            if who is person
        ]
        if agreeing := [sentence for sentence, won in told if won == has_won]:
            return words.supported(agreeing[0].text)
        # With a year, one of the two may be of an earlier contest.
        if told and not re.search(r"\bin (?:19|20)\d\d\b", token.sent.text + told[0][0].text):
            return words.contradicted("The story has the other result.", told[0][0].text)
    return None


def _bearing_on(token: "Token", statement: str, caption: ParsedCaption) -> list[Sentence]:
    """The sentences that share most with the clause: its rare words, its people, and the matter that it settles."""
    wanted = {stem for stem in topic_words(token.sent) if stem in statement.lower()}
    shared = {each: wanted & topic_words(each.span) for each in caption.brief.passages}
    numbers = set(re.findall(r"\d[\d,]*\d", statement))
    counts = Counter(stem for stems in shared.values() for stem in stems)
    of_its_people = Counter(sentence for person in caption.brief.people_in(statement) for sentence in person.sentences)

    def bearing(sentence: Sentence) -> float:
        score = sum(counts[stem] ** -0.5 for stem in shared[sentence]) + of_its_people[sentence] / 2
        score += bool(numbers) and any(word.text in numbers for word in sentence.span)
        is_same_way = score and any(matters(token) & matters(word) for word in sentence.span)
        return score + bool(is_same_way or (score and turns_otherwise(token, sentence)))

    return [sentence for sentence in sorted(shared, key=bearing, reverse=True)[:_PREMISES] if bearing(sentence) >= 1]


def _premise(sentence: Sentence, caption: ParsedCaption) -> str:
    """With a name in place of "he" or "she"."""
    people = {token: caption.brief.referent(token) for token in sentence.span if token.lower_ in ("he", "she")}
    return "".join(
        (person.name if (person := people.get(token)) else token.text) + token.whitespace_ for token in sentence.span
    ).strip()


def _by_the_model(token: "Token", statement: str, words: Words, caption: ParsedCaption) -> Claim:
    sentences = _bearing_on(token, statement, caption)
    if not any(turns_otherwise(token, sentence) for sentence in sentences):
        sentences = sentences[:1]  # none can contradict it, and each costs a tenth of a second
    odds = entailment.weigh([_premise(each, caption) for each in sentences], statement) if sentences else []
    weighed = list(zip(odds, sentences, strict=True))
    if borne_out := [sentence for each, sentence in weighed if each.entailment > _BORNE_OUT]:
        return words.supported(borne_out[0].text)
    # A long story tells of many bills and votes. If it has this very event too, the model has read the wrong one.
    verbs = (
        word
        for each in caption.brief.sentences
        for word in each.span
        if word.lemma == token.lemma and not is_denied(word)
    )
    if (
        token.pos_ == "VERB"
        and token.lemma_ not in ("win", "lose", "beat", "defeat")
        and any(is_same_event(token, verb, caption) for verb in verbs)
    ):
        weighed = []
    if _NAMES_NO_SIDE.match(statement):
        weighed = []
    against = [
        sentence for each, sentence in weighed if each.contradiction > _SURE and turns_otherwise(token, sentence)
    ]
    return (
        words.contradicted("The story tells it otherwise.", against[0].text)
        if against
        else words.unverified("The story does not settle this.")
    )


def check_outcomes(caption: ParsedCaption, settled: list[Claim]) -> Iterator[Claim]:
    """`settled` are the other checks' claims. Words that they cover, or a clause with a fault, are not read again."""
    clauses: dict[str, tuple[Token, Words]] = {}
    for token in filter(tells_an_outcome, caption.doc):
        words = caption.words(caption.doc[token.i : token.i + 1], "outcome")
        if not any(each.kind == "legal" and each.start <= words.start < each.end for each in settled):
            clauses.setdefault(statement_of(token, caption), (token, words))
    for index, (statement, (token, words)) in enumerate(clauses.items()):
        if any(claim.verdict == "contradicted" and claim.text in statement for claim in settled):
            continue
        sentence = uncased(token.sent.text)
        copied = (each for each in caption.brief.passages if token.text in each.text and sentence in uncased(each.text))
        if source := next(copied, None):
            yield words.supported(source.text)
        elif claim := _by_the_result(token, words, caption):
            yield claim
        elif index >= _MOST_CLAUSES:
            yield left_out(f"Only the caption's first {_MOST_CLAUSES} outcomes were checked.")
        else:
            try:
                yield _by_the_model(token, statement, words, caption)
            except NewscapError as error:
                yield left_out(f"Outcomes, such as who won or what passed, were not checked: {error}.")
