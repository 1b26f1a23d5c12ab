"""ICECAP (Hu, Chen and Jin, section 3.2), and its ablations. Sizes default to the released code's."""

from itertools import accumulate
from typing import Literal

import numpy as np
import torch
from pydantic import Field, PositiveFloat
from torch import Tensor, nn

from ..language.text.normalise import uncased
from ..language.text.tokens import PAD
from ..learning.decoding.insertion import Candidate
from ..learning.family.settings import ModelSettings
from ..learning.shared.gpu_steps import lstm_states
from ..learning.shared.recurrent import (
    AdditiveAttention,
    LstmStack,
    RecurrentNetwork,
    State,
    Step,
    Tensors,
    region_projection,
)
from ..learning.shared.template_model import Example, Reading, TemplateModel, TemplateSettings, TemplateSystem
from ..learning.training.arrays import NamedBatch, ids
from ..learning.vocab.lexicon import PLACEHOLDERS, CaptionTemplate, Lexicon, Sentence

SERIALS = 140  # row 0 is for ordinary words; later names of a type share the last row
TOKENS_PER_SENTENCE = 20


class IcecapSettings(TemplateSettings):
    context: str = Field(pattern="^retrieve/.+$")
    context_tokens: int | None = Field(default=200, ge=1, le=10_000)  # null: TOKENS_PER_SENTENCE times R
    context_cut: Literal["end", "rank"] = "end"  # what is lost where the chosen sentences are longer than that
    encoder_width: int = Field(default=256, ge=1, le=8192)
    region_width: int | None = Field(default=None, ge=1, le=8192)
    region_norm: bool = False
    attention_width: int = Field(default=512, ge=1, le=8192)
    decoder_layers: int = Field(default=4, ge=1, le=100)
    state_per_layer: bool = False  # learn a first state for each of the decoder's layers
    gamma: float = Field(default=0.2, ge=0)  # 0 drops the match layer: ICECAP-M
    serial_numbers: bool = True  # false: ICECAP-S
    global_article: bool = True  # false: ICECAP-G
    learning_rate: PositiveFloat = 0.0001

    @property
    def context_limit(self) -> int:
        return self.context_tokens or TOKENS_PER_SENTENCE * self.top_sentences


def _has_match_layer(model: ModelSettings) -> bool:
    return isinstance(model, IcecapSettings) and model.gamma > 0


class IcecapSystem(TemplateSystem):
    insertion: Literal["match", "wattins", "ctxins"] = "match"

    @classmethod
    def defaults_for(cls, model: ModelSettings, folder_version: int) -> dict[str, object]:
        return {} if _has_match_layer(model) else {"insertion": "wattins"}

    def check_model(self, model: ModelSettings) -> None:
        if self.insertion == "match" and not _has_match_layer(model):
            raise ValueError("insertion: a model with gamma 0 has no match layer; use wattins")


class BiLstm(nn.Module):
    """Two LSTMs over padded rows: equal to a packed bidirectional one, and far quicker on a CPU."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.forwards, self.backwards = (nn.LSTM(inputs, width, batch_first=True) for _ in range(2))

    def forward(self, words: Tensor, visible: Tensor) -> Tensor:
        positions = torch.arange(words.shape[1], device=words.device)
        mirrored = torch.where(visible, visible.sum(dim=1, keepdim=True) - 1 - positions, positions)[..., None]
        backwards = lstm_states(self.backwards, words.take_along_dim(mirrored, dim=1)).take_along_dim(mirrored, dim=1)
        return torch.cat([lstm_states(self.forwards, words), backwards], dim=2)


class Network(RecurrentNetwork):
    def __init__(self, settings: IcecapSettings, lexicon: Lexicon, photo_width: int) -> None:
        embedding = nn.Embedding.from_pretrained(torch.tensor(lexicon.vectors[: lexicon.inputs]), freeze=False)
        super().__init__(settings, embedding, lexicon.outputs)
        self.settings = settings
        width, local_width = settings.width, 2 * settings.encoder_width
        if settings.serial_numbers:
            self.serials = nn.Embedding(SERIALS, lexicon.width)
            nn.init.uniform_(self.serials.weight, -0.1, 0.1)
        self.regions, photo_width = region_projection(photo_width, settings.region_width, settings.region_norm)
        self.encoder = BiLstm(lexicon.width, settings.encoder_width)
        article_width = lexicon.width if settings.global_article else 0
        first_states = settings.decoder_layers if settings.state_per_layer else 1
        self.initial = nn.Linear(photo_width + article_width, first_states * width)
        self.word_attention = AdditiveAttention(width, local_width, settings.attention_width)
        self.region_attention = AdditiveAttention(width, photo_width, settings.attention_width)
        self.lstm = LstmStack(
            lexicon.width + local_width + photo_width, width, settings.decoder_layers, settings.dropout
        )
        if settings.gamma:
            self.match = AdditiveAttention(width, local_width, settings.attention_width)

    def encode(self, inputs: Tensors) -> tuple[Tensors, State]:
        regions, visible = self.regions(inputs["regions"]), inputs["context"] != PAD
        words = self.embedding(inputs["context"])
        if self.settings.serial_numbers:
            words = words + self.serials(inputs["serials"])
        local = self.encoder(self.dropout(words), visible)  # the paper's X: [batch, words, 2 * encoder_width]
        overall = [regions.mean(dim=1), *([inputs["article"]] if self.settings.global_article else [])]
        memory = {
            "local": local,
            "visible": visible,
            "word_keys": self.word_attention.key(local),
            "regions": regions,
            "region_keys": self.region_attention.key(regions),
        }
        if self.settings.gamma:
            memory["match_keys"] = -self.match.key(local)  # equation 7 subtracts
        initial = self.initial(torch.cat(overall, dim=1))
        if not self.settings.state_per_layer:
            return memory, self.lstm.start(initial)
        return memory, [state for layer in initial.split(self.settings.width, dim=1) for state in (layer, layer)]

    def advance(self, word: Tensor, memory: Tensors, state: State) -> Step:
        previous = state[-2]
        text, weights = self.word_attention(previous, memory["word_keys"], memory["local"], memory["visible"])
        region, _ = self.region_attention(previous, memory["region_keys"], memory["regions"])
        state = self.lstm([word, text, region], state)  # equation 5
        return Step(state, state[-2], weights)

    def extra_loss(self, outputs: Tensor, memory: Tensors, inputs: Tensors) -> Tensor | float:
        """Gamma times equation 10, as a mean over the placeholders that have a target."""
        rows, steps = inputs["named_steps"]
        if not self.settings.gamma or not len(rows):
            return 0.0
        keys = memory["match_keys"].index_select(0, rows)
        log_probs = self.match.scores(outputs[rows, steps], keys, memory["visible"][rows]).log_softmax(dim=1)
        return -self.settings.gamma * log_probs.flatten().index_select(0, inputs["right_names"]).sum() / len(rows)


def with_listed_matches(batch: NamedBatch) -> NamedBatch:
    """The mask of matches becomes lists of indices while the batch is loaded, which spares a wait for the device."""
    tensors = dict(batch.tensors)
    matches = tensors.pop("matches")  # [rows, steps, places]
    is_named = matches.any(dim=2)
    tensors["named_steps"] = is_named.nonzero().T.contiguous()  # [2, placeholders that have a target]
    tensors["right_names"] = matches[is_named].flatten().nonzero()[:, 0]  # in the flattened [placeholders, places]
    return NamedBatch(tensors, batch.targets)


def match_targets(tokens: list[int], names: list[str], candidates: list[Candidate], places: int) -> np.ndarray:
    """[tokens, places]: every name of the placeholder's type that holds the caption's name, or is part of it."""
    targets = np.zeros((len(tokens), places), bool)
    steps = [step for step, token in enumerate(tokens) if token in PLACEHOLDERS]
    for step, name in zip(steps, names, strict=False):  # a long caption's last names are cut off
        wanted = f" {uncased(name)} "
        for candidate in candidates:
            if candidate.placeholder == tokens[step]:
                found = f" {uncased(candidate.text)} "
                targets[step, candidate.place] = found in wanted or wanted in found
    return targets


class Icecap(TemplateModel):
    Settings = IcecapSettings
    System = IcecapSystem
    settings: IcecapSettings
    network: Network

    def build(self, photo_width: int) -> Network:
        return Network(self.settings, self.lexicon, photo_width)

    def best_sentences(self, ranking: list[int], sentences: list[Sentence]) -> list[int]:
        """With `context_cut: rank`, only as many as fit whole, but always the first."""
        top = super().best_sentences(ranking, sentences)
        if self.settings.context_cut == "end":
            return top
        ends = accumulate(len(sentences[index].tokens) for index in top)
        return top[: max(1, sum(end <= self.settings.context_limit for end in ends))]

    def read(self, article: list[Sentence], chosen: list[Sentence], caption: CaptionTemplate) -> Reading:
        context = [token for sentence in chosen for token in sentence.tokens][: self.settings.context_limit]
        serials, candidates = [0] * len(context), []
        offset = 0
        for sentence in chosen:
            for mention in sentence.mentions:
                if (place := offset + mention.position) < len(context):
                    serials[place] = min(mention.serial, SERIALS - 1)
                    candidates.append(Candidate(mention.placeholder, mention.text, place))
            offset += len(sentence.tokens)
        tokens = caption["tokens"][: self.settings.max_tokens]
        arrays = {
            "context": ids(context),
            "serials": ids(serials),
            "article": self.lexicon.sentence_vectors([sentence.words for sentence in article], "sif").sum(axis=0),
            "matches": match_targets(tokens, caption["names"], candidates, len(context)),
        }
        return Reading(arrays, candidates)

    def collate(self, examples: list[Example]) -> NamedBatch:
        return with_listed_matches(super().collate(examples))

    def name_scores(self, steps: list[Step], memory: Tensors, insertion: str) -> Tensor:
        if insertion == "wattins":
            return super().name_scores(steps, memory, insertion)
        scores = [self.network.match.scores(step.output, memory["match_keys"], memory["visible"]) for step in steps]
        return torch.stack(scores, dim=1)  # equation 7


FAMILY = Icecap
