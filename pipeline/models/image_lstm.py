"""Three general image captioners, which write a template from the photo's regions alone."""

from typing import Literal

import torch
from pydantic import Field, PositiveFloat
from torch import Tensor, nn

from ..learning.shared.recurrent import (
    AdditiveAttention,
    LstmStack,
    RecurrentNetwork,
    State,
    Step,
    Tensors,
    new_embedding,
)
from ..learning.shared.template_model import BaselineSettings, ContextSystem, TemplateModel


class ImageLstmSettings(BaselineSettings):
    variant: Literal["sat", "att2in2", "topdown"]
    attention_width: int = Field(default=512, ge=1, le=8192)
    learning_rate: PositiveFloat = 0.0005


class RegionNetwork(RecurrentNetwork):
    def __init__(self, settings: ImageLstmSettings, words: int, region_width: int) -> None:
        super().__init__(settings, new_embedding(words, settings.embedding), words)
        self.attention = AdditiveAttention(settings.width, region_width, settings.attention_width)

    def remember(self, regions: Tensor) -> Tensors:
        return {"regions": regions, "keys": self.attention.key(regions), "mean": regions.mean(dim=1)}

    def attend(self, query: Tensor, memory: Tensors) -> Tensor:
        return self.attention(query, memory["keys"], memory["regions"])[0]


def _region_layer(settings: ImageLstmSettings, photo_width: int) -> nn.Module:
    return nn.Sequential(nn.Linear(photo_width, settings.width), nn.ReLU(), nn.Dropout(settings.dropout))


class ShowAttendTell(RegionNetwork):
    """Xu et al. (2015), with soft attention: the gated region joins the word at the LSTM's input."""

    def __init__(self, settings: ImageLstmSettings, words: int, photo_width: int) -> None:
        super().__init__(settings, words, photo_width)
        self.initial, self.gate = nn.Linear(photo_width, 2 * settings.width), nn.Linear(settings.width, 1)
        self.lstm = LstmStack(settings.embedding + photo_width, settings.width, 1, settings.dropout)

    def encode(self, inputs: Tensors) -> tuple[Tensors, State]:
        memory = self.remember(inputs["regions"])
        return memory, list(self.initial(memory["mean"]).tanh().chunk(2, dim=1))

    def advance(self, word: Tensor, memory: Tensors, state: State) -> Step:
        state = self.lstm([word, self.gate(state[0]).sigmoid() * self.attend(state[0], memory)], state)
        return Step(state, state[0])


class Att2in2(RegionNetwork):
    """Rennie et al. (2017): the region reaches only the cell's maxout input, not its gates."""

    def __init__(self, settings: ImageLstmSettings, words: int, photo_width: int) -> None:
        super().__init__(settings, words, settings.width)
        self.regions = _region_layer(settings, photo_width)
        self.from_word_and_state = nn.Linear(settings.embedding + settings.width, 5 * settings.width)
        self.from_region = nn.Linear(settings.width, 2 * settings.width)

    def encode(self, inputs: Tensors) -> tuple[Tensors, State]:
        memory = self.remember(self.regions(inputs["regions"]))
        return memory, [torch.zeros_like(memory["mean"])] * 2

    def advance(self, word: Tensor, memory: Tensors, state: State) -> Step:
        hidden, cell = state
        gates, update = self.from_word_and_state(torch.cat([word, hidden], dim=1)).tensor_split([3 * cell.shape[1]], 1)
        keep, take, give = gates.sigmoid().chunk(3, dim=1)
        cell = keep * cell + take * torch.maximum(*(update + self.from_region(self.attend(hidden, memory))).chunk(2, 1))
        hidden = give * cell.tanh()
        return Step([hidden, cell], hidden)


class TopDown(RegionNetwork):
    """Anderson et al. (2018), on the grid: one LSTM decides where to look, and a second what to say."""

    def __init__(self, settings: ImageLstmSettings, words: int, photo_width: int) -> None:
        super().__init__(settings, words, settings.width)
        self.regions = _region_layer(settings, photo_width)
        self.looking = LstmStack(2 * settings.width + settings.embedding, settings.width, 1, settings.dropout)
        self.saying = LstmStack(2 * settings.width, settings.width, 1, settings.dropout)

    def encode(self, inputs: Tensors) -> tuple[Tensors, State]:
        memory = self.remember(self.regions(inputs["regions"]))
        return memory, [torch.zeros_like(memory["mean"])] * 4

    def advance(self, word: Tensor, memory: Tensors, state: State) -> Step:
        looking = self.looking([state[2], memory["mean"], word], state[:2])
        saying = self.saying([self.attend(looking[0], memory), looking[0]], state[2:])
        return Step(looking + saying, saying[0])


VARIANTS: dict[str, type[RegionNetwork]] = {"sat": ShowAttendTell, "att2in2": Att2in2, "topdown": TopDown}


class ImageLstm(TemplateModel):
    Settings = ImageLstmSettings
    System = ContextSystem
    settings: ImageLstmSettings

    def build(self, photo_width: int) -> RecurrentNetwork:
        return VARIANTS[self.settings.variant](self.settings, self.lexicon.outputs, photo_width)


FAMILY = ImageLstm
