"""The settings that every family's models and systems have."""

from pathlib import Path

from pydantic import Field

from ...core.errors import NewscapError
from ...core.settings import Section
from .cases import Order
from .folder import MODEL_FILE
from .input import Input
from .story_inputs import ARTICLE, STORY


class ModelSettings(Section):
    """An entry of `models`."""

    family: str
    context: str | None = None  # retrieve/NAME
    photos: list[str] = Field(default_factory=list, max_length=2)  # features/NAME
    start_from: str | None = Field(default=None, min_length=1)  # another model's folder

    @property
    def inputs(self) -> list[Input[object]]:
        """What the model reads. Its stage's dependencies, its folder and `Captioner` all follow from this."""
        return [STORY, ARTICLE]

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(self.photos)

    @property
    def retriever(self) -> str | None:
        return self.context

    @property
    def sees_photos(self) -> bool:
        return any(each.shows_photo for each in self.inputs)

    @property
    def needs_grid(self) -> bool:
        return False

    @property
    def backbone(self) -> str | None:
        """The one kind whose features it can read, if it cannot read them all."""
        return None

    @property
    def outside_folders(self) -> list[str]:
        """Those of the user's that training reads. Their digests go into model.json."""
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
    repeats: int = Field(default=1, ge=1, le=100)  # how often to decode, each time with other random choices

    @property
    def sentence_order(self) -> Order:
        return "retrieved"

    @classmethod
    def defaults_for(cls, model: ModelSettings, folder_version: int) -> dict[str, object]:
        """For captioning with no system named, where a default would not suit this model."""
        return {}

    def check_model(self, model: ModelSettings) -> None:
        """Raise a ValueError if these settings do not suit the model's."""
