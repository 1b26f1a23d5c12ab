"""An article's sentences in the order of their relevance to the photo."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

from ...core.files import copy
from ...core.records import Item
from ...core.story import PhotoStorage
from ...core.tables import Table
from ..family.cases import Case
from ..family.folder import RETRIEVER_FOLDER
from ..family.input import Input, Maker, NewBatch, Reader
from ..family.story_inputs import ARTICLE
from ..features.feature_sets import backbone_details, recorded_storage
from ..retrieval.methods import load_retriever, saved_settings
from ..retrieval.ranking import RANKING, RETRIEVER_FILE, Ranker, Sentences
from .photo_features import Cells
from .text_templates import LEXICON_FOLDER, TEMPLATES

_CACHE_MB = 64


def features_of(folder: Path) -> str:
    """The name of those that a model's retriever sees."""
    return saved_settings(folder / RETRIEVER_FOLDER).photos


def load_saved_retriever(folder: Path, device: str, output: Path | None = None) -> Ranker:
    return load_retriever(folder / RETRIEVER_FOLDER, folder / LEXICON_FOLDER, device, output)


@dataclass(frozen=True)
class Ranking(Input[list[int]]):
    """Indices into the sentences of TEMPLATES, the most relevant first."""

    retriever: str  # retrieve/NAME

    shows_photo = True
    needs_corpus = True
    files = (*TEMPLATES.files, f"{RETRIEVER_FOLDER}/{RETRIEVER_FILE}")

    @property
    def tables(self) -> tuple[str, ...]:
        return (*TEMPLATES.tables, self.retriever)

    def gather(self, data: Path, folder: Path) -> None:
        TEMPLATES.gather(data, folder)
        copy(data / self.retriever / RETRIEVER_FOLDER, folder / RETRIEVER_FOLDER)

    def photo_storage(self, folder: Path) -> PhotoStorage:
        return recorded_storage(backbone_details(folder / RETRIEVER_FOLDER / features_of(folder)))

    def reader(self, data: Path, folder: Path, cache_mb: float) -> Reader[list[int]]:
        stored = Table(data / self.retriever / "ranking", RANKING)
        cells = Cells(features_of(folder)).reader(data, folder, _CACHE_MB)
        article, templates = ARTICLE.reader(data, folder, _CACHE_MB), TEMPLATES.reader(data, folder, _CACHE_MB)
        retriever = cache(lambda: load_saved_retriever(folder, "cpu", data / self.retriever))

        def read(item: Item) -> list[int]:
            if item.shown_id == item.photo_id:
                return stored[item.photo_id]["order"]
            # The stored ranking would tell a model that is shown another photo about the true one.
            return retriever().order([cells(item).mean(axis=0)], Sentences(article(item), templates(item)))[0]

        return read

    def maker(self, folder: Path, device: str) -> Maker[list[int]]:
        retriever, features = load_saved_retriever(folder, device), Cells(features_of(folder))

        def make(batch: NewBatch) -> list[list[int]]:
            orders: dict[int, list[int]] = {}
            for story in dict.fromkeys(batch.stories):  # its sentences are read once for all its photos
                places = [place for place, each in enumerate(batch.stories) if each == story]
                photos = [batch[features][place].mean(axis=0) for place in places]
                sentences = Sentences(batch[ARTICLE][places[0]], batch[TEMPLATES][places[0]])
                orders.update(zip(places, retriever.order(photos, sentences), strict=True))
            return [orders[place] for place in sorted(orders)]

        return make


def ordered_sentences(case: Case, retriever: str | None, count: int) -> list[int]:
    """The indices of `count` sentences, in the order that the case's system asks for."""
    if case.order == "random":
        return Random(case.seed).sample(range(count), count)
    if case.order == "retrieved" and retriever:
        return case[Ranking(retriever)]
    return list(range(count))
