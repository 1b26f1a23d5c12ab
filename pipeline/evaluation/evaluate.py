"""Captioning the held-out photos with one system, and scoring the result."""

import json
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean
from typing import Any, Self

from pipeline.core.files import write_text
from pipeline.core.records import SPLIT, Item, split_items
from pipeline.core.settings import Section
from pipeline.core.tables import Row, Table
from pipeline.evaluation.java import JavaTool, JavaToolError
from pipeline.evaluation.names import coverage, find_names, name_scores
from pipeline.evaluation.overlap import cider, overlap_scores
from pipeline.evaluation.protocols import Protocol, normalise
from pipeline.evaluation.scores import RESULTS, SCORES_FILE, Scores, mean_scores
from pipeline.text.annotate import ARTICLE_ANNOTATIONS, CAPTION_ANNOTATIONS, entity_texts
from pipeline.text.casing import read_usual_case
from pipeline.text.normalise import cased, uncased

JAVA_METRICS = ("meteor", "spice")

Captioner = Callable[[list[Item], int], list[str]]  # takes a seed too


class EvaluateSettings(Section):
    protocol: Protocol = "uncased"
    meteor: bool = True
    spice: bool = True


class Evaluation:
    """The Java tools load from entry on, while the model loads and decodes."""

    def __init__(self, data: Path, settings: EvaluateSettings, java_minutes: float) -> None:
        self.data, self.settings, self.java_minutes = data, settings, java_minutes
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        self._tools = {
            metric: self._stack.enter_context(JavaTool(metric, self.java_minutes))
            for metric in JAVA_METRICS
            if getattr(self.settings, metric)
        }
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def run(self, caption: Captioner, seeds: range, out: Path, about: dict[str, Any]) -> None:
        """Writes the predictions and scores. Every score but `val_cider` is on the test split."""
        runs, pairs = [], []
        for repeat, seed in enumerate(seeds, start=1):
            val, test = self._predict(caption, "val", seed), self._predict(caption, "test", seed)
            captions, references = self._normalised(test)
            scores = cider(*self._normalised(val), name="val_cider") | overlap_scores(captions, references)
            runs.append(scores | self._name_scores(test))
            pairs.append(list(zip(captions, references, strict=True)))
            for split, rows in (("val", val), ("test", test)):
                name = f"{split}-{repeat}.jsonl" if repeat > 1 else f"{split}.jsonl"
                write_text(out / name, "".join(json.dumps(row) + "\n" for row in rows))
        scores = mean_scores(runs)
        for metric in JAVA_METRICS:
            scores |= _java_score(metric, self._tools.get(metric), pairs)
        setting = {"protocol": self.settings.protocol, "split": Table(self.data / "split", SPLIT).details}
        RESULTS.write(out / SCORES_FILE, {**about, **setting, "scores": scores.values, "absent": scores.absent})

    def _predict(self, caption: Captioner, split: str, seed: int) -> list[Row]:
        items = split_items(self.data / "split", split)
        references = Table(self.data / "annotate" / "captions", CAPTION_ANNOTATIONS)
        return [
            {
                "photo_id": item.photo_id,
                "article_id": item.article_id,
                "caption": text,
                "reference": references[item.photo_id]["caption"]["text"],
            }
            for item, text in zip(items, caption(items, seed), strict=True)
        ]

    def _normalised(self, rows: list[Row]) -> tuple[list[str], list[str]]:
        texts = [row[column] for row in rows for column in ("caption", "reference")]
        normalised = normalise(texts, self.settings.protocol, self.java_minutes)
        return normalised[0::2], normalised[1::2]

    def _name_scores(self, rows: list[Row]) -> Scores:
        """Also adds the names to the rows."""
        articles = Table(self.data / "annotate" / "articles", ARTICLE_ANNOTATIONS)
        texts = ((row[column], articles[row["article_id"]]) for row in rows for column in ("caption", "reference"))
        names = find_names(texts, read_usual_case(self.data / "casing"), articles.details["model"])
        found, wanted = names[0::2], names[1::2]
        for row, own, reference in zip(rows, found, wanted, strict=True):
            row["names"] = [name._asdict() for name in own]
            row["reference_names"] = [name._asdict() for name in reference]
        form = cased if self.settings.protocol == "cased" else uncased
        own_sets, wanted_sets = ([{form(name.text) for name in each} for each in side] for side in (found, wanted))
        # As in the paper, coverage takes its names from the reference as it was written.
        annotated = Table(self.data / "annotate" / "captions", CAPTION_ANNOTATIONS)
        written = [set(map(form, entity_texts(annotated[row["photo_id"]]["caption"]))) for row in rows]
        return name_scores(own_sets, wanted_sets) | coverage([form(row["caption"]) for row in rows], written)


def _java_score(metric: str, tool: JavaTool | None, runs: list[list[tuple[str, str]]]) -> Scores:
    if not tool:
        return Scores(absent={metric: f"evaluate.{metric} is false"})
    try:
        return Scores({metric: 100 * fmean(tool.ask(runs))})
    except JavaToolError as error:
        return Scores(absent={metric: str(error)})
