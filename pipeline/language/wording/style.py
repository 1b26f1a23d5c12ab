"""A style is a template: `{field}` is filled in, and `[a group]` is left out unless all its fields are known."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from ...core.errors import NewscapError
from ...core.settings import suggestion
from ...core.story import Facts
from ..text.annotate import AnnotatedArticle
from .context import context_sentence
from .people import holds
from .scene import listed

STYLES = {
    "plain": "[{topic} — ]{scene}[ {where}][ {when}].",
    "wire": "{scene}[ {where}][ {when}].[ {context}][ ({credit})]",
}
FIELDS = ("scene", "where", "when", "context", "topic", "headline", "people", "place", "date", "credit")
_FACT_OF_FIELD = {"where": "place", "place": "place", "when": "date", "date": "date", "credit": "credit"}
_LONGEST_TEMPLATE = 2000

_FIELD = re.compile(r"\{(\w*)\}")
_PART = re.compile(r"\[([^\[\]]*\{\w+\}[^\[\]]*)\]|\{(\w+)\}")  # a group, or a field outside one
_PREPOSITION = re.compile(r"(?:in|at|on|near|outside|inside|aboard|off|over|during|around|before|after) ")
_VENUE = re.compile(
    r"^\d|\b(?:Airport|Arena|Base|Cent(?:er|re)|Church|College|Court|Hall|Hospital|Hotel|House|Library|Museum|Office"
    r"|Palace|School|Stadium|Station|Theat(?:er|re)|University|Zoo)\b",
    re.IGNORECASE,
)
_RELATIVE_DATE = re.compile(r"(?:today|yesterday|last|this|earlier)\b", re.IGNORECASE)
_NO_DAY = re.compile(r"(?!\w+day\b)(?:[A-Za-z.]+,? )*(?:\d{4}(?:-\d\d)?|[A-Za-z]+)")


def date_in_words(date: str) -> str:
    """2024-05-03 becomes "May 3, 2024". Any other spelling stays."""
    with suppress(ValueError):
        taken = datetime.fromisoformat(date)
        return f"{taken:%B} {taken.day}, {taken.year}"
    return date


def written_date(facts: Facts) -> str:
    """A date that was typed stays as it is spelled. A camera's is put into words."""
    return date_in_words(facts.date) if "date" in facts.from_metadata else facts.date


def _where(place: str) -> str:
    if not place or _PREPOSITION.match(place):
        return place
    return f"at {place}" if _VENUE.search(place.split(",")[0]) else f"in {place}"


def _when(date: str) -> str:
    if not date or _PREPOSITION.match(date) or _RELATIVE_DATE.match(date):
        return date
    return f"in {date}" if _NO_DAY.fullmatch(date) else f"on {date}"


@dataclass(frozen=True)
class Style:
    template: str

    @classmethod
    def parse(cls, style: str | None) -> Self:
        """From a style's name or a template."""
        if style is not None and not isinstance(style, str):
            raise NewscapError(f"style: give {' or '.join(STYLES)}, or a template as text")
        template = " ".join((style or "").split()) or "plain"
        template = STYLES.get(template.lower(), template)
        fields = _FIELD.findall(template)
        if len(template) > _LONGEST_TEMPLATE:
            raise NewscapError(f"style: a template may have {_LONGEST_TEMPLATE:,} characters")
        if not fields:
            advice = suggestion(template, list(STYLES))
            raise NewscapError(f"style: there is no style {template}; {advice} (a template has a field, as {{scene}})")
        for field in fields:
            if field not in FIELDS:
                raise NewscapError(f"style: there is no field {{{field}}}; {suggestion(field, list(FIELDS))}")
        if re.search(r"[{}]", _FIELD.sub("", template)):
            raise NewscapError("style: a brace is out of place; write a field as {scene}")
        return cls(template)

    @property
    def is_plain(self) -> bool:
        return self.template == STYLES["plain"]

    def missing(self, facts: Facts) -> list[str]:
        """The facts that it has room for and that are unknown. The plain style asks for none."""
        fields = [] if self.is_plain else _FIELD.findall(self.template)
        wanted = dict.fromkeys(_FACT_OF_FIELD[field] for field in fields if field in _FACT_OF_FIELD)
        return [fact for fact in wanted if not getattr(facts, fact)]

    def write(self, scene: str, topic: str, facts: Facts, article: AnnotatedArticle) -> str:
        date = written_date(facts)
        values = {
            "scene": scene,
            "topic": topic,
            "headline": article["headline"]["text"],
            "people": listed(facts.people),
            "place": facts.place,
            "date": date,
            "credit": facts.credit,
            # A note may have said these already.
            "where": "" if holds(scene, facts.place) else _where(facts.place),
            "when": "" if holds(scene, date) else _when(date),
            "context": context_sentence(article, facts.people) if "{context}" in self.template else "",
        }
        if values["context"].rstrip(".") == scene:
            values["context"] = ""
        text = " ".join(_PART.sub(lambda part: _filled(part, values), self.template).split())
        if "," in values["where"] and values["when"]:  # "in Dayton, Ohio, on May 3"
            text = text.replace(f"{values['where']} {values['when']}", f"{values['where']}, {values['when']}")
        text = re.sub(r"(?<!\.)([.!?][\"”]?)\.(?= |$)", r"\1", text)  # as after "D.C."
        return re.sub(r" ([.,])(?= |$)", r"\1", text)


def _filled(part: re.Match[str], values: Mapping[str, str]) -> str:
    group, field = part.groups()
    if field:
        return values[field]
    is_known = all(values[name] for name in _FIELD.findall(group))
    return _FIELD.sub(lambda found: values[found[1]], group) if is_known else ""
