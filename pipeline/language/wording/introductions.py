"""Saying who the photo's people are: by the name that the facts give, and the role that the story or a roster does."""

import re

from ..brief import Brief, Person
from ..style import Style
from ..style.filling import listed
from .grammar import GRAVE

_LONGEST_ROLE = 13  # words
_LONGEST_TITLE_IN_A_GROUP = 4
_MOST_WITH_TITLES = 6  # people
_SHIRT_NUMBER = re.compile(r"(.*?) ?\bNo\. (\w+)")


def introduction(name: str, person: Person, in_a_group: bool = False) -> tuple[str, str]:
    """The name with any title before it, and the description that follows it between commas."""
    roles = [role for role in person.roles if len(role.text.split()) <= _LONGEST_ROLE and not GRAVE.search(role.text)]
    if roles and not roles[0].sentence and (shirt := _SHIRT_NUMBER.fullmatch(roles[0].text)):
        return f"{shirt[1]} {name} ({shirt[2]})".strip(), ""
    if in_a_group:
        roles = [role for role in roles if role.is_title and len(role.text.split()) <= _LONGEST_TITLE_IN_A_GROUP]
    # The user may have typed a role with the name.
    if not roles or "," in name or any(role.head.lower() in name.lower().split()[:-1] for role in roles):
        return name, ""
    first = roles[0]
    if not first.is_title:
        return name, first.text
    says_little = first.text.endswith(".") and " " not in first.text  # "Dr."
    more = next((role.text for role in roles if not role.is_title), "") if says_little else ""
    return f"{first.text} {name}", more


def _in_commas(name: str, description: str) -> str:
    return f"{name}, {description}," if description else name


def as_subject(brief: Brief, style: Style) -> str:
    """All the photo's people, with who stands where if that is known. It may end in a comma."""
    names, count = brief.facts.people, len(brief.facts.people)
    people = [introduction(name, person, count > 2) for name, person in zip(names, brief.shown, strict=True)]
    if count > 2:
        everyone = listed(names if count > _MOST_WITH_TITLES else [name for name, _ in people])
        return style.more_people.replace("{people}", everyone) if brief.facts.is_order_known else everyone
    if count == 1 or not brief.facts.is_order_known:
        return listed([_in_commas(*person) for person in people])
    (first, description), second = people
    opening, _, closing = style.two_people.partition("{second}")
    if description:  # it follows the "left"
        opening = re.sub(r",? (\w+ )$", lambda link: f", {description}, {link[1]}", opening)
    return opening.replace("{first}", first) + _in_commas(*second) + closing
