"""The settings of the family `ready`."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from ...core.chat import checked_address
from ...language.style import Style
from ...learning.family.input import Input
from ...learning.family.settings import ModelSettings, SystemSettings
from ...learning.inputs.photo_facts import FACTS
from ...learning.inputs.pixels import Pixels


class ReadySettings(ModelSettings):
    describer: str = Field(default="hf:HuggingFaceTB/SmolVLM-500M-Instruct", min_length=1)
    endpoint: str | None = None  # with one, `describer` is a model of that server, and nothing runs here
    requests_at_once: int = Field(default=4, ge=1, le=64)
    photo_side: int = Field(default=512, ge=32, le=4096)
    precision: Literal["auto", "32-true"] = "auto"
    context: None = None
    photos: list[str] = Field(default_factory=list, max_length=0)
    start_from: None = None

    @field_validator("endpoint")
    @classmethod
    def _is_plain_address(cls, endpoint: str | None) -> str | None:
        return None if endpoint is None else checked_address(endpoint)

    @property
    def pixels(self) -> Pixels:
        return Pixels(self.photo_side)

    @property
    def inputs(self) -> list[Input[object]]:
        return [*super().inputs, self.pixels, FACTS]

    @property
    def outside_folders(self) -> list[str]:
        return [] if self.endpoint or self.describer.startswith("hf:") else [self.describer]


class ReadySystem(SystemSettings):
    style: str = "plain"
    language: str | None = Field(default=None, pattern=r"^[^\W\d][\w ()-]{1,39}$")  # by default, the story's
    examples: list[Annotated[str, Field(max_length=1000)]] = Field(default_factory=list, max_length=20)

    @field_validator("style")
    @classmethod
    def _is_a_style(cls, style: str) -> str:
        Style.read(style)
        return style
