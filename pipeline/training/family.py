"""What a model family implements. It needs no torch, as a family may have no weights."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, Literal, Protocol, Self, TypeVar

from pydantic import Field

from pipeline.core.progress import track
from pipeline.core.records import Item, shuffle_photos
from pipeline.core.settings import Runtime, Section
from pipeline.core.tables import chunks

NO_INPUT = "split"  # fills an unused slot, as DVC has no optional dependencies
_DECODING_BATCH = 32  # fixed: the batch's shape can change a result's last digits

ExampleT = TypeVar("ExampleT")
ExampleT_co = TypeVar("ExampleT_co", covariant=True)


class ModelSettings(Section):
    """An entry of `models`. `text`, `context` and `photos` name the folders under data/ that it reads."""

    family: str
    text: str
    context: Literal["split"]
    photos: list[str] = Field(min_length=1, max_length=2)

    @property
    def features(self) -> list[str]:
        return [slot for slot in self.photos if slot != NO_INPUT]

    @property
    def needs_grid(self) -> bool:
        return False

    @property
    def inputs(self) -> list[str]:
        return sorted({"split", self.text, self.context, *self.photos})


class SystemSettings(Section):
    """An entry of `systems`: a model, and how to get captions from it."""

    model: str
    shuffle_photos: bool = False


class Examples(Protocol[ExampleT_co]):
    """The corpus as a family reads it."""

    def __getitem__(self, item: Item) -> ExampleT_co: ...

    def tokens(self, item: Item) -> int:
        """What the example takes of a batch. It must not read the photo, nor be less than 1."""


@dataclass(frozen=True)
class Run:
    """One training of one model."""

    name: str
    data: Path
    seed: int
    runtime: Runtime
    checkpoint: Path


class Model(ABC, Generic[ExampleT]):
    """A family. A model is always built from its folder, so that the folder is all that it needs."""

    Settings: ClassVar[type[ModelSettings]]
    System: ClassVar[type[SystemSettings]]

    def __init__(self, settings: Any, folder: Path) -> None:
        self.settings, self.folder = settings, folder

    @classmethod
    def gather(cls, settings: Any, data: Path, folder: Path) -> None:
        """Before training, put into the model's folder whatever `__init__` reads."""

    @classmethod
    def untrained(cls, settings: Any, folder: Path, seed: int) -> Self:
        return cls(settings, folder)

    def fit(self, run: Run) -> None:
        """Learn, and save what was learnt in the folder."""

    def restore(self, runtime: Runtime) -> None:
        """Load what `fit` saved."""

    @abstractmethod
    def examples(self, data: Path, cache_mb: float) -> Examples[ExampleT]: ...

    @abstractmethod
    def caption(self, examples: list[ExampleT], system: Any) -> list[str]: ...

    def caption_items(self, items: list[Item], examples: Examples[ExampleT], system: Any, seed: int) -> list[str]:
        """In batches of like length, returned in the order given."""
        if system.shuffle_photos:
            items = shuffle_photos(items, seed)
        batches = list(chunks(sorted(items, key=examples.tokens), _DECODING_BATCH))
        captions: dict[Item, str] = {}
        for batch in track(batches, "Captioning", len(batches)):
            captions.update(zip(batch, self.caption([examples[item] for item in batch], system), strict=True))
        return [captions[item] for item in items]
