"""The layers of Vaswani et al.'s Transformer, with keys and values that can be cached."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...learning.shared.dropout import Dropout, dropout


@dataclass(frozen=True)
class Shape:
    width: int
    heads: int
    feed_forward: int
    dropout: float
    attention_dropout: float
    norm_first: bool


class Memory(NamedTuple):
    """What an attention layer looks at."""

    keys: Tensor  # [batch, heads, length, width / heads]
    values: Tensor
    visible: Tensor | None = None  # [batch, 1, 1, length]; false at padding

    def select(self, rows: Tensor) -> "Memory":
        return Memory(self.keys[rows], self.values[rows], None if self.visible is None else self.visible[rows])


def _linear(inputs: int, outputs: int, gain: float = 1.0) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.xavier_uniform_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer


class Embedding(nn.Module):
    """Token embedding plus sinusoidal position."""

    def __init__(self, vocabulary: int, shape: Shape) -> None:
        super().__init__()
        self.tokens = nn.Embedding(vocabulary, shape.width)
        nn.init.normal_(self.tokens.weight, std=shape.width**-0.5)
        self.dropout = Dropout(shape.dropout)

    def forward(self, tokens: Tensor, first_position: int = 0) -> Tensor:
        width = self.tokens.embedding_dim
        positions = torch.arange(first_position, first_position + tokens.shape[1], device=tokens.device)
        angles = positions[:, None] * 10_000 ** (-torch.arange(0, width, 2, device=tokens.device) / width)
        waves = torch.stack([angles.sin(), angles.cos()], dim=2).flatten(1)[:, :width]  # [length, width]
        return self.dropout(self.tokens(tokens) * math.sqrt(width) + waves)


def _attention_weights(queries: Tensor, memory: Memory, causal: bool) -> Tensor:
    scores = (queries * queries.shape[3] ** -0.5) @ memory.keys.mT  # [batch, heads, queries, keys]
    visible = scores.new_ones(scores.shape[2:], dtype=torch.bool).tril() if causal else memory.visible
    if visible is not None:
        scores += torch.where(visible, 0.0, -torch.inf)
    return scores.softmax(dim=3)


class Attention(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.query, self.key, self.value = (_linear(shape.width, shape.width, 2**-0.5) for _ in range(3))
        self.output = _linear(shape.width, shape.width)

    def _split_heads(self, states: Tensor) -> Tensor:
        return states.unflatten(2, (self.shape.heads, -1)).transpose(1, 2)

    def remember(self, states: Tensor, visible: Tensor | None = None) -> Memory:
        return Memory(self._split_heads(self.key(states)), self._split_heads(self.value(states)), visible)

    def forward(self, states: Tensor, memory: Memory, causal: bool = False) -> Tensor:
        # An example's beams become so many queries, and share one copy of its memory.
        grouped = states.reshape(len(memory.keys), -1, self.shape.width)
        share = self.shape.attention_dropout if self.training else 0.0
        if memory.keys.shape[2] == 1:
            return self._attend_to_one(grouped, memory.values[:, :, 0], share).reshape(states.shape)
        queries = self._split_heads(self.query(grouped))
        if share and states.device.type == "cpu":  # where torch has no fused attention with dropout
            attended = dropout(_attention_weights(queries, memory, causal), share) @ memory.values
        else:
            attended = functional.scaled_dot_product_attention(
                queries, memory.keys, memory.values, attn_mask=memory.visible, dropout_p=share, is_causal=causal
            )
        return self.output(attended.transpose(1, 2).reshape(states.shape))

    def _attend_to_one(self, states: Tensor, values: Tensor, share: float) -> Tensor:
        """A softmax over one key is 1 whatever the query, so each position gets the value, less its dropped heads."""
        if not share:
            return self.output(values.flatten(1))[:, None].expand(states.shape)
        by_head = torch.einsum("bhv,whv->bhw", values, self.output.weight.unflatten(1, values.shape[1:]))
        return dropout(by_head.new_ones(*states.shape[:2], self.shape.heads), share) @ by_head + self.output.bias


class Residual(nn.Module):
    """Dropout, the residual connection and layer normalisation, around a sublayer."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.norm, self.dropout = nn.LayerNorm(shape.width), Dropout(shape.dropout)
        self.norm_first = shape.norm_first

    def forward(self, states: Tensor, sublayer: Callable[[Tensor], Tensor]) -> Tensor:
        if self.norm_first:
            return states + self.dropout(sublayer(self.norm(states)))
        return self.norm(states + self.dropout(sublayer(states)))


def _feed_forward(shape: Shape) -> nn.Module:
    widen, narrow = _linear(shape.width, shape.feed_forward), _linear(shape.feed_forward, shape.width)
    return nn.Sequential(widen, nn.ReLU(), narrow)


class EncoderLayer(nn.Module):
    """Attention, then a feed-forward layer."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.attention, self.feed_forward = Attention(shape), _feed_forward(shape)
        self.around_attention, self.around_feed_forward = Residual(shape), Residual(shape)

    def forward(self, states: Tensor, visible: Tensor | None = None, source: Tensor | None = None) -> Tensor:
        """Attends to `source` if there is one, else to the states themselves."""

        def attend(inputs: Tensor) -> Tensor:
            return self.attention(inputs, self.attention.remember(inputs if source is None else source, visible))

        return self.around_feed_forward(self.around_attention(states, attend), self.feed_forward)


@dataclass
class DecoderCache:
    """One layer's keys and values: the encoder's per example, and the output's so far per row."""

    source: Memory
    past: Memory | None = None


class DecoderLayer(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.self_attention, self.source_attention = Attention(shape), Attention(shape)
        self.feed_forward = _feed_forward(shape)
        self.around_self, self.around_source, self.around_feed_forward = (Residual(shape) for _ in range(3))

    def forward(self, states: Tensor, cache: DecoderCache) -> Tensor:
        """Takes any number of positions at first, then one at a time."""

        def attend_to_past(inputs: Tensor) -> Tensor:
            past, memory = cache.past, self.self_attention.remember(inputs)
            if past is not None:
                memory = Memory(torch.cat([past.keys, memory.keys], 2), torch.cat([past.values, memory.values], 2))
            cache.past = memory
            return self.self_attention(inputs, memory, causal=past is None)

        states = self.around_self(states, attend_to_past)
        states = self.around_source(states, lambda inputs: self.source_attention(inputs, cache.source))
        return self.around_feed_forward(states, self.feed_forward)


def final_norm(shape: Shape) -> nn.Module:
    """A stack that normalises before each sublayer needs one more normalisation at its end."""
    return nn.LayerNorm(shape.width) if shape.norm_first else nn.Identity()


class Decoder(nn.Module):
    def __init__(self, vocabulary: int, layers: int, shape: Shape) -> None:
        super().__init__()
        self.embedding = Embedding(vocabulary, shape)
        self.layers = nn.ModuleList(DecoderLayer(shape) for _ in range(layers))
        self.norm = final_norm(shape)
        self.logits = nn.Linear(shape.width, vocabulary, bias=False)
        nn.init.normal_(self.logits.weight, std=shape.width**-0.5)

    def start(self, source: Tensor, visible: Tensor | None) -> list[DecoderCache]:
        layers = cast(list[DecoderLayer], self.layers)
        return [DecoderCache(layer.source_attention.remember(source, visible)) for layer in layers]

    def forward(self, tokens: Tensor, caches: list[DecoderCache]) -> Tensor:
        past = caches[0].past
        states = self.embedding(tokens, 0 if past is None else past.keys.shape[2])
        for layer, cache in zip(self.layers, caches, strict=True):
            states = layer(states, cache)
        return self.norm(states)  # [rows, length, width]


class DecoderStepper:
    """A decoder as beam search drives it."""

    def __init__(self, decoder: Decoder, source: Tensor, visible: Tensor | None) -> None:
        self._decoder, self._caches = decoder, decoder.start(source, visible)

    def step(self, tokens: Tensor) -> Tensor:
        states = self._decoder(tokens[:, None], self._caches)[:, 0]
        return self._decoder.logits(states).float().log_softmax(dim=1)

    def select(self, examples: Tensor, rows: Tensor) -> None:
        for cache in self._caches:
            if len(examples) < len(cache.source.keys):
                cache.source = cache.source.select(examples)
            if cache.past is not None:
                cache.past = cache.past.select(rows)
