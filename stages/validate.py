"""Check all of params.yaml, before anything long starts."""

import importlib.util
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pipeline.core.cluster import NO_RAY
from pipeline.core.devices import choose_device
from pipeline.core.errors import NewscapError
from pipeline.core.files import write_text
from pipeline.core.hub_models import check_model_name
from pipeline.core.progress import say
from pipeline.core.settings import Section, suggestion
from pipeline.language.text.annotate import AnnotateSettings
from pipeline.language.text.spacy_model import MODEL_NAME, model_version
from pipeline.learning.family.model import SomeModel
from pipeline.learning.family.settings import ModelSettings
from pipeline.learning.inputs.pixels import Pixels
from pipeline.learning.pieces.bpe import BpeSettings
from pipeline.learning.pieces.preprocess import PreprocessSettings
from pipeline.learning.retrieval.methods import parse_retriever
from pipeline.learning.retrieval.pretrained_retriever import PretrainedRetrieverSettings
from pipeline.learning.vocab.fitting import VocabSettings, check_vectors
from pipeline.models import parse_model
from pipeline.reading.backbones.resnet_weights import check_weights
from pipeline.reading.backbones.settings import FeatureSettings
from pipeline.reading.corpus.settings import CorpusSettings
from pipeline.reading.corpus.split import SplitSettings
from pipeline.reading.crawler.settings import CrawlSettings
from pipeline.reading.demo.newsroom import DemoSettings
from pipeline.reading.formats import find_source
from pipeline.results.gathering import ReportSettings, idle_repeats
from pipeline.scoring.evaluate import EvaluateSettings
from pipeline.scoring.java import obstacle
from pipeline.scoring.outside import OutsideSettings, read_captions
from stages.common import DATA, PARAMS, Params, run

_PLAIN_SECTIONS: dict[str, type[Section]] = {
    "crawl": CrawlSettings,
    "split": SplitSettings,
    "preprocess": PreprocessSettings,
}
_ENTRY_SECTIONS = ("demo", "features", "retrieve", "models", "systems")
_SECTIONS = [
    "seed",
    "corpus",
    "bpe",
    "annotate",
    "vocab",
    "evaluate",
    "report",
    "outside",
    "runtime",
    *_PLAIN_SECTIONS,
    *_ENTRY_SECTIONS,
]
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
        found = find_source(settings).format
        if found in ("breakingnews", "visualnews") and params.section("split", SplitSettings).by == "given":
            preset = ", as the preset icecap2020_breakingnews does" if found == "breakingnews" else ""
            raise NewscapError(f"split.by: {found} comes with no split, so set it to article{preset}")


def _check_exists(name: str, known: Collection[str], where: str) -> None:
    if name not in known:
        raise NewscapError(f"{where}: there is no {name}; {suggestion(name, list(known))}")


def _check_photos(model: ModelSettings, where: str, features: dict[str, FeatureSettings | None]) -> None:
    for slot in model.features:
        _check_exists(slot, features, f"{where}.photos")
    used = [settings for slot in model.features if (settings := features[slot])]
    if len({(settings.width or settings.weights, settings.grid if model.needs_grid else 1) for settings in used}) > 1:
        raise NewscapError(f"{where}.photos: features that are averaged need the same width and grid")
    if model.needs_grid and not all(settings.has_grid for settings in used):
        raise NewscapError(f"{where}: attends to a grid, but {model.features[0]} has `grid: 1`")
    if model.backbone and any(settings.backbone != model.backbone for settings in used):
        raise NewscapError(f"{where}.photos: {model.features[0]} must have `backbone: {model.backbone}`")


def _check_photo_side(side: int, where: str, params: Params) -> None:
    if (stored := params.section("corpus", CorpusSettings).photo_side) < side:
        raise NewscapError(f"{where}: reads photos at {side} pixels, so raise corpus.photo_side from {stored}")


class Faults(list[str]):
    """Every fault at once, each starting with its setting's name."""

    @contextmanager
    def noting(self, prefix: str = "") -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            self.extend(prefix + line for line in str(error).splitlines())


def _check_sections(params: Params, faults: Faults) -> None:
    faults += [f"{key}: no such section; {suggestion(key, _SECTIONS)}" for key in params.values if key not in _SECTIONS]
    with faults.noting():
        _check_no_aliases(params.values, "", {})
    with faults.noting():
        _ = params.seed
    with faults.noting():
        if not params.runtime.ray_address:  # a cluster's GPUs need not be on this machine
            choose_device(params.runtime.device, params.runtime.devices)
        elif not importlib.util.find_spec("ray"):
            raise NewscapError(NO_RAY)
    with faults.noting():
        _check_corpus(params)
    for name, kind in _PLAIN_SECTIONS.items():
        with faults.noting():
            params.section(name, kind)
    with faults.noting():
        params.section("bpe", BpeSettings).check_files()
    with faults.noting():
        check_vectors(params.section("vocab", VocabSettings))
    with faults.noting():
        spacy_model = params.section("annotate", AnnotateSettings).model
        if not MODEL_NAME.fullmatch(spacy_model):  # one of spaCy's own is installed when it is needed
            model_version(spacy_model)
    with faults.noting():
        if params.section("evaluate", EvaluateSettings).protocol == "coco" and (reason := obstacle("ptb")):
            raise NewscapError(f"evaluate.protocol: coco {reason}")
    with faults.noting():
        evaluate = params.section("evaluate", EvaluateSettings)
        for key in ("image_text_model", "sentence_model"):
            with faults.noting(f"evaluate.{key}: "):
                if getattr(evaluate, key):
                    check_model_name(getattr(evaluate, key))


def _entries(params: Params, section: str, faults: Faults) -> dict[str, Any]:
    entries = {}
    with faults.noting():
        entries = params.entries(section)
        for name in entries:
            _check_name(section, name, list(entries))
    return entries


def _check_outside(params: Params, systems: list[str], faults: Faults) -> list[str]:
    """Returns the names of the outside systems."""
    entries = {}
    with faults.noting():
        entries = params.outside
    for name, values in entries.items():
        with faults.noting():
            _check_name("outside", name, [*entries, *systems])
            settings = OutsideSettings.parse(values, f"outside.{name}")
            with faults.noting(f"outside.{name}.file: "):
                read_captions(settings)
    return list(entries)


def _check_entries(params: Params, faults: Faults) -> None:
    for name, values in _entries(params, "demo", faults).items():
        with faults.noting():
            DemoSettings.parse(values, f"demo.{name}")

    # An entry with a fault is None, so that what refers to it is not reported as well.
    features: dict[str, FeatureSettings | None] = {}
    for name, values in _entries(params, "features", faults).items():
        features[f"features/{name}"] = None
        with faults.noting():
            features[f"features/{name}"] = settings = FeatureSettings.parse(values, f"features.{name}")
            with faults.noting(f"features.{name}.weights: "):
                check_weights(settings)
            if settings.backbone == "vlm":
                _check_photo_side(settings.crop, f"features.{name}", params)

    retrievers = []
    for name, values in _entries(params, "retrieve", faults).items():
        retrievers.append(f"retrieve/{name}")
        with faults.noting():
            retriever = parse_retriever(values, f"retrieve.{name}")
            _check_exists(retriever.photos, features, f"retrieve.{name}.photos")
            if isinstance(retriever, PretrainedRetrieverSettings) and (seen := features[retriever.photos]):
                with faults.noting(f"retrieve.{name}.photos: "):
                    retriever.check_features(seen)

    models: dict[str, tuple[type[SomeModel], ModelSettings] | None] = {}
    for name, values in _entries(params, "models", faults).items():
        models[str(name)] = None
        with faults.noting():
            family, model = models[name] = parse_model(values, f"models.{name}")
            _check_photos(model, f"models.{name}", features)
            with faults.noting(f"models.{name}."):
                model.check_files()
            for pixels in (each for each in model.inputs if isinstance(each, Pixels)):
                _check_photo_side(pixels.side, f"models.{name}", params)
            if model.retriever:
                _check_exists(model.retriever, retrievers, f"models.{name}.context")

    systems = _entries(params, "systems", faults)
    outside = _check_outside(params, list(systems), faults)
    with faults.noting():
        if against := params.section("report", ReportSettings).against:
            _check_exists(against, list(map(str, [*systems, *outside])), "report.against")
    if not systems:
        faults.append("systems: name at least one system to evaluate")
    for name, values in systems.items():
        with faults.noting():
            used = str(values.get("model") if isinstance(values, dict) else None)
            _check_exists(used, models, f"systems.{name}.model")
            if parsed := models[used]:
                family, model = parsed
                system = family.System.parse(values, f"systems.{name}")
                with faults.noting(f"systems.{name}."):
                    system.check_model(model)
                if warning := idle_repeats(system.model_dump()):
                    say(f"Warning: systems.{name}.{warning}")


def find_faults(params: Params) -> list[str]:
    faults = Faults()
    _check_sections(params, faults)
    _check_entries(params, faults)
    return list(dict.fromkeys(faults))


def main(params: Params) -> None:
    if faults := find_faults(params):
        raise NewscapError("\n  ".join([f"in {PARAMS}:", *faults]))
    # Constant, so that a change of settings reruns this stage without staling those after it.
    write_text(DATA / "valid", "params.yaml is valid\n")
    # `report` cannot depend on a section that may be missing, so this tells DVC when an outside system is removed.
    write_text(DATA / "outside_names", f"Outside systems: {list(params.outside)}\n")


if __name__ == "__main__":
    run(main)
