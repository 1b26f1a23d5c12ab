"""Dates as dates: whole, or only a month or a year."""

import datetime
import re
from functools import lru_cache
from typing import NamedTuple

_ISO = re.compile(r"(\d{4})[-:/](\d\d)(?:[-:/](\d\d))?(?!\d)")
_DAY_OR_MONTH_FIRST = re.compile(r"\b(\d\d?)[./-](\d\d?)[./-](\d{4}|\d\d)\b")
_LONGEST = 80  # characters
# Two defaults that differ in every part show which parts a text gave.
_DEFAULTS = (datetime.datetime(2004, 1, 1), datetime.datetime(2008, 3, 2))


class When(NamedTuple):
    """A part that is not known is None."""

    year: int | None = None
    month: int | None = None
    day: int | None = None

    @classmethod
    def of(cls, date: datetime.date) -> "When":
        return cls(date.year, date.month, date.day)

    @property
    def date(self) -> datetime.date | None:
        try:
            return datetime.date(self.year or 0, self.month or 0, self.day or 0)
        except ValueError:
            return None

    def agrees_with(self, other: "When") -> bool:
        return all(one is None or two is None or one == two for one, two in zip(self, other, strict=True))


def _in_any_language(text: str) -> When:
    import dateparser  # takes a second, which English dates are spared

    found = dateparser.parse(text, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})
    return When.of(found) if found else When()


@lru_cache(maxsize=1024)
def read_date(text: str) -> When:
    """What the text says for certain: of 03/04/2024, only the year."""
    from dateutil import parser

    text = text.strip()
    if iso := _ISO.match(text):
        when = When(*(int(part) or None if part else None for part in iso.groups()))
        return when if when._replace(month=when.month or 1, day=when.day or 1).date else When()
    if (
        (numbers := _DAY_OR_MONTH_FIRST.search(text))
        and numbers[1] != numbers[2]
        and max(map(int, numbers.groups()[:2])) <= 12
    ):
        return When(int(numbers[3]) if len(numbers[3]) == 4 else None)
    if not re.search(r"\d", text) or len(text) > _LONGEST:
        return When()
    try:
        one, two = (When.of(parser.parse(text, default=default, ignoretz=True)) for default in _DEFAULTS)
    except (ValueError, OverflowError):
        years = re.findall(r"\b(?:1[89]|20)\d\d\b", text)
        whole = _in_any_language(text) if years and re.search(r"\b\d\d?\b", text) else When()
        return whole if whole.date else When(int(years[0]) if len(years) == 1 else None)
    return When(*(part if part == other else None for part, other in zip(one, two, strict=True)))


def days_called(weekday: int, story_date: datetime.date) -> list[datetime.date]:
    """The days that a story may mean by "Tuesday": the latest, and the next. Monday is 0."""
    latest = story_date - datetime.timedelta((story_date.weekday() - weekday) % 7)
    return [latest, latest + datetime.timedelta(7)]
