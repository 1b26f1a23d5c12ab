"""A small model of which of an article's phrases its photo's caption will hold. It steers a language model's search.

A few thousand captions teach a language model how captions sound, but hardly which names to pick. Counts, positions,
kinds of name and the photo do tell that, and need few examples.
"""

import math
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

from ...core.files import Format
from ...language.text.annotate import AnnotatedArticle
from ...language.text.normalise import uncased
from .phrases import KINDS, ORDERS, SIGNS, Rarity, phrase_signs, phrases
from .steering import Gain, closeness

PHRASE_MODEL = "phrase_model"  # its folder in a model's
PHRASES = Format("phrase model", 1)
_COUNTS_FILE, _WEIGHTS_FILE = "counts.json", "weights.safetensors"
_PHOTO_AXES = 16
_STEPS, _BATCH, _LEARNING_RATE = 1200, 2048, 0.01
_UNUSED_SHARE = 0.08  # nearly all phrases are in no caption, so only a sample of those is trained on


class Lesson(NamedTuple):
    """One training photo."""

    caption: str
    article: AnnotatedArticle
    photo: np.ndarray | None


def _damped(features: Tensor) -> Tensor:
    """A square root that keeps the sign, so that a few large features do not decide the axes."""
    return features.sign() * features.abs().sqrt()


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
        self.mean = _damped(photos).mean(dim=0)
        _, spreads, axes = torch.pca_lowrank(_damped(photos), min(_PHOTO_AXES, *photos.shape))
        self.axes[:, : len(spreads)] = axes * torch.where(spreads > 1e-3, 0.3 * len(photos) ** 0.5 / spreads, 0)

    def place(self, photos: Tensor) -> Tensor:
        return (_damped(photos) - self.mean) @ self.axes

    def forward(self, signs: Tensor, places: Tensor) -> Tensor:
        return self.output(self.hidden(signs).relu())[:, 0] + (places @ self.kinds * signs[:, :KINDS]).sum(dim=1)


def _photo_tensor(photo: np.ndarray | None) -> Tensor:
    return torch.zeros(1) if photo is None else torch.tensor(photo)


def _shares(text: list[str], rarity: Rarity) -> dict[str, float]:
    """Each phrase's weight. Those of each order have a norm of 1, as in CIDEr."""
    shares: dict[str, float] = {}
    for order in ORDERS:
        weights = {phrase: count * rarity.weight(phrase) for phrase, count in Counter(phrases(text, order)).items()}
        if norm := math.hypot(*weights.values()):
            shares |= {phrase: weight / norm for phrase, weight in weights.items()}
    return shares


def fit_phrase_model(lessons: Callable[[], Iterator[Lesson]], folder: Path, seed: int) -> None:
    """It learns each phrase's expected share of the true caption."""
    rarity = Rarity.count((lesson.caption, lesson.article) for lesson in lessons())
    # Short captions decide most of any overlap score, so this is below the median.
    usual_words = round(0.8 * median_low(len(uncased(lesson.caption).split()) for lesson in lessons()))
    random, parts, photos = np.random.default_rng(seed), [], []
    for number, lesson in enumerate(lessons()):
        text = uncased(lesson.caption).split()
        offered, signs = phrase_signs(lesson.article, rarity)
        used = _shares(text, rarity)
        shares = np.array([used.get(phrase, 0) for phrase in offered], np.float32)
        shares *= closeness(len(text), usual_words)
        kept = (shares > 0) | (random.random(len(offered)) < _UNUSED_SHARE)
        kept[:1] = True
        parts.append((signs[kept], shares[kept], np.full(kept.sum(), number)))
        photos.append(_photo_tensor(lesson.photo))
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


class PhraseModel:
    def __init__(self, folder: Path) -> None:
        saved, weights = PHRASES.read(folder / _COUNTS_FILE), load_file(folder / _WEIGHTS_FILE)
        self._rarity, self._usual_words = Rarity(**saved["rarity"]), saved["usual_words"]
        self._network = _Network(len(weights["mean"]))
        self._network.load_state_dict(weights)

    @torch.no_grad()
    def gain(self, article: AnnotatedArticle, photo: np.ndarray | None) -> Gain:
        offered, signs = phrase_signs(article, self._rarity)
        shares = self._network(torch.from_numpy(signs), self._network.place(_photo_tensor(photo))[None]).sigmoid()
        return Gain(dict(zip(offered, shares.tolist(), strict=True)), self._rarity, self._usual_words)
