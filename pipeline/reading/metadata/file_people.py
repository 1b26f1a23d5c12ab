"""Kept only until its last importer has moved off it: `people_shown` now parts the names itself."""

from ...core.story import Facts


def with_people_apart(facts: Facts) -> Facts:
    return facts
