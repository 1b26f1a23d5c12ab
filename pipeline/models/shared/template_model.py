"""The base of the families that write a template, then fill it with the article's names."""

from abc import abstractmethod
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from pydantic import Field, PositiveInt
from torch import Tensor

from pipeline.core.files import copy
from pipeline.core.records import Item
from pipeline.core.tables import Row, Table, chunks
from pipeline.decoding.insertion import Candidate, choose_names, cosines
from pipeline.evaluation.overlap import cider
from pipeline.models.shared.recurrent import (
    RecurrentNetwork,
    RecurrentSettings,
    RecurrentSystem,
    Step,
    Tensors,
    encoded,
    framed,
    search,
    training_batch,
)
from pipeline.retrieval.ranking import Order, Rankings, retriever_facts
from pipeline.text.lexicon import ARTICLE_TEMPLATES, CAPTION_TEMPLATES, PLACEHOLDERS, Lexicon, Sentence, sentences_of
from pipeline.text.normalise import WORD
from pipeline.text.templates import detokenise
from pipeline.text.tokens import START, UNKNOWN
from pipeline.training.arrays import NamedBatch, ids, stack
from pipeline.training.family import ARTICLE_CACHE, CAPTION_CACHE, NO_INPUT, PHOTO_CACHE, Examples
from pipeline.training.learner import Learner
from pipeline.vision.photos import PhotoFeatures, feature_width, gather_backbones


class TemplateSettings(RecurrentSettings):
    text: Literal["vocab"]
    context: str = Field(pattern="^(split|retrieve/.+)$")
    top_sentences: PositiveInt = 10  # the paper's R; without a retriever, every sentence is read
    keep_best: Literal["template_cider", "loss"] = "template_cider"
    epochs: PositiveInt = 25


class BaselineSettings(TemplateSettings):
    """A baseline learns its word embeddings from scratch."""

    embedding: int = Field(default=512, ge=1, le=8192)


class TemplateSystem(RecurrentSystem):
    insertion: str = "ctxins"
    placeholders: Literal["avoid", "keep"] = "avoid"
    repeat_names: bool = False
    sentences: Order = "retrieved"

    def check_model(self, model: Any) -> None:
        if self.sentences != "retrieved" and model.context == NO_INPUT:
            raise ValueError(f"sentences: {self.sentences} needs a model whose context is a retriever")


class ContextSystem(TemplateSystem):
    """For a model that does not attend to the article."""

    insertion: Literal["ctxins"] = "ctxins"


class Reading(NamedTuple):
    """What a family makes of an article."""

    arrays: dict[str, np.ndarray]
    candidates: list[Candidate]  # placed as its network scores them


class Example(NamedTuple):
    arrays: dict[str, np.ndarray]
    candidates: list[Candidate]
    sentences: list[Sentence]  # those that the model reads
    template: str  # the reference's
    retrieved: list[int] | None  # the best first; 0 is the headline, 1 the body's first sentence


def sentence_candidates(sentences: list[Sentence], last_place: int | None = None) -> list[Candidate]:
    return [
        Candidate(mention.placeholder, mention.text, index if last_place is None else min(index, last_place))
        for index, sentence in enumerate(sentences)
        for mention in sentence.mentions
    ]


class Corpus:
    def __init__(self, model: "TemplateModel", data: Path, cache_mb: float, order: Order, seed: int) -> None:
        self._model, settings = model, model.settings
        self._articles = Table(data / "vocab" / "articles", ARTICLE_TEMPLATES, cache_mb * ARTICLE_CACHE)
        self._captions = Table(data / "vocab" / "captions", CAPTION_TEMPLATES, cache_mb * CAPTION_CACHE)
        self._photos = PhotoFeatures(settings.features, data, not settings.needs_grid, cache_mb * PHOTO_CACHE)
        self._rankings = None
        if settings.context != NO_INPUT:
            self._rankings = Rankings(data, settings.context, model.lexicon, order, seed)

    def __getitem__(self, item: Item) -> Example:
        article = self._articles[item.article_id]
        ranking = self._rankings.order(item, article["tokens"]) if self._rankings else None
        return self._model.example(article, ranking, self._photos[item.shown_id], self._captions[item.photo_id])

    def cost(self, item: Item) -> int:
        return 1


class TemplateModel(Learner[Example]):
    network: RecurrentNetwork

    def __init__(self, settings: TemplateSettings, folder: Path) -> None:
        super().__init__(settings, folder)
        self.lexicon = Lexicon(folder / "lexicon")
        self.network = self.build(feature_width(settings.features, folder))

    @abstractmethod
    def build(self, photo_width: int) -> RecurrentNetwork: ...

    def read(self, article: list[Sentence], chosen: list[Sentence], caption: Row) -> Reading:
        """By default the network sees nothing of the article."""
        return Reading({}, [])

    def name_scores(self, steps: list[Step], memory: Tensors, insertion: str) -> Tensor:
        """[rows, steps, places]: by default, the attention with which each token was written."""
        return torch.stack([step.attention for step in steps if step.attention is not None], dim=1)

    @classmethod
    def gather(cls, settings: TemplateSettings, data: Path, folder: Path) -> None:
        copy(data / "vocab" / "lexicon", folder / "lexicon")
        gather_backbones(settings.features, data, folder)
        if settings.context != NO_INPUT:
            copy(data / settings.context / "retriever", folder / "retriever")

    def facts(self, name: str) -> Row:
        return retriever_facts(super().facts(name), self.settings.context, self.folder)

    def evidence(self, example: Example) -> Row:
        return {} if example.retrieved is None else {"sentences": example.retrieved}

    @property
    def vocabulary(self) -> list[str]:
        return self.lexicon.words[: self.lexicon.inputs]

    def examples(self, data: Path, cache_mb: float, system: TemplateSystem | None = None, seed: int = 0) -> Corpus:
        return Corpus(self, data, cache_mb, system.sentences if system else "retrieved", seed)

    def example(self, article: Row, ranking: list[int] | None, regions: np.ndarray, caption: Row) -> Example:
        sentences = chosen = sentences_of(article)
        retrieved = None
        if ranking is not None:
            top = ranking[: self.settings.top_sentences]
            chosen = [sentences[index] for index in sorted(top)]
            retrieved = [index + article["first_sentence"] for index in top]
        reading = self.read(sentences, chosen, caption)
        tokens = [token if token < self.lexicon.outputs else UNKNOWN for token in caption["tokens"]]
        arrays = {**reading.arrays, "regions": regions, "caption": framed(tokens, self.settings)}
        return Example(arrays, reading.candidates, chosen, caption["template"], retrieved)

    def collate(self, examples: list[Example]) -> NamedBatch:
        return training_batch([example.arrays for example in examples])

    def learning_rate(self, step: int) -> float:
        return self.settings.learning_rate

    @torch.inference_mode()
    def badness(self, val_loss: float, val: list[Item], examples: Examples[Example]) -> float:
        if self.settings.keep_best == "loss":
            return val_loss
        written, references = [], []
        for items in chunks(val, self.settings.batch_photos):
            batch = [examples[item] for item in items]
            memory, state = encoded(self.network, [example.arrays for example in batch])
            templates = search(self.network, memory, state, self.settings, RecurrentSystem(model=""))
            written += [_without_punctuation([self.lexicon.words[token] for token in each]) for each in templates]
            references += [_without_punctuation(example.template.split()) for example in batch]
        # The loss only breaks ties, which are common in the first epochs.
        return 1e-6 * val_loss - cider(written, references).values.get("cider", 0)

    def _unfillable(self, candidates: list[list[Candidate]]) -> Tensor:
        banned = torch.zeros(len(candidates), self.lexicon.outputs, dtype=torch.bool)
        for row, own in zip(banned, candidates, strict=True):
            row[sorted(set(PLACEHOLDERS) - {candidate.placeholder for candidate in own})] = True
        return banned.to(self.device)

    def _context_scores(self, template: list[int], sentences: list[Sentence]) -> np.ndarray:
        words = [self.lexicon.with_vectors(template), *(sentence.words for sentence in sentences)]
        vectors = self.lexicon.sentence_vectors(words, "avg")
        return np.tile(cosines(vectors[1:], vectors[0]), (len(template), 1))

    @torch.inference_mode()
    def caption(self, examples: list[Example], system: TemplateSystem) -> list[str]:
        by_context = system.insertion == "ctxins"
        candidates = [sentence_candidates(each.sentences) if by_context else each.candidates for each in examples]
        memory, state = encoded(self.network, [example.arrays for example in examples])
        banned = self._unfillable(candidates) if system.placeholders == "avoid" else None
        templates = search(self.network, memory, state, self.settings, system, banned)

        if by_context:
            scores = [
                self._context_scores(*pair)
                for pair in zip(templates, (each.sentences for each in examples), strict=True)
            ]
        else:
            # Writing each template once more gives the scores of its own steps, whichever beam it came from.
            tokens = stack([{"tokens": ids([START, *template])} for template in templates])["tokens"]
            steps = self.network.unroll(tokens.to(self.device), memory, state)
            scores = list(self.name_scores(steps, memory, system.insertion).cpu().numpy())

        captions = []
        for template, own, rows in zip(templates, candidates, scores, strict=True):
            # CtxIns hands out each type's names in turn.
            names = choose_names(template, own, rows[: len(template)], system.repeat_names and not by_context)
            captions.append(
                detokenise(name or self.lexicon.words[token] for token, name in zip(template, names, strict=True))
            )
        return captions


def _without_punctuation(words: list[str]) -> str:
    return " ".join(word for word in words if WORD.search(word))
