"""Yang and Okazaki's Multimodal Transformer, and its text-only and image-only variants.

The defaults are the paper's (section 3.4).
"""

import math
from pathlib import Path
from typing import Literal, NamedTuple, Self

import numpy as np
import torch
from pydantic import Field, PositiveFloat, PositiveInt, model_validator
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from pipeline.core.records import Item
from pipeline.core.settings import Share
from pipeline.core.tables import Row, Table
from pipeline.decoding.search import Guard, Search
from pipeline.models.shared.attention import (
    Decoder,
    DecoderStepper,
    Embedding,
    EncoderLayer,
    Shape,
    final_norm,
)
from pipeline.models.shared.grounding import grounded_captions
from pipeline.text.annotate import ARTICLE_ANNOTATIONS
from pipeline.text.bpe import ARTICLE_PIECES, CAPTION_PIECES, MODEL_FILE, gather_bpe, load_bpe
from pipeline.text.tokens import END, NEVER_WRITTEN, PAD, START
from pipeline.training.family import ARTICLE_CACHE, CAPTION_CACHE, PHOTO_CACHE, ModelSettings, SystemSettings
from pipeline.training.learner import Learner
from pipeline.training.trainer import TokenBatches
from pipeline.vision.photos import PhotoFeatures, feature_width, gather_backbones

FIRST_LEARNING_RATE = 1e-7
LEAST_LEARNING_RATE = 1e-9
# Far above real texts; they bound the memory that one freak example can take.
MAX_ARTICLE_PIECES = 4096
MAX_CAPTION_PIECES = 512


class TransformerSettings(ModelSettings, TokenBatches):
    text: Literal["bpe"]
    context: Literal["split"]
    variant: Literal["multimodal", "text", "image"] = "multimodal"
    photo_keys: Literal["pooled", "grid"] = "pooled"
    width: int = Field(default=512, ge=2, le=8192)
    heads: PositiveInt = 8
    feed_forward: int = Field(default=2048, ge=1, le=65_536)
    encoder_layers: int = Field(default=3, ge=1, le=100)
    decoder_layers: int = Field(default=6, ge=1, le=100)
    norm: Literal["post", "pre"] = "post"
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
            raise ValueError("variant text sees no photo, so photos must be [split]")
        if self.variant != "text" and not self.features:
            raise ValueError(f"variant {self.variant} needs photos, such as [features/imagenet]")
        return self

    @property
    def needs_grid(self) -> bool:
        return self.photo_keys == "grid"


class TransformerSystem(SystemSettings):
    beam: int = Field(default=5, ge=1, le=100)
    length_penalty: float = Field(default=1.0, ge=0, le=10)
    max_pieces: int = Field(default=100, ge=1, le=MAX_CAPTION_PIECES)
    grounded: bool = False


class Example(NamedTuple):
    article: list[int]
    photo: np.ndarray | None  # [cells, width]
    caption: list[int]
    annotated: Row | None = None  # the article, for grounded decoding


class Batch(NamedTuple):
    article: Tensor  # [batch, length]
    photo: Tensor | None  # [batch, cells, width]
    caption: Tensor  # [batch, length], from the start token to the end token
    targets: int


class Network(nn.Module):
    """Figure 2. No embeddings are tied: only so do Table 1's counts come out."""

    def __init__(self, settings: TransformerSettings, vocabulary: int, photo_width: int | None) -> None:
        super().__init__()
        self.settings = settings
        shape = Shape(
            settings.width,
            settings.heads,
            settings.feed_forward,
            settings.dropout,
            settings.attention_dropout,
            norm_first=settings.norm == "pre",
        )
        self.projection = nn.Identity() if photo_width in (None, shape.width) else nn.Linear(photo_width, shape.width)
        if settings.variant != "image":
            blocks = range(settings.encoder_layers)
            self.embedding = Embedding(vocabulary, shape)
            self.text_layers = nn.ModuleList(EncoderLayer(shape) for _ in blocks)
            self.photo_layers = nn.ModuleList(EncoderLayer(shape) for _ in blocks if settings.variant != "text")
            self.norm = final_norm(shape)
        self.decoder = Decoder(vocabulary, settings.decoder_layers, shape)

    def encode(self, article: Tensor, photo: Tensor | None) -> tuple[Tensor, Tensor | None]:
        """What the decoder attends to, and which of it is not padding."""
        photo_keys = self.projection(photo)  # equation 1
        if self.settings.variant == "image":
            return photo_keys, None
        visible = (article != PAD)[:, None, None, :]
        states = self.embedding(article)
        for block, text_layer in enumerate(self.text_layers):
            states = text_layer(states, visible)
            if self.photo_layers:  # section 2's image-attending module
                states = self.photo_layers[block](states, source=photo_keys)
        return self.norm(states), visible

    def forward(self, batch: Batch) -> Tensor:
        caches = self.decoder.start(*self.encode(batch.article, batch.photo))
        states, wanted = self.decoder(batch.caption[:, :-1], caches), batch.caption[:, 1:]
        real = wanted != PAD
        return nn.functional.cross_entropy(
            self.decoder.logits(states[real]).float(),
            wanted[real],
            reduction="sum",
            label_smoothing=self.settings.label_smoothing,
        )


class Corpus:
    def __init__(self, settings: TransformerSettings, data: Path, cache_mb: float, grounded: bool) -> None:
        self._annotated = Table(data / "annotate" / "articles", ARTICLE_ANNOTATIONS) if grounded else None
        self._reads_text = settings.variant != "image"
        self._articles = Table(data / "bpe" / "articles", ARTICLE_PIECES, cache_mb * ARTICLE_CACHE)
        self._captions = Table(data / "bpe" / "captions", CAPTION_PIECES, cache_mb * CAPTION_CACHE)
        self._photos = None
        if settings.features:
            self._photos = PhotoFeatures(settings.features, data, not settings.needs_grid, cache_mb * PHOTO_CACHE)

    def _article(self, item: Item) -> list[int]:
        return self._articles[item.article_id]["pieces"][:MAX_ARTICLE_PIECES] if self._reads_text else []

    def _caption(self, item: Item) -> list[int]:
        return self._captions[item.photo_id]["pieces"][:MAX_CAPTION_PIECES]

    def __getitem__(self, item: Item) -> Example:
        photo = self._photos[item.shown_id] if self._photos else None
        annotated = self._annotated[item.article_id] if self._annotated else None
        return Example(self._article(item), photo, self._caption(item), annotated)

    def cost(self, item: Item) -> int:
        return 1 + max(len(self._article(item)), len(self._caption(item)))


def _padded(rows: list[list[int]]) -> Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=PAD)


class Transformer(Learner[Example]):
    Settings = TransformerSettings
    System = TransformerSystem
    settings: TransformerSettings
    network: Network

    def __init__(self, settings: TransformerSettings, folder: Path) -> None:
        super().__init__(settings, folder)
        self.bpe = load_bpe((folder / MODEL_FILE).read_bytes())
        photo_width = feature_width(settings.features, folder) if settings.features else None
        self.network = Network(settings, self.bpe.vocab_size(), photo_width)

    @classmethod
    def gather(cls, settings: TransformerSettings, data: Path, folder: Path) -> None:
        gather_bpe(data / "bpe", folder)
        gather_backbones(settings.features, data, folder)

    @property
    def vocabulary(self) -> list[str]:
        return self.bpe.id_to_piece(list(range(self.bpe.vocab_size())))

    def examples(self, data: Path, cache_mb: float, system: TransformerSystem | None = None, seed: int = 0) -> Corpus:
        return Corpus(self.settings, data, cache_mb, grounded=bool(system and system.grounded))

    def collate(self, examples: list[Example]) -> Batch:
        photos = [torch.from_numpy(example.photo) for example in examples if example.photo is not None]
        return Batch(
            # The end token also gives an article with no pieces something to attend to.
            article=_padded([[*example.article, END] for example in examples]),
            photo=torch.stack(photos) if photos else None,
            caption=_padded([[START, *example.caption, END] for example in examples]),
            targets=sum(len(example.caption) + 1 for example in examples),
        )

    def optimiser(self, fused: bool = True) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.network.parameters(), betas=(0.9, 0.98), eps=1e-8, fused=fused)

    def learning_rate(self, step: int) -> float:
        peak, warmup = self.settings.learning_rate, self.settings.warmup_steps
        if step < warmup:
            return FIRST_LEARNING_RATE + (peak - FIRST_LEARNING_RATE) * step / warmup
        return max(peak * math.sqrt(warmup / step), LEAST_LEARNING_RATE)

    @torch.inference_mode()
    def caption(self, examples: list[Example], system: TransformerSystem) -> list[str]:
        search = Search(START, END, NEVER_WRITTEN, system.beam, system.max_pieces, system.length_penalty)

        def write(indices: list[int], guard: Guard | None) -> list[list[str]]:
            batch = self.collate([examples[index] for index in indices])
            photo = None if batch.photo is None else batch.photo.to(self.device)
            stepper = DecoderStepper(self.network.decoder, *self.network.encode(batch.article.to(self.device), photo))
            ranked = search.ranked(stepper, len(indices), self.device, guard)
            return [[self.bpe.decode(output.tokens) for output in outputs] for outputs in ranked]

        if system.grounded:
            articles = [example.annotated or {} for example in examples]
            return grounded_captions(write, self.bpe.decode, articles, self.name_check)
        return [outputs[0] if outputs else "" for outputs in write(list(range(len(examples))), None)]


FAMILY = Transformer
