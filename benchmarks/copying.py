"""Whether the Multimodal Transformer learns to copy the name of the person in the photo, on synthetic stories.

A story tells of three people, each in another scene, and the photo shows one of the scenes. Names are drawn afresh from
syllables, so none can be learnt by heart, and no word of a test name is in any training story. The scene
stands just before its person's name; with `--far`, it stands some words after it.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import islice, product
from pathlib import Path
from random import Random
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import torch

from benchmarks.measuring import arguments, device_named, finish
from pipeline.core.progress import say
from pipeline.core.settings import Runtime
from pipeline.core.tables import chunks
from pipeline.learning.family.model import Run
from pipeline.learning.pieces.bpe import load_bpe, train_bpe
from pipeline.learning.training.trainer import Trainer
from pipeline.models.transformer.model import Example, Transformer
from pipeline.models.transformer.network import Network
from pipeline.models.transformer.settings import TransformerSettings, TransformerSystem

SCENES = ["bridge", "harbour", "market", "school", "stadium", "library", "farm", "station"]
_VERBS = ["visited", "opened", "spoke at", "returned to", "was seen at"]
_OPENINGS = ["", "", "later", "on friday", "the mayor"]
_FORM = "{opening} at the {scene} {person} {verb} the town ."
_FAR_FORM = "{opening} {person} {verb} the {scene} ."
_SYLLABLES = [start + vowel for start, vowel in product("bdfgklmnprstv", "aeiou")]
_PEOPLE, _PIECES, _BATCH, _TEST_STORIES, _TEST_WORDS = 3, 300, 32, 500, 1000
_PHOTO_NOISE = 0.1


class Story(NamedTuple):
    article: str
    caption: str
    photo: np.ndarray  # [1, scenes]: what a backbone that tells the scenes apart would give
    people: list[str]  # the one in the photo first


def name_words() -> tuple[list[str], list[str]]:
    """For training and for the test, of three syllables each."""
    words = ["".join(parts) for parts in product(_SYLLABLES, repeat=3)]
    Random(0).shuffle(words)
    return words[_TEST_WORDS:], words[:_TEST_WORDS]


def stories(words: list[str], seed: int, far: bool = False) -> Iterator[Story]:
    random = Random(seed)
    while True:
        people = [" ".join(random.sample(words, 2)) for _ in range(_PEOPLE)]
        scenes = random.sample(SCENES, _PEOPLE)
        form = _FAR_FORM if far else _FORM
        sentences = [
            form.format(opening=random.choice(_OPENINGS), person=person, verb=random.choice(_VERBS), scene=scene)
            for person, scene in zip(people, scenes, strict=True)
        ]
        random.shuffle(sentences)
        photo = np.array([[random.gauss(scene == scenes[0], _PHOTO_NOISE) for scene in SCENES]], np.float32)
        yield Story(" ".join(sentences), f"{people[0]} at the {scenes[0]} .", photo, people)


class Unstored(Transformer):
    """With no folder behind it."""

    def __init__(self, settings: TransformerSettings, sample: list[Story]) -> None:
        counts = Counter(word for story in sample for word in story.article.split())
        self.settings, self.bpe = settings, load_bpe(train_bpe(counts, _PIECES))
        self.network = Network(settings, self.bpe.vocab_size(), len(SCENES))

    def examples(self, batch: list[Story]) -> list[Example]:
        return [Example(self.bpe.encode(each.article), each.photo, self.bpe.encode(each.caption)) for each in batch]


def shares_named(model: Unstored, test: list[Story]) -> dict[str, float]:
    """The percent of captions that spell in full the person in the photo, and any person of the story."""
    model.network.eval()
    captions = model.caption(model.examples(test), TransformerSystem(model="", max_pieces=20))
    model.network.train()
    named = [[f" {name} " in f" {text} " for name in each.people] for each, text in zip(test, captions, strict=True)]
    return {"right_person": 100 * fmean(each[0] for each in named), "any_person": 100 * fmean(map(any, named))}


def main() -> None:
    options = arguments(__doc__, device="auto", steps=7000, copy_head=False, far=False, seed=1)
    device = device_named(options.device)
    settings = TransformerSettings(
        family="transformer",
        photos=["scenes"],
        width=64,
        heads=4,
        feed_forward=128,
        encoder_layers=2,
        decoder_layers=2,
        copy_head=options.copy_head,
        dropout=0.0,  # no story comes twice
        attention_dropout=0.0,
        learning_rate=0.003,
        warmup_steps=500,
    )
    training_words, test_words = name_words()
    training = stories(training_words, options.seed, options.far)
    torch.manual_seed(options.seed)
    model = Unstored(settings, list(islice(training, 2000)))
    val = list(islice(training, 100))
    with TemporaryDirectory() as scratch:
        run = Run("benchmark", Path(scratch), options.seed, Runtime(device=device), Path(scratch, "checkpoint"))  # type: ignore[arg-type]
        trainer = Trainer(model, None, settings, run)  # type: ignore[arg-type]
        for step, batch in enumerate(islice(chunks(training, _BATCH), options.steps), start=1):
            trainer.update([model.collate(model.examples(batch))])
            if step % 1000 == 0:
                say(f"After {step * _BATCH:,} stories, on others like them: {shares_named(model, val)}")
    test = list(islice(stories(test_words, -options.seed - 1, options.far), _TEST_STORIES))
    finish(device, training_stories=options.steps * _BATCH, **shares_named(model, test))


if __name__ == "__main__":
    main()
