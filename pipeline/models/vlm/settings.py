"""The settings of a vision-language model."""

import importlib.util
from typing import Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from ...core.settings import Share
from ...learning.family.cases import Order
from ...learning.family.input import Input
from ...learning.family.settings import ModelSettings, SystemSettings
from ...learning.inputs.photo_facts import FACTS
from ...learning.inputs.photo_features import Features
from ...learning.inputs.photo_fit import PhotoFit
from ...learning.inputs.ranked_sentences import Ranking
from ...learning.inputs.reference import REFERENCE_TEXT
from ...learning.inputs.text_templates import TEMPLATES
from ...learning.training.task import TokenBatches


class VlmSettings(ModelSettings, TokenBatches):
    """The base model is the one whose vision tower made the features that `photos` names."""

    text: None = None
    context: str | None = Field(default=None, pattern="^retrieve/.+$")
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
        if len(self.features) != 1:
            raise ValueError("photos must name one entry of features, which has `backbone: vlm`")
        if self.tuned and not importlib.util.find_spec("peft"):
            raise ValueError("tuning needs the `pretrained` extra: run `pip install peft`")
        if self.int8 and self.precision != "32-true":
            raise ValueError("int8 needs `precision: 32-true`")
        if self.start_from and not self.tuned:
            raise ValueError("start_from needs `tuned: true`")
        return self

    @property
    def backbone(self) -> str:
        return "vlm"

    @property
    def photo_input(self) -> Features:
        return Features(self.features, pooled=False)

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
