"""The baselines that learn nothing: the headline, or the body's first sentence."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from pipeline.core.records import Item
from pipeline.core.tables import Row, Table
from pipeline.text.annotate import ARTICLE_ANNOTATIONS
from pipeline.training.family import Model, ModelSettings, SystemSettings


class RulesSettings(ModelSettings):
    text: Literal["annotate"]
    context: Literal["split"]
    photos: list[Literal["split"]] = Field(min_length=1, max_length=1)  # type: ignore[assignment]
    start_from: None = None


class RulesSystem(SystemSettings):
    rule: Literal["lead", "headline"] = "lead"


class Articles:
    def __init__(self, data: Path) -> None:
        self._table = Table(data / "annotate" / "articles", ARTICLE_ANNOTATIONS)

    def __getitem__(self, item: Item) -> Row:
        return self._table[item.article_id]

    def cost(self, item: Item) -> int:
        return 1


class Rules(Model[Row]):
    Settings = RulesSettings
    System = RulesSystem

    def examples(self, data: Path, cache_mb: float, system: object = None, seed: int = 0) -> Articles:
        return Articles(data)

    def caption(self, examples: list[Row], system: RulesSystem) -> list[str]:
        if system.rule == "headline":
            return [article["headline"]["text"] for article in examples]
        return [article["sentences"][0]["text"] if article["sentences"] else "" for article in examples]


FAMILY = Rules
