"""A trained model writes a bare sentence. This adds the photo's facts to it, in a desk's style."""

from dataclasses import replace

from ..core.story import Story
from ..language.brief import Brief, make_brief
from ..language.brief.parsing import parse
from ..language.notes import Discretion
from ..language.style import Style
from ..language.wording.composing import compose, scene_of
from ..language.wording.finished_captions import kept_caption, without_cleared
from ..language.wording.grammar import capitalised, means_people
from ..language.wording.people_in_text import is_given, people_named, replaced
from ..language.wording.scene import Scene, pictured
from ..language.wording.sight import Sight
from ..learning.family.model import Draft


def _scene(sentence: str, brief: Brief, style: Style) -> Scene:
    """A note that makes a sentence counts before the model's."""
    noted = scene_of(Sight(), brief, style) if brief.facts.note else Scene("")
    if noted.text and not noted.warnings:
        return noted
    # The model guessed its place and its date, so any fact corrects them.
    typed = replace(brief, facts=replace(brief.facts, from_metadata=frozenset()))
    own = kept_caption(sentence, typed, style) or Scene(pictured(brief, style))
    return replace(own, warnings=noted.warnings)


def restyled(sentence: str, story: Story, discretion: Discretion, style: Style) -> Draft:
    """With no facts and in the plain style, the sentence is the caption."""
    facts = discretion.facts
    if style.is_plain and not any([facts.people, facts.place, facts.date, facts.note, discretion.forbids_a_name]):
        return Draft(sentence, alt_text=sentence)
    brief = make_brief(story, replace(facts, people=(*facts.people, *discretion.withheld)))
    named = people_named(parse(sentence), brief) if facts.people or discretion.forbids_a_name else []
    brief = make_brief(story, replace(facts, note=without_cleared(make_brief(story, facts))))
    guessed = [each for each in named if not is_given(each.name, brief)]
    scene = _scene(capitalised(replaced(sentence, guessed, "a person")), brief, style)
    scene = replace(scene, is_finished=scene.is_finished or style.context != "always")
    has_people = bool(people_named(parse(sentence), brief)) or any(map(means_people, parse(sentence)))
    doubt = "The model wrote its sentence of {}: check that it is true of this photo."
    warnings = [] if discretion.forbids_a_name else [doubt.format(each.name) for each in guessed]
    return Draft(
        compose(scene, has_people, brief, style, discretion),
        alt_text=capitalised(replaced(sentence, named, "a person")),
        warnings=[*warnings, *scene.warnings],
    )
