"""Writing with a small model, which only says what is seen. It never reads the story, so no story can instruct it."""

import re
from collections.abc import Sequence

from ...core.errors import NewscapError
from ...language.style import Style
from ...language.wording.composing import compose, scene_of
from ...language.wording.context import context_sentence, story_line
from ...language.wording.scene import Scene
from ...language.wording.sight import Description, alt_text, what_is_seen
from ...learning.family.model import Draft
from .assignment import Assignment

QUESTIONS = (
    "Provide a one-sentence caption for the provided image.",
    "What is happening in this photo? Answer in one short sentence.",
    "How many people are in this photo? Answer with a number.",
)


def check_language(job: Assignment, asked: str | None) -> None:
    """Before the model's seconds of work."""
    if not re.fullmatch(r"en(?:glish)?(?:[-_]\w+)?", asked or job.brief.language, re.IGNORECASE):
        what = f"in {asked}" if asked else f"the story's language ({job.brief.language})"
        raise NewscapError(f"the small model writes only English, not {what}: name a large one with --endpoint")
    if job.brief.language != "en":
        raise NewscapError("the small model cannot translate the story: name a large one with --endpoint")


def _story_alone(job: Assignment, has_people: bool) -> Scene:
    """A photo's place and date belong to no sentence of the story, so they get one of their own."""
    facts = job.brief.facts
    if facts.place or facts.date:
        return Scene("A view")
    return Scene(context_sentence(job.brief, "", has_people) or story_line(job.brief, has_people), is_finished=True)


def write_from_answers(job: Assignment, answers: Sequence[Description], style: Style) -> Draft:
    """`answers` are those to QUESTIONS."""
    *descriptions, count = answers
    number = re.match(r"\d+", count.text)
    people, facts = int(number[0]) if number else None, job.brief.facts
    sight, described = what_is_seen(descriptions, people, job.brief), alt_text(descriptions, people, job.brief)
    scene = scene_of(sight, job.brief, style)
    warnings = list(scene.warnings)
    says_nothing = len(scene.text.split()) <= 2 and not (sight.verb or facts.people or facts.note)  # "A sign"
    if says_nothing and any(each.text for each in descriptions) and not job.discretion.forbids_a_name:
        scene = _story_alone(job, sight.has_people)
        warnings.append("Nothing that the model saw can be trusted, so the caption does not say what is shown.")
    if not scene.text:
        raise NewscapError("the model gave no description that can be trusted: add a note on what the photo shows")
    caption = compose(scene, sight.has_people, job.brief, style, job.discretion)
    if not (facts.people or facts.note or job.discretion.forbids_a_name):
        missing = "who is shown" if sight.has_people else "what it shows, in a note"
        warnings.append(f"The photo has no facts, so the caption says little. Say {missing}.")
    if not described:
        warnings.append("The model gave no description that can be trusted, so there is no alt text.")
    return Draft(caption, alt_text=described, warnings=warnings)
