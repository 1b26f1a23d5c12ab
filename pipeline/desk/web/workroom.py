"""What the route and the page share: the models, their workers, and reading a story and facts from a form."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

from ...core.errors import NewscapError
from ...core.story import Facts, Story
from ...reading.corpus.source import one_line
from ...reading.photos.listed_facts import split_people
from ..captioner import Caption, Captioner
from ..corrections import Corrections
from ..intake import read_story
from ..roster import Roster
from .forms import Form
from .guards import Worker

STORY_FIELDS = ("article", "headline", "published")
FACT_FIELDS = ("place", "date", "credit", "note")  # and `people`, which may be repeated

_read_roster = lru_cache(maxsize=2)(Roster.read)  # the page sends the same one with every request


@dataclass(frozen=True)
class Desk:
    captioners: Mapping[str, Captioner]  # by their labels; the first is the default
    style: str = "plain"  # this and the next two are for a request that has none of its own
    language: str | None = None
    roster: Roster = field(default_factory=Roster)
    credit: str = ""  # for a photo that has none
    examples: tuple[str, ...] = ()
    corrections: Corrections | None = None
    # Three queues, so that neither a preview nor the check of what is being typed waits for a caption.
    model_work: Worker = field(default_factory=Worker)
    check_work: Worker = field(default_factory=Worker)
    file_work: Worker = field(default_factory=Worker)

    def label(self, form: Form) -> str:
        """Of the model that the form asks for."""
        label = form.text("model") or next(iter(self.captioners))
        if label not in self.captioners:
            raise NewscapError(f"`model` must be one of {', '.join(self.captioners)}")
        return label

    def roster_for(self, form: Form) -> Roster:
        return _read_roster(form.file("roster")) if form.has("roster") else self.roster

    def caption(self, form: Form, photo: bytes, story: Story, facts: Facts) -> Caption:
        """By the form's model, in the form's style and language."""
        (result,) = self.captioners[self.label(form)].caption_batch(
            [(photo, story, facts)],
            style=form.text("style") or self.style,
            language=form.text("language") or self.language,
            examples=self.examples,
            return_errors=True,
        )
        if isinstance(result, NewscapError):
            raise result
        return result


def story_in(form: Form, prefix: str = "") -> Story:
    """From the article's text or file. It may be a headline alone."""
    story = read_story(form.text_or_file(f"{prefix}article"), form.text(f"{prefix}headline") or None)
    return replace(story, date=form.text("published") or story.date)


def typed_facts(people: list[str], texts: Mapping[str, str]) -> Facts:
    """From fields as a person fills them in. Each of `people` may hold several names."""
    place, date, credit, note, instructions = (one_line(texts.get(name, "")) for name in (*FACT_FIELDS, "instructions"))
    facts = Facts((), place, date, credit, note, instructions=instructions)
    for text in people:
        names, is_doubtful = split_people(text)
        doubts = [f"The people were read as: {'; '.join(names)}. Semicolons between people leave no doubt."]
        facts = replace(
            facts, people=facts.people + names, warnings=(*facts.warnings, *(doubts if is_doubtful else []))
        )
    return facts


def facts_in(form: Form) -> Facts:
    """Those that the form gives."""
    return typed_facts(form.texts("people"), {name: form.text(name) for name in (*FACT_FIELDS, "instructions")})
