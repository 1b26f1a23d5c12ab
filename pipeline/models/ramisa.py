"""Ramisa et al. (2018): an LSTM with no attention. Photo and article enter through its first state."""

import torch
from torch import Tensor, nn

from ..learning.shared.recurrent import LstmStack, RecurrentNetwork, State, Step, Tensors, new_embedding
from ..learning.shared.template_model import BaselineSettings, ContextSystem, Reading, TemplateModel
from ..learning.vocab.lexicon import CaptionTemplate, Sentence


class RamisaSettings(BaselineSettings):
    @property
    def needs_grid(self) -> bool:
        return False


class Network(RecurrentNetwork):
    def __init__(self, settings: RamisaSettings, words: int, photo_width: int, article_width: int) -> None:
        super().__init__(settings, new_embedding(words, settings.embedding), words)
        self.initial = nn.Linear(photo_width + article_width, settings.width)
        self.lstm = LstmStack(settings.embedding, settings.width, 1, settings.dropout)

    def encode(self, inputs: Tensors) -> tuple[Tensors, State]:
        return {}, self.lstm.start(self.initial(torch.cat([inputs["regions"].mean(dim=1), inputs["article"]], dim=1)))

    def advance(self, word: Tensor, memory: Tensors, state: State) -> Step:
        state = self.lstm([word], state)
        return Step(state, state[-2])


class Ramisa(TemplateModel):
    Settings = RamisaSettings
    System = ContextSystem
    settings: RamisaSettings

    def build(self, photo_width: int) -> Network:
        return Network(self.settings, self.lexicon.outputs, photo_width, self.lexicon.width)

    def read(self, article: list[Sentence], chosen: list[Sentence], caption: CaptionTemplate) -> Reading:
        return Reading({"article": self.lexicon.article_vector(sentence.words for sentence in chosen)}, [])


FAMILY = Ramisa
