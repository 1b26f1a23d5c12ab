"""The corpus as one model's examples, for training and for evaluation."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Generic

from ...core.errors import NewscapError
from ...core.parts import parts
from ...core.progress import say, track
from ...core.records import Item, shuffle_photos
from ...core.tables import Row, chunks
from .cases import StoredCases
from .model import ExampleT, Model, SettingsT, SystemT

_DECODING_BATCH = 32  # fixed: the batch's shape can change a result's last digits


class TrainingExamples(Generic[SettingsT, SystemT, ExampleT]):
    """Each with its reference caption."""

    def __init__(self, model: Model[SettingsT, SystemT, ExampleT], data: Path, cache_mb: float) -> None:
        self._model = model
        self.cases = StoredCases(model.settings.inputs, data, model.folder, cache_mb, with_references=True)

    def __getitem__(self, item: Item) -> ExampleT:
        return self._model.example(self.cases[item])

    def cost(self, item: Item) -> int:
        return self._model.cost(self.cases[item])


def predict(
    model: Model[SettingsT, SystemT, ExampleT],
    items: list[Item],
    seed: int,
    *,
    system: SystemT,
    data: Path,
    cache_mb: float,
) -> list[Row]:
    """Each item's Draft as a row. They are decoded in batches of like length, and returned in the order given."""
    inputs, order = model.settings.inputs, system.sentence_order
    cases = StoredCases(inputs, data, model.folder, cache_mb, with_references=False, order=order, seed=seed)
    if system.shuffle_photos:
        items = shuffle_photos(items, seed)
    batches = list(chunks(sorted(items, key=lambda item: model.cost(cases[item])), _DECODING_BATCH))

    def decode(batch: list[Item]) -> list[Row]:
        drafts = model.drafts([cases[item] for item in batch], system)
        return [{key: value for key, value in asdict(draft).items() if value is not None} for draft in drafts]

    rows: dict[Item, Row] = {}
    with parts("captions", seed) as done:
        for batch in track(batches, "Captioning", len(batches)):
            written = done.value(batch, partial(decode, batch))
            if any("failure" in row for row in written):
                done.path(batch).unlink(missing_ok=True)  # the fault may have passed by the next run
            rows.update(zip(batch, written, strict=True))
    _report_failures([row["failure"] for row in rows.values() if "failure" in row], len(rows))
    return [rows[item] for item in items]


def _report_failures(failures: list[str], photos: int) -> None:
    if failures and len(failures) == photos:
        raise NewscapError(f"no photo could be captioned: {failures[0]}")
    if failures:
        say(f"{len(failures):,} of {photos:,} photos failed, and score as empty captions. The first: {failures[0]}")
