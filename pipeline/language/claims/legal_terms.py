"""Finding what a sentence says of a criminal case, and of whom.

These are terms of art, few and fixed, and a paraphrase may be a libel. So they are listed, and no model judges them.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from ..brief import Person
from ..brief.dictionaries import person_noun
from ..brief.parsing import span_between
from .clauses import Referent, is_planned, person_at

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
    "forgery": r"forger|falsif|forg(?:ed|ing)(?= (?:\S+ ){0,3}(?:invoice|document|signature|che(?:ck|que)|passport))",
    "abuse": r"molest|(?:child|sexual|domestic) abuse",
    "terrorism": "terroris",
    "extortion": "extort|blackmail",
    "tax evasion": "tax evasion",
    "drink-driving": r"dr[iu]nk(?:en)?[ -]driving|DUI\b|DWI\b",
}
_OFFENCE = re.compile("|".join(rf"\b((?:{words})\w*)" for words in _OFFENCES.values()), re.IGNORECASE)
_ANY_OFFENCE = "|".join(_OFFENCES.values())
_PLEADS = "ple(?:a|ad|ads|aded|ading|d)(?: of)?"
_DROPPED = "(?:dropped|dismissed|withdrawn|thrown out)"
_ON_REMAND = r" (?:without|pending|awaiting|overnight|on (?:\S+ ){0,3}(?:bond|bail|charges?|suspicion))"
_STATUSES = {
    "pleaded not guilty": rf"{_PLEADS} not guilty|not[ -]guilty plea|den(?:y|ies|ied|ying) (?:\w+ ){{0,2}}"
    rf"(?:charges?|counts?|wrongdoing|allegations?|accusations?|(?:{_ANY_OFFENCE})\w*)",
    "pleaded guilty": rf"{_PLEADS} (?:guilty|no contest)|guilty pleas?|confess(?:ed|es)"
    rf"|admit(?:s|ted|ting)(?= (?:to )?(?:\w+ ){{0,3}}(?:charges?|counts?|offen[cs]es?|guilt|{_ANY_OFFENCE}))"
    r"|admitted(?= \w+ing\b.*\b(?:sentence|court|jailed))",
    "had the charges dropped": rf"(?:charges?|case)(?= [^.;]{{0,80}}?\b(?:was|were|been) {_DROPPED})"
    rf"|{_DROPPED} (?:\w+ ){{0,2}}charges?",
    "was spared prison": r"suspended (?:[\w-]+ ){0,2}(?:sentence|term)"
    r"|(?:avoid(?:s|ed|ing)|spared|escap(?:es|ed|ing)) (?:jail|prison)"
    r"|(?:(?:prison|jail) )?(?:sentence|term),? (?:was )?suspended"
    r"|sentenced to (?:\w+ ){0,4}(?:probation|community service)"
    r"|(?<=was )fined(?=.* (?:guilty|convict))",
    "was acquitted": r"acquit\w+|(?:f(?:ound|inds?) (?:[\w'’-]+ ){0,3}|verdicts? of )not guilty|exonerat\w+"
    r"|not[ -]guilty(?= verdict| of\b)"
    r"|cleared(?= of| by (?:a|the) (?:jury|court))|(?<=was )cleared(?= on|[.,])",
    "was convicted": r"convict(?:ed|ion|s)?|f(?:ound|inds?|inding) (?:\w+ ){0,3}(?<!not )guilty|guilty verdicts?"
    r"|guilty(?= of)|murderer|rapist|fraudster|embezzler|arsonist|felon|killer(?= (?-i:[A-Z]))",
    "was jailed": rf"jailed(?!{_ON_REMAND})|imprisoned|(?:prison|jail|life) (?:sentence|term)|sent to (?:prison|jail)"
    r"|(?:serving|sentenced) (?:\w+ ){0,5}(?:in (?:\w+ )?(?:prison|jail)|behind bars)|serving \w+ years",
    "was sentenced": r"sentenced|(?:\w+-(?:year|month)|his|her) sentence",
    "faces trial": r"fac(?:es?|ing) (?:[\w-]+ ){0,4}(?:charges?|counts?)|(?:on|stands?|awaiting|awaits) trial"
    r"|due in court|(?:committed|sent) for trial|fac(?:es?|ing) (?:a )?trial|(?<=\bis )charged(?= with| over)",
    "was charged": r"(?:(?<=was )|(?<=been )|(?<=being )|(?<=not )|(?<=were ))charged(?! (?:by|\W?\d))"
    r"|charged(?= (?:\w+,? ){0,4}(?:with|over|in connection)| in\b| on\b|[.,;]|$)|indict(?:ed|ment)|arraign\w+"
    r"|(?:(?<=without )|(?<=no ))charges?|(?:file|bring|press) charges|faced (?:[\w-]+ ){0,4}charges?"
    r"|(?<=declined to )charge|(?<=or )charged",
    "was arrested": r"(?<!cardiac )arrest(?:ed)?|detained|(?:in|into) (?:police )?custody|booked(?= on| into)"
    rf"|held (?:for questioning|on suspicion)|jailed(?={_ON_REMAND})|remanded",
    "is accused": r"accused of|under investigation|under caution|wanted (?:for|by|in)|suspected of"
    rf"|alleg\w+(?=.*(?:{_ANY_OFFENCE}))",
}
_STATUS = re.compile("|".join(rf"\b({words})(?!\w)" for words in _STATUSES.values()), re.IGNORECASE)
_NEED_AN_OWNER = ("arrest", "conviction", "indictment", "acquittal", "arraignment")
_DENIAL = re.compile(
    r"(?:\b(?:not|never|nor|neither|no one|nobody|without|no|declined)|n['’]t|\byet to)(?: \w+){0,3}? $", re.I
)
_PROSPECT = re.compile(
    r"\b(?:if|unless|whether|faces?|facing|could|would|may|might|will|to be|awaiting|seeking|seek"
    r"|warrant)(?: [\w-]+){0,4}? $"
)


class Step(NamedTuple):
    status: str
    span: "Span"
    person: Person | None
    is_denied: bool
    is_prospect: bool  # "if convicted", "will be sentenced"

    @property
    def is_done(self) -> bool:
        return not (self.is_denied or self.is_prospect)

    @property
    def clause(self) -> "Span":
        """From its words to the end of their clause, where the offence is named."""
        following = self.span.doc[self.span.end : self.span.sent.end]
        stops = (
            token.i
            for token in following
            if token.lower_ in (",", ";", "but", "after") or (token.dep_ == "conj" and token.tag_ in ("VBD", "VBN"))
        )
        return self.span.doc[self.span.start : next(stops, following.end)]

    def in_words(self) -> str:
        """The text's own. A status may say more than they do: one who "denies wrongdoing" has entered no plea."""
        before = self.span.sent.text[: self.span.start_char - self.span.sent.start_char]
        lead = None if self.is_done else _DENIAL.search(before) or _PROSPECT.search(before.lower())
        return (before[before.rfind(" ", 0, lead.start() + 1) + 1 :] if lead else "") + self.span.text


def offences_in(span: "Span") -> dict[int, re.Match[str]]:
    """The word for each, under a number that all words for one offence share."""
    return {found.lastindex or 0: found for found in _OFFENCE.finditer(span.text)}


def _whose(span: "Span", referent: Referent) -> Person | None:
    """Whom it befell: the object of "police arrested", the subject of "was arrested", or the owner of "her arrest"."""
    word = span[0] if span[0].pos_ in ("VERB", "AUX") else span.root
    inside = next(filter(None, map(referent, span)), None)
    is_done_to = word.pos_ == "VERB" and not re.match("ple|den|adm|conf|fac|serv|stand|await|avoid|rece", word.lower_)
    objects = [child for child in word.children if child.dep_ in ("poss", "dobj" if is_done_to else "poss")]
    objects += [
        each for child in word.children if child.lower_ == "of" and word.pos_ == "NOUN" for each in child.children
    ]
    objects += [each for child in word.children if child.lower_ == "against" for each in child.children]
    following = span.doc[span.end : min(span.sent.end, span.end + 5)]
    objects += following if following.text.startswith("against ") and "charge" in span.text else []
    if person := inside or next(filter(None, (person_at(each, referent) for each in objects)), None):
        return person
    # A prosecutor who "made an arrest", or who decides "to arrest", was not arrested.
    is_passive = word.tag_ == "VBN" or any(child.dep_ in ("auxpass", "nsubjpass") for child in word.children)
    is_active = (
        is_done_to and not is_passive and (word.tag_ != "VBD" or any(child.dep_ == "nsubj" for child in word.children))
    )
    if any(each.dep_ == "dobj" for each in objects) or is_active or span.text.lower() in _NEED_AN_OWNER:
        return None
    for above in [word, *word.ancestors]:
        for subject in (child for child in above.children if child.dep_.startswith("nsubj")):
            if any(child.tag_ == "WP$" for child in subject.children) and person_noun(subject.text):
                return person_at(subject, referent)  # "whose son was charged"
        if above.dep_ in ("relcl", "acl", "amod", "compound") and above.head.pos_ in ("NOUN", "PROPN", "NUM"):
            if person := person_at(above.head, referent):
                return person
            if above.head.pos_ == "NOUN" and above.dep_ in ("relcl", "acl"):
                return None  # "residents who were arrested"
            if above.dep_ == "relcl":
                break
        subjects = [child for child in above.children if child.dep_.startswith("nsubj")]
        if subjects and ((person := person_at(subjects[0], referent)) or subjects[0].tag_ not in ("WP", "WDT")):
            return person
    # The parse is often wrong beside an age or a long title. A clause is mostly of the last person before it.
    before = span.doc[max(span.sent.start, span.start - 12) : span.start]
    return next(filter(None, map(referent, reversed(before))), None)


def pleas_in(sentence: "Span", referent: Referent) -> Iterator[tuple[Step, str]]:
    """Each "admitted" or "denies" before any deed, with the deed's verb. It is a plea only if the case is of that."""
    for found in re.finditer(r"\b(admit(?:s|ted|ting)|den(?:ies|ied|ying)) (?:to )?(\w{3,})ing\b", sentence.text):
        span = span_between(sentence.doc, *(sentence.start_char + at for at in found.span(1)))
        status = "pleaded guilty" if found[1].startswith("admit") else "pleaded not guilty"
        is_denied = bool(_DENIAL.search(sentence.text[: found.start()]))
        yield Step(status, span, _whose(span, referent), is_denied, is_planned(span.root)), found[2]


def steps_in(sentence: "Span", referent: Referent) -> Iterator[Step]:
    for found in _STATUS.finditer(sentence.text):
        start, end = (sentence.start_char + at for at in found.span())
        span, before = span_between(sentence.doc, start, end), sentence.text[: found.start()]
        status = list(_STATUSES)[(found.lastindex or 1) - 1]
        is_prospect = bool(_PROSPECT.search(before.lower())) or (span.root.pos_ == "VERB" and is_planned(span.root))
        is_prospect = is_prospect and status != "faces trial"
        step = Step(status, span, _whose(span, referent), bool(_DENIAL.search(before)), is_prospect)
        yield step
        # "Ann Lee and Bo Wu were charged" is said of both.
        names = [token for token in sentence[: span.start - sentence.start] if token.dep_.startswith("nsubj")]
        others = (
            person_at(each, referent)
            for name in names
            if step.person and person_at(name, referent) is step.person
            for each in name.conjuncts
        )
        yield from (step._replace(person=other) for other in others if other)
