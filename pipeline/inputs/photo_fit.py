"""How well any text fits the photo, in the eyes of the model's retriever."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np

from pipeline.core.errors import NewscapError
from pipeline.family.input import Input, Maker, Reader
from pipeline.inputs.features import Cells
from pipeline.inputs.ranking import features_of, load_saved_retriever
from pipeline.retrieval.pretrained import PretrainedRetriever

Fit = Callable[[list[str]], np.ndarray]  # from texts to their cosines with one photo


def _cosines(folder: Path, device: str) -> Callable[[np.ndarray, list[str]], np.ndarray]:
    retriever = cache(partial(load_saved_retriever, folder, device))  # training never asks for it

    def cosines(cells: np.ndarray, texts: list[str]) -> np.ndarray:
        judge = retriever()
        if not isinstance(judge, PretrainedRetriever):
            raise NewscapError("photo_weight needs a retriever with `method: pretrained`")
        return judge.fit(cells.mean(axis=0), texts)

    return cosines


@dataclass(frozen=True)
class PhotoFit(Input[Fit]):
    """It is declared beside `Ranking`, which puts the retriever into the folder."""

    retriever: str  # retrieve/NAME

    shows_photo = True
    needs_corpus = True

    @property
    def tables(self) -> tuple[str, ...]:
        return (self.retriever,)

    def reader(self, data: Path, folder: Path, cache_mb: float) -> Reader[Fit]:
        cells, cosines = Cells(features_of(folder)).reader(data, folder, cache_mb), _cosines(folder, "cpu")
        return lambda item: partial(cosines, cells(item))

    def maker(self, folder: Path, device: str) -> Maker[Fit]:
        cells, cosines = Cells(features_of(folder)), _cosines(folder, device)
        return lambda batch: [partial(cosines, each) for each in batch[cells]]
