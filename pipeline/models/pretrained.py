"""A pretrained encoder-decoder, fine-tuned on the article's gist and a few tokens made from the photo."""

import importlib.util
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import torch
from pydantic import Field, PositiveFloat, PositiveInt, model_validator
from torch import Tensor, nn

from pipeline.core.errors import NewscapError
from pipeline.core.files import copy
from pipeline.core.records import Item, split_items
from pipeline.core.settings import Share
from pipeline.core.tables import Row, Table, chunks
from pipeline.decoding.consensus import Consensus, count_phrases
from pipeline.decoding.sampling import Sampling
from pipeline.decoding.search import Guard, Search
from pipeline.models.shared.grounding import grounded_captions
from pipeline.models.shared.language_model import LanguageModel, LanguageStepper, fetch_language_model
from pipeline.retrieval.ranking import Order, Rankings, retriever_facts
from pipeline.text.annotate import ARTICLE_ANNOTATIONS, CAPTION_ANNOTATIONS
from pipeline.text.casing import ArticleCase
from pipeline.text.lexicon import Lexicon
from pipeline.text.preprocess import without_last_sentence
from pipeline.text.salience import salient_names
from pipeline.training.arrays import NamedBatch, ids, stack
from pipeline.training.family import NO_INPUT, ModelSettings, Run, SystemSettings
from pipeline.training.learner import Learner
from pipeline.training.trainer import TokenBatches
from pipeline.vision.photos import PhotoFeatures, feature_width, gather_backbones

LANGUAGE_MODEL = "language_model"
WARMUP_SHARE = 0.06
PHOTO_BOTTLENECK = 64  # a full projection would learn a few thousand photos by heart
PHRASES_FILE = "phrases.json"
_PHOTOS_FOR_MEAN, _CAPTIONS_FOR_PHRASES = 2000, 20_000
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

    def check_files(self) -> None:
        super().check_files()
        name = self.language_model
        if not (self.start_from or name.startswith("hf:") or (Path(name) / "config.json").is_file()):
            raise NewscapError(f"language_model: {name} is no model's folder; for one on the hub, write hf:{name}")


class PretrainedSystem(SystemSettings):
    grounded: bool = True
    samples: int = Field(default=16, ge=0, le=256)  # 0 is beam search
    temperature: float = Field(default=0.8, gt=0, le=2)
    beam: int = Field(default=5, ge=1, le=100)
    length_penalty: float = Field(default=1.0, ge=0, le=10)
    sentences: Order = "retrieved"


class Example(NamedTuple):
    source: list[int]
    photo: np.ndarray | None  # [width]
    caption: list[int]
    article: Row  # annotated
    retrieved: list[int]  # the sentences that were read; 0 is the headline, 1 the body's first


class PhotoPrefix(nn.Module):
    """From a photo's features to a few vectors of the size that the encoder's own tokens have."""

    mean: Tensor
    scale: Tensor

    def __init__(self, photo_width: int, tokens: int, embedding: nn.Module) -> None:
        super().__init__()
        with torch.no_grad():
            words = embedding(torch.arange(min(1000, len(embedding.weight))))  # type: ignore[arg-type]
        self.register_buffer("mean", torch.zeros(photo_width))
        self.register_buffer("scale", words.std())
        self.narrow = nn.Linear(photo_width, PHOTO_BOTTLENECK)
        self.dropout = nn.Dropout(0.2)
        self.widen = nn.Linear(PHOTO_BOTTLENECK, tokens * words.shape[1])
        nn.init.normal_(self.widen.bias, std=0.5)  # so that each token is known for what it is from the start
        self.tokens = tokens

    def forward(self, photos: Tensor) -> Tensor:
        centred = nn.functional.normalize(photos - self.mean) * PHOTO_BOTTLENECK**0.5
        return self.scale * self.widen(self.narrow(self.dropout(centred))).unflatten(1, (self.tokens, -1))


class Network(nn.Module):
    def __init__(self, settings: PretrainedSettings, language: LanguageModel, photo_width: int | None) -> None:
        super().__init__()
        self.language, self._opening = language.network, len(language.opening)
        embedding = self.language.get_encoder().get_input_embeddings()
        self.prefix = PhotoPrefix(photo_width, settings.photo_tokens, embedding) if photo_width else nn.Identity()
        if settings.freeze_embeddings:
            tables = (module for module in self.language.modules() if isinstance(module, nn.Embedding))
            for module in (*tables, self.language.get_output_embeddings()):
                module.requires_grad_(False)

    def encode(self, inputs: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        """What the decoder attends to, and which of it is not padding."""
        encoder = self.language.get_encoder()
        vectors, visible = encoder.get_input_embeddings()(inputs["source"]), inputs["visible"]
        if "photo" in inputs:
            prefix = self.prefix(inputs["photo"]).to(vectors.dtype)
            vectors = torch.cat([prefix, vectors], dim=1)
            visible = torch.cat([visible.new_ones(prefix.shape[:2]), visible], dim=1)
        return encoder(inputs_embeds=vectors, attention_mask=visible)[0], visible

    def forward(self, batch: NamedBatch) -> Tensor:
        source, visible = self.encode(batch.tensors)
        caption, real = batch.tensors["caption"], batch.tensors["written"]
        logits = self.language(
            encoder_outputs=(source,), attention_mask=visible, decoder_input_ids=caption[:, :-1], use_cache=False
        ).logits[:, self._opening - 1 :]
        wanted = caption[:, self._opening :].masked_fill(~real, -100)
        return nn.functional.cross_entropy(logits.flatten(0, 1).float(), wanted.flatten(), reduction="sum")


def _training_sample(data: Path, most: int) -> list[Item]:
    items = split_items(data / "split", "train")
    return items[:: -(-len(items) // most)]


class Corpus:
    def __init__(self, model: "Pretrained", data: Path, cache_mb: float, system: Any, seed: int) -> None:
        self._model, self._is_training, settings = model, system is None, model.settings
        self._articles = Table(data / "annotate" / "articles", ARTICLE_ANNOTATIONS, cache_mb * 0.45)
        self._captions = Table(data / "annotate" / "captions", CAPTION_ANNOTATIONS, cache_mb * 0.05)
        self.photos = PhotoFeatures(settings.features, data, True, cache_mb * 0.5) if settings.features else None
        self._rankings = None
        if settings.context != NO_INPUT:
            self._lexicon = Lexicon(model.folder / "lexicon")
            order: Order = system.sentences if system else "retrieved"
            self._rankings = Rankings(data, settings.context, self._lexicon, order, seed)

    def _order(self, item: Item, article: Row) -> list[int]:
        """The body's sentences, from 1, the most relevant first."""
        if not self._rankings:
            return list(range(1, len(article["sentences"]) + 1))
        encoded = self._lexicon.encode_article(article)
        ranked = (index + encoded["first_sentence"] for index in self._rankings.order(item, encoded["tokens"]))
        return [number for number in ranked if number]

    def _caption(self, item: Item) -> str:
        return self._captions[item.photo_id]["caption"]["text"] if self._is_training else ""

    def __getitem__(self, item: Item) -> Example:
        article = self._articles[item.article_id]
        photo = self.photos[item.shown_id][0] if self.photos else None
        return self._model.example(article, self._order(item, article), photo, self._caption(item))

    def cost(self, item: Item) -> int:
        """Nearly every source fills its tokens, so the captions' lengths decide what is batched together."""
        settings = self._model.settings
        return settings.input_tokens + min(len(self._caption(item)) // 4, settings.caption_tokens)


class Pretrained(Learner[Example]):
    Settings = PretrainedSettings
    System = PretrainedSystem
    settings: PretrainedSettings
    network: Network

    def __init__(self, settings: PretrainedSettings, folder: Path) -> None:
        super().__init__(settings, folder)
        self.language = LanguageModel(folder / LANGUAGE_MODEL, settings.dropout)
        if (longest := self.language.longest) and settings.input_tokens + settings.photo_tokens > longest:
            raise NewscapError(f"{settings.language_model} reads {longest:,} tokens at most: lower input_tokens")
        photo_width = feature_width(settings.features, folder) if settings.features else None
        self.network = Network(settings, self.language, photo_width)

    @classmethod
    def gather(cls, settings: PretrainedSettings, data: Path, folder: Path) -> None:
        start = Path(settings.start_from, LANGUAGE_MODEL) if settings.start_from else None
        copy(start or fetch_language_model(settings.language_model), folder / LANGUAGE_MODEL)
        gather_backbones(settings.features, data, folder)
        captions = Table(data / "annotate" / "captions", CAPTION_ANNOTATIONS)
        sample = _training_sample(data, _CAPTIONS_FOR_PHRASES)
        count_phrases((captions[item.photo_id]["caption"]["text"] for item in sample), folder / PHRASES_FILE)
        if settings.context != NO_INPUT:
            copy(data / "vocab" / "lexicon", folder / "lexicon")
            copy(data / settings.context / "retriever", folder / "retriever")

    @property
    def stored(self) -> nn.Module:
        return self.network.prefix  # the language model is kept in its own format

    def fit(self, run: Run) -> None:
        photos = self.examples(run.data, run.runtime.cache_mb).photos
        if photos and isinstance(self.network.prefix, PhotoPrefix):
            sample = [photos[item.photo_id][0] for item in _training_sample(run.data, _PHOTOS_FOR_MEAN)]
            self.network.prefix.mean.copy_(torch.from_numpy(np.mean(sample, axis=0)))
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
        size = max(1, _ROW_TOKENS // (self.settings.input_tokens * (system.samples or system.beam)))
        return [caption for part in chunks(examples, size) for caption in self._caption(part, system)]

    def _caption(self, examples: list[Example], system: PretrainedSystem) -> list[str]:
        language, device = self.language, self.device
        inputs = {name: tensor.to(device) for name, tensor in self.collate(examples).tensors.items()}
        source, visible = self.network.encode(inputs)
        frame, limit = (language.opening[-1], language.end, language.banned), self.settings.caption_tokens

        def write(indices: list[int], guard: Guard | None) -> list[list[str]]:
            stepper = LanguageStepper(language, source[indices], visible[indices])
            if system.samples:
                drawn = Sampling(*frame, system.samples, limit, system.temperature).run(
                    stepper, len(indices), device, guard
                )
                return [self._consensus.ranked(list(map(language.decode, own))) for own in drawn]
            found = Search(*frame, system.beam, limit, system.length_penalty).ranked(
                stepper, len(indices), device, guard
            )
            return [[language.decode(output.tokens) for output in own] for own in found]

        if system.grounded:
            return grounded_captions(write, language.decode, [each.article for each in examples], self.name_check)
        return [own[0] if own else "" for own in write(list(range(len(examples))), None)]

    @cached_property
    def _consensus(self) -> Consensus:
        return Consensus(self.folder / PHRASES_FILE)


FAMILY = Pretrained
