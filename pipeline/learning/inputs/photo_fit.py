"""How well any text fits the photo, in the eyes of the model's retriever."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from ..family.input import Input, Maker, Reader
from ..retrieval.pretrained_retriever import PretrainedRetriever
from .photo_features import Cells
from .ranked_sentences import features_of, load_saved_retriever

Fit = Callable[[list[str]], np.ndarray]  # from texts to their cosines with one photo


def _fit_for(folder: Path, device: str) -> Callable[[np.ndarray], Fit | None]:
    """From a photo's cells to its Fit. VSE++ has none, as it reads templates and not plain text."""
    retriever = load_saved_retriever(folder, device)  # a pretrained one loads its weights at first use
    if not isinstance(retriever, PretrainedRetriever):
        return lambda cells: None
    return lambda cells: partial(retriever.fit, cells.mean(axis=0))


@dataclass(frozen=True)
class PhotoFit(Input[Fit | None]):
    """It is declared beside `Ranking`, which puts the retriever into the folder."""

    retriever: str  # retrieve/NAME

    shows_photo = True
    needs_corpus = True

    @property
    def tables(self) -> tuple[str, ...]:
        return (self.retriever,)

    def reader(self, data: Path, folder: Path, cache_mb: float) -> Reader[Fit | None]:
        cells, fit_for = Cells(features_of(folder)).reader(data, folder, cache_mb), _fit_for(folder, "cpu")
        return lambda item: fit_for(cells(item))

    def maker(self, folder: Path, device: str) -> Maker[Fit | None]:
        cells, fit_for = Cells(features_of(folder)), _fit_for(folder, device)
        return lambda batch: [fit_for(each) for each in batch[cells]]
