"""What a model family implements. It needs no torch, as a family may have no weights."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

from pydantic import Field

from pipeline.core.errors import NewscapError
from pipeline.core.files import Format
from pipeline.core.parts import parts
from pipeline.core.progress import track
from pipeline.core.records import Item, shuffle_photos
from pipeline.core.settings import Runtime, Section
from pipeline.core.tables import chunks
from pipeline.evaluation.support import NameCheck

MODEL = Format("model", 1)
MODEL_FILE = "model.json"
NO_INPUT = "split"  # fills an unused slot, as DVC has no optional dependencies
ARTICLE_CACHE, CAPTION_CACHE, PHOTO_CACHE = 0.45, 0.05, 0.5  # shares of `runtime.cache_mb`
_DECODING_BATCH = 32  # fixed: the batch's shape can change a result's last digits

ExampleT = TypeVar("ExampleT")
ExampleT_co = TypeVar("ExampleT_co", covariant=True)


class ModelSettings(Section):
    """An entry of `models`. `text`, `context` and `photos` name the folders under data/ that it reads."""

    family: str
    text: str
    context: str
    photos: list[str] = Field(min_length=1, max_length=2)
    start_from: str | None = Field(default=None, min_length=1)  # another model's folder

    @property
    def features(self) -> list[str]:
        return [slot for slot in self.photos if slot != NO_INPUT]

    @property
    def needs_grid(self) -> bool:
        return False

    @property
    def inputs(self) -> list[str]:
        return sorted({"split", self.text, self.context, *self.photos})

    @property
    def outside_folders(self) -> list[str]:
        """Those that training reads, and DVC does not see."""
        return [self.start_from] if self.start_from else []

    def check_files(self) -> None:
        """Raise a NewscapError if training would not find a file that these settings name."""
        if self.start_from and Path(self.start_from).resolve().is_relative_to(Path("models").resolve()):
            raise NewscapError("start_from: DVC rewrites models/, so copy that model's folder elsewhere first")
        if self.start_from and not Path(self.start_from, MODEL_FILE).is_file():
            raise NewscapError(f"start_from: {self.start_from} is not a model's folder, as it has no {MODEL_FILE}")


class SystemSettings(Section):
    """An entry of `systems`: a model, and how to get captions from it."""

    model: str
    shuffle_photos: bool = False
    repeats: int = Field(default=1, ge=1, le=100)  # scores are the mean over this many seeds

    @classmethod
    def defaults_for(cls, model: Any) -> dict[str, Any]:
        """For captioning with no system named, where a default would not suit this model."""
        return {}

    def check_model(self, model: Any) -> None:
        """Raise a ValueError if these settings do not suit the model's."""


class Examples(Protocol[ExampleT_co]):
    """The corpus as a family reads it."""

    def __getitem__(self, item: Item) -> ExampleT_co: ...

    def cost(self, item: Item) -> int:
        """What the example takes of a batch's budget: its tokens, or 1 where batches count photos."""


@dataclass(frozen=True)
class Run:
    """One training of one model."""

    name: str  # as in params.yaml: models.NAME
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

    @cached_property
    def name_check(self) -> NameCheck:
        return NameCheck(self.folder / "casing")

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

    def facts(self, name: str) -> dict[str, Any]:
        """Measurements that are saved with the scores of each system that uses the model."""
        return {}

    @abstractmethod
    def examples(self, data: Path, cache_mb: float, system: Any = None, seed: int = 0) -> Examples[ExampleT]:
        """For training, or as `system` reads them."""

    @abstractmethod
    def caption(self, examples: list[ExampleT], system: Any) -> list[str]: ...

    def evidence(self, example: ExampleT) -> dict[str, Any]:
        """What is saved beside an example's caption."""
        return {}

    def predict(
        self, items: list[Item], seed: int, *, system: Any, data: Path, cache_mb: float
    ) -> list[dict[str, Any]]:
        """Each item's `caption` and evidence. Decoded in batches of like length, returned in the order given."""
        examples = self.examples(data, cache_mb, system, seed)
        if system.shuffle_photos:
            items = shuffle_photos(items, seed)
        batches = list(chunks(sorted(items, key=examples.cost), _DECODING_BATCH))

        def decode(batch: list[Item]) -> list[dict[str, Any]]:
            inputs = [examples[item] for item in batch]
            captions = zip(inputs, self.caption(inputs, system), strict=True)
            return [{"caption": caption, **self.evidence(example)} for example, caption in captions]

        outputs: dict[Item, dict[str, Any]] = {}
        with parts("captions", seed) as done:
            for batch in track(batches, "Captioning", len(batches)):
                outputs.update(zip(batch, done.value(batch, partial(decode, batch)), strict=True))
        return [outputs[item] for item in items]
