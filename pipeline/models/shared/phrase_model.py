"""A small model of which of an article's phrases its photo's caption will hold. It steers a language model's search.

A few thousand captions teach a language model how captions sound, but hardly which names to pick. Counts, positions,
kinds of name and the photo do tell that, and need few examples.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from pipeline.core.files import Format
from pipeline.core.tables import Row
from pipeline.text.normalise import WORD, uncased
from pipeline.text.phrases import KINDS, ORDERS, SIGNS, Rarity, phrase_signs, phrases

PHRASES = Format("phrase model", 1)
_COUNTS_FILE, _WEIGHTS_FILE = "counts.json", "weights.safetensors"
_PHOTO_AXES = 16
_STEPS, _BATCH, _LEARNING_RATE = 1200, 2048, 0.01
_UNUSED_SHARE = 0.08  # nearly all phrases are in no caption, so only a sample of those is trained on
_LENGTH_SPREAD = 10  # words
_COMPLETED_WORDS = 40
_MIDDLING_WEIGHT = 4.5
_STUTTER = re.compile(r"[^\w\s]\s*[^\w\s]\s*[^\w\s]\s*[^\w\s]|[^\w\s]\s+[.,]| s\W")
_DANGLING = re.compile(r"(?:[,;:—-]| (?:s|a|an|the|of|in|at|on|to|and|with|by|for|from)\W*)\s*$")


class Case(NamedTuple):
    caption: str
    article: Row
    photo: np.ndarray | None


class _Network(nn.Module):
    mean: Tensor
    axes: Tensor

    def __init__(self, photo_width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(photo_width))
        self.register_buffer("axes", torch.zeros(photo_width, _PHOTO_AXES))
        self.hidden, self.output = nn.Linear(SIGNS, 32), nn.Linear(32, 1)
        nn.init.constant_(self.output.bias, -6)
        self.kinds = nn.Parameter(torch.zeros(_PHOTO_AXES, KINDS))  # a portrait calls for a person, a view for a place

    def fit_axes(self, photos: Tensor) -> None:
        """The photos' principal components, scaled alike."""
        self.mean = photos.sqrt().mean(dim=0)
        _, spreads, axes = torch.pca_lowrank(photos.sqrt(), min(_PHOTO_AXES, *photos.shape))
        self.axes[:, : len(spreads)] = axes * torch.where(spreads > 1e-3, 0.3 * len(photos) ** 0.5 / spreads, 0)

    def place(self, photos: Tensor) -> Tensor:
        return (photos.sqrt() - self.mean) @ self.axes

    def forward(self, signs: Tensor, places: Tensor) -> Tensor:
        return self.output(self.hidden(signs).relu())[:, 0] + (places @ self.kinds * signs[:, :KINDS]).sum(dim=1)


def _photo_tensor(photo: np.ndarray | None) -> Tensor:
    return torch.zeros(1) if photo is None else torch.tensor(photo).clamp(min=0)


def _shares(text: list[str], rarity: Rarity) -> dict[str, float]:
    """Each phrase's weight. Those of each order have a norm of 1, as in CIDEr."""
    shares: dict[str, float] = {}
    for order in ORDERS:
        weights = {phrase: count * rarity.weight(phrase) for phrase, count in Counter(phrases(text, order)).items()}
        if norm := math.hypot(*weights.values()):
            shares |= {phrase: weight / norm for phrase, weight in weights.items()}
    return shares


def _closeness(words: int, usual: int) -> float:
    return math.exp(-((words - usual) ** 2) / (2 * _LENGTH_SPREAD**2))


def fit_phrase_model(cases: Callable[[], Iterator[Case]], folder: Path, seed: int) -> None:
    """It learns each phrase's expected share of the true caption."""
    rarity = Rarity.count((case.caption, case.article) for case in cases())
    # Short captions decide most of any overlap score, so this is below the median.
    usual_words = round(0.8 * median_low(len(uncased(case.caption).split()) for case in cases()))
    random, parts, photos = np.random.default_rng(seed), [], []
    for number, case in enumerate(cases()):
        text, (own, signs) = uncased(case.caption).split(), phrase_signs(case.article, rarity)
        used = _shares(text, rarity)
        shares = np.array([used.get(phrase, 0) for phrase in own], np.float32) * _closeness(len(text), usual_words)
        kept = (shares > 0) | (random.random(len(own)) < _UNUSED_SHARE)
        kept[:1] = True
        parts.append((signs[kept], shares[kept], np.full(kept.sum(), number)))
        photos.append(_photo_tensor(case.photo))
    rows, targets, owners = (torch.from_numpy(np.concatenate(each)) for each in zip(*parts, strict=True))

    torch.manual_seed(seed)
    network = _Network(len(photos[0]))
    network.fit_axes(torch.stack(photos))
    places, optimiser = network.place(torch.stack(photos)), torch.optim.Adam(network.parameters())
    for step in range(_STEPS):
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * (1 - step / _STEPS)
        batch = torch.randint(len(rows), (min(_BATCH, len(rows)),))
        weights = torch.where(targets[batch] > 0, 1, 1 / _UNUSED_SHARE)
        logits = network(rows[batch], places[owners[batch]])
        optimiser.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(logits, targets[batch].clamp(max=1), weights).backward()
        optimiser.step()
    PHRASES.write(folder / _COUNTS_FILE, {"usual_words": usual_words, "rarity": asdict(rarity)})
    save_file(network.state_dict(), folder / _WEIGHTS_FILE)


def is_malformed(text: str, is_finished: bool) -> bool:
    """What a search that is paid for phrases would otherwise write to reach them, or to stop at once."""
    if _STUTTER.search(text):
        return True
    is_open = text.count("(") != text.count(")") or text.count("“") != text.count("”") or text.count('"') % 2
    return is_finished and bool(is_open or _DANGLING.search(text))


class Gain:
    """How much of one photo's true caption a text can be expected to match."""

    def __init__(self, expected: dict[str, float], rarity: Rarity, usual_words: int) -> None:
        self._expected, self._weight, self._usual_words = expected, rarity.weight, usual_words
        likeliest = sorted((word for word in expected if " " not in word), key=expected.__getitem__)[-_COMPLETED_WORDS:]
        self._completions = {word[:length]: word for word in likeliest for length in range(1, len(word))}
        self._sums: dict[tuple[str, ...], list[tuple[float, float]]] = {(): [(0.0, 0.0)] * len(ORDERS)}

    def _summed(self, text: tuple[str, ...]) -> list[tuple[float, float]]:
        """For each order, the expected match and the squared norm. A search asks for many texts that share a start."""
        if text not in self._sums:
            sums, may_repeat = list(self._summed(text[:-1])), text[-1] in text[:-1]
            for order in ORDERS[: len(text)]:
                phrase = " ".join(text[-order:])
                weight = self._weight(phrase)
                before = phrases(list(text[:-1]), order).count(phrase) if may_repeat else 0
                matched, squared = sums[order - 1]
                gained = 0 if before else weight * self._expected.get(phrase, 0)
                sums[order - 1] = (matched + gained, squared + weight**2 * (2 * before + 1))
            self._sums[text] = sums
        return self._sums[text]

    def _of_words(self, text: tuple[str, ...], least_words: int) -> float:
        """A text shorter than `least_words` is taken to go on with phrases of middling weight."""
        to_come = _MIDDLING_WEIGHT**2 * max(0, least_words - len(text))
        gain = sum(matched / math.sqrt(squared + to_come) for matched, squared in self._summed(text) if matched)
        return gain * _closeness(max(len(text), least_words), self._usual_words)

    def __call__(self, text: str, is_finished: bool) -> float:
        words = tuple(uncased(text).split())
        if is_finished:
            return self._of_words(words, 0)
        gain = self._of_words(words, self._usual_words)
        # A name is spelt in several tokens, and its first ones must not fall out of the beam.
        if words and WORD.match(text[-1]) and (whole := self._completions.get(words[-1])):
            completed = self._of_words((*words[:-1], whole), self._usual_words)
            gain += max(0, completed - gain) * (len(words[-1]) / len(whole)) ** 0.5
        return gain


class PhraseModel:
    def __init__(self, folder: Path) -> None:
        saved, weights = PHRASES.read(folder / _COUNTS_FILE), load_file(folder / _WEIGHTS_FILE)
        self._rarity, self._usual_words = Rarity(**saved["rarity"]), saved["usual_words"]
        self._network = _Network(len(weights["mean"]))
        self._network.load_state_dict(weights)

    @torch.no_grad()
    def gain(self, article: Row, photo: np.ndarray | None) -> Gain:
        own, signs = phrase_signs(article, self._rarity)
        shares = self._network(torch.from_numpy(signs), self._network.place(_photo_tensor(photo))[None]).sigmoid()
        return Gain(dict(zip(own, shares.tolist(), strict=True)), self._rarity, self._usual_words)
