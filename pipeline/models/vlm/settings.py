"""The settings of a vision-language model."""

import importlib.util
from typing import Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from ...core.hub_files import check_model_name
from ...core.settings import Share
from ...learning.family.cases import Order
from ...learning.family.input import Input
from ...learning.family.settings import ModelSettings, SystemSettings
from ...learning.inputs.photo_facts import FACTS
from ...learning.inputs.photo_features import Features
from ...learning.inputs.photo_fit import PhotoFit
from ...learning.inputs.pixels import Pixels
from ...learning.inputs.ranked_sentences import Ranking
from ...learning.inputs.reference import REFERENCE_TEXT
from ...learning.inputs.text_templates import TEMPLATES
from ...learning.training.task import TokenBatches
from ...reading.backbones.settings import FeatureSettings


class VlmSettings(ModelSettings, TokenBatches):
    """It reads pixels with the model that `base` names, or the stored tower output that `photos` names."""

    context: str | None = Field(default=None, pattern="^retrieve/.+$")
    base: str | None = Field(default=None, min_length=1)
    # These three go with `base`. Stored features have their own.
    revision: str | None = Field(default=None, min_length=1)
    crop: int | None = Field(default=None, ge=32, le=1024)
    fit: Literal["centre", "whole"] | None = None
    tuned: bool = True
    instruction: str = Field(default="Write this news photo's caption, in one sentence.", min_length=1, max_length=2000)
    input_tokens: int = Field(default=512, ge=16, le=8192)
    caption_tokens: int | None = Field(default=None, ge=4, le=512)  # None takes it from the corpus
    top_names: int = Field(default=20, ge=0, le=200)
    lora_rank: int = Field(default=16, ge=1, le=1024)
    dropout: Share = 0.0
    int8: bool = False
    gradient_checkpointing: bool = False
    learning_rate: PositiveFloat = 0.0002
    clip_norm: PositiveFloat | None = 1.0
    epochs: PositiveInt = 2

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        if len(self.features) != (0 if self.base else 1):
            raise ValueError("give either `base`, or `photos` with one entry of features that has `backbone: vlm`")
        if self.base and not self.crop:
            raise ValueError("base needs `crop`, the side in pixels of the square that the model is shown, such as 448")
        if not self.base and (self.revision or self.crop or self.fit):
            raise ValueError("revision, crop and fit go with `base`; with `photos`, set them in the entry of features")
        if self.tuned and not importlib.util.find_spec("peft"):
            raise ValueError("tuning needs the `pretrained` extra: run `pip install peft`")
        if self.int8 and self.precision not in ("32-true", "auto"):
            raise ValueError("int8 needs `precision: 32-true` or `auto`")
        if self.start_from and not self.tuned:
            raise ValueError("start_from needs `tuned: true`")
        return self

    @property
    def backbone(self) -> str:
        return "vlm"

    @property
    def tower(self) -> FeatureSettings | None:
        """For a model that reads pixels, the settings that its stored features would have had."""
        if not (self.base and self.crop):
            return None
        return FeatureSettings(backbone="vlm", weights=self.base, revision=self.revision, crop=self.crop, fit=self.fit)

    @property
    def base_record(self) -> str:
        """The place in the model's folder that names its base."""
        return "base" if self.base else self.features[0]

    @property
    def photo_input(self) -> Features | Pixels:
        return Pixels(self.tower.crop) if self.tower else Features(self.features, pooled=False)

    @property
    def outside_folders(self) -> list[str]:
        own_base = [self.base] if self.base and not self.base.startswith("hf:") else []
        return [*super().outside_folders, *own_base]

    def check_files(self) -> None:
        super().check_files()
        if self.base:
            check_model_name(self.base, "base: ")

    @property
    def inputs(self) -> list[Input[object]]:
        ranking = [TEMPLATES, Ranking(self.retriever), PhotoFit(self.retriever)] if self.retriever else []
        return [*super().inputs, REFERENCE_TEXT, FACTS, self.photo_input, *ranking]


class VlmSystem(SystemSettings):
    grounded: bool = True
    no_repeats: bool = True
    max_pieces: int | None = Field(default=None, ge=1, le=512)  # by default, the model's caption_tokens
    beam: int = Field(default=3, ge=1, le=100)
    length_penalty: float = Field(default=1.0, ge=0, le=10)
    sentences: Order = "retrieved"
    varied: bool = False
    photo_weight: float = Field(default=0, ge=0)
    phrase_weight: float = Field(default=0, ge=0)

    @classmethod
    def defaults_for(cls, model: ModelSettings, folder_version: int) -> dict[str, object]:
        """A tuned model's bare folder is decoded as the system `vlm` of the preset `vision`."""
        if not (isinstance(model, VlmSettings) and model.tuned):
            return {}
        return {"beam": 6, "varied": True, "photo_weight": 80.0 if model.retriever else 0.0}

    def check_model(self, model: ModelSettings) -> None:
        if self.photo_weight and not model.retriever:
            raise ValueError("photo_weight needs a model whose `context` is a pretrained retriever")
        if self.phrase_weight and isinstance(model, VlmSettings) and not model.tuned:
            raise ValueError("phrase_weight needs a model with `tuned: true`")

    @property
    def sentence_order(self) -> Order:
        return self.sentences
