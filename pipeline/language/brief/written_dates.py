"""Finding the dates in a text. The names of months and weekdays are CLDR's, so any language will do."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from babel import Locale, UnknownLocaleError

from .days import When, read_date

_YEAR = r"(?:1[6-9]|20)\d\d"
_BEFORE_A_MONTH = re.compile(r"\b(?:in|since|last|next|this|until|early|late|mid|of|by|from|for)[ -]$", re.IGNORECASE)


class WrittenDate(NamedTuple):
    start: int
    end: int
    when: When
    weekday: int | None = None  # Monday is 0
    weekday_at: tuple[int, int] = (0, 0)


@cache
def _locale(language: str) -> Locale:
    try:
        return Locale.parse(language)
    except (UnknownLocaleError, ValueError):
        return Locale("en")


def weekday_name(weekday: int, language: str) -> str:
    return _locale(language).days["format"]["wide"][weekday]


@cache
def _names(language: str) -> tuple[dict[str, int], dict[str, int]]:
    """The number of each name of a month, and of each of a weekday."""
    locale = _locale(language)
    lists = [locale.months[use][width] for use in ("format", "stand-alone") for width in ("wide", "abbreviated")]
    months = {name.rstrip("."): number for names in lists for number, name in names.items()}
    return months | {"Sept": 9}, {name: number for number, name in locale.days["format"]["wide"].items()}


@cache
def _pattern(language: str) -> re.Pattern[str]:
    months, weekdays = ("|".join(map(re.escape, sorted(names, key=len, reverse=True))) for names in _names(language))
    month, day = rf"(?:{months})\b", r"(?:[12]\d|3[01]|0?[1-9])"
    ordinal = r"(?:st|nd|rd|th|er|º)?"
    return re.compile(
        rf"(?<![\w$£€#.,/-])(?=\w)(?:(?P<weekday>{weekdays})\b(?: (?:morning|afternoon|evening|night))??)?"
        r"(?:(?(weekday),? (?:the |den |el )?)(?:"
        rf"(?P<month>{month})\.?,? (?P<day>{day}){ordinal}(?![\w:]|[,.]\d|[-–]\d)(?:,? (?P<year>{_YEAR})\b)?"
        rf"|(?P<day2>{day}){ordinal}\.? (?:of |de )?(?P<month2>{month})(?:\.?,? (?:de )?(?P<year2>{_YEAR})\b)?"
        rf"|(?P<digits>{_YEAR}-\d\d-\d\d|\d\d?[./]\d\d?[./]{_YEAR})"
        rf"|(?(weekday)(?!))(?:(?P<month3>{month})(?:\.?,? (?:of |de )?(?P<year3>{_YEAR})\b)?"
        rf"|(?P<year4>{_YEAR})(?![\w%]|[-–/,.]\d))))?",
        0 if language == "en" else re.IGNORECASE,
    )


@lru_cache(maxsize=8192)
def find_dates(text: str, language: str = "en") -> tuple[WrittenDate, ...]:
    months, weekdays = ({name.lower(): number for name, number in names.items()} for names in _names(language))
    dates = []
    for found in filter(lambda found: found[0], _pattern(language).finditer(text)):
        month, day = found["month"] or found["month2"] or found["month3"], found["day"] or found["day2"]
        year = found["year"] or found["year2"] or found["year3"] or found["year4"]
        if (
            month
            and not (day or year)
            and not (
                _BEFORE_A_MONTH.search(text[max(0, found.start() - 8) : found.start()])
                and not re.match(r" [A-Z\d]", text[found.end() :])
            )
        ):
            continue  # May and August are names too
        if not (month or year or found["digits"]) and re.match(r" [A-Z][a-z]", text[found.end() :]) and found.start():
            continue  # "the Sunday Times"
        when = When(int(year) if year else None, months[month.lower()] if month else None, int(day) if day else None)
        weekday = weekdays[found["weekday"].lower()] if found["weekday"] else None
        dates.append(
            WrittenDate(
                *found.span(), read_date(found["digits"]) if found["digits"] else when, weekday, found.span("weekday")
            )
        )
    return tuple(dates)
