"""The vision-language model as a family: its prompt, its training and its search."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from ...core.devices import choose_device
from ...core.errors import NewscapError
from ...core.hub_files import model_folder
from ...core.settings import Runtime
from ...core.story import Facts
from ...core.tables import chunks
from ...language.text.annotate import AnnotatedArticle, Passage
from ...language.text.casing import ArticleCase
from ...learning.decoding.search import Guard, Search
from ...learning.family.cases import Case
from ...learning.family.examples import TrainingExamples
from ...learning.family.folder import MODEL_FILE, WEIGHTS_FILE, read_description
from ...learning.family.model import Run
from ...learning.features.feature_sets import backbone_settings
from ...learning.inputs.photo_facts import FACTS
from ...learning.inputs.photo_fit import Fit, PhotoFit
from ...learning.inputs.reference import REFERENCE_TEXT
from ...learning.shared.caption_length import measure_length, saved_length, target_tokens, training_sample
from ...learning.shared.endings import finished_texts
from ...learning.shared.gist import read_gist, sentence_numbers
from ...learning.shared.grounding import grounded_captions
from ...learning.shared.invented_credits import without_credit
from ...learning.shared.phrase_model import PHRASE_MODEL, Lesson, PhraseModel, fit_phrase_model
from ...learning.shared.repeats import without_repeats
from ...learning.training.arrays import NamedBatch
from ...learning.training.learner import Learner
from ...learning.training.weights import TrainedWeights
from ...reading.backbones.tower import load_vlm
from .chat import Chat
from .choosing import PATIENCE, Merit, different_openings, rescored
from .network import NOT_A_TARGET, Network
from .settings import VlmSettings, VlmSystem
from .stepper import VlmStepper, let_beams_share_prompts

_FACT_TOKENS = 128
_KEPT_TOKENS = 2**14  # the keys and values of so many tokens are held at once
_USUAL_CAPTION = 32  # tokens
_CHARACTERS_PER_TOKEN = 4


class Example(NamedTuple):
    prompt: list[int]
    photo: np.ndarray  # [image tokens, width]
    caption: list[int]
    sources: AnnotatedArticle  # the article and the photo's facts: all that a name may come from
    retrieved: list[int]
    fit: Fit | None = None  # of a text to the photo, where the model has a pretrained retriever


def _date_in_words(date: str) -> str:
    """2024-05-03 becomes "May 3, 2024". Models were trained on this spelling, so it follows no desk's style."""
    with suppress(ValueError):
        taken = datetime.fromisoformat(date)
        return f"{taken:%B} {taken.day}, {taken.year}"
    return date


def _fact_lines(facts: Facts) -> list[str]:
    """Without the credit, which is no part of a caption's sentence. Grounding allows a date only as it stands here."""
    date = _date_in_words(facts.date)
    known = {"Shown": ", ".join(facts.people), "Place": facts.place, "Date": date, "Note": facts.note}
    return [f"{label}: {value}" for label, value in known.items() if value]


def _pooled(photo: np.ndarray) -> np.ndarray:
    return photo.mean(axis=0)


class Vlm(Learner[VlmSettings, VlmSystem, Example]):
    Settings = VlmSettings
    System = VlmSystem
    files = ()  # an untuned model has no weights of its own
    network: Network

    def __init__(self, settings: VlmSettings, folder: Path) -> None:
        super().__init__(settings, folder)
        self._base = backbone_settings(folder / settings.features[0])
        dtype = torch.bfloat16 if settings.precision == "bf16-mixed" else torch.float32
        weights = model_folder(self._base.weights, self._base.revision)
        base, template = load_vlm(self._base.weights, weights, dtype, self._base.crop)
        self.chat = Chat(template, self._base.crop, base.get_output_embeddings().out_features)
        self.network = Network(base)
        let_beams_share_prompts(self.network)
        self.caption_tokens = settings.caption_tokens or saved_length(folder)
        if settings.tuned:
            self.network.add_adapter(settings.lora_rank, settings.dropout)
        if settings.gradient_checkpointing:
            base.activation_checkpointing_enable({"use_reentrant": False})

    @classmethod
    def learns(cls, settings: VlmSettings) -> bool:
        return settings.tuned

    def fit(self, run: Run) -> None:
        sample = training_sample(TrainingExamples(self, run.data, run.runtime.cache_mb).cases)
        if not self.settings.caption_tokens:
            self.caption_tokens = measure_length(sample, self.chat.encode_answer, self.folder)

        def lessons() -> Iterator[Lesson]:
            for case in sample:
                yield Lesson(case[REFERENCE_TEXT], case.article, _pooled(case[self.settings.photo_input]))

        if self.settings.tuned:
            fit_phrase_model(lessons, self.folder / PHRASE_MODEL, run.seed)
            super().fit(run)

    def warm_start(self, name: str) -> None:
        """From another adapter of the same base."""
        source = Path(self.settings.start_from or "")
        theirs = VlmSettings.parse(read_description(source)["settings"], str(source / MODEL_FILE))
        if not theirs.tuned or backbone_settings(source / theirs.features[0]).revision != self._base.revision:
            raise NewscapError(f"{name}.start_from: {source} holds no adapter for this revision of the base model")
        TrainedWeights(self.network).load(source / WEIGHTS_FILE)

    def restore(self, runtime: Runtime) -> None:
        if self.settings.tuned:
            TrainedWeights(self.network).load(self.folder / WEIGHTS_FILE)
            if self.network.base.dtype == torch.float32:  # bfloat16 would round part of the adapter away
                self.network.merge_adapter()
        self.network.eval().to(choose_device(runtime.device))
        if self.settings.int8:
            self.network.decode_in_int8()

    def example(self, case: Case) -> Example:
        """The prompt is the photo, the article's gist, the photo's facts, and the instruction."""
        chat, settings, article = self.chat, self.settings, case.article
        casing, order = ArticleCase(article, self.name_check.usual_case), sentence_numbers(case, settings.retriever)
        gist = read_gist(
            article, order, casing, chat.encode, opening=[], room=settings.input_tokens, top_names=settings.top_names
        )
        facts = _fact_lines(case[FACTS])
        prompt = [
            *chat.opening,
            *gist.tokens,
            *chat.encode("".join(f"\n{line}" for line in facts))[:_FACT_TOKENS],
            *chat.encode(f"\n{settings.instruction}"),
            *chat.closing,
        ]
        reference = casing.calm(case[REFERENCE_TEXT])
        caption = target_tokens(reference, chat.encode_answer, self.caption_tokens, chat.end)
        sources = article.copy()
        sources["sentences"] = [*article["sentences"], *(Passage(text=line, entities=[]) for line in facts)]
        fit = case[PhotoFit(settings.retriever)] if settings.retriever else None
        return Example(prompt, case[settings.photo_input], caption, sources, gist.sentences, fit)

    def cost(self, case: Case) -> int:
        """Nearly every gist fills its tokens, so the captions' lengths decide what is batched together."""
        caption_tokens = min(len(case[REFERENCE_TEXT]) // _CHARACTERS_PER_TOKEN, self.caption_tokens)
        return len(self.chat.opening) + self.settings.input_tokens + caption_tokens

    def retrieved_sentences(self, example: Example) -> list[int] | None:
        return example.retrieved if self.settings.retriever else None

    def tensors(self, rows: list[list[int]], examples: list[Example]) -> dict[str, torch.Tensor]:
        return {**self.chat.padded(rows), "photo": torch.from_numpy(np.stack([each.photo for each in examples]))}

    def collate(self, examples: list[Example]) -> NamedBatch:
        tensors = self.tensors([[*each.prompt, *each.caption[:-1]] for each in examples], examples)
        longest = max(len(each.caption) for each in examples)
        wanted = torch.tensor([[NOT_A_TARGET] * (longest - len(each.caption)) + each.caption for each in examples])
        return NamedBatch({**tensors, "wanted": wanted}, sum(len(each.caption) for each in examples))

    def optimiser(self, fused: bool = True) -> torch.optim.Optimizer:
        return torch.optim.AdamW(self.trained_parameters, weight_decay=0.0, fused=fused)

    def start_epoch(self, epoch: int) -> None:
        if self.settings.int8:  # only now is the network on its device
            self.network.train_in_int8()

    def learning_rate(self, step: int) -> float:
        return self.settings.learning_rate * self.rise_and_fall(step)

    @torch.inference_mode()
    def caption(self, examples: list[Example], system: VlmSystem) -> list[str]:
        size = max(
            1, _KEPT_TOKENS // (len(self.chat.opening) + self.settings.input_tokens + system.beam * _USUAL_CAPTION)
        )
        return [caption for part in chunks(examples, size) for caption in self._caption(part, system)]

    def _caption(self, examples: list[Example], system: VlmSystem) -> list[str]:
        chat, device, limit = self.chat, self.device, system.max_pieces or self.caption_tokens
        has_choice = system.beam > 1  # one beam is greedy search, whatever else is set
        patience, bonus = (PATIENCE, different_openings(chat.decode)) if has_choice and system.varied else (1, None)
        search = Search(chat.closing[-1], chat.end, chat.banned, system.beam, limit, system.length_penalty, patience)

        def write(indices: list[int], guard: Guard | None) -> list[list[str]]:
            chosen = [examples[index] for index in indices]
            prompts = self.tensors([each.prompt for each in chosen], chosen)
            stepper = VlmStepper(self.network, {key: tensor.to(device) for key, tensor in prompts.items()})
            if system.no_repeats:
                guard = without_repeats(guard, chat.decode)
            ranked = search.ranked(stepper, len(chosen), device, guard, bonus)
            ranked = [[each for each in outputs if self._text(each.tokens)] for outputs in ranked]
            if has_choice and (system.photo_weight or system.phrase_weight):
                pairs = zip(ranked, chosen, strict=True)
                ranked = [rescored(outputs, self._text, limit, self._merit(each, system)) for outputs, each in pairs]
            return [finished_texts(outputs, self._text, limit) for outputs in ranked]

        if system.grounded:
            return grounded_captions(write, chat.decode, [each.sources for each in examples], self.name_check)
        return [captions[0] if captions else "" for captions in write(list(range(len(examples))), None)]

    def _text(self, tokens: list[int]) -> str:
        return without_credit(self.chat.decode(tokens))

    def _merit(self, example: Example, system: VlmSystem) -> Merit:
        def merit(texts: list[str]) -> np.ndarray:
            total = np.zeros(len(texts))
            if system.photo_weight and example.fit:
                total += system.photo_weight * example.fit(texts)
            if system.phrase_weight:
                gain = self._phrases.gain(example.sources, _pooled(example.photo))
                total += [system.phrase_weight * gain(text, is_finished=True) for text in texts]
            return total

        return merit

    @cached_property
    def _phrases(self) -> PhraseModel:
        return PhraseModel(self.folder / PHRASE_MODEL)
