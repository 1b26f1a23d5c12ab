"""How far a case against someone has gone: arrested, charged, pleaded, convicted, sentenced or cleared."""

import re
from collections.abc import Iterator

from ..brief import Person
from .claim import Claim, Words
from .clauses import subject_of
from .legal_terms import Step, offences_in, steps_in
from .parsed_caption import ParsedCaption

_STAGES = [
    ("is accused",),
    ("was arrested",),
    ("was charged", "faces trial", "pleaded not guilty", "had the charges dropped"),
    ("was acquitted", "pleaded guilty", "was convicted"),
    ("was sentenced", "was jailed", "was spared prison"),
]
_STAGE = {status: stage for stage, statuses in enumerate(_STAGES) for status in statuses}
_GUILTY = ("was convicted", "pleaded guilty", *_STAGES[4])
_CLEARED = ("was acquitted", "had the charges dropped")
_SHUT_OUT_BY = {
    "pleaded guilty": ("pleaded not guilty", *_CLEARED),
    "pleaded not guilty": ("pleaded guilty",),
    "faces trial": _CLEARED,
    "had the charges dropped": (*_GUILTY, "faces trial"),
    "was acquitted": (*_GUILTY, "had the charges dropped"),
    "was convicted": _CLEARED,
    "was sentenced": _CLEARED,
    "was jailed": (*_CLEARED, "was spared prison"),
    "was spared prison": ("was jailed",),
}
_IMPLIED_BY = {
    "is accused": tuple(_STAGE),
    "was charged": (*_STAGES[2], *_STAGES[3], *_STAGES[4]),
    "faces trial": ("was charged", "pleaded not guilty"),
    "was convicted": _GUILTY,
    "was sentenced": _STAGES[4],
    "was jailed": ("was sentenced",),
}
_OF_ONE_COUNT = re.compile(r"\b(?:separate|other|second|lesser) (?:count|charge)")
_IS_ALLEGED = re.compile(r"\b(?:alleg|accus|suspect|suspicion|charge|trial|den[iy])")
_CHECK_IT = "check it before it is printed."


def _opposite(said: Step, done: list[Step], told: list[Step]) -> Step | None:
    """A step that shuts this one out. One who is convicted on one count may be cleared on another."""
    offence = set(offences_in(said.clause))
    same = [step for step in told if step.status == said.status and step.is_done and step.person in (said.person, None)]
    for step in (step for step in done if step.status in _SHUT_OUT_BY.get(said.status, ())):
        if offence & set(offences_in(step.clause)):
            return None if any(each.person and offence & set(offences_in(each.clause)) for each in same) else step
        is_other_count = any(each.person or offence & set(offences_in(each.span.sent)) for each in same)
        if not (is_other_count or _OF_ONE_COUNT.search(step.span.sent.text)):
            return step
    return None


def _check(said: Step, told: list[Step], words: Words) -> Claim:
    own = [step for step in told if step.person is said.person]
    done, undone = [step for step in own if step.is_done], [step for step in own if not step.is_done]
    name, alike = said.person.name if said.person else "the accused", (said.status, *_IMPLIED_BY.get(said.status, ()))
    doubt = words.unverified(f"The story does not say this of {name}: {_CHECK_IT}")

    def against(step: Step, only: str = "") -> Claim:
        return words.contradicted(f"The story says {only}that {name} {step.in_words()}.", step.span.sent.text)

    if not said.is_done:
        same = [step for step in [*undone, *done] if step.status == said.status]
        return doubt if not same else against(same[0]) if same[0].is_done else words.supported(same[0].span.sent.text)
    if opposite := _opposite(said, done, told):
        return against(opposite)
    if bearing_out := [step for step in done if step.status in alike]:
        return words.supported(bearing_out[0].span.sent.text)
    for step in undone:
        if step.status == said.status or (step.status == "was charged" and _STAGE[said.status] > 1):
            return against(step)
    # A story's first sentence often tells the news without the name.
    if any(step.person is None and step.is_done and step.status in alike for step in told):
        return doubt
    if furthest := max(done, key=lambda step: _STAGE[step.status], default=None):
        was_tried = said.status == "pleaded guilty" and re.search(
            r"\bjur(?:y|ors)|found guilty", furthest.span.sent.text
        )
        # A story may well say "accused" of one who was arrested and charged, but hardly of one who was found guilty.
        is_short = _STAGE[furthest.status] < _STAGE[said.status] and (
            _STAGE[furthest.status] or _STAGE[said.status] > 2
        )
        return against(furthest, "only ") if is_short or was_tried else doubt
    if said.person and said.person.mentions and told and not own and _STAGE[said.status] > 1:
        # The story's case has got this far against no one, named or not.
        furthest = max(told, key=lambda step: _STAGE[step.status] * step.is_done)
        if 0 < _STAGE[furthest.status] * furthest.is_done < _STAGE[said.status]:
            reason = (
                f"The story says of no one that they {said.status.replace('was ', 'were ').replace('faces', 'face')}."
            )
            return words.contradicted(reason, furthest.span.sent.text)
    for step in told if said.person and said.person.mentions and not own and _STAGE[said.status] else []:
        if step.person and step.status in alike and step.is_done:
            return words.contradicted(f"The story says that of {step.person.name}, not of {name}.", step.span.sent.text)
    return doubt


def _other_offence(kind: int, step: Step, told: list[Step], source: str) -> Step | None:
    """The person's own offence, if the story has this one of no one, or of someone else."""
    own = [each for each in told if each.person is step.person and offences_in(each.clause)]
    is_anothers = any(source == each.span.sent.text and each.person for each in told)
    is_theirs = any(kind in offences_in(each.span.sent) for each in own)
    return own[0] if own and not is_theirs and (not source or is_anothers) else None


def _is_borne_out(kind: int, people: set[Person | None], told: list[Step], sentence: str) -> bool:
    """The story ties the offence to these people, and the caption states as fact nothing that is only alleged."""
    is_tied = all(person and any(kind in offences_in(each.span) for each in person.sentences) for person in people)
    steps = [each for each in told if each.person in people]
    is_proved = not steps or any(each.status in _GUILTY and each.is_done for each in steps)
    return is_tied and (is_proved or bool(_IS_ALLEGED.search(sentence)))


def _check_offences(caption: ParsedCaption, said: list[Step], told: list[Step]) -> Iterator[Claim]:
    """An offence beside a name is in the story, or else the desk is told."""
    people = {named.person for named in caption.names} or {*caption.brief.shown}
    for sentence in caption.doc.sents if people else []:
        for kind, found in offences_in(sentence).items():
            start = sentence.start_char + found.start()
            words = caption.words((start, start + len(found[0])), "legal")
            step = next((step for step in said if step.clause.start_char <= start < step.clause.end_char), None)
            source = next((each.text for each in caption.brief.passages if kind in offences_in(each.span)), "")
            if step and (other := _other_offence(kind, step, told, source)):
                right = next(iter(offences_in(other.clause).values()))[0]
                yield words.contradicted(f"The story speaks of {right}.", other.span.sent.text)
            elif source and (step or _is_borne_out(kind, people, told, sentence.text)):
                yield words.supported(source, "The story speaks of this.")
            else:
                yield words.unverified(f"A crime stands beside a name, and the story does not bear it out: {_CHECK_IT}")


def _is_of_many(step: Step) -> bool:
    """As "residents were arrested", which says nothing of anyone who is named."""
    subject = subject_of(step.span.root)
    return (
        subject is not None
        and subject.tag_ == "NNS"
        and not any(each.dep_ == "dobj" for each in step.span.root.children)
    )


def check_legal(caption: ParsedCaption) -> Iterator[Claim]:
    brief = caption.brief
    said = [step for sentence in caption.doc.sents for step in steps_in(sentence, caption.referent)]
    if not said and not offences_in(caption.doc[:]):
        return
    told = [step for each in brief.passages for step in steps_in(each.span, brief.referent)]
    # "The former manager was jailed" is of the one in the photo, or of the only one who is accused.
    said = [step for step in said if step.person or not (caption.names and _is_of_many(step))]
    accused = {step.person for step in told if step.person}
    meant = (accused & set(brief.shown)) or accused
    if len(meant) == 1 and all(named.person for named in caption.names):
        said = [step if step.person or _is_of_many(step) else step._replace(person=next(iter(meant))) for step in said]
    # Many a thing is "accused of" something that is no crime.
    said = [step for step in said if step.status != "is accused" or offences_in(step.clause)]
    for step in said:
        words = caption.words(step.span, "legal")
        if step.person:
            yield _check(step, told, words)
        elif caption.names:
            yield words.unverified(f"The story does not say this of them: {_CHECK_IT}")
        else:
            yield _check(step, [each._replace(person=None) for each in told], words)
    yield from _check_offences(caption, said, told)
