"""The settings of the pretrained captioner."""

from pydantic import Field, PositiveFloat, PositiveInt

from ...core.hub_files import check_model_name
from ...core.settings import Share
from ...learning.family.cases import Order
from ...learning.family.input import Input
from ...learning.family.settings import ModelSettings, SystemSettings
from ...learning.inputs.photo_features import Features
from ...learning.inputs.ranked_sentences import Ranking
from ...learning.inputs.reference import REFERENCE_TEXT
from ...learning.inputs.text_templates import TEMPLATES
from ...learning.training.task import TokenBatches

# A folder of version 1 has always been decoded so when no settings were given.
_VERSION_1_DECODING = {"phrase_weight": 70.0, "max_pieces": 22}


class PretrainedSettings(ModelSettings, TokenBatches):
    context: str | None = Field(default=None, pattern="^retrieve/.+$")
    language_model: str = Field(default="hf:facebook/bart-large", min_length=1)
    input_tokens: int = Field(default=512, ge=16, le=8192)
    caption_tokens: int | None = Field(default=64, ge=4, le=512)  # None takes it from the corpus
    top_names: int = Field(default=20, ge=0, le=200)
    photo_tokens: int = Field(default=4, ge=1, le=64)
    freeze_embeddings: bool = False
    dropout: Share | None = None
    learning_rate: PositiveFloat = 0.00003
    clip_norm: PositiveFloat | None = 1.0
    epochs: PositiveInt = 10

    @property
    def photo_input(self) -> Features | None:
        return Features(self.features, pooled=True) if self.features else None

    @property
    def inputs(self) -> list[Input[object]]:
        photos = [self.photo_input] if self.photo_input else []
        ranking = [TEMPLATES, Ranking(self.retriever)] if self.retriever else []
        return [*super().inputs, REFERENCE_TEXT, *photos, *ranking]

    @property
    def outside_folders(self) -> list[str]:
        is_local = not (self.start_from or self.language_model.startswith("hf:"))
        return [self.language_model] if is_local else super().outside_folders

    def check_files(self) -> None:
        super().check_files()
        if not self.start_from:
            check_model_name(self.language_model, "language_model: ")


class PretrainedSystem(SystemSettings):
    grounded: bool = True
    phrase_weight: float = Field(default=0, ge=0)
    max_pieces: int | None = Field(default=None, ge=1, le=512)  # by default, the model's caption_tokens
    beam: int = Field(default=8, ge=1, le=100)
    length_penalty: float = Field(default=1.0, ge=0, le=10)
    no_repeats: bool = False
    sentences: Order = "retrieved"

    @property
    def sentence_order(self) -> Order:
        return self.sentences

    @classmethod
    def defaults_for(cls, model: ModelSettings, folder_version: int) -> dict[str, object]:
        return dict(_VERSION_1_DECODING) if folder_version == 1 else {}
