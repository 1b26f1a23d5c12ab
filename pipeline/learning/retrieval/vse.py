"""VSE++ (Faghri et al.), as ICECAP uses it: photos and template sentences in one space."""

from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import torch
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt
from torch import Tensor, nn

from ...core.records import Item
from ...core.tables import Table, chunks
from ...language.text.tokens import PAD
from ..family.folder import WEIGHTS_FILE, check_present
from ..features.feature_sets import PhotoFeatures, feature_width
from ..shared.gpu_steps import lstm_states
from ..training.arrays import NamedBatch, ids, stack
from ..training.task import Examples, PhotoBatches, Task
from ..training.weights import TrainedWeights
from ..vocab.lexicon import CAPTION_TEMPLATES, Lexicon
from .ranking import RETRIEVER, RETRIEVER_FILE, Sentences
from .recall import Recall, pair_recall

MAX_TOKENS = 100

Pair = dict[str, np.ndarray]


class RetrieverSettings(PhotoBatches):
    method: Literal["vse"] = "vse"
    photos: str
    width: int = Field(default=1024, ge=2, le=8192)
    margin: float = Field(default=0.2, gt=0, le=2)
    warmup_epochs: NonNegativeInt = 1
    learning_rate: PositiveFloat = 0.0002
    decay_after: PositiveInt = 15
    epochs: PositiveInt = 30
    batch_photos: int = Field(default=128, ge=2)
    clip_norm: PositiveFloat | None = 2.0


def ranking_loss(similarity: Tensor, same: Tensor, margin: float, hardest: bool) -> Tensor:
    """ICECAP's equation 1, summed over a [photos, captions] matrix whose diagonal holds the true pairs."""
    true = similarity.diagonal()
    wrong_captions = (margin + similarity - true[:, None]).clamp(min=0).masked_fill(same, 0)
    wrong_photos = (margin + similarity - true[None, :]).clamp(min=0).masked_fill(same, 0)
    if hardest:
        return wrong_captions.amax(dim=1).sum() + wrong_photos.amax(dim=0).sum()
    return wrong_captions.sum() + wrong_photos.sum()


def _same_template(tokens: Tensor) -> Tensor:
    """With names gone, captions often coincide, and one that equals the true caption is no negative."""
    return (tokens[:, None] == tokens[None, :]).all(dim=2)


class Network(nn.Module):
    def __init__(self, settings: RetrieverSettings, lexicon: Lexicon, photo_width: int) -> None:
        super().__init__()
        self.margin, self.hardest = settings.margin, True
        self.embedding = nn.Embedding.from_pretrained(torch.tensor(lexicon.vectors[: lexicon.inputs]), freeze=False)
        self.lstm = nn.LSTM(lexicon.width, settings.width, batch_first=True)
        self.projection = nn.Linear(photo_width, settings.width)
        nn.init.xavier_uniform_(self.projection.weight)
        nn.init.zeros_(self.projection.bias)

    def embed_photos(self, photos: Tensor) -> Tensor:
        return nn.functional.normalize(self.projection(nn.functional.normalize(photos)).float())

    def embed_texts(self, tokens: Tensor) -> Tensor:
        states = lstm_states(self.lstm, self.embedding(tokens))
        last = (tokens != PAD).sum(dim=1) - 1
        return nn.functional.normalize(states[torch.arange(len(tokens), device=last.device), last].float())

    def forward(self, batch: NamedBatch) -> Tensor:
        tokens = batch.tensors["tokens"]
        similarity = self.embed_photos(batch.tensors["photo"]) @ self.embed_texts(tokens).T
        return ranking_loss(similarity.float(), _same_template(tokens), self.margin, self.hardest)


class Pairs:
    """Each photo with its template caption."""

    def __init__(self, settings: RetrieverSettings, data: Path, cache_mb: float) -> None:
        self._captions = Table(data / "vocab" / "captions", CAPTION_TEMPLATES, cache_mb * 0.1)
        self._photos = PhotoFeatures([settings.photos], data, True, cache_mb * 0.9)

    def photo(self, photo_id: str) -> np.ndarray:
        return self._photos[photo_id][0]

    def __getitem__(self, item: Item) -> Pair:
        return {"photo": self.photo(item.shown_id), "tokens": ids(self._captions[item.photo_id]["tokens"][:MAX_TOKENS])}

    def cost(self, item: Item) -> int:
        return 1


class Retriever(Task[Pair]):
    network: Network

    def __init__(self, settings: RetrieverSettings, lexicon: Lexicon, folder: Path) -> None:
        self.settings = settings
        self.network = Network(settings, lexicon, feature_width([settings.photos], folder))
        self._epoch = 1

    @classmethod
    def load(cls, folder: Path, lexicon: Lexicon) -> Self:
        saved = RETRIEVER.read(folder / RETRIEVER_FILE)["settings"]
        retriever = cls(RetrieverSettings.parse(saved, str(folder / RETRIEVER_FILE)), lexicon, folder)
        check_present(folder, [WEIGHTS_FILE])
        TrainedWeights(retriever.network).load(folder / WEIGHTS_FILE)
        retriever.network.eval()
        return retriever

    def collate(self, examples: list[Pair]) -> NamedBatch:
        return NamedBatch(stack(examples), targets=1)  # VSE++ steps and clips on the batch's sum, not its mean

    def start_epoch(self, epoch: int) -> None:
        self._epoch = epoch
        # Hardest negatives from the first step can collapse all vectors to one point.
        self.network.hardest = epoch > self.settings.warmup_epochs

    def learning_rate(self, step: int) -> float:
        return self.settings.learning_rate * (0.1 if self._epoch > self.settings.decay_after else 1)

    def badness(self, val_loss: float, val: list[Item], examples: Examples[Pair]) -> float:
        return -sum(sum(ranks.values()) for ranks in self.recall(val, examples).values())

    @torch.inference_mode()
    def _embed(self, photos: list[np.ndarray], texts: list[Any]) -> tuple[Tensor, Tensor]:
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        vectors = torch.empty(len(texts), self.settings.width)
        for batch in chunks(order, 128):
            tokens = stack([{"tokens": ids(texts[index][:MAX_TOKENS])} for index in batch])["tokens"]
            vectors[batch] = self.network.embed_texts(tokens.to(self.device)).cpu()
        return self.network.embed_photos(torch.from_numpy(np.stack(photos)).to(self.device)).cpu(), vectors

    def rank(self, photos: list[np.ndarray], sentences: list[list[int]]) -> list[list[int]]:
        """For each of an article's photos, the indices of all its sentences, the most relevant first."""
        photo_vectors, sentence_vectors = self._embed(photos, sentences)
        return (photo_vectors @ sentence_vectors.T).argsort(dim=1, descending=True, stable=True).tolist()

    def order(self, photos: list[np.ndarray], sentences: Sentences) -> list[list[int]]:
        return self.rank(photos, sentences.templates["tokens"])

    def recall(self, items: list[Item], examples: Examples[Pair]) -> Recall:
        def compare(pool: list[Item]) -> tuple[Tensor, Tensor]:
            pairs = [examples[item] for item in pool]
            photos, captions = self._embed([pair["photo"] for pair in pairs], [pair["tokens"] for pair in pairs])
            return photos @ captions.T, _same_template(stack(pairs)["tokens"])

        return pair_recall(items, compare)
