"""A photo's facts as a caller hands them over."""

import datetime
from collections.abc import Mapping

from ..core.errors import NewscapError
from ..core.settings import suggestion
from ..core.story import Facts
from ..reading.corpus.source import one_line, tidy
from ..reading.photos.listed_facts import split_people

_KEYS = ["people", "place", "date", "credit", "note"]
_MOST_PEOPLE = 200
_MOST_CHARACTERS = 5000  # of each fact


def _text(key: str, value: object) -> str:
    if key == "date" and isinstance(value, datetime.date):
        return f"{value:%B} {value.day}, {value.year}"
    if not isinstance(value, str | None):
        raise NewscapError(f"{key}: give text, not {type(value).__name__}")
    if len(value or "") > _MOST_CHARACTERS:
        raise NewscapError(f"{key}: it has over {_MOST_CHARACTERS:,} characters")
    return one_line(tidy(value or ""))


def _people(value: object) -> tuple[str, ...]:
    names = split_people(value)[0] if isinstance(value, str) else value or ()
    if not isinstance(names, list | tuple):
        raise NewscapError("people: give a list of names, from left to right")
    if len(names) > _MOST_PEOPLE:
        raise NewscapError(f"people: give at most {_MOST_PEOPLE} names")
    return tuple(filter(None, (_text("people", name) for name in names)))


def given_facts(values: object) -> Facts:
    """From a Facts, a mapping with its five keys, or None."""
    if isinstance(values, Facts):
        return values
    if values is None:
        return Facts()
    if not isinstance(values, Mapping):
        raise NewscapError(f"a photo's facts are a mapping with the keys {', '.join(_KEYS)}")
    for key in values:
        if key not in _KEYS:
            raise NewscapError(f"there is no fact {key}; {suggestion(key, _KEYS)}")
    place, date, credit, note = (_text(key, values.get(key)) for key in _KEYS[1:])
    cleared = frozenset({"note"} if values.get("note") == "" else ())  # so that the file's description is not used
    return Facts(_people(values.get("people")), place, date, credit, note, cleared=cleared)
