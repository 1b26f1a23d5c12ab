"""The Transformer's settings. The defaults are the paper's (section 3.4)."""

from typing import Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from ...core.settings import Share
from ...learning.family.input import Input
from ...learning.family.settings import ModelSettings, SystemSettings
from ...learning.inputs.photo_features import Features
from ...learning.inputs.text_pieces import PIECES, REFERENCE_PIECES
from ...learning.training.task import TokenBatches

# Far above real texts; they bound the memory that one freak example can take.
MAX_ARTICLE_PIECES = 4096
MAX_CAPTION_PIECES = 512


class TransformerSettings(ModelSettings, TokenBatches):
    context: None = None
    variant: Literal["multimodal", "text", "image"] = "multimodal"
    photo_keys: Literal["pooled", "grid"] = "pooled"
    width: int = Field(default=512, ge=2, le=8192)
    heads: PositiveInt = 8
    feed_forward: int = Field(default=2048, ge=1, le=65_536)
    encoder_layers: int = Field(default=3, ge=1, le=100)
    decoder_layers: int = Field(default=6, ge=1, le=100)
    norm: Literal["post", "pre"] = "post"
    copy_head: bool = False  # not in the paper
    dropout: Share = 0.3
    attention_dropout: Share = 0.1
    label_smoothing: Share = 0.1
    learning_rate: PositiveFloat = 0.0005
    warmup_steps: PositiveInt = 4000

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"width ({self.width}) must be a multiple of heads ({self.heads})")
        if self.variant == "text" and self.features:
            raise ValueError("variant text sees no photo, so leave out photos")
        if self.variant == "image" and self.copy_head:
            raise ValueError("variant image reads no article, so it has nothing to copy: leave out copy_head")
        if self.variant != "text" and not self.features:
            raise ValueError(f"variant {self.variant} needs photos, such as [features/imagenet]")
        return self

    @property
    def needs_grid(self) -> bool:
        return self.photo_keys == "grid"

    @property
    def photo_input(self) -> Features | None:
        return Features(self.features, pooled=not self.needs_grid) if self.features else None

    @property
    def inputs(self) -> list[Input[object]]:
        photos = [self.photo_input] if self.photo_input else []
        return [*super().inputs, PIECES, REFERENCE_PIECES, *photos]


class TransformerSystem(SystemSettings):
    beam: int = Field(default=5, ge=1, le=100)
    length_penalty: float = Field(default=1.0, ge=0, le=10)
    max_pieces: int = Field(default=100, ge=1, le=MAX_CAPTION_PIECES)
    grounded: bool = False
