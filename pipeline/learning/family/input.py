"""An input is one thing that a model reads, such as an article's pieces or a photo's features.

A stage computes it for the whole corpus and stores it in a table. For a new photo, the same function computes it in
memory. A family sees no difference: it asks a `Case` for the inputs that it declared.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from ...core.records import Item
from ...core.story import Photo, PhotoStorage, Story

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

NO_FOLDER = Path(os.devnull)  # the folder of a model that was built with no corpus
ARTICLE_CACHE, CAPTION_CACHE, PHOTO_CACHE = 0.45, 0.05, 0.5  # shares of `runtime.cache_mb`


class NewBatch(Protocol):
    """Photos that are in no corpus, each with its story."""

    stories: list[Story]
    photos: list[Photo]

    def __getitem__(self, wanted: "Input[T]") -> list[T]:
        """Another input, for each photo. It is computed once."""


Reader = Callable[[Item], T]
Maker = Callable[[NewBatch], list[T]]


class Input(ABC, Generic[T_co]):
    """Each kind is a frozen dataclass, so that equal inputs are read once. `folder` is always the model's."""

    shows_photo = False  # if so, evaluation also measures what showing the model another photo costs
    needs_corpus = False  # if so, it cannot be computed for a model that has no folder

    @property
    @abstractmethod
    def tables(self) -> tuple[str, ...]:
        """The folders under data/ that hold it. A model is trained again when one of them changes."""

    @property
    def files(self) -> tuple[str, ...]:
        """What `gather` puts into the model's folder."""
        return ()

    def gather(self, data: Path, folder: Path) -> None:
        """Copy into the model's folder whatever `maker` will need."""

    def photo_storage(self, folder: Path) -> PhotoStorage | None:
        """How a new photo must be scaled, if this input depends on it."""
        return None

    @abstractmethod
    def reader(self, data: Path, folder: Path, cache_mb: float) -> Reader[T_co]:
        """Looks it up for a photo of the corpus."""

    @abstractmethod
    def maker(self, folder: Path, device: str) -> Maker[T_co]:
        """Computes it for new photos."""


class Reference(Input[T]):
    """A form of the true caption. Only training reads it: whenever a caption is being written, it is blank."""

    @property
    @abstractmethod
    def blank(self) -> T: ...

    def maker(self, folder: Path, device: str) -> Maker[T]:
        return lambda batch: [self.blank for _ in batch.photos]
