"""When a photo was taken, in a style's words."""

import calendar
import datetime
import re

from babel import UnknownLocaleError
from babel.dates import format_date

from ...core.errors import NewscapError
from ..brief import Brief
from ..brief.days import read_date
from .house import Style

PREPOSITION = re.compile(r"(?:in|at|on|near|outside|inside|aboard|off|over|during|around|about|before|after) ")

_IN_FIGURES = re.compile(r"\d[\d./: -]*[./:-]\d+(?:[T ].*)?")
_RELATIVE = re.compile(r"(?:today|yesterday|last|this|earlier)\b", re.IGNORECASE)
_NO_DAY = re.compile(r"(?!\w+day\b)(?:[A-Za-z.]+,? )*(?:\d{4}s?|[A-Za-z]+)")


def is_file_photo(brief: Brief, style: Style) -> bool:
    """Whether it is much older than its story, even if it was taken on the last day that its date allows."""
    taken, published = read_date(brief.facts.date), brief.story_date
    if not (taken.year and published and 1 <= (month := taken.month or 12) <= 12):
        return False
    latest = taken.date or datetime.date(taken.year, month, calendar.monthrange(taken.year, month)[1])
    return (published - latest).days > style.file_after_days


def _formatted(date: datetime.date, pattern: str, style: Style) -> str:
    if style.months and "d" in pattern:
        pattern = pattern.replace("MMMM", f"'{style.months[date.month - 1]}'")
    try:
        return format_date(date, pattern, locale=style.locale)
    except (UnknownLocaleError, ValueError, KeyError) as error:
        raise NewscapError(f"style: a date cannot be written with its `locale` and `date` ({error})") from None


def date_in_words(brief: Brief, style: Style) -> str:
    """A whole date follows the style. Words that are less, such as "May 3" or "last week", stay as they were typed."""
    text, taken = brief.facts.date, read_date(brief.facts.date)
    if taken.date and not PREPOSITION.match(text):
        weekday = re.search(r"\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day", text, re.IGNORECASE)
        if weekday and weekday[0].title() != format_date(taken.date, "EEEE", locale="en"):
            raise NewscapError(f"date: {taken.date} was no {weekday[0].title()}; correct the day or the date")
        return _formatted(taken.date, style.file_date if is_file_photo(brief, style) else style.date, style)
    if not _IN_FIGURES.fullmatch(text) or re.fullmatch(
        r"\d{4}-(?:1[3-9]|[2-9]\d|\d{4})", text
    ):  # "2023-24" is a season
        return text
    if taken.year and taken.month and taken.month <= 12 and not taken.day:
        return _formatted(datetime.date(taken.year, taken.month, 1), "MMMM y", style)
    raise NewscapError(f"date: {text} is no date, or could be two; write it as 2024-05-03 or May 3, 2024")


def when(date: str) -> str:
    """A date in words, with its preposition."""
    if not date or PREPOSITION.match(date) or _RELATIVE.match(date):
        return date
    return f"in {date}" if _NO_DAY.fullmatch(date) else f"on {date}"
