"""Several people whom a photographer typed into one item of a photo's Person Shown."""

from dataclasses import replace

from ...core.story import Facts
from ..photos.listed_facts import split_people
from .faces import ORDER_UNKNOWN


def with_people_apart(facts: Facts) -> Facts:
    """Reads "Ann Lee, Tom Ray" as a sheet's cell is read. Such a list says nothing of who stands where."""
    people = tuple(dict.fromkeys(name for item in facts.people for name in split_people(item)[0] or [item]))
    if people == facts.people:
        return facts
    return replace(
        facts, people=people, is_order_known=False, warnings=tuple(dict.fromkeys([*facts.warnings, ORDER_UNKNOWN]))
    )
