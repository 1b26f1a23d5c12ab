"""Days of publication, from dates as sources write them and from articles' addresses."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from dateutil import parser

from ...core.errors import NewscapError

_IN_ADDRESS = re.compile(r"/((?:19|20)\d\d)/(\d\d?|[a-z]{3})/(\d\d?)/")
_WORD_OR_TIME = r"(?:[^\W\d]+|\d\d?:[\d:]+[apmAPM]*)[.,:]* "
_DAY_AND_MONTH = re.compile(rf"(?:{_WORD_OR_TIME}){{0,4}}(\d\d?)[-/. ]+(\d\d?)[-/. ]+\d{{2,4}}\b")  # in either order
_YEAR_AT_EITHER_END = re.compile(r"\d{6}|\d\d-\d\d-\d\d(?: .*)?")
_SPREADSHEET_DAYS = re.compile(r"(\d{5})(?:[.,]\d+)?")
_SPREADSHEET_ZERO = date(1899, 12, 30)
_UNIX_TIME = re.compile(r"(\d{9,10})(?:\d{3}|\.\d+)?")  # in seconds or milliseconds
_LONGEST = 100


def _parsed(text: str, day_first: bool) -> date | None:
    if found := _SPREADSHEET_DAYS.fullmatch(text):
        return _SPREADSHEET_ZERO + timedelta(int(found[1]))
    if (found := _UNIX_TIME.fullmatch(text)) and len(text) != len("YYYYMMDDhhmm"):
        return datetime.fromtimestamp(int(found[1]), UTC).date()
    text = re.sub(r"^(\d{4}):(\d\d):", r"\1-\2-", text)  # as a camera writes it
    day_first = day_first and bool(_DAY_AND_MONTH.match(text))  # or 2024-03-04 would be read as April
    with suppress(ValueError, OverflowError):
        # dateutil fills in what the text lacks, which shows if two defaults give two days.
        first, second = (
            parser.parse(text[:_LONGEST], default=default, dayfirst=day_first, ignoretz=True).date()
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
        return first if first == second else None
    return None


def date_in_address(url: str) -> str:
    """Many papers file an article under its day, as in /2015/03/12/. Empty if this one does not."""
    found = _IN_ADDRESS.search(url)
    day = _parsed("-".join(found.groups()), day_first=False) if found else None
    return day.isoformat() if day else ""


def _day_comes_first(written: Mapping[str, str]) -> bool:
    """In 03/04/2024. Only another date of the corpus, such as 25/04/2024, can tell."""
    examples: dict[str, str] = {}
    for article, text in written.items():
        if (found := _DAY_AND_MONTH.match(text)) and (first := int(found[1])) != (second := int(found[2])):
            order = "day" if first > 12 else "month" if second > 12 else "either"
            examples.setdefault(order, f"{text[:40]!r} of article {article}")
    if "day" in examples and "month" in examples:
        raise NewscapError(
            f"the date {examples['day']} starts with the day, but {examples['month']} with the month: "
            "write the dates as 2024-03-25"
        )
    if list(examples) == ["either"]:
        raise NewscapError(
            f"the date {examples['either']} may start with the day or the month, and no other date tells which: "
            "write the dates as 2024-03-25"
        )
    return "day" in examples


def read_days(written: Mapping[str, str]) -> dict[str, date]:
    """Each article's day, from its date as written. One with no whole date, such as "March 2024", is left out."""
    for article, text in written.items():
        if _YEAR_AT_EITHER_END.fullmatch(text):
            raise NewscapError(
                f"the date {text[:40]!r} of article {article} may start or end with the year: "
                "write the dates as 2024-03-25"
            )
    day_first = _day_comes_first(written)
    days = {text: _parsed(text, day_first) for text in set(written.values())}
    return {article: day for article, text in written.items() if (day := days[text])}
