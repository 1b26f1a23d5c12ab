"""Check all of params.yaml, before anything long starts."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pipeline.core.devices import choose_device
from pipeline.core.errors import NewscapError
from pipeline.core.files import write_text
from pipeline.core.settings import Section, suggestion
from pipeline.corpus.demo.newsroom import DemoSettings
from pipeline.corpus.ingest import CorpusSettings, find_manifest
from pipeline.corpus.split import SplitSettings
from pipeline.evaluation.evaluate import EvaluateSettings
from pipeline.evaluation.java import obstacle
from pipeline.models import parse_model
from pipeline.text.annotate import AnnotateSettings
from pipeline.text.bpe import BpeSettings
from pipeline.text.preprocess import PreprocessSettings
from pipeline.text.spacy_model import MODEL_NAME, model_version
from pipeline.training.family import ModelSettings
from pipeline.vision.settings import FeatureSettings
from pipeline.vision.weights import check_weights
from stages.common import DATA, PARAMS, Params, run

_PLAIN_SECTIONS: dict[str, type[Section]] = {
    "split": SplitSettings,
    "preprocess": PreprocessSettings,
    "bpe": BpeSettings,
}
_ENTRY_SECTIONS = ("demo", "features", "models", "systems")
_SECTIONS = ["seed", "corpus", "annotate", "evaluate", "runtime", *_PLAIN_SECTIONS, *_ENTRY_SECTIONS]
_ENTRY_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")  # it becomes a folder and part of a command
_BREAK_RUN_CACHE = ("size", "nfiles")  # DVC leaves keys so named out of a run's identity


def _check_name(section: str, name: Any, names: list[Any]) -> None:
    if not isinstance(name, str) or not _ENTRY_NAME.fullmatch(name):
        raise NewscapError(f"{section}.{name}: a name is a letter, then letters, digits, _ or -")
    if name in _BREAK_RUN_CACHE:
        raise NewscapError(f"{section}.{name}: DVC's run cache ignores a key with this name; choose another")
    if sum(name.lower() == str(other).lower() for other in names) > 1:
        raise NewscapError(f"{section}.{name}: names must differ in more than letter case")


def _check_no_aliases(value: Any, where: str, seen: dict[int, str]) -> None:
    if isinstance(value, dict | list):
        if id(value) in seen:
            raise NewscapError(f"{where} is a YAML alias of {seen[id(value)]}: write it out, or -S will change both")
        seen[id(value)] = where
        for key, entry in value.items() if isinstance(value, dict) else enumerate(value):
            _check_no_aliases(entry, f"{where}.{key}".lstrip("."), seen)


def _check_corpus(params: Params) -> None:
    settings = params.section("corpus", CorpusSettings)
    if Path(settings.path) not in [DATA / "demo" / str(name) for name in params.entries("demo")]:
        find_manifest(settings)


def _check_photos(model: ModelSettings, where: str, features: dict[str, FeatureSettings | None]) -> None:
    for slot in model.features:
        if slot not in features:
            raise NewscapError(f"{where}.photos: there is no {slot}; {suggestion(slot, list(features))}")
    used = [settings for slot in model.features if (settings := features[slot])]
    if len({(settings.width, settings.grid if model.needs_grid else 1) for settings in used}) > 1:
        raise NewscapError(f"{where}.photos: features that are averaged need the same width and grid")
    if model.needs_grid and any(settings.grid == 1 for settings in used):
        raise NewscapError(f"{where}: attends to a grid, but {model.features[0]} has `grid: 1`")


def find_faults(params: Params) -> list[str]:
    """Every fault at once, each starting with its setting's name."""
    faults: list[str] = []

    @contextmanager
    def noting(prefix: str = "") -> Iterator[None]:
        try:
            yield
        except NewscapError as error:
            faults.extend(prefix + line for line in str(error).splitlines())

    faults += [f"{key}: no such section; {suggestion(key, _SECTIONS)}" for key in params.values if key not in _SECTIONS]
    with noting():
        _check_no_aliases(params.values, "", {})
    with noting():
        _ = params.seed
    with noting():
        choose_device(params.runtime.device)
    with noting():
        _check_corpus(params)
    for name, kind in _PLAIN_SECTIONS.items():
        with noting():
            params.section(name, kind)
    with noting():
        spacy_model = params.section("annotate", AnnotateSettings).model
        if not MODEL_NAME.fullmatch(spacy_model):  # one of spaCy's own is installed when it is needed
            model_version(spacy_model)
    with noting():
        if params.section("evaluate", EvaluateSettings).protocol == "coco" and (reason := obstacle("ptb")):
            raise NewscapError(f"evaluate.protocol: coco {reason}")

    entries: dict[str, dict[str, Any]] = {section: {} for section in _ENTRY_SECTIONS}
    for section in _ENTRY_SECTIONS:
        with noting():
            entries[section] = params.entries(section)
            for name in entries[section]:
                _check_name(section, name, list(entries[section]))
    for name, values in entries["demo"].items():
        with noting():
            DemoSettings.parse(values, f"demo.{name}")

    features: dict[str, FeatureSettings | None] = {f"features/{name}": None for name in entries["features"]}
    for name, values in entries["features"].items():
        with noting():
            features[f"features/{name}"] = settings = FeatureSettings.parse(values, f"features.{name}")
            with noting(f"features.{name}.weights: "):
                check_weights(settings)

    families = {}
    for name, values in entries["models"].items():
        with noting():
            families[name], model = parse_model(values, f"models.{name}")
            _check_photos(model, f"models.{name}", features)

    models = list(map(str, entries["models"]))
    if not entries["systems"]:
        faults.append("systems: name at least one system to evaluate")
    for name, values in entries["systems"].items():
        used = values.get("model") if isinstance(values, dict) else None
        if used not in models:
            faults.append(f"systems.{name}.model: there is no model {used}; {suggestion(used, models)}")
        elif used in families:
            with noting():
                families[used].System.parse(values, f"systems.{name}")
    return list(dict.fromkeys(faults))


def main(params: Params) -> None:
    if faults := find_faults(params):
        raise NewscapError("\n  ".join([f"in {PARAMS}:", *faults]))
    # Constant, so that a change of settings reruns this stage without staling those after it.
    write_text(DATA / "valid", "params.yaml is valid\n")


if __name__ == "__main__":
    run(main)
