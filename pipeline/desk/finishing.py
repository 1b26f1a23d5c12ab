"""From any writer's text to a `Caption`, with its claims, its names' sources and its warnings."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..core.story import Facts, Story
from ..language.brief import Brief, make_brief
from ..language.claims import Claim, check_claims
from ..language.notes import Discretion, heed
from .evidence import Name, names_and_warnings

_MOST_SUGGESTED = 4


@dataclass(frozen=True)
class Caption:
    caption: str
    names: list[Name]
    raw: str  # the model's output, as `evaluate` saves it
    alt_text: str = ""  # what can be seen, for a reader who cannot see it
    warnings: list[str] = field(default_factory=list)  # to read before the caption is printed
    claims: list[Claim] = field(default_factory=list)
    suggested_people: list[str] = field(default_factory=list)  # the story's, for a person to choose among
    instructions: list[str] = field(default_factory=list)  # to the desk, from the photo's file or its note

    def __str__(self) -> str:
        return self.caption


def _suggested_people(brief: Brief, discretion: Discretion) -> list[str]:
    """Those of whom the story speaks most. That does not show that they are in the photo."""
    if brief.facts.people or discretion.forbids_a_name:
        return []
    return [person.name for person in brief.people if " " in person.name][:_MOST_SUGGESTED]


def checked(
    text: str, story: Story, facts: Facts, *, raw: str = "", alt_text: str = "", warnings: Sequence[str] = ()
) -> Caption:
    """The text stays as it is, whoever wrote it. `warnings` are its writer's own."""
    brief, discretion = make_brief(story, facts), heed(facts)
    claims = check_claims(text, brief)
    quoted = " ".join(sentence.text for sentence in brief.sentences if raw and sentence.text[-40:] in text)
    names, doubts = names_and_warnings(text, brief, claims, quoted)
    return Caption(
        text,
        names,
        raw or text,
        alt_text,
        list(dict.fromkeys([*warnings, *facts.warnings, *doubts])),
        claims,
        _suggested_people(brief, discretion),
        list(discretion.instructions),
    )
