"""A copy head, which is not in the paper. The decoder may point at a piece of the article in place of spelling one.

The vocabulary and the article's places share one softmax, as in CopyNet (Gu et al., 2016). A place also scores for
following the pieces that were just written. So a name that has been begun is finished as the article has it, which
attention alone learns only from far more captions than a small corpus has.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ...language.text.tokens import PAD
from .attention import Decoder, DecoderStepper

RUN = 3  # pieces; the longest match that is told from a shorter one
_NO_PIECE = -1
_FIRST_REWARD = 2.0  # for each piece of a match, before training
_LEAST_PROBABILITY = 1e-30


def runs_ending_at(pieces: Tensor) -> Tensor:
    """[rows, length, RUN]: each piece, and then those before it."""
    return nn.functional.pad(pieces, (RUN - 1, 0), value=_NO_PIECE).unfold(1, RUN, 1).flip(2)


class Places(NamedTuple):
    """What can be pointed at."""

    pieces: Tensor  # [articles, length]
    keys: Tensor  # [articles, length, width]
    before: Tensor  # [articles, length, RUN]: the pieces that lead up to each place, the nearest first


class CopyHead(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.query, self.key = nn.Linear(width, width), nn.Linear(width, width)
        self.rewards = nn.Linear(width, RUN)
        nn.init.constant_(self.rewards.bias, _FIRST_REWARD)

    def places(self, article: Tensor, encoded: Tensor) -> Places:
        shifted = nn.functional.pad(article[:, :-1], (1, 0), value=_NO_PIECE)
        return Places(article, self.key(encoded), runs_ending_at(shifted))

    def forward(self, states: Tensor, logits: Tensor, written: Tensor, places: Places) -> Tensor:
        """Log-probabilities [articles, queries, vocabulary]. `written` has each query's last RUN pieces."""
        scores = self.query(states) @ places.keys.mT / states.shape[2] ** 0.5  # [articles, queries, length]
        matched = (written[:, :, None] == places.before[:, None]).cumprod(dim=3)
        scores = scores.float() + (matched * self.rewards(states)[:, :, None]).sum(dim=3)
        scores = scores.masked_fill((places.pieces == PAD)[:, None], -torch.inf)
        both = torch.cat([logits.float(), scores], dim=2).softmax(dim=2)
        spelt, pointed = both.split([logits.shape[2], scores.shape[2]], dim=2)
        together = spelt.scatter_add(2, places.pieces[:, None].expand(pointed.shape), pointed)
        return together.clamp(min=_LEAST_PROBABILITY).log()


class CopyingStepper(DecoderStepper):
    def __init__(
        self, decoder: Decoder, head: CopyHead, article: Tensor, source: Tensor, visible: Tensor | None
    ) -> None:
        super().__init__(decoder, source, visible)
        self._head, self._places = head, head.places(article, source)
        self._written = article.new_full((len(article), RUN), _NO_PIECE)

    def step(self, tokens: Tensor) -> Tensor:
        self._written = torch.cat([tokens[:, None], self._written[:, :-1]], dim=1)
        by_article = (len(self._places.pieces), -1)  # its beams are its queries
        states = self._decoder(tokens[:, None], self._caches)[:, 0].unflatten(0, by_article)
        written = self._written.unflatten(0, by_article)
        return self._head(states, self._decoder.logits(states), written, self._places).flatten(0, 1)

    def select(self, examples: Tensor, rows: Tensor) -> None:
        super().select(examples, rows)
        self._places, self._written = Places(*(part[examples] for part in self._places)), self._written[rows]
