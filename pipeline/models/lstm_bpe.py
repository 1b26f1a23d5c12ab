"""LSTM_BPE (Tran et al., 2020), as ICECAP describes it: it spells names itself, in BPE pieces."""

from pathlib import Path

import numpy as np
import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor, nn

from ..learning.family.cases import Case
from ..learning.family.input import Input
from ..learning.features.feature_sets import feature_width
from ..learning.inputs.text_pieces import REFERENCE_PIECES
from ..learning.inputs.text_templates import LEXICON_FOLDER, TEMPLATES
from ..learning.pieces.bpe import MODEL_FILE, load_bpe
from ..learning.shared.recurrent import (
    AdditiveAttention,
    LstmStack,
    RecurrentNetwork,
    RecurrentSettings,
    RecurrentSystem,
    State,
    Step,
    Tensors,
    encoded,
    framed,
    new_embedding,
    search,
    training_batch,
)
from ..learning.training.arrays import NamedBatch
from ..learning.training.learner import Learner
from ..learning.vocab.lexicon import Lexicon

Example = dict[str, np.ndarray]


class LstmBpeSettings(RecurrentSettings):
    context: None = None
    embedding: int = Field(default=512, ge=1, le=8192)
    attention_width: int = Field(default=512, ge=1, le=8192)
    decoder_layers: int = Field(default=4, ge=1, le=100)
    max_tokens: int = Field(default=100, ge=1, le=512)
    learning_rate: PositiveFloat = 0.0001
    epochs: PositiveInt = 25

    @property
    def inputs(self) -> list[Input[object]]:
        return [*super().inputs, TEMPLATES, REFERENCE_PIECES, self.photo_input]


class Network(RecurrentNetwork):
    def __init__(self, settings: LstmBpeSettings, pieces: int, photo_width: int, article_width: int) -> None:
        super().__init__(settings, new_embedding(pieces, settings.embedding), pieces)
        self.initial = nn.Linear(photo_width + article_width, settings.width)
        self.attention = AdditiveAttention(settings.width, photo_width, settings.attention_width)
        inputs = settings.embedding + photo_width + article_width
        self.lstm = LstmStack(inputs, settings.width, settings.decoder_layers, settings.dropout)

    def encode(self, inputs: Tensors) -> tuple[Tensors, State]:
        regions, article = inputs["regions"], inputs["article"]
        memory = {"regions": regions, "keys": self.attention.key(regions), "article": article}
        return memory, self.lstm.start(self.initial(torch.cat([regions.mean(dim=1), article], dim=1)))

    def advance(self, word: Tensor, memory: Tensors, state: State) -> Step:
        region, _ = self.attention(state[-2], memory["keys"], memory["regions"])
        state = self.lstm([word, region, memory["article"]], state)
        return Step(state, state[-2])


class LstmBpe(Learner[LstmBpeSettings, RecurrentSystem, Example]):
    Settings = LstmBpeSettings
    System = RecurrentSystem
    network: Network

    def __init__(self, settings: LstmBpeSettings, folder: Path) -> None:
        super().__init__(settings, folder)
        self.bpe, self.lexicon = load_bpe((folder / MODEL_FILE).read_bytes()), Lexicon(folder / LEXICON_FOLDER)
        photo_width = feature_width(settings.features, folder)
        self.network = Network(settings, self.bpe.vocab_size(), photo_width, self.lexicon.width)

    @property
    def vocabulary(self) -> list[str]:
        return self.bpe.id_to_piece(list(range(self.bpe.vocab_size())))

    def example(self, case: Case) -> Example:
        return {
            "article": self.lexicon.article_vector(case[TEMPLATES]["words"]),
            "regions": case[self.settings.photo_input],
            "caption": framed(case[REFERENCE_PIECES], self.settings),
        }

    def collate(self, examples: list[Example]) -> NamedBatch:
        return training_batch(examples)

    def learning_rate(self, step: int) -> float:
        return self.settings.learning_rate

    @torch.inference_mode()
    def caption(self, examples: list[Example], system: RecurrentSystem) -> list[str]:
        with self.decoding():
            return self.bpe.decode(search(self.network, *encoded(self.network, examples), self.settings, system))


FAMILY = LstmBpe
