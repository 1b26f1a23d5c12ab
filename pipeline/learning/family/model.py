"""The contract that every family meets, whether it learns, follows a rule or asks a server."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Generic, Self, TypeVar

from ...core.errors import NewscapError
from ...core.settings import Runtime
from ...language.names.support import NameCheck
from .cases import Case
from .input import NO_FOLDER
from .settings import ModelSettings, SystemSettings
from .story_inputs import load_name_check

SettingsT = TypeVar("SettingsT", bound=ModelSettings)
SystemT = TypeVar("SystemT", bound=SystemSettings)
ExampleT = TypeVar("ExampleT")


@dataclass(frozen=True)
class Draft:
    """What a model wrote for one photo, or why it could not."""

    caption: str = ""
    sentences: list[int] | None = None  # those that a retriever chose; 0 is the headline, 1 the body's first
    failure: str | None = None
    stops_batch: bool | None = None  # every other photo would fail in the same way
    alt_text: str | None = None
    warnings: list[str] | None = None


@dataclass(frozen=True)
class Run:
    """One training of one model."""

    name: str  # as in params.yaml: models.NAME
    data: Path
    seed: int
    runtime: Runtime
    checkpoint: Path
    curves: Path | None = None  # the folder in which to log the losses as training goes


class Model(ABC, Generic[SettingsT, SystemT, ExampleT]):
    """A family. It turns each case into an example of its own kind, and a batch of examples into captions."""

    Settings: type[SettingsT]
    System: type[SystemT]
    files: ClassVar[tuple[str, ...]] = ()  # what `gather` and `fit` put into the folder

    def __init__(self, settings: SettingsT, folder: Path = NO_FOLDER) -> None:
        """A model that learns nothing from a corpus needs no folder."""
        self.settings, self.folder = settings, folder

    @cached_property
    def name_check(self) -> NameCheck:
        return load_name_check(self.folder)

    @property
    def decoding_precision(self) -> str | None:
        """What `precision` came to on this device, for the record."""
        return None

    @classmethod
    def learns(cls, settings: SettingsT) -> bool:
        """Whether the model depends on the seed."""
        return False

    @classmethod
    def gather(cls, settings: SettingsT, data: Path, folder: Path) -> None:
        """Before training, put into the folder whatever `__init__` reads and no input has put there."""

    @classmethod
    def untrained(cls, settings: SettingsT, folder: Path, seed: int) -> Self:
        return cls(settings, folder)

    def fit(self, run: Run) -> None:
        """Learn, and save what was learnt in the folder."""

    def restore(self, runtime: Runtime) -> None:
        """Load what `fit` saved, onto the device."""

    @abstractmethod
    def example(self, case: Case) -> ExampleT: ...

    @abstractmethod
    def caption(self, examples: list[ExampleT], system: SystemT) -> Sequence[str | Draft]:
        """One for each example. A Draft can also say that its photo failed."""

    def cost(self, case: Case) -> int:
        """What the case takes of a batch's budget: its tokens, or 1 where batches count photos."""
        return 1

    def retrieved_sentences(self, example: ExampleT) -> list[int] | None:
        """They are saved beside the caption, for the report to show."""
        return None

    def drafts(self, cases: list[Case], system: SystemT) -> list[Draft]:
        """A NewscapError on one photo costs that photo's caption alone."""
        try:
            examples = [self.example(case) for case in cases]
            written = self.caption(examples, system)
        except NewscapError as error:
            if len(cases) == 1:
                return [Draft(failure=str(error))]
            return [draft for case in cases for draft in self.drafts([case], system)]
        drafts = [Draft(each) if isinstance(each, str) else each for each in written]
        return [
            replace(draft, sentences=draft.sentences or self.retrieved_sentences(example))
            for draft, example in zip(drafts, examples, strict=True)
        ]


SomeModel = Model[ModelSettings, SystemSettings, object]  # of a family that is known only at run time
