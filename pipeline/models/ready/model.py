"""The family `ready`: select the story's terms, draft several descriptions, verify them, choose, and compose."""

from functools import partial
from typing import TYPE_CHECKING

from ...core.errors import NewscapError
from ...core.hub_files import model_folder
from ...core.resources import cache_folder
from ...core.settings import Runtime
from ...learning.family.cases import Case
from ...learning.family.input import NO_FOLDER
from ...learning.family.model import Draft, Model
from ...learning.inputs.photo_facts import FACTS
from . import questions
from .composing import Answers, Assignment, compose
from .endpoint import Endpoint
from .naming import may_read_a_name
from .settings import ReadySettings, ReadySystem
from .terms import story_terms

if TYPE_CHECKING:
    from torch import Tensor

_HINTS = 2
_LEAST_FIT = -7.0  # the matcher's log odds, below which a term is no hint


def _questions(job: Assignment, prompted: str, system: ReadySystem) -> list[str]:
    looks_for_name = system.name_people and not job.facts.people and may_read_a_name(job.article)
    return [prompted, *questions.UNPROMPTED, *([questions.READ_A_NAME] if looks_for_name else [])]


def _answers(texts: list[str]) -> Answers:
    described = 1 + len(questions.UNPROMPTED)
    return Answers(texts[0], texts[1:described], " ".join(texts[described:]))


class Ready(Model[ReadySettings, ReadySystem, Assignment]):
    Settings = ReadySettings
    System = ReadySystem

    def restore(self, runtime: Runtime) -> None:
        settings = self.settings
        if settings.endpoint:
            cache = None if self.folder == NO_FOLDER else cache_folder() / "answers"
            self._server = Endpoint(settings.endpoint, settings.describer, settings.requests_at_once, cache)
            return
        # These import torch, which a model behind a server is spared.
        from ...core.devices import choose_device
        from .describer import load_describer
        from .matcher import load_matcher

        device = choose_device(runtime.device)
        model_folder(settings.describer)  # so that a mistyped name costs no other download
        self.matcher = load_matcher(settings.matcher, device, settings.precision)
        self.describer = load_describer(settings.describer, device, settings.precision)

    def example(self, case: Case) -> Assignment:
        return Assignment(case[self.settings.pixels], case[FACTS], case.story, case.article)

    def caption(self, examples: list[Assignment], system: ReadySystem) -> list[Draft]:
        return self._from_server(examples, system) if self.settings.endpoint else self._from_here(examples, system)

    def _from_here(self, jobs: list[Assignment], system: ReadySystem) -> list[Draft]:
        articles = {job.story: job.article for job in jobs}
        terms = {story: story_terms(article) for story, article in articles.items()}
        seen = [self.matcher.see(job.photo) for job in jobs]
        hints = [self._hints(photo, terms[job.story]) for job, photo in zip(jobs, seen, strict=True)]
        asked = [_questions(job, questions.with_hints(each), system) for job, each in zip(jobs, hints, strict=True)]
        answered = self.describer.answers([job.photo for job in jobs], asked)
        return [
            compose(job, _answers(texts), partial(self._best, photo), system)
            for job, texts, photo in zip(jobs, answered, seen, strict=True)
        ]

    def _hints(self, photo: "Tensor", terms: list[str]) -> list[str]:
        fits = self.matcher.fits(photo, terms)
        return [term for term in sorted(fits, key=fits.__getitem__, reverse=True)[:_HINTS] if fits[term] > _LEAST_FIT]

    def _best(self, photo: "Tensor", descriptions: list[str]) -> str:
        if len(descriptions) == 1:
            return descriptions[0]
        return max(descriptions, key=self.matcher.fits(photo, descriptions).__getitem__)

    def _from_server(self, jobs: list[Assignment], system: ReadySystem) -> list[Draft]:
        """With no matcher to ask, the description of which most was borne out is chosen."""
        asked = [_questions(job, questions.with_story(job.story), system) for job in jobs]
        answered = self._server.answers([job.photo for job in jobs], asked)
        return [
            Draft(failure=str(texts))
            if isinstance(texts, NewscapError)
            else compose(job, _answers(texts), partial(max, key=len), system)
            for job, texts in zip(jobs, answered, strict=True)
        ]
