"""What the route and the page share: the models, their workers, and reading a story and facts from a form."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ...core.errors import NewscapError
from ...core.story import Facts, Story
from ...reading.corpus.source import one_line
from ...reading.photos.listed_facts import split_people
from ..captioner import Caption, Captioner
from ..corrections import Corrections
from ..intake import read_story
from .forms import Form
from .guards import Worker

STORY_FIELDS = ("article", "headline")
FACT_FIELDS = ("place", "date", "credit", "note")  # and `people`, which may be repeated


@dataclass(frozen=True)
class Desk:
    captioners: Mapping[str, Captioner]  # by their labels; the first is the default
    style: str = "plain"  # for a request that names none
    corrections: Corrections | None = None
    model_work: Worker = field(default_factory=Worker)
    file_work: Worker = field(default_factory=Worker)  # so that a preview need not wait for a caption

    def label(self, form: Form) -> str:
        """Of the model that the form asks for."""
        label = form.text("model") or next(iter(self.captioners))
        if label not in self.captioners:
            raise NewscapError(f"`model` must be one of {', '.join(self.captioners)}")
        return label

    def caption(self, form: Form, photo: bytes, story: Story, facts: Facts) -> Caption:
        """By the form's model, in the form's style."""
        captioner, style = self.captioners[self.label(form)], form.text("style") or self.style
        (result,) = captioner.caption_batch([(photo, story, facts)], style=style, return_errors=True)
        if isinstance(result, NewscapError):
            raise result
        return result


def story_in(form: Form) -> Story:
    """From the article's text or file. It may be a headline alone."""
    return read_story(form.text_or_file("article"), form.text("headline") or None)


def facts_in(form: Form) -> Facts:
    """Those that the form gives."""
    place, date, credit, note = (one_line(form.text(name)) for name in FACT_FIELDS)
    facts = Facts((), place, date, credit, note)
    for text in form.texts("people"):
        names, is_doubtful = split_people(text)
        doubts = [f"The people were read as: {'; '.join(names)}. Semicolons between people leave no doubt."]
        facts = replace(
            facts, people=facts.people + names, warnings=(*facts.warnings, *(doubts if is_doubtful else []))
        )
    return facts
