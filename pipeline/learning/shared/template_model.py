"""The base of the families that write a template, then fill it with the article's names."""

from abc import abstractmethod
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import torch
from pydantic import Field, PositiveInt
from torch import Tensor

from ...core.records import Item
from ...core.tables import chunks
from ...language.text.normalise import WORD
from ...language.text.templates import detokenise
from ...language.text.tokens import START, UNKNOWN
from ...scoring.overlap import cider
from ..decoding.insertion import Candidate, choose_names, cosines
from ..family.cases import Case, Order
from ..family.input import Input
from ..family.settings import ModelSettings
from ..features.feature_sets import feature_width
from ..inputs.ranked_sentences import Ranking, ordered_sentences
from ..inputs.text_templates import LEXICON_FOLDER, REFERENCE_TEMPLATE, TEMPLATES
from ..training.arrays import NamedBatch, ids, stack
from ..training.learner import Learner
from ..training.task import Examples
from ..vocab.lexicon import PLACEHOLDERS, ArticleTemplates, CaptionTemplate, Lexicon, Sentence, sentences_of
from .recurrent import (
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


class TemplateSettings(RecurrentSettings):
    context: str | None = Field(default=None, pattern="^retrieve/.+$")
    top_sentences: PositiveInt = 10  # the paper's R; without a retriever, every sentence is read
    punctuation: bool = True  # false: it learns to write templates without any
    keep_best: Literal["template_cider", "loss"] = "template_cider"
    epochs: PositiveInt = 25

    @property
    def inputs(self) -> list[Input[object]]:
        ranking = [Ranking(self.retriever)] if self.retriever else []
        return [*super().inputs, TEMPLATES, REFERENCE_TEMPLATE, self.photo_input, *ranking]


class BaselineSettings(TemplateSettings):
    """A baseline learns its word embeddings from scratch."""

    embedding: int = Field(default=512, ge=1, le=8192)


class TemplateSystem(RecurrentSystem):
    insertion: str = "ctxins"
    placeholders: Literal["avoid", "keep"] = "avoid"
    repeat_names: bool = False
    sentences: Order = "retrieved"

    @property
    def sentence_order(self) -> Order:
        return self.sentences

    def check_model(self, model: ModelSettings) -> None:
        if self.sentences != "retrieved" and not model.retriever:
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


class TemplateModel(Learner[TemplateSettings, TemplateSystem, Example]):
    network: RecurrentNetwork

    def __init__(self, settings: TemplateSettings, folder: Path) -> None:
        super().__init__(settings, folder)
        self.lexicon = Lexicon(folder / LEXICON_FOLDER)
        self.network = self.build(feature_width(settings.features, folder))

    @abstractmethod
    def build(self, photo_width: int) -> RecurrentNetwork: ...

    def best_sentences(self, ranking: list[int], sentences: list[Sentence]) -> list[int]:
        """Those of the ranking that the model reads."""
        return ranking[: self.settings.top_sentences]

    def read(self, article: list[Sentence], chosen: list[Sentence], caption: CaptionTemplate) -> Reading:
        """By default the network sees nothing of the article."""
        return Reading({}, [])

    def name_scores(self, steps: list[Step], memory: Tensors, insertion: str) -> Tensor:
        """[rows, steps, places]: by default, the attention with which each token was written."""
        return torch.stack([step.attention for step in steps if step.attention is not None], dim=1)

    def retrieved_sentences(self, example: Example) -> list[int] | None:
        return example.retrieved

    @property
    def vocabulary(self) -> list[str]:
        return self.lexicon.words[: self.lexicon.inputs]

    def example(self, case: Case) -> Example:
        article, retriever = case[TEMPLATES], self.settings.retriever
        ranking = ordered_sentences(case, retriever, len(article["tokens"])) if retriever else None
        return self.example_from(article, ranking, case[self.settings.photo_input], case[REFERENCE_TEMPLATE])

    def example_from(
        self, article: ArticleTemplates, ranking: list[int] | None, regions: np.ndarray, caption: CaptionTemplate
    ) -> Example:
        """With a ranking, the model reads the best sentences in the article's order. Without one, it reads all."""
        sentences = chosen = sentences_of(article)
        retrieved = None
        if ranking is not None:
            top = self.best_sentences(ranking, sentences)
            chosen = [sentences[index] for index in sorted(top)]
            retrieved = [index + article["first_sentence"] for index in top]
        if not self.settings.punctuation:
            words = [token for token in caption["tokens"] if WORD.search(self.lexicon.words[token])]
            caption = {**caption, "tokens": words or [UNKNOWN]}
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
            with self.decoding():
                memory, state = encoded(self.network, [example.arrays for example in batch])
                templates = search(self.network, memory, state, self.settings, RecurrentSystem(model=""))
            written += [_without_punctuation([self.lexicon.words[token] for token in each]) for each in templates]
            references += [_without_punctuation(example.template.split()) for example in batch]
        # The loss only breaks ties, which are common in the first epochs.
        return 1e-6 * val_loss - cider(written, references).values.get("cider", 0)

    def _unfillable(self, candidates: list[list[Candidate]]) -> Tensor:
        banned = torch.zeros(len(candidates), self.lexicon.outputs, dtype=torch.bool)
        for row, available in zip(banned, candidates, strict=True):
            row[sorted(set(PLACEHOLDERS) - {candidate.placeholder for candidate in available})] = True
        return banned.to(self.device)

    def _context_scores(self, template: list[int], sentences: list[Sentence]) -> np.ndarray:
        words = [self.lexicon.with_vectors(template), *(sentence.words for sentence in sentences)]
        vectors = self.lexicon.sentence_vectors(words, "avg")
        return np.tile(cosines(vectors[1:], vectors[0]), (len(template), 1))

    @torch.inference_mode()
    def caption(self, examples: list[Example], system: TemplateSystem) -> list[str]:
        by_context = system.insertion == "ctxins"
        candidates = [sentence_candidates(each.sentences) if by_context else each.candidates for each in examples]
        banned = self._unfillable(candidates) if system.placeholders == "avoid" else None
        with self.decoding():
            memory, state = encoded(self.network, [example.arrays for example in examples])
            templates = search(self.network, memory, state, self.settings, system, banned)

        if by_context:
            scores = [
                self._context_scores(*pair)
                for pair in zip(templates, (each.sentences for each in examples), strict=True)
            ]
        else:
            # Writing each template once more gives the scores of its available steps, whichever beam it came from.
            tokens = stack([{"tokens": ids([START, *template])} for template in templates])["tokens"]
            with self.decoding():
                steps = self.network.unroll(tokens.to(self.device), memory, state)
                scores = list(self.name_scores(steps, memory, system.insertion).cpu().numpy())

        captions = []
        for template, available, rows in zip(templates, candidates, scores, strict=True):
            # CtxIns hands out each type's names in turn.
            names = choose_names(template, available, rows[: len(template)], system.repeat_names and not by_context)
            captions.append(
                detokenise(name or self.lexicon.words[token] for token, name in zip(template, names, strict=True))
            )
        return captions


def _without_punctuation(words: list[str]) -> str:
    return " ".join(word for word in words if WORD.search(word))
