"""LSTM_BPE (Tran et al., 2020), as ICECAP describes it: it spells names itself, in BPE pieces."""

from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor, nn

from pipeline.core.files import copy
from pipeline.core.records import Item
from pipeline.core.tables import Table
from pipeline.models.shared.recurrent import (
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
from pipeline.text.bpe import CAPTION_PIECES, MODEL_FILE, gather_bpe, load_bpe
from pipeline.text.lexicon import ARTICLE_TEMPLATES, Lexicon
from pipeline.training.arrays import NamedBatch
from pipeline.training.family import ARTICLE_CACHE, CAPTION_CACHE, PHOTO_CACHE
from pipeline.training.learner import Learner
from pipeline.vision.photos import PhotoFeatures, feature_width, gather_backbones

Example = dict[str, np.ndarray]


class LstmBpeSettings(RecurrentSettings):
    text: Literal["bpe"]
    context: Literal["vocab"]
    embedding: int = Field(default=512, ge=1, le=8192)
    attention_width: int = Field(default=512, ge=1, le=8192)
    decoder_layers: int = Field(default=4, ge=1, le=100)
    max_tokens: int = Field(default=100, ge=1, le=512)
    learning_rate: PositiveFloat = 0.0001
    epochs: PositiveInt = 25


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


class Corpus:
    def __init__(self, model: "LstmBpe", data: Path, cache_mb: float) -> None:
        self._model = model
        self._articles = Table(data / "vocab" / "articles", ARTICLE_TEMPLATES, cache_mb * ARTICLE_CACHE)
        self._captions = Table(data / "bpe" / "captions", CAPTION_PIECES, cache_mb * CAPTION_CACHE)
        self._photos = PhotoFeatures(model.settings.features, data, False, cache_mb * PHOTO_CACHE)

    def __getitem__(self, item: Item) -> Example:
        return {
            "article": self._model.lexicon.article_vector(self._articles[item.article_id]["words"]),
            "regions": self._photos[item.shown_id],
            "caption": framed(self._captions[item.photo_id]["pieces"], self._model.settings),
        }

    def cost(self, item: Item) -> int:
        return 1


class LstmBpe(Learner[Example]):
    Settings = LstmBpeSettings
    System = RecurrentSystem
    network: Network

    def __init__(self, settings: LstmBpeSettings, folder: Path) -> None:
        super().__init__(settings, folder)
        self.bpe, self.lexicon = load_bpe((folder / MODEL_FILE).read_bytes()), Lexicon(folder / "lexicon")
        photo_width = feature_width(settings.features, folder)
        self.network = Network(settings, self.bpe.vocab_size(), photo_width, self.lexicon.width)

    @classmethod
    def gather(cls, settings: LstmBpeSettings, data: Path, folder: Path) -> None:
        gather_bpe(data / "bpe", folder)
        copy(data / "vocab" / "lexicon", folder / "lexicon")
        gather_backbones(settings.features, data, folder)

    @property
    def vocabulary(self) -> list[str]:
        return self.bpe.id_to_piece(list(range(self.bpe.vocab_size())))

    def examples(self, data: Path, cache_mb: float, system: Any = None, seed: int = 0) -> Corpus:
        return Corpus(self, data, cache_mb)

    def collate(self, examples: list[Example]) -> NamedBatch:
        return training_batch(examples)

    def learning_rate(self, step: int) -> float:
        return self.settings.learning_rate

    @torch.inference_mode()
    def caption(self, examples: list[Example], system: RecurrentSystem) -> list[str]:
        return self.bpe.decode(search(self.network, *encoded(self.network, examples), self.settings, system))


FAMILY = LstmBpe
