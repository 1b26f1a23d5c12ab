"""What the LSTM captioners share: attention, the stack of cells, teacher forcing and search."""

from abc import abstractmethod
from typing import NamedTuple, Self

import numpy as np
import torch
from pydantic import Field, PositiveFloat, model_validator
from torch import Tensor, nn

from ...core.settings import Share
from ...language.text.tokens import END, NEVER_WRITTEN, PAD, START
from ..decoding.search import Search
from ..family.settings import ModelSettings, SystemSettings
from ..inputs.photo_features import Features
from ..training.arrays import NamedBatch, ids, stack
from ..training.task import PhotoBatches
from .dropout import Dropout
from .gpu_steps import at_places, true_places

Tensors = dict[str, Tensor]  # each with a row per example
State = list[Tensor]


class RecurrentSettings(ModelSettings, PhotoBatches):
    width: int = Field(default=512, ge=2, le=8192)
    dropout: Share = 0.2
    max_tokens: int = Field(default=31, ge=1, le=512)
    learning_rate: PositiveFloat = 0.002

    @model_validator(mode="after")
    def _sees_photos(self) -> Self:
        if not self.features:
            raise ValueError("this family needs photos, such as [features/grid]")
        return self

    @property
    def needs_grid(self) -> bool:
        return True

    @property
    def photo_input(self) -> Features:
        return Features(self.features, pooled=not self.needs_grid)


class RecurrentSystem(SystemSettings):
    beam: int = Field(default=1, ge=1, le=100)
    length_penalty: float = Field(default=1.0, ge=0, le=10)


class Step(NamedTuple):
    state: State
    output: Tensor  # [rows, width]
    attention: Tensor | None = None  # [rows, places]: over the article, for inserting names


def new_embedding(words: int, width: int) -> nn.Embedding:
    embedding = nn.Embedding(words, width)
    nn.init.uniform_(embedding.weight, -0.1, 0.1)
    return embedding


def region_projection(photo_width: int, width: int | None, normalised: bool = False) -> tuple[nn.Module, int]:
    """The layer, if any, and its width. In a small model, 2,048-wide regions are most of the work."""
    layer = nn.Linear(photo_width, width) if width else nn.Identity()
    if normalised:
        return nn.Sequential(nn.LayerNorm(photo_width, elementwise_affine=False), layer), width or photo_width
    return layer, width or photo_width


class AdditiveAttention(nn.Module):
    """ICECAP's equations 2 to 4. The keys are projected once, not at every step."""

    def __init__(self, query_width: int, source_width: int, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(query_width, width, bias=False)
        self.key = nn.Linear(source_width, width, bias=False)
        self.score = nn.Linear(width, 1, bias=False)

    def scores(self, query: Tensor, keys: Tensor, visible: Tensor | None = None) -> Tensor:
        scores = self.score(torch.tanh(self.query(query)[:, None] + keys))[..., 0].float()  # [rows, places]
        return scores if visible is None else scores.masked_fill(~visible, -torch.inf)

    def forward(
        self, query: Tensor, keys: Tensor, source: Tensor, visible: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        weights = self.scores(query, keys, visible).softmax(dim=1)
        return (weights[:, None].to(source.dtype) @ source)[:, 0], weights


class LstmStack(nn.Module):
    """Its state is [h, c] of the first layer, then of the next; so `state[-2]` is the top layer's h."""

    def __init__(self, inputs: int, width: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.cells = nn.ModuleList(nn.LSTMCell(width if layer else inputs, width) for layer in range(layers))
        self.dropout = Dropout(dropout)

    def start(self, initial: Tensor) -> State:
        return [initial] * (2 * len(self.cells))

    def forward(self, inputs: list[Tensor], state: State) -> State:
        new_state: State = []
        for layer, cell in enumerate(self.cells):
            below = self.dropout(new_state[-2]) if layer else torch.cat(inputs, dim=1)
            new_state += cell(below, (state[2 * layer], state[2 * layer + 1]))
        return new_state


class RecurrentNetwork(nn.Module):
    """A subclass says how to start, and how to take one step."""

    def __init__(self, settings: RecurrentSettings, embedding: nn.Embedding, outputs: int) -> None:
        super().__init__()
        self.embedding, self.dropout = embedding, Dropout(settings.dropout)
        self.logits = nn.Linear(settings.width, outputs)

    @abstractmethod
    def encode(self, inputs: Tensors) -> tuple[Tensors, State]:
        """What every step may look at, and the first state."""

    @abstractmethod
    def advance(self, word: Tensor, memory: Tensors, state: State) -> Step: ...

    def unroll(self, tokens: Tensor, memory: Tensors, state: State) -> list[Step]:
        steps = []
        for word in self.dropout(self.embedding(tokens)).unbind(dim=1):
            steps.append(self.advance(word, memory, state))
            state = steps[-1].state
        return steps

    def extra_loss(self, outputs: Tensor, memory: Tensors, inputs: Tensors) -> Tensor | float:
        """Added to the mean cross-entropy."""
        return 0.0

    def forward(self, batch: NamedBatch) -> Tensor:
        caption = batch.tensors["caption"]
        memory, state = self.encode(batch.tensors)
        outputs = torch.stack([step.output for step in self.unroll(caption[:, :-1], memory, state)], dim=1)
        wanted = caption[:, 1:]
        real = true_places(wanted != PAD, batch.targets)
        logits = self.logits(self.dropout(at_places(outputs, real))).float()
        words = nn.functional.cross_entropy(logits, at_places(wanted, real), reduction="sum")  # equation 9
        return words + batch.targets * self.extra_loss(outputs, memory, batch.tensors)


class RecurrentStepper:
    def __init__(self, network: RecurrentNetwork, memory: Tensors, state: State, banned: Tensor | None) -> None:
        self._network, self._memory, self._state, self._banned = network, memory, state, banned
        self._examples = len(state[0])

    def step(self, tokens: Tensor) -> Tensor:
        step = self._network.advance(self._network.embedding(tokens), self._memory, self._state)
        self._state = step.state
        log_probs = self._network.logits(step.output).float().log_softmax(dim=1)
        return log_probs if self._banned is None else log_probs.masked_fill(self._banned, -torch.inf)

    def select(self, examples: Tensor, rows: Tensor) -> None:
        before = len(self._state[0])
        self._state = [part[rows] for part in self._state]
        # An example's beams all have the same memory, so it changes only when examples end or fan out.
        if len(rows) != before or len(examples) != self._examples:
            self._memory = {name: tensor[rows] for name, tensor in self._memory.items()}
            self._banned = None if self._banned is None else self._banned[rows]
        self._examples = len(examples)


def training_batch(examples: list[dict[str, np.ndarray]]) -> NamedBatch:
    return NamedBatch(stack(examples), sum(len(example["caption"]) - 1 for example in examples))


def framed(tokens: list[int], settings: RecurrentSettings) -> np.ndarray:
    return ids([START, *tokens[: settings.max_tokens], END])


def encoded(network: RecurrentNetwork, examples: list[dict[str, np.ndarray]]) -> tuple[Tensors, State]:
    device = network.logits.weight.device
    return network.encode({name: tensor.to(device) for name, tensor in stack(examples).items()})


def search(
    network: RecurrentNetwork,
    memory: Tensors,
    state: State,
    settings: RecurrentSettings,
    system: RecurrentSystem,
    banned: Tensor | None = None,  # [examples, vocabulary]
) -> list[list[int]]:
    beam = Search(START, END, NEVER_WRITTEN, system.beam, settings.max_tokens, system.length_penalty)
    outputs = beam.run(RecurrentStepper(network, memory, state, banned), len(state[0]), state[0].device)
    return [output.tokens for output in outputs]
