"""Captioning the held-out photos with one system, and scoring the result."""

import typing
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import Field
from safetensors.numpy import save_file

from ..core.records import CORPUS, CORPUS_SUMMARY, SPLIT, Item, shuffle_photos, split_items
from ..core.settings import Runtime, Section
from ..core.tables import Row, Table
from ..language.text.annotate import ARTICLE_ANNOTATIONS, CAPTION_ANNOTATIONS
from ..language.text.casing import read_usual_case
from .diagnostics import breakdowns, name_diagnostics, shuffle_cost
from .java import JavaTool
from .name_scores import coverage
from .overlap import cider_by_photo, cider_scores
from .photo_scores import Likeness, own_photo, shared_words, wrong_person
from .predictions import add_names, name_sets, write_predictions
from .protocols import Protocol
from .scores import PARTS_FILE, RESULTS, SCORES_FILE, Scores, mean_scores
from .tell import tagger_name, tell_names
from .text_metrics import Pairs, java_score, normalised, score_pairs

JAVA_METRICS = ("meteor", "spice")


class EvaluateSettings(Section):
    protocol: Protocol = "uncased"
    meteor: bool = True
    spice: bool = True
    image_text_model: str | None = Field(default=None, min_length=1)
    sentence_model: str | None = Field(default=None, min_length=1)


class Predict(typing.Protocol):
    def __call__(self, items: list[Item], seed: int) -> list[Row]:
        """For each item its `caption`, and whatever else is worth saving."""


class Captioned(NamedTuple):
    """What a system wrote with one seed."""

    val: list[Row]
    test: list[Row]
    shuffled: list[Row] | None  # the test split with its photos shuffled


class Evaluation:
    """The Java tools load from entry on, while the model loads and decodes."""

    def __init__(self, data: Path, settings: EvaluateSettings, runtime: Runtime, cache: Path) -> None:
        self.data, self.settings, self.java_minutes = data, settings, runtime.java_minutes
        self._device, self._cache = runtime.device, cache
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

    def run(self, caption: Predict, seeds: range, try_shuffled: bool, out: Path, about: dict[str, Any]) -> None:
        self.score(self.caption(caption, seeds, try_shuffled), out, about)

    def caption(self, predict: Predict, seeds: range, try_shuffled: bool) -> list[Captioned]:
        val_items, test_items = (split_items(self.data / "split", split) for split in ("val", "test"))
        return [
            Captioned(
                self._predict(predict, val_items, seed),
                self._predict(predict, test_items, seed),
                self._predict(predict, shuffle_photos(test_items, seed), seed) if try_shuffled else None,
            )
            for seed in seeds
        ]

    def score(self, repeats: list[Captioned], out: Path, about: dict[str, Any]) -> None:
        """Writes the predictions and scores. Every score but `val_cider` is on the test split."""
        protocol, usual_case = self.settings.protocol, read_usual_case(self.data / "casing")
        runs, pairs, parts, shuffled_parts, scored = [], [], [], [], []
        for repeat, (val, test, shuffled_test) in enumerate(repeats, start=1):
            add_names(test, self.data / "annotate", usual_case, protocol)
            pairs.append(self._pairs(test))
            scores, by_photo = self._text_scores(test, pairs[-1])
            scores |= coverage([row["coverage"] for row in test]) | name_diagnostics(test) | self._photo_fit(test)
            if shuffled_test is not None:
                shuffled = self._pairs(shuffled_test)
                shuffled_parts.append(cider_by_photo(shuffled.captions, shuffled.references))
                scores |= cider_scores(shuffled_parts[-1], "shuffled_cider")
            scored.append(self._cider(val, "val_cider") | scores)
            runs.append(test)
            parts.append(by_photo)
            for split, rows in (("val", val), ("test", test)):
                write_predictions(out / (f"{split}-{repeat}.jsonl" if repeat > 1 else f"{split}.jsonl"), rows)

        scores = mean_scores(scored)
        for metric in JAVA_METRICS:
            tool = self._tools.get(metric)
            scores |= (
                java_score(metric, tool, pairs) if tool else Scores(absent={metric: f"evaluate.{metric} is false"})
            )
        split_table, stacked = Table(self.data / "split", SPLIT), np.stack(parts, axis=1)
        leaked = {row["photo_id"] for row in split_table.rows() if row["leaked"]}
        corpus = CORPUS.read(self.data / "corpus" / CORPUS_SUMMARY)
        save_file({"parts": stacked}, out / PARTS_FILE)
        content = {
            "protocol": protocol,
            "split": {"scored": "test", **split_table.details},
            "corpus": {
                key: corpus[key] for key in ("name", "source_format", "synthetic", "sample", "articles", "photos")
            },
            "scores": scores.values,
            "absent": scores.absent,
            **breakdowns(runs, stacked, leaked, set(scores.absent)),
        }
        if protocol == "tell":
            content["tagger"] = tagger_name(self._spacy_model)
        if "shuffled_cider" in scores.values:
            content["shuffle_cost"] = shuffle_cost(runs[0], stacked, np.array(shuffled_parts).T)
        RESULTS.write(out / SCORES_FILE, content | about)

    def _predict(self, caption: Predict, items: list[Item], seed: int) -> list[Row]:
        references = Table(self.data / "annotate" / "captions", CAPTION_ANNOTATIONS)
        return [
            {"photo_id": item.photo_id, "article_id": item.article_id, **output}
            | {"reference": references[item.photo_id]["caption"]["text"]}
            for item, output in zip(items, caption(items, seed), strict=True)
        ]

    def _text_scores(self, rows: list[Row], pairs: Pairs) -> tuple[Scores, np.ndarray]:
        if (protocol := self.settings.protocol) != "tell":
            return score_pairs(pairs, name_sets(rows, "names", protocol), name_sets(rows, "reference_names", protocol))
        trained_on = {item.photo_id for item in split_items(self.data / "split", "train")}
        annotated = Table(self.data / "annotate" / "captions", CAPTION_ANNOTATIONS).rows()
        training = (row["caption"]["text"] for row in annotated if row["photo_id"] in trained_on)
        captions, references = [row["caption"] for row in rows], [[row["reference"]] for row in rows]
        names = tell_names(captions, references, training, self._spacy_model)
        scores, by_photo = score_pairs(pairs, names.written, names.wanted)
        return scores | names.scores, by_photo

    @property
    def _spacy_model(self) -> str:
        return Table(self.data / "annotate" / "articles", ARTICLE_ANNOTATIONS).details["model"]

    def _photo_fit(self, rows: list[Row]) -> Scores:
        likeness: Likeness = shared_words
        if name := self.settings.sentence_model:
            from .judges import same_meaning  # it needs torch

            likeness = partial(same_meaning, name)
        scores = wrong_person(rows) | own_photo(rows, likeness)
        if name := self.settings.image_text_model:
            from .judges import image_text_score

            return scores | image_text_score(name, rows, self.data / "corpus" / "images", self._cache, self._device)
        return scores | Scores(absent={"image_text_score": "evaluate.image_text_model is not set"})

    def _pairs(self, rows: list[Row]) -> Pairs:
        captions, references = [row["caption"] for row in rows], [[row["reference"]] for row in rows]
        return normalised(captions, references, self.settings.protocol, self.java_minutes)

    def _cider(self, rows: list[Row], name: str) -> Scores:
        pairs = self._pairs(rows)
        return cider_scores(cider_by_photo(pairs.captions, pairs.references), name)
