"""The pretrained captioner as a family: what it reads, how it is trained, and its search."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from ...core.errors import NewscapError
from ...core.files import copy
from ...core.hub_files import model_folder
from ...core.tables import chunks
from ...language.text.annotate import AnnotatedArticle
from ...language.text.casing import ArticleCase
from ...learning.decoding.search import Guard, Reward, Search
from ...learning.family.cases import Case
from ...learning.family.examples import TrainingExamples
from ...learning.family.folder import WEIGHTS_FILE
from ...learning.family.model import Run
from ...learning.features.feature_sets import feature_width
from ...learning.inputs.reference import REFERENCE_TEXT
from ...learning.shared.caption_length import measure_length, saved_length, target_tokens, training_sample
from ...learning.shared.gist import read_gist, sentence_numbers
from ...learning.shared.grounding import grounded_captions
from ...learning.shared.invented_credits import without_credit
from ...learning.shared.phrase_model import PHRASE_MODEL, Lesson, PhraseModel, fit_phrase_model
from ...learning.shared.repeats import without_repeats
from ...learning.shared.steering import PATIENCE, phrase_reward
from ...learning.training.arrays import NamedBatch, ids, stack
from ...learning.training.learner import Learner
from .language_model import LanguageModel, LanguageStepper
from .photo_prefix import PhotoPrefix, PrefixedNetwork
from .settings import PretrainedSettings, PretrainedSystem

LANGUAGE_MODEL = "language_model"
_ROW_TOKENS = 2**16
_CHARACTERS_PER_TOKEN = 4


class Example(NamedTuple):
    source: list[int]
    photo: np.ndarray | None  # [width]
    caption: list[int]
    article: AnnotatedArticle
    retrieved: list[int]  # the sentences that were read; 0 is the headline, 1 the body's first


class Pretrained(Learner[PretrainedSettings, PretrainedSystem, Example]):
    Settings = PretrainedSettings
    System = PretrainedSystem
    files = (WEIGHTS_FILE, f"{LANGUAGE_MODEL}/config.json", PHRASE_MODEL)
    network: PrefixedNetwork

    def __init__(self, settings: PretrainedSettings, folder: Path) -> None:
        super().__init__(settings, folder)
        self.language = LanguageModel(folder / LANGUAGE_MODEL, settings.dropout)
        if (longest := self.language.longest) and settings.input_tokens + settings.photo_tokens > longest:
            raise NewscapError(f"{settings.language_model} reads {longest:,} tokens at most: lower input_tokens")
        self.caption_tokens = settings.caption_tokens or saved_length(folder)
        photo_width = feature_width(settings.features, folder) if settings.features else None
        self.network = PrefixedNetwork(self.language, photo_width, settings.photo_tokens, settings.freeze_embeddings)

    @classmethod
    def gather(cls, settings: PretrainedSettings, data: Path, folder: Path) -> None:
        start = Path(settings.start_from, LANGUAGE_MODEL) if settings.start_from else None
        copy(start or model_folder(settings.language_model), folder / LANGUAGE_MODEL)

    @property
    def stored(self) -> nn.Module:
        return self.network.prefix  # the language model is kept in its own format

    def fit(self, run: Run) -> None:
        sample = training_sample(TrainingExamples(self, run.data, run.runtime.cache_mb).cases)
        if not self.settings.caption_tokens:
            self.caption_tokens = measure_length(sample, self.language.encode, self.folder)

        def lessons() -> Iterator[Lesson]:
            return (Lesson(case[REFERENCE_TEXT], case.article, self._photo(case)) for case in sample)

        fit_phrase_model(lessons, self.folder / PHRASE_MODEL, run.seed)
        if isinstance(self.network.prefix, PhotoPrefix):
            photos = np.array([self._photo(case) for case in sample])
            self.network.prefix.mean.copy_(torch.from_numpy(photos.mean(axis=0)))
        self.language.release_files()  # they are replaced below
        super().fit(run)
        self.language.save(self.folder / LANGUAGE_MODEL)

    def retrieved_sentences(self, example: Example) -> list[int] | None:
        return example.retrieved if self.settings.retriever else None

    def _photo(self, case: Case) -> np.ndarray | None:
        return case[self.settings.photo_input][0] if self.settings.photo_input else None

    def example(self, case: Case) -> Example:
        order = sentence_numbers(case, self.settings.retriever)
        return self.example_from(case.article, order, self._photo(case), case[REFERENCE_TEXT])

    def cost(self, case: Case) -> int:
        """Nearly every source fills its tokens, so the captions' lengths decide what is batched together."""
        caption_tokens = len(case[REFERENCE_TEXT]) // _CHARACTERS_PER_TOKEN
        return self.settings.input_tokens + min(caption_tokens, self.caption_tokens)

    def example_from(
        self, article: AnnotatedArticle, order: list[int], photo: np.ndarray | None, caption: str
    ) -> Example:
        language, settings = self.language, self.settings
        casing = ArticleCase(article, self.name_check.usual_case)
        gist = read_gist(
            article,
            order,
            casing,
            language.encode,
            opening=language.source_opening,
            room=settings.input_tokens - 1,
            top_names=settings.top_names,
        )
        target = target_tokens(casing.calm(caption), language.encode, self.caption_tokens, language.end)
        return Example([*gist.tokens, language.end], photo, target, article, gist.sentences)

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
        return torch.optim.AdamW(self.trained_parameters, betas=(0.9, 0.98), weight_decay=0.01, fused=fused)

    def learning_rate(self, step: int) -> float:
        return self.settings.learning_rate * self.rise_and_fall(step)

    @torch.inference_mode()
    def caption(self, examples: list[Example], system: PretrainedSystem) -> list[str]:
        # Each row holds its own copy of the source's keys and values, which bounds how many go at once.
        size = max(1, _ROW_TOKENS // (self.settings.input_tokens * system.beam))
        with self.decoding():
            return [caption for part in chunks(examples, size) for caption in self._caption(part, system)]

    def _caption(self, examples: list[Example], system: PretrainedSystem) -> list[str]:
        language, device = self.language, self.device
        inputs = {name: tensor.to(device) for name, tensor in self.collate(examples).tensors.items()}
        source, visible = self.network.encode(inputs)
        gains = [self._phrases.gain(each.article, each.photo) for each in examples if system.phrase_weight]
        search = Search(
            language.opening[-1],
            language.end,
            language.banned,
            system.beam,
            system.max_pieces or self.caption_tokens,
            system.length_penalty,
            patience=PATIENCE if gains else 1,
        )

        def write(indices: list[int], guard: Guard | None) -> list[list[str]]:
            def bonus(example: int, tokens: list[int], is_finished: bool) -> Reward:
                text = language.sketch(tokens)
                return phrase_reward(gains[indices[example]], system.phrase_weight, text, is_finished)

            if system.no_repeats:
                guard = without_repeats(guard, language.sketch)
            stepper = LanguageStepper(language, source[indices], visible[indices])
            ranked = search.ranked(stepper, len(indices), device, guard, bonus if gains else None)
            texts = ([without_credit(language.decode(output.tokens)) for output in outputs] for outputs in ranked)
            return [[text for text in each if text] for each in texts]

        if system.grounded:
            return grounded_captions(write, language.decode, [each.article for each in examples], self.name_check)
        return [captions[0] if captions else "" for captions in write(list(range(len(examples))), None)]

    @cached_property
    def _phrases(self) -> PhraseModel:
        return PhraseModel(self.folder / PHRASE_MODEL)
