"""From a scene, the facts and the story to the caption in a desk's style."""

from ..brief import Brief
from ..notes import Discretion
from ..style import Style
from ..style.filling import Parts, fill
from .context import MOST_WORDS, context_sentence, safe_headline, story_line
from .finished_captions import is_finished, kept_caption
from .rough_notes import from_rough_note
from .scene import Scene, from_sight
from .sight import Sight

NOTE_OF_OTHERS = "The photo's earlier caption is of other people than those given, so it was not used."

_CAPTION_WORDS = 58  # an editor would cut a longer one


def scene_of(sight: Sight, brief: Brief, style: Style) -> Scene:
    """From the best source that there is: a finished caption, the photographer's rough words, or what was seen."""
    note = brief.facts.note
    if not note:
        return Scene(from_sight(sight, brief, style))
    if not is_finished(note):
        return from_rough_note(note, sight, brief, style)
    kept = kept_caption(note, brief, style)
    return kept or Scene(from_sight(sight, brief, style), warnings=[NOTE_OF_OTHERS])


def compose(scene: Scene, has_people: bool, brief: Brief, style: Style, discretion: Discretion) -> str:
    """`has_people` says whether the photo may show someone, named or not."""
    facts, has_people = brief.facts, has_people or bool(brief.facts.people)
    # Of someone who may not be named, the story's words could say who they are.
    topic = "" if discretion.forbids_a_name else safe_headline(brief, has_people)

    def filled(context: str) -> str:
        parts = Parts(scene.text, context, topic, bool(scene.more), scene.said, scene.credit)
        return fill(parts, brief, style)

    has_no_facts = not (facts.people or facts.note)
    wants_context = "context" in style.fields and (style.context == "always" or has_no_facts)
    if scene.more or not wants_context or discretion.forbids_a_name or (scene.is_finished and "scene" in style.fields):
        return filled(scene.more)
    room = min(MOST_WORDS, _CAPTION_WORDS - len(filled("").split()))
    context = context_sentence(brief, scene.text, has_people, room)
    if not context and has_no_facts and not style.fields & {"topic", "headline"}:
        context = story_line(brief, has_people)
    return filled(context)
