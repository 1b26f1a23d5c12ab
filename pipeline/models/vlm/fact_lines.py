"""A photo's facts as the prompt spells them."""

from contextlib import suppress
from datetime import datetime

from ...core.story import Facts


def _date_in_words(date: str) -> str:
    """2024-05-03 becomes "May 3, 2024". Models were trained on this spelling, so it follows no desk's style."""
    with suppress(ValueError):
        taken = datetime.fromisoformat(date)
        return f"{taken:%B} {taken.day}, {taken.year}"
    return date


def fact_lines(facts: Facts) -> list[str]:
    """Without the credit, which is no part of a caption's sentence. Grounding allows a date only as it stands here."""
    date = _date_in_words(facts.date)
    known = {"Shown": ", ".join(facts.people), "Place": facts.place, "Date": date, "Note": facts.note}
    return [f"{label}: {value}" for label, value in known.items() if value]
