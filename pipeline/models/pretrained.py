"""A pretrained encoder-decoder, fine-tuned on the article's gist and a few tokens made from the photo."""

import importlib.util
import math
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import torch
from pydantic import Field, PositiveFloat, PositiveInt, model_validator
from torch import nn

from pipeline.core.errors import NewscapError
from pipeline.core.files import copy
from pipeline.core.records import Item, split_items
from pipeline.core.settings import Share
from pipeline.core.tables import Row, Table, chunks
from pipeline.decoding.search import Guard, Search
from pipeline.models.shared.grounding import grounded_captions
from pipeline.models.shared.language_model import LanguageModel, LanguageStepper, fetch_language_model
from pipeline.models.shared.photo_prefix import PhotoPrefix, PrefixedNetwork
from pipeline.models.shared.phrase_model import Case, PhraseModel, fit_phrase_model, is_malformed
from pipeline.retrieval.ranking import Order, Rankings, retriever_facts, unranked
from pipeline.text.annotate import ARTICLE_ANNOTATIONS, CAPTION_ANNOTATIONS
from pipeline.text.casing import ArticleCase
from pipeline.text.lexicon import Lexicon
from pipeline.text.preprocess import without_last_sentence
from pipeline.text.salience import salient_names
from pipeline.training.arrays import NamedBatch, ids, stack
from pipeline.training.family import (
    ARTICLE_CACHE,
    CAPTION_CACHE,
    NO_INPUT,
    PHOTO_CACHE,
    ModelSettings,
    Run,
    SystemSettings,
)
from pipeline.training.learner import Learner
from pipeline.training.trainer import TokenBatches
from pipeline.vision.photos import PhotoFeatures, feature_width, gather_backbones

LANGUAGE_MODEL = "language_model"
WARMUP_SHARE = 0.06
PHRASE_MODEL = "phrase_model"
_SAMPLED_PHOTOS = 10_000  # enough for the phrase model and the mean photo
_ROW_TOKENS = 2**16


class PretrainedSettings(ModelSettings, TokenBatches):
    text: Literal["vocab"]
    context: str = Field(pattern="^(split|retrieve/.+)$")
    language_model: str = Field(default="hf:facebook/bart-large", min_length=1)
    input_tokens: int = Field(default=512, ge=16, le=8192)
    caption_tokens: int = Field(default=64, ge=4, le=512)
    top_names: int = Field(default=20, ge=0, le=200)
    photo_tokens: int = Field(default=4, ge=1, le=64)
    freeze_embeddings: bool = False
    dropout: Share | None = None
    learning_rate: PositiveFloat = 0.00003
    clip_norm: PositiveFloat | None = 1.0
    epochs: PositiveInt = 10

    @model_validator(mode="after")
    def _has_its_library(self) -> Self:
        if not importlib.util.find_spec("transformers"):
            raise ValueError('this family needs the `pretrained` extra: run `pip install "transformers>=5.27,<6"`')
        return self

    @property
    def inputs(self) -> list[str]:
        return sorted([*super().inputs, "annotate"])

    @property
    def outside_folders(self) -> list[str]:
        is_own = not (self.start_from or self.language_model.startswith("hf:"))
        return [self.language_model] if is_own else super().outside_folders

    def check_files(self) -> None:
        super().check_files()
        name = self.language_model
        if not (self.start_from or name.startswith("hf:") or (Path(name) / "config.json").is_file()):
            raise NewscapError(f"language_model: {name} is no model's folder; for one on the hub, write hf:{name}")


class PretrainedSystem(SystemSettings):
    grounded: bool = True
    phrase_weight: float = Field(default=70, ge=0)
    max_pieces: int = Field(default=22, ge=1, le=512)
    beam: int = Field(default=8, ge=1, le=100)
    length_penalty: float = Field(default=1.0, ge=0, le=10)
    sentences: Order = "retrieved"


class Example(NamedTuple):
    source: list[int]
    photo: np.ndarray | None  # [width]
    caption: list[int]
    article: Row  # annotated
    retrieved: list[int]  # the sentences that were read; 0 is the headline, 1 the body's first


class Corpus:
    def __init__(self, model: "Pretrained", data: Path, cache_mb: float, system: Any, seed: int) -> None:
        self._model, self._is_training, settings = model, system is None, model.settings
        self._articles = Table(data / "annotate" / "articles", ARTICLE_ANNOTATIONS, cache_mb * ARTICLE_CACHE)
        self._captions = Table(data / "annotate" / "captions", CAPTION_ANNOTATIONS, cache_mb * CAPTION_CACHE)
        self._photos = (
            PhotoFeatures(settings.features, data, True, cache_mb * PHOTO_CACHE) if settings.features else None
        )
        self._sentences: Order = system.sentences if system else "retrieved"
        self._rankings, self._seed = None, seed
        if settings.context != NO_INPUT:
            self._lexicon = Lexicon(model.folder / "lexicon")
            self._rankings = Rankings(data, settings.context, self._lexicon, self._sentences, seed)

    def _order(self, item: Item, article: Row) -> list[int]:
        """The body's sentences, from 1, the most relevant first."""
        if not self._rankings:
            return [index + 1 for index in unranked(self._sentences, len(article["sentences"]), item, self._seed)]
        encoded = self._lexicon.encode_article(article)
        ranked = (index + encoded["first_sentence"] for index in self._rankings.order(item, encoded["tokens"]))
        return [number for number in ranked if number]

    def _caption(self, item: Item) -> str:
        return self._captions[item.photo_id]["caption"]["text"] if self._is_training else ""

    def case(self, item: Item) -> Case:
        photo = self._photos[item.shown_id][0] if self._photos else None
        return Case(self._caption(item), self._articles[item.article_id], photo)

    def __getitem__(self, item: Item) -> Example:
        caption, article, photo = self.case(item)
        return self._model.example(article, self._order(item, article), photo, caption)

    def cost(self, item: Item) -> int:
        """Nearly every source fills its tokens, so the captions' lengths decide what is batched together."""
        settings = self._model.settings
        return settings.input_tokens + min(len(self._caption(item)) // 4, settings.caption_tokens)


class Pretrained(Learner[Example]):
    Settings = PretrainedSettings
    System = PretrainedSystem
    settings: PretrainedSettings
    network: PrefixedNetwork

    def __init__(self, settings: PretrainedSettings, folder: Path) -> None:
        super().__init__(settings, folder)
        self.language = LanguageModel(folder / LANGUAGE_MODEL, settings.dropout)
        if (longest := self.language.longest) and settings.input_tokens + settings.photo_tokens > longest:
            raise NewscapError(f"{settings.language_model} reads {longest:,} tokens at most: lower input_tokens")
        photo_width = feature_width(settings.features, folder) if settings.features else None
        self.network = PrefixedNetwork(self.language, photo_width, settings.photo_tokens, settings.freeze_embeddings)

    @classmethod
    def gather(cls, settings: PretrainedSettings, data: Path, folder: Path) -> None:
        start = Path(settings.start_from, LANGUAGE_MODEL) if settings.start_from else None
        copy(start or fetch_language_model(settings.language_model), folder / LANGUAGE_MODEL)
        gather_backbones(settings.features, data, folder)
        if settings.context != NO_INPUT:
            copy(data / "vocab" / "lexicon", folder / "lexicon")
            copy(data / settings.context / "retriever", folder / "retriever")

    @property
    def stored(self) -> nn.Module:
        return self.network.prefix  # the language model is kept in its own format

    def fit(self, run: Run) -> None:
        corpus, items = self.examples(run.data, run.runtime.cache_mb), split_items(run.data / "split", "train")
        sample = items[:: -(-len(items) // _SAMPLED_PHOTOS)]
        fit_phrase_model(lambda: map(corpus.case, sample), self.folder / PHRASE_MODEL, run.seed)
        if isinstance(self.network.prefix, PhotoPrefix):
            photos = np.array([corpus.case(item).photo for item in sample])
            self.network.prefix.mean.copy_(torch.from_numpy(photos.mean(axis=0)))
        super().fit(run)
        self.language.save(self.folder / LANGUAGE_MODEL)

    def facts(self, name: str) -> Row:
        return retriever_facts(super().facts(name), self.settings.context, self.folder)

    def evidence(self, example: Example) -> Row:
        return {} if self.settings.context == NO_INPUT else {"sentences": example.retrieved}

    def examples(self, data: Path, cache_mb: float, system: Any = None, seed: int = 0) -> Corpus:
        return Corpus(self, data, cache_mb, system, seed)

    def example(self, article: Row, order: list[int], photo: np.ndarray | None, caption: str) -> Example:
        """Reads the headline, the main names, the lead, and then sentences in `order` while there is room."""
        language, room = self.language, self.settings.input_tokens - 1
        case = ArticleCase(article, self.name_check.usual_case)

        def encoded(text: str, share: int) -> list[int]:
            return language.encode(f" {text}")[: room // share]

        names = (case.calm(name) if " " in name else name for name in salient_names(article, self.settings.top_names))
        source = [
            *language.source_opening,
            *encoded(f"Title: {case.calm(article['headline']['text'])}", 6),
            *encoded(f"Names: {', '.join(names)}", 2),
            *encoded("Text:", 1),
        ]
        retrieved = []
        for number in dict.fromkeys([1, *order] if order else []):
            if len(source) < room:
                source += encoded(case.calm(article["sentences"][number - 1]["text"]), 4)
                retrieved.append(number)
        return Example([*source[:room], language.end], photo, self._target(case.calm(caption)), article, retrieved)

    def _target(self, caption: str) -> list[int]:
        """A long caption is cut after a sentence if it can be, and else is left without an end."""
        language, limit = self.language, self.settings.caption_tokens
        kept = caption
        while len(tokens := language.encode(kept)) > limit:
            kept = without_last_sentence(kept)
        return [*tokens, language.end] if kept or not caption else language.encode(caption)[:limit]

    def _inputs(self, example: Example) -> dict[str, np.ndarray]:
        arrays = {
            "source": ids(example.source),
            "visible": np.ones(len(example.source), np.int64),
            "caption": ids([*self.language.opening, *example.caption]),
            "written": np.ones(len(example.caption), bool),
        }
        return arrays if example.photo is None else {**arrays, "photo": example.photo}

    def collate(self, examples: list[Example]) -> NamedBatch:
        return NamedBatch(stack(list(map(self._inputs, examples))), sum(len(example.caption) for example in examples))

    def optimiser(self, fused: bool = True) -> torch.optim.Optimizer:
        learnt = [parameter for parameter in self.network.parameters() if parameter.requires_grad]
        return torch.optim.AdamW(learnt, betas=(0.9, 0.98), weight_decay=0.01, fused=fused)

    def learning_rate(self, step: int) -> float:
        """Up in a straight line, then down in one."""
        done = (step + 1) / (self.planned_steps + 1)
        return self.settings.learning_rate * max(0.0, min(done / WARMUP_SHARE, (1 - done) / (1 - WARMUP_SHARE)))

    @torch.inference_mode()
    def caption(self, examples: list[Example], system: PretrainedSystem) -> list[str]:
        # Each row holds its own copy of the source's keys and values, which bounds how many go at once.
        size = max(1, _ROW_TOKENS // (self.settings.input_tokens * system.beam))
        return [caption for part in chunks(examples, size) for caption in self._caption(part, system)]

    def _caption(self, examples: list[Example], system: PretrainedSystem) -> list[str]:
        language, device = self.language, self.device
        inputs = {name: tensor.to(device) for name, tensor in self.collate(examples).tensors.items()}
        source, visible = self.network.encode(inputs)
        limit = system.max_pieces
        search = Search(language.opening[-1], language.end, language.banned, system.beam, limit, system.length_penalty)
        gains = [self._phrases.gain(each.article, each.photo) for each in examples if system.phrase_weight]

        def write(indices: list[int], guard: Guard | None) -> list[list[str]]:
            def bonus(example: int, tokens: list[int], is_finished: bool) -> float:
                text = language.sketch(tokens)
                if is_malformed(text, is_finished):
                    return -math.inf
                return system.phrase_weight * gains[indices[example]](text, is_finished)

            stepper = LanguageStepper(language, source[indices], visible[indices])
            ranked = search.ranked(stepper, len(indices), device, guard, bonus if gains else None)
            return [[language.decode(output.tokens) for output in outputs] for outputs in ranked]

        if system.grounded:
            return grounded_captions(write, language.decode, [each.article for each in examples], self.name_check)
        return [own[0] if own else "" for own in write(list(range(len(examples))), None)]

    @cached_property
    def _phrases(self) -> PhraseModel:
        return PhraseModel(self.folder / PHRASE_MODEL)


FAMILY = Pretrained
