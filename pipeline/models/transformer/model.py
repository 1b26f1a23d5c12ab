"""The Transformer as a family: its examples, its schedule and its search."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ...language.text.tokens import END, NEVER_WRITTEN, PAD, START
from ...learning.decoding.search import Guard, Search
from ...learning.family.cases import Case
from ...learning.features.feature_sets import feature_width
from ...learning.inputs.text_pieces import PIECES, REFERENCE_PIECES
from ...learning.pieces.bpe import MODEL_FILE, load_bpe
from ...learning.shared.grounding import grounded_captions
from ...learning.training.learner import Learner
from .network import Batch, Network
from .settings import MAX_ARTICLE_PIECES, MAX_CAPTION_PIECES, TransformerSettings, TransformerSystem

FIRST_LEARNING_RATE = 1e-7
LEAST_LEARNING_RATE = 1e-9


class Example(NamedTuple):
    article: list[int]
    photo: np.ndarray | None  # [cells, width]
    caption: list[int]
    case: Case | None = None  # grounded decoding alone reads its article


def _padded(rows: list[list[int]]) -> Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=PAD)


class Transformer(Learner[TransformerSettings, TransformerSystem, Example]):
    Settings = TransformerSettings
    System = TransformerSystem
    network: Network

    def __init__(self, settings: TransformerSettings, folder: Path) -> None:
        super().__init__(settings, folder)
        self.bpe = load_bpe((folder / MODEL_FILE).read_bytes())
        photo_width = feature_width(settings.features, folder) if settings.features else None
        self.network = Network(settings, self.bpe.vocab_size(), photo_width)

    @property
    def vocabulary(self) -> list[str]:
        return self.bpe.id_to_piece(list(range(self.bpe.vocab_size())))

    def _pieces(self, case: Case) -> tuple[list[int], list[int]]:
        """Of the article and of the reference."""
        article = [] if self.settings.variant == "image" else case[PIECES][:MAX_ARTICLE_PIECES]
        return article, case[REFERENCE_PIECES][:MAX_CAPTION_PIECES]

    def example(self, case: Case) -> Example:
        article, caption = self._pieces(case)
        photo = case[self.settings.photo_input] if self.settings.photo_input else None
        return Example(article, photo, caption, case)

    def cost(self, case: Case) -> int:
        return 1 + max(map(len, self._pieces(case)))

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
            with self.decoding():
                stepper = self.network.stepper(batch.article.to(self.device), photo)
                ranked = search.ranked(stepper, len(indices), self.device, guard)
            return [[self.bpe.decode(output.tokens) for output in outputs] for outputs in ranked]

        if system.grounded:
            articles = [example.case.article for example in examples if example.case]
            return grounded_captions(write, self.bpe.decode, articles, self.name_check)
        return [outputs[0] if outputs else "" for outputs in write(list(range(len(examples))), None)]
