"""How far a case against someone has gone: arrested, charged, pleaded, convicted, sentenced or cleared."""

import re
from collections.abc import Iterator

from ..brief import Brief, Person
from .claim import Claim, Words
from .clauses import is_past, subject_of, verb_of
from .legal_terms import Step, offences_in, pleas_in, steps_in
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
    "faces trial": (*_CLEARED, *_GUILTY),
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
# The first of a pair is the everyday word for the others too.
_COVERS = {"fraud": "forg|falsif|launder|tax", "corruption": "theft|steal|stole|embezzl|fraud|extort|launder"}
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


def _may_be_of_then(said: Step, caption: ParsedCaption) -> bool:
    """Whether what is said to lie ahead may be meant as of the photo's time: "arrives to be sentenced"."""
    if not (said.is_prospect or said.is_denied or said.status == "faces trial"):
        return False
    verb = said.span[0] if said.span[0].pos_ == "VERB" else verb_of(said.span.root)
    before = said.span.doc[said.span.sent.start : said.span.start].text
    if caption.is_old_photo or re.search(r"\b(?:while|when|then|initially|before)\b", before):
        return True
    if said.is_prospect:
        return not re.search(r"\b(?:will|if|is due)\b", before)
    return not said.is_denied and (said.span.text == "due in court" or (verb is not None and is_past(verb)))


def _check(said: Step, told: list[Step], words: Words, caption: ParsedCaption) -> Claim:
    own = [step for step in told if step.person is said.person]
    done, undone = [step for step in own if step.is_done], [step for step in own if not step.is_done]
    name, alike = said.person.name if said.person else "the accused", (said.status, *_IMPLIED_BY.get(said.status, ()))
    doubt = words.unverified(f"The story does not say this of {name}: {_CHECK_IT}")

    def against(step: Step, only: str = "") -> Claim:
        if step.is_done and _may_be_of_then(said, caption) and _STAGE[step.status] >= _STAGE[said.status]:
            return doubt
        return words.contradicted(f"The story {only}says “{step.in_words()}”.", step.span.sent.text)

    if not said.is_done:
        same = [step for step in [*undone, *done] if step.status == said.status]
        offences = set(offences_in(said.clause))
        if not same or (offences and not offences & set(offences_in(same[0].span.sent))):
            return doubt  # "not charged with murder" holds of one who is charged with theft
        return against(same[0]) if same[0].is_done else words.supported(same[0].span.sent.text)
    if opposite := _opposite(said, done, told):
        return against(opposite)
    pleaded = [step for step in done if step.status == "pleaded guilty"]
    is_by_jury = said.status == "was convicted" and re.search(r"\bjur(?:y|ors)\b", said.span.sent.text)
    if is_by_jury and pleaded and all(step.status != said.status for step in done):
        return against(pleaded[0])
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
    if said.span.root.pos_ == "NOUN" and any(child.lower_ == "the" for child in said.span.root.lefts):
        return doubt  # a detective may speak "after the guilty plea"
    if said.person and said.person.mentions and told and not own and _STAGE[said.status] > 1:
        # The story's case has got this far against no one, named or not.
        furthest = max(told, key=lambda step: _STAGE[step.status] * step.is_done)
        if 0 < _STAGE[furthest.status] * furthest.is_done < _STAGE[said.status]:
            return words.contradicted("The story takes no one's case this far.", furthest.span.sent.text)
    for step in told if said.person and said.person.mentions and not own and _STAGE[said.status] else []:
        if step.person and step.status in alike and step.is_done:
            return words.contradicted("The story says that of someone else.", step.span.sent.text)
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
            if step and not step.is_denied and (other := _other_offence(kind, step, told, source)):
                right = next(iter(offences_in(other.clause).values()))[0]
                narrower = _COVERS.get(found[0].lower())
                if narrower and re.match(narrower, right.lower()):
                    yield words.unverified(f"The story speaks of {right}: {_CHECK_IT}", other.span.sent.text)
                else:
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


def _told_steps(brief: Brief) -> list[Step]:
    """A story opens with "A driver was jailed", and then names the one who "was sentenced" before anyone else."""
    told = [step for each in brief.passages for step in steps_in(each.span, brief.referent)]
    named = (person for each in brief.sentences[:3] for person in map(brief.referent, each.span) if person)
    first = next(named, None)

    def is_theirs(step: Step) -> bool:
        if step.person or step.span.sent != brief.sentences[0].span or _is_of_many(step):
            return False
        alike = [each for each in told if each.person and each.is_done and _STAGE[each.status] == _STAGE[step.status]]
        is_at_odds = any(each.status in _SHUT_OUT_BY.get(step.status, ()) for each in alike)
        return {each.person for each in alike} == {first} and not is_at_odds

    return [step._replace(person=first) if first and is_theirs(step) else step for step in told]


def _with_pleas(steps: list[Step], pleas: list[tuple[Step, str]], told: list[Step]) -> list[Step]:
    """ "Admitted dumping oil" is a plea where the person's case is about dumping."""
    return steps + [
        plea
        for plea, deed in pleas
        if all(plea.span.start != step.span.start for step in steps)
        and any(each.person and each.person is plea.person and deed in each.span.sent.text for each in told)
    ]


def check_legal(caption: ParsedCaption) -> Iterator[Claim]:
    brief = caption.brief
    pleas = [plea for sentence in caption.doc.sents for plea in pleas_in(sentence, caption.referent)]
    said = [step for sentence in caption.doc.sents for step in steps_in(sentence, caption.referent)]
    if not (said or pleas or offences_in(caption.doc[:])):
        return
    told = _told_steps(brief)
    said = _with_pleas(said, pleas, told)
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
            yield _check(step, told, words, caption)
        elif caption.names:
            yield words.unverified(f"The story does not say this of them: {_CHECK_IT}")
        else:
            yield _check(step, [each._replace(person=None) for each in told], words, caption)
    yield from _check_offences(caption, said, told)
