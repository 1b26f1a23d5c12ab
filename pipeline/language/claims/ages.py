"""A person's age against the story's, allowing for the years since the photo was taken."""

import re
from collections.abc import Iterator

from ..brief import Person
from ..brief.cast import ages_at
from ..brief.dictionaries import person_noun
from ..brief.numerals import NUMERAL, value_of
from ..brief.parsing import span_between
from .claim import Claim
from .parsed_caption import ParsedCaption

_BIRTHDAY_SINCE = 30  # days. In an older photo, someone may well be a year younger
_AT_DEATH = re.compile(
    rf"\b(?:died|dies|dead|death)\b[^;]*?\b(?:at(?: the age of| age)?|aged) ({NUMERAL})(?=[.,]|$)(?![.,]\d)"
)
_SAID = re.compile(rf"\b(?:(?:He|She|who) (?:is|was)|aged|at the age of) ({NUMERAL})(?=[.,]|$)(?![.,]\d)")
_UNNAMED = re.compile(rf"\b[Tt]he ({NUMERAL})-year-old\b(?! (?:[a-z]+ )?(?:son|daughter|boy|girl|child))")


def _ages(caption: ParsedCaption) -> dict[tuple[int, int], tuple[str, Person | None]]:
    """Each age and whose it is, by where its words are."""
    found: dict[tuple[int, int], tuple[str, Person | None]] = {}
    people = {named.person for named in caption.names} or set(caption.brief.shown)
    only = next(iter(people)) if len(people) == 1 else None
    for pattern in (_AT_DEATH, _SAID, _UNNAMED):
        for said in pattern.finditer(caption.doc.text):
            span = span_between(caption.doc, *said.span())
            is_of_thing = pattern is _UNNAMED and span[-1].dep_ == "amod" and not person_noun(span[-1].head.text)
            if only and not is_of_thing:
                found[said.span(1)] = (said[1], only)
    for named in caption.names:
        for age, where in ages_at(named.mention, named.roles):
            found = {at: each for at, each in found.items() if not where[0] <= at[0] < where[1]}
            found[where] = (age, named.person)
    return found


def check_ages(caption: ParsedCaption) -> Iterator[Claim]:
    story_date, photo_year = caption.brief.story_date, caption.photo_when.year
    for where, (numeral, person) in _ages(caption).items():
        words, age = caption.words(where, "age"), value_of(numeral)
        if person is None or person.age is None:
            is_told = person and (
                told := next((each.text for each in person.sentences if re.search(rf"\b{numeral}\b", each.text)), "")
            )
            yield words.supported(told) if is_told else words.unverified("The story does not give this age.")
            continue
        before = caption.doc.text[: where[0]]
        is_at_death = any(said.start(1) == where[0] for said in _AT_DEATH.finditer(caption.doc.text))
        is_of_now = is_at_death or before.endswith("now ")
        is_of_then = (
            not is_of_now
            and (
                caption.is_old_photo
                or before.endswith(("then ", "then-", "at the age of "))
                or re.search(r"\bwho [^,]+ aged $", before)  # "who left school aged 15"
                or re.match(r" (?:at the time|when)", caption.doc.text[where[1] :])
            )
        )
        years = story_date.year - photo_year if story_date and photo_year else None
        photo_date = caption.brief.photo_date
        is_weeks_old = story_date and photo_date and (story_date - photo_date).days > _BIRTHDAY_SINCE
        if age == person.age:
            yield words.supported(person.age_sentence)
        elif (is_weeks_old and age == person.age - 1 and not is_of_now) or (
            is_of_then
            and age < person.age
            and (not caption.is_old_photo or years is None or abs(person.age - years - age) <= 1)
        ):
            yield words.unverified(f"The story has {person.name} as {person.age} now.", person.age_sentence)
        else:
            reason = f"The story says that {person.name} is {person.age}."
            yield words.contradicted(reason, person.age_sentence, words.text.replace(numeral, str(person.age)))
