"""Training ICECAP on shuffled 7 x 7 x 2048 grids from Parquet, against the same batches from memory."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch

from benchmarks.measuring import arguments, device_named, finish, require, timed
from pipeline.core.records import IMAGES, Item
from pipeline.core.settings import Runtime
from pipeline.core.tables import TableWriter
from pipeline.learning.family.model import Run
from pipeline.learning.features.feature_sets import PhotoFeatures
from pipeline.learning.features.store import DTYPE, feature_spec
from pipeline.learning.shared.recurrent import training_batch
from pipeline.learning.training.arrays import NamedBatch
from pipeline.learning.training.task import Task
from pipeline.learning.training.trainer import Trainer
from pipeline.models.icecap import IcecapSettings, Network, with_listed_matches

CELLS, WIDTH, WORDS, WORD_WIDTH, CAPTION_TOKENS = 49, 2048, 10_000, 300, 18


class _Icecap(Task[dict[str, np.ndarray]]):
    def __init__(self, settings: IcecapSettings) -> None:
        torch.manual_seed(0)
        vectors = np.random.default_rng(0).normal(0, 0.3, (WORDS, WORD_WIDTH)).astype(np.float32)
        lexicon: Any = SimpleNamespace(vectors=vectors, inputs=WORDS, outputs=WORDS, width=WORD_WIDTH)
        self.network = Network(settings, lexicon, WIDTH)

    def collate(self, examples: list[dict[str, np.ndarray]]) -> NamedBatch:
        return with_listed_matches(training_batch(examples))

    def learning_rate(self, step: int) -> float:
        return 1e-4


class _Examples:
    def __init__(self, grids: Mapping[str, np.ndarray] | PhotoFeatures, context_tokens: int) -> None:
        random = np.random.default_rng(0)
        self._grids = grids
        self._text: dict[str, np.ndarray] = {
            "context": random.integers(4, WORDS, context_tokens),
            "serials": np.zeros(context_tokens, np.int64),
            "article": random.random(WORD_WIDTH, np.float32),
            "matches": np.eye(CAPTION_TOKENS, context_tokens, dtype=bool) & (np.arange(context_tokens) < 3),
            "caption": random.integers(4, WORDS, CAPTION_TOKENS + 2),
        }

    def __getitem__(self, item: Item) -> dict[str, np.ndarray]:
        return {**self._text, "regions": self._grids[item.photo_id]}

    def cost(self, item: Item) -> int:
        return 1


def _write_store(folder: Path, photos: int, wanted: set[str]) -> dict[str, np.ndarray]:
    random, spec, kept = np.random.default_rng(0), feature_spec(CELLS, WIDTH), {}
    writer = TableWriter(folder, replace(spec, shard_rows=IMAGES.shard_rows))
    for key in map(str, range(photos)):
        grid = random.random((CELLS, WIDTH), np.float32).astype(DTYPE)
        writer.add({"photo_id": key, "features": grid.tobytes()})
        if key in wanted:
            kept[key] = grid.astype(np.float32)
    writer.finish({"width": WIDTH})
    return kept


def _forget(folder: Path) -> None:
    """Drop the store from the system's cache, where that can be done, so that each read is from the disk."""
    for shard in folder.glob("*.parquet") if hasattr(os, "posix_fadvise") else []:
        with shard.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def main(argv: list[str] | None = None) -> None:
    options = arguments(__doc__, argv, device="auto", stored=2048, trained=0, width=512)
    device = device_named(options.device)
    slots: dict[str, Any] = {"family": "icecap", "context": "retrieve/vse", "photos": ["grid"]}
    settings = IcecapSettings(**slots, width=options.width, attention_width=options.width)
    keys = Random(0).sample(range(options.stored), options.trained or (160 if device == "cpu" else options.stored))
    items = [Item(str(key), "", str(key)) for key in keys]
    seconds: dict[str, list[float]] = {"memory": [], "parquet": []}
    weights = {}
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        in_memory = _write_store(folder / "grid", options.stored, {item.photo_id for item in items})
        store = PhotoFeatures(["grid"], folder, pooled=False, cache_mb=0)
        store["0"]  # builds its index, as a run does once
        run = Run("benchmark", folder, 1, Runtime(device=device), folder / "checkpoint")  # type: ignore[arg-type]
        # The first is a warm-up; then each side goes both early and late.
        for side in ("memory", "memory", "parquet", "parquet", "memory"):
            task = _Icecap(settings)
            examples = _Examples(in_memory if side == "memory" else store, settings.context_limit)
            trainer = Trainer(task, examples, settings, run)
            _forget(folder / "grid")
            seconds[side].append(timed(lambda: trainer.train_epoch(items, [1] * len(items)), device)[0])  # noqa: B023
            weights[side] = task.network.get_parameter("initial.weight").detach()
        _forget(folder / "grid")
        reading, _ = timed(lambda: [store[item.photo_id].shape for item in items])

    require(
        torch.allclose(weights["memory"], weights["parquet"], atol=1e-6 if device == "cpu" else 1e-3), "the weights"
    )
    memory, parquet = sum(seconds["memory"][1:]), sum(seconds["parquet"])
    finish(
        device,
        ratio=memory / parquet,
        examples_per_second=2 * len(items) / parquet,
        memory_examples_per_second=2 * len(items) / memory,
        grids_read_per_second=len(items) / reading,
    )


if __name__ == "__main__":
    main()
