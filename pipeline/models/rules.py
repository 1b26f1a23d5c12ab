"""The baselines that learn nothing: the headline, or the body's first sentence."""

from typing import Literal

from pydantic import Field

from ..language.text.annotate import AnnotatedArticle
from ..learning.family.cases import Case
from ..learning.family.model import Model
from ..learning.family.settings import ModelSettings, SystemSettings


class RulesSettings(ModelSettings):
    context: None = None
    photos: list[str] = Field(default_factory=list, max_length=0)
    start_from: None = None


class RulesSystem(SystemSettings):
    rule: Literal["lead", "headline"] = "lead"


class Rules(Model[RulesSettings, RulesSystem, AnnotatedArticle]):
    Settings = RulesSettings
    System = RulesSystem

    def example(self, case: Case) -> AnnotatedArticle:
        return case.article

    def caption(self, examples: list[AnnotatedArticle], system: RulesSystem) -> list[str]:
        if system.rule == "headline":
            return [article["headline"]["text"] for article in examples]
        return [article["sentences"][0]["text"] if article["sentences"] else "" for article in examples]


FAMILY = Rules
