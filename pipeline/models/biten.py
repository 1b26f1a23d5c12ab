"""Biten et al. (2019): an LSTM that attends to the photo's regions and to the article's sentences."""

from typing import Literal

import numpy as np
from pydantic import Field
from torch import Tensor, nn

from ..learning.shared.recurrent import (
    AdditiveAttention,
    LstmStack,
    RecurrentNetwork,
    State,
    Step,
    Tensors,
    new_embedding,
    region_projection,
)
from ..learning.shared.template_model import (
    BaselineSettings,
    Reading,
    TemplateModel,
    TemplateSystem,
    sentence_candidates,
)
from ..learning.vocab.lexicon import CaptionTemplate, Sentence, SentenceVectors


class BitenSettings(BaselineSettings):
    sentence_vectors: SentenceVectors = "avg"
    sentence_slots: int = Field(default=54, ge=1, le=10_000)  # later sentences share one more slot
    region_width: int | None = Field(default=None, ge=1, le=8192)
    region_norm: bool = False
    attention_width: int = Field(default=512, ge=1, le=8192)


class BitenSystem(TemplateSystem):
    insertion: Literal["attins", "ctxins"] = "attins"


class Network(RecurrentNetwork):
    def __init__(self, settings: BitenSettings, words: int, photo_width: int, sentence_width: int) -> None:
        super().__init__(settings, new_embedding(words, settings.embedding), words)
        self.regions, photo_width = region_projection(photo_width, settings.region_width, settings.region_norm)
        self.initial = nn.Linear(photo_width, settings.width)
        self.region_attention = AdditiveAttention(settings.width, photo_width, settings.attention_width)
        self.sentence_attention = AdditiveAttention(settings.width, sentence_width, settings.attention_width)
        self.lstm = LstmStack(settings.embedding + photo_width + sentence_width, settings.width, 1, settings.dropout)

    def encode(self, inputs: Tensors) -> tuple[Tensors, State]:
        regions = self.regions(inputs["regions"])
        memory = {"regions": regions, "sentences": inputs["sentences"], "visible": inputs["visible"]}
        memory["region_keys"] = self.region_attention.key(regions)
        memory["sentence_keys"] = self.sentence_attention.key(inputs["sentences"])
        return memory, self.lstm.start(self.initial(regions.mean(dim=1)))

    def advance(self, word: Tensor, memory: Tensors, state: State) -> Step:
        region, _ = self.region_attention(state[-2], memory["region_keys"], memory["regions"])
        text, weights = self.sentence_attention(
            state[-2], memory["sentence_keys"], memory["sentences"], memory["visible"]
        )
        state = self.lstm([word, region, text], state)
        return Step(state, state[-2], weights)


class Biten(TemplateModel):
    Settings = BitenSettings
    System = BitenSystem
    settings: BitenSettings

    def build(self, photo_width: int) -> Network:
        return Network(self.settings, self.lexicon.outputs, photo_width, self.lexicon.width)

    def read(self, article: list[Sentence], chosen: list[Sentence], caption: CaptionTemplate) -> Reading:
        count = self.settings.sentence_slots
        slots = [sentence.words for sentence in chosen[:count]]
        if rest := chosen[count:]:
            slots.append([word for sentence in rest for word in sentence.words])
        vectors = self.lexicon.sentence_vectors(slots, self.settings.sentence_vectors)
        arrays = {"sentences": vectors, "visible": np.ones(len(slots), bool)}
        return Reading(arrays, sentence_candidates(chosen, last_place=count))


FAMILY = Biten
