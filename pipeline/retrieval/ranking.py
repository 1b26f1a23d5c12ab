"""The stored rankings, and the choice of sentences that a model reads."""

from pathlib import Path
from random import Random
from typing import Literal

import pyarrow as pa

from pipeline.core.files import Format
from pipeline.core.records import Item
from pipeline.core.tables import Row, Table, TableSpec
from pipeline.retrieval.vse import Pairs, Retriever
from pipeline.text.lexicon import Lexicon
from pipeline.training.family import NO_INPUT
from pipeline.training.learner import HISTORY, HISTORY_FILE

RANKING = TableSpec(
    Format("ranking", 1), pa.schema({"photo_id": pa.string(), "order": pa.list_(pa.int32())}), group_rows=256
)

RECALL = Format("recall", 1)
RECALL_FILE = "recall.json"

Order = Literal["retrieved", "first", "random"]


def retriever_facts(facts: Row, context: str, model_folder: Path) -> Row:
    """A model's facts, with those of its retriever if it has one."""
    if context != NO_INPUT:
        name, folder = context.removeprefix("retrieve/"), model_folder / "retriever"
        facts["retrieval"] = {name: RECALL.read(folder / RECALL_FILE)["splits"]}
        facts["curves"][f"retrieve.{name}"] = HISTORY.read(folder / HISTORY_FILE)
    return facts


def unranked(order: Order, count: int, item: Item, seed: int) -> list[int]:
    """An order of `count` sentences that needs no retriever."""
    return Random(f"{seed} {item.photo_id}").sample(range(count), count) if order == "random" else list(range(count))


class Rankings:
    """Each photo's order of its article's sentences."""

    def __init__(self, data: Path, context: str, lexicon: Lexicon, order: Order, seed: int) -> None:
        self._data, self._folder, self._lexicon = data, data / context, lexicon
        self._order, self._seed = order, seed
        self._stored = Table(self._folder / "ranking", RANKING)
        self._live: tuple[Retriever, Pairs] | None = None

    def order(self, item: Item, sentences: list[list[int]]) -> list[int]:
        if self._order != "retrieved":
            return unranked(self._order, len(sentences), item, self._seed)
        if item.shown_id == item.photo_id:
            return self._stored[item.photo_id]["order"]
        # The stored ranking would tell a model that is shown another photo about the true one.
        if not self._live:
            retriever = Retriever.load(self._folder / "retriever", self._lexicon)
            self._live = retriever, Pairs(retriever.settings, self._data, cache_mb=64)
        retriever, pairs = self._live
        return retriever.rank([pairs.photo(item.shown_id)], sentences)[0]
