"""The tags that say a photo's people, place, date and credit, made to say just what an editor left on the page."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from dateutil import parser

from ...core.story import Facts
from ...reading.metadata import file_fields
from ...reading.metadata.faces import FACE_READERS, PERSON_IN_DETAIL, PERSON_SHOWN, people_shown
from ...reading.metadata.file_fields import ARTIST, LOCATION_CREATED, LOCATION_PARTS, LOCATION_SHOWN, holds_words
from ...reading.metadata.placeholders import is_no_name
from ...reading.metadata.tags import Tags, as_list, plain_line, readable
from ...reading.metadata.twin_fields import CREATOR, CREDIT_LINE, DATE, INSTRUCTIONS, PLACE_PARTS, Twin

Values = dict[str, Any]

_NAMING_KEYS = ("Name", "PersonDisplayName", "PersonName", "PersonInImage", PERSON_SHOWN, *LOCATION_PARTS)
_DATE_TAGS = r".*(Date|OffsetTime|SubSecTime|TimeZone|TimeCreated|(Creation|Release|Expiration)Time).*"


def twin_values(twin: Twin, texts: list[str]) -> Values:
    """IIM gets no copy that it would have to cut."""
    fits = all(len(text.encode()) <= twin.iim_bytes for text in texts)
    return {twin.xmp: texts, **({twin.iim: texts} if fits else {})} if any(texts) else {}


def texts_in(value: Any, keys: tuple[str, ...] | None = None) -> Iterator[str]:
    """All the text in a tag's value; or of a structure, that under these keys."""
    for item in as_list(value):
        if not isinstance(item, Mapping):
            yield readable(item)
            continue
        for key, inner in item.items():
            if keys is None or key in keys or any(isinstance(each, Mapping) for each in as_list(inner)):
                yield from texts_in(inner, keys)


def _new_credit(credit: str) -> Values:
    creator, slash, line = credit.partition("/")
    if not (slash and creator.strip() and line.strip()):
        return twin_values(CREDIT_LINE, [credit])
    return twin_values(CREATOR, [creator.strip()]) | twin_values(CREDIT_LINE, [line.strip()])


def _new_date(text: str) -> Values:
    """Parsed in two ways, so that a part that is missing, or could be a day or a month, is left off."""
    is_iso = bool(re.match(r"\d{4}\b", text))
    with suppress(ValueError, OverflowError):
        one = parser.parse(text, default=datetime(2000, 1, 1), ignoretz=True)
        other = parser.parse(text, default=datetime(2004, 3, 2), ignoretz=True, dayfirst=not is_iso)
        for form in ("%Y:%m:%d", "%Y:%m", "%Y"):
            if (day := one.strftime(form)) == other.strftime(form):
                return {DATE.xmp: [day], DATE.iim: [f"{day}:00:00"[:10]]}
    return {}


class _Fact(NamedTuple):
    """How one fact lies in a file."""

    tags: tuple[str, ...]
    details: str  # a pattern for the tags that say more of it, and hold only while it stands unchanged
    read: Callable[[Tags], str]
    new_values: Callable[[Facts], Values]


def _both(*twins: Twin) -> tuple[str, ...]:
    return tuple(name for twin in twins for name in (twin.xmp, twin.iim))


_FACTS = {
    "people": _Fact(
        (*FACE_READERS, PERSON_SHOWN, PERSON_IN_DETAIL),
        r".*:(ModelAge|AdditionalModelInformation|MinorModelAgeDisclosure)",
        lambda tags: "; ".join(people_shown(tags, tags.text("IFD0:Orientation"))[0]),
        lambda facts: {PERSON_SHOWN: list(facts.people)},
    ),
    "place": _Fact(
        (*_both(*PLACE_PARTS), LOCATION_SHOWN, LOCATION_CREATED),
        r".*:(CountryCode|Country-PrimaryLocationCode)",
        file_fields.place,
        lambda facts: twin_values(PLACE_PARTS[0], [facts.place]),
    ),
    "credit": _Fact(
        (*_both(CREATOR, CREDIT_LINE), ARTIST),
        r".*:(By-lineTitle|AuthorsPosition|CreatorContactInfo|Contact|ImageCreator)",
        file_fields.credit,
        lambda facts: _new_credit(facts.credit),
    ),
    "date": _Fact((), _DATE_TAGS, file_fields.date, lambda facts: _new_date(facts.date)),
}


def says_a_fact(tag: str) -> bool:
    """Whether the tag holds the photo's people, place, date or credit."""
    return any(tag in fact.tags or re.fullmatch(fact.details, tag) for fact in _FACTS.values())


def shown_text(facts: Facts, name: str) -> str:
    return plain_line("; ".join(facts.people) if name == "people" else getattr(facts, name))


def _names_in(value: Any) -> list[str]:
    parts = (part.strip() for text in texts_in(value, _NAMING_KEYS) for part in re.split("[/;]", text))
    return [part for part in parts if not is_no_name(part)]


def with_shown_facts(values: Values, facts: Facts) -> tuple[Values, list[str]]:
    """The tags with just these facts, and the names of people, places and makers that were taken out.

    A tag stays if it says nothing but what was shown, which keeps a town apart from its country, and a face's region.
    If those that stay do not add up to what was shown, the fact is written anew.
    """
    values, removed = dict(values), []
    for name, fact in _FACTS.items():
        shown, is_unchanged = shown_text(facts, name), fact.read(Tags(values)) == shown_text(facts, name)
        own = {tag: values.pop(tag) for tag in fact.tags if tag in values}
        details = {tag: values.pop(tag) for tag in list(values) if re.fullmatch(fact.details, tag)}
        unshown = {
            tag: [text for text in _names_in(value) if not holds_words(shown, text)] for tag, value in own.items()
        }
        names = [text for texts in unshown.values() for text in texts]
        # A keyword may be a person's surname alone.
        words = re.findall(r"[^\W_]{3,}", " ".join(names)) if name == "people" else []
        removed += [*names, *(word for word in words if not word.islower())]
        # With a face taken out, those that remain would seem to stand side by side.
        kept = {tag: own[tag] for tag in own if not unshown[tag] and (is_unchanged or tag not in FACE_READERS)}
        kept |= details if is_unchanged else {}
        if shown:
            values |= kept if fact.read(Tags(values | kept)) == shown else fact.new_values(facts)
    return values | twin_values(INSTRUCTIONS, [plain_line(facts.instructions)]), removed
