"""How far a case against someone has gone: arrested, charged, pleaded, convicted, sentenced or cleared.

These are terms of art, few and fixed, and a paraphrase may be a libel. So they are listed, and no model judges them.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from ..brief import Person
from .claim import Claim, Words
from .clauses import Referent, is_planned, person_at
from .parsed_caption import ParsedCaption

if TYPE_CHECKING:
    from spacy.tokens import Span

_OFFENCES = {
    "murder": "murder",
    "manslaughter": "manslaughter|negligent homicide",
    "rape": r"rap(?:e|ed|ing|ist)\b",
    "assault": "assault|battery charge",
    "theft": r"theft|thie[fv]|steal|stole|embezzl|larceny|shoplift|fraud|defraud|swindl|scam",
    "robbery": r"robb(?:ery|ed|ing|er)|burglar",
    "bribery": "brib|corruption|kickback",
    "arson": "arson",
    "kidnapping": "kidnap|abduct",
    "laundering": "launder",
    "trafficking": "traffick|smuggl",
    "perjury": "perjur",
    "forgery": "forger|falsif",
    "abuse": r"molest|(?:child|sexual|domestic) abuse",
    "terrorism": "terroris",
    "extortion": "extort|blackmail",
    "tax evasion": "tax evasion",
    "drink-driving": r"dr[iu]nk(?:en)?[ -]driving|DUI\b|DWI\b",
}
_OFFENCE = re.compile("|".join(rf"\b((?:{words})\w*)" for words in _OFFENCES.values()), re.IGNORECASE)
_STATUSES = {
    "pleaded not guilty": r"ple(?:a|ad|ads|aded|ading|d)(?: of)? not guilty|not[ -]guilty plea|den(?:y|ies|ied|ying) "
    r"(?:\w+ ){0,2}(?:charges?|counts?|wrongdoing|allegations?|accusations?|murder\w*|manslaughter|fraud)",
    "pleaded guilty": r"ple(?:a|ad|ads|aded|ading|d)(?: of)? (?:guilty|no contest)|guilty pleas?|confess(?:ed|es)"
    r"|admit(?:s|ted|ting)(?= (?:to )?(?:\w+ ){0,3}(?:charges?|counts?|offen[cs]es?|guilt|OFFENCE))",
    "acquitted": r"acquit\w+|not guilty|cleared(?= of| by| at)|exonerat\w+",
    "convicted": r"convict(?:ed|ion|s)?|f(?:ound|inds?|inding) (?:\w+ ){0,3}guilty|guilty verdicts?|guilty(?= of)"
    r"|murderer|rapist|fraudster|embezzler|arsonist|felon|killer(?= [A-Z])",
    "sentenced": r"sentenced|jailed|imprisoned|(?:prison|jail|life|suspended|\w+-(?:year|month)) (?:sentence|term)"
    r"(?<!year term)|serving (?:\w+ ){0,3}in (?:prison|jail)|sent to (?:prison|jail)",
    "charged": r"charged(?= (?:\w+,? ){0,4}(?:with|over|in connection)| in\b| on\b|[.,;]|$)"
    r"|indict(?:ed|ment)|arraign\w+"
    r"|fac(?:es?|ing|ed) (?:[\w-]+ ){0,4}(?:charges?|counts?)|(?:on|stands?|awaiting|awaits) trial",
    "arrested": r"arrest(?:ed)?|detained|(?:in|into) (?:police )?custody|held (?:for questioning|on suspicion)",
}
_ANY_OFFENCE = "|".join(_OFFENCES.values())
_STATUS = re.compile(
    "|".join(rf"\b({words.replace('OFFENCE', _ANY_OFFENCE)})(?!\w)" for words in _STATUSES.values()), re.IGNORECASE
)
_STAGE = {
    "arrested": 1,
    "charged": 2,
    "pleaded not guilty": 2,
    "acquitted": 3,
    "pleaded guilty": 3,
    "convicted": 3,
    "sentenced": 4,
}
_SHUT_OUT_BY = {
    "pleaded guilty": ("pleaded not guilty", "acquitted"),
    "pleaded not guilty": ("pleaded guilty",),
    "convicted": ("acquitted",),
    "sentenced": ("acquitted",),
    "acquitted": ("convicted", "pleaded guilty", "sentenced"),
}
_IMPLIED_BY = {
    "convicted": ("pleaded guilty", "sentenced"),
    "charged": ("pleaded not guilty", "pleaded guilty", "acquitted", "convicted", "sentenced"),
}
_DENIAL = re.compile(
    r"(?:\b(?:not|never|nor|neither|no one|nobody|without|no)|n['’]t|\byet to)(?: \w+){0,3}? $", re.IGNORECASE
)
_PROSPECT = re.compile(
    r"\b(?:if|unless|whether|faces?|facing|could|would|may|might|will|to be|awaiting|seeking|seek"
    r"|avoid\w*)(?: [\w-]+){0,4}? $",
    re.IGNORECASE,
)


class _Step(NamedTuple):
    status: str
    span: "Span"
    person: Person | None
    is_denied: bool
    is_prospect: bool  # "if convicted", "will be sentenced"


def _whose(span: "Span", referent: Referent) -> Person | None:
    """Whom it befell: the object of "police arrested", the subject of "was arrested", or the owner of "her arrest"."""
    word = span[0] if span[0].pos_ in ("VERB", "AUX") else span.root
    inside = next(filter(None, map(referent, span)), None)
    is_done_to = word.pos_ == "VERB" and not re.match("ple|den|adm|conf|fac|serv|stand|await", word.lower_)
    objects = [child for child in word.children if child.dep_ in ("poss", "dobj" if is_done_to else "poss")]
    objects += [
        each for child in word.children if child.lower_ == "of" and word.pos_ == "NOUN" for each in child.children
    ]
    if person := inside or next(filter(None, (person_at(each, referent) for each in objects)), None):
        return person
    if any(each.dep_ == "dobj" for each in objects):
        return None
    for above in [word, *word.ancestors]:
        if above.dep_ in ("relcl", "acl", "amod", "compound") and above.head.pos_ in ("NOUN", "PROPN", "NUM"):
            if person := person_at(above.head, referent):
                return person
            if above.dep_ == "relcl":
                break
        subjects = [child for child in above.children if child.dep_.startswith("nsubj")]
        if subjects and ((person := person_at(subjects[0], referent)) or subjects[0].tag_ not in ("WP", "WDT")):
            return person
    # The parse is often wrong beside an age or a long title. A clause is mostly of the last person before it.
    before = span.doc[max(span.sent.start, span.start - 12) : span.start]
    return next(filter(None, map(referent, reversed(before))), None)


def _steps(sentence: "Span", referent: Referent) -> Iterator[_Step]:
    for found in _STATUS.finditer(sentence.text):
        start, end = (sentence.start_char + at for at in found.span())
        span, before = sentence.doc.char_span(start, end, alignment_mode="expand"), sentence.text[: found.start()]
        status = list(_STATUSES)[(found.lastindex or 1) - 1]
        if re.search(r"(?:cardiac|respiratory) $", before):
            continue
        is_prospect = bool(_PROSPECT.search(before)) or (span.root.pos_ == "VERB" and is_planned(span.root))
        yield _Step(
            status, span, _whose(span, referent), bool(_DENIAL.search(before)), is_prospect and "trial" not in found[0]
        )


def _offences(span: "Span") -> dict[int, re.Match[str]]:
    return {found.lastindex or 0: found for found in _OFFENCE.finditer(span.text)}


def _as_told(step: _Step) -> str:
    if step.is_prospect:
        return f"has yet to be {step.status}" if not step.status.startswith("pleaded") else "has yet to plead"
    verb = "" if step.status.startswith("pleaded") else "was "
    return f"has not {'been ' if verb else ''}{step.status}" if step.is_denied else f"{verb}{step.status}"


def _check(said: _Step, told: list[_Step], words: Words) -> Claim:
    own = [step for step in told if step.person is said.person]
    done = [step for step in own if not (step.is_denied or step.is_prospect)]
    name = said.person.name if said.person else "the accused"

    def against(step: _Step) -> Claim:
        return words.contradicted(f"The story says that {name} {_as_told(step)}.", step.span.sent.text)

    same = [step for step in done if step.status == said.status]
    if said.is_denied or said.is_prospect:
        alike = [step for step in own if step.status == said.status and step not in done]
        return (
            words.supported(alike[0].span.sent.text)
            if alike
            else against(same[0])
            if same
            else words.unverified(_doubt(name))
        )
    opposite = [step for step in done if step.status in _SHUT_OUT_BY.get(said.status, ())]
    if same:
        # Convicted on one count and cleared on another: the offence decides.
        offence = set(_offences(_rest_of_clause(said.span)))
        is_other_count = (
            opposite
            and offence & set(_offences(_rest_of_clause(opposite[0].span)))
            and not any(offence & set(_offences(_rest_of_clause(step.span))) for step in same)
        )
        return against(opposite[0]) if is_other_count else words.supported(same[0].span.sent.text)
    not_yet = [
        step
        for step in own
        if step not in done
        and (step.status == said.status or (step.is_denied and step.status == "charged" and _STAGE[said.status] > 1))
    ]
    implied = [step for step in done if step.status in _IMPLIED_BY.get(said.status, ())]
    if implied:
        return words.supported(implied[0].span.sent.text)
    if opposite or not_yet:
        return against([*opposite, *not_yet][0])
    # A story's first sentence often tells the news without the name.
    nameless = [step for step in told if step.person is None and not (step.is_denied or step.is_prospect)]
    if any(step.status in (said.status, *_IMPLIED_BY.get(said.status, ())) for step in nameless):
        return words.unverified(_doubt(name), nameless[0].span.sent.text)
    furthest = max(done, key=lambda step: _STAGE[step.status], default=None)
    if furthest and (
        _STAGE[furthest.status] < _STAGE[said.status]
        or (furthest.status == "convicted" and said.status == "pleaded guilty" and "jury" in furthest.span.sent.text)
    ):
        return words.contradicted(f"The story says only that {name} {_as_told(furthest)}.", furthest.span.sent.text)
    others = [step for step in told if step.person and step.status == said.status and not step.is_denied]
    if said.person and said.person.mentions and not own and others and others[0].person:
        return words.contradicted(
            f"The story says that of {others[0].person.name}, not of {name}.", others[0].span.sent.text
        )
    return words.unverified(_doubt(name))


def _doubt(name: str) -> str:
    return f"The story does not say this of {name}: check it before it is printed."


def _rest_of_clause(span: "Span") -> "Span":
    stops = (token.i for token in span.doc[span.end : span.sent.end] if token.lower_ in (",", ";", "but", "after"))
    return span.doc[span.start : next(stops, span.sent.end)]


def _check_offences(caption: ParsedCaption, said: list[_Step], told: list[_Step]) -> Iterator[Claim]:
    """An offence beside a name is in the story, or else the desk is told."""
    brief = caption.brief
    for sentence in caption.doc.sents if caption.names or brief.shown else []:
        for kind, found in _offences(sentence).items():
            start = sentence.start_char + found.start()
            words = caption.words((start, start + len(found[0])), "legal")
            step = next(
                (step for step in said if step.span.start_char <= start < _rest_of_clause(step.span).end_char), None
            )
            own = [
                each for each in told if step and each.person is step.person and _offences(_rest_of_clause(each.span))
            ]
            source = next((each.text for each in brief.passages if kind in _offences(each.span)), "")
            if (
                own
                and not any(kind in _offences(each.span.sent) for each in own)
                and (not source or any(source == each.span.sent.text and each.person for each in told))
            ):
                right = next(iter(_offences(_rest_of_clause(own[0].span)).values()))[0]
                yield words.contradicted(f"The story speaks of {right}.", own[0].span.sent.text)
            elif step is None or not source:
                people = {named.person for named in caption.names}
                is_tied = source and all(
                    person and any(kind in _offences(each.span) for each in person.sentences) for person in people
                )
                is_proved = not any(each.person in people for each in told) or any(
                    each.person in people
                    and _STAGE[each.status] > 2
                    and each.status != "acquitted"
                    and not each.is_prospect
                    for each in told
                )
                reason = (
                    "A crime stands beside a name, and the story does not bear it out: check it before it is printed."
                )
                is_alleged = re.search(r"\b(?:alleg|accus|suspect|charge|trial|den[iy])", sentence.text)
                yield (
                    words.supported(source, "The story speaks of this.")
                    if is_tied and (is_proved or is_alleged)
                    else words.unverified(reason, source)
                )


def check_legal(caption: ParsedCaption) -> Iterator[Claim]:
    brief = caption.brief
    said = [step for sentence in caption.doc.sents for step in _steps(sentence, caption.referent)]
    if not said and not _OFFENCE.search(caption.doc.text):
        return
    told = [step for each in brief.passages for step in _steps(each.span, brief.referent)]
    accused = {step.person for step in told if step.person}
    for index, step in enumerate(said):
        words = caption.words(step.span, "legal")
        # "The former manager was jailed": the one in the photo, or the only one who is accused.
        meant = (accused & set(brief.shown)) or accused
        if step.person is None and len(meant) == 1 and not any(named.person is None for named in caption.names):
            said[index] = step = step._replace(person=next(iter(meant)))
        if step.person or not caption.names:
            claim = _check(step, told if step.person else [each._replace(person=None) for each in told], words)
            yield claim
        else:
            yield words.unverified("The story does not say this of them: check it before it is printed.")
    yield from _check_offences(caption, said, told)
