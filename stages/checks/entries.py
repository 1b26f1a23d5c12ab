"""The sections of named entries, each of which is a stage, and how they fit each other."""

from typing import Any

from pipeline.core.errors import NewscapError
from pipeline.core.progress import say
from pipeline.learning.family.model import SomeModel
from pipeline.learning.family.settings import ModelSettings
from pipeline.learning.inputs.pixels import Pixels
from pipeline.learning.retrieval.methods import parse_retriever
from pipeline.learning.retrieval.pretrained_retriever import PretrainedRetrieverSettings
from pipeline.models import parse_model
from pipeline.reading.backbones.resnet_weights import check_weights
from pipeline.reading.backbones.settings import FeatureSettings
from pipeline.reading.corpus.settings import CorpusSettings
from pipeline.reading.demo.newsroom import DemoSettings
from pipeline.results.gathering import ReportSettings, idle_repeats
from pipeline.scoring.outside import OutsideSettings, read_captions
from stages.checks.faults import Faults, check_exists, check_name
from stages.common import Params

# An entry with a fault is None, so that what refers to it is not reported as well.
Features = dict[str, FeatureSettings | None]
Models = dict[str, tuple[type[SomeModel], ModelSettings] | None]


def _check_photos(model: ModelSettings, where: str, features: Features) -> None:
    for slot in model.features:
        check_exists(slot, features, f"{where}.photos")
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


def _entries(params: Params, section: str, faults: Faults) -> dict[str, Any]:
    entries = {}
    with faults.noting():
        entries = params.entries(section)
        for name in entries:
            check_name(section, name, list(entries))
    return entries


def _check_outside(params: Params, systems: list[str], faults: Faults) -> list[str]:
    """Returns the names of the outside systems."""
    entries = _entries(params, "outside", faults)
    for name, values in entries.items():
        with faults.noting():
            check_name("outside", name, [*entries, *systems])
            settings = OutsideSettings.parse(values, f"outside.{name}")
            with faults.noting(f"outside.{name}.file: "):
                read_captions(settings)
    return list(entries)


def _check_features(params: Params, faults: Faults) -> Features:
    features: Features = {}
    for name, values in _entries(params, "features", faults).items():
        features[f"features/{name}"] = None
        with faults.noting():
            features[f"features/{name}"] = settings = FeatureSettings.parse(values, f"features.{name}")
            with faults.noting(f"features.{name}.weights: "):
                check_weights(settings)
            if settings.backbone == "vlm":
                _check_photo_side(settings.crop, f"features.{name}", params)
    return features


def _check_retrievers(params: Params, features: Features, faults: Faults) -> list[str]:
    retrievers = []
    for name, values in _entries(params, "retrieve", faults).items():
        retrievers.append(f"retrieve/{name}")
        with faults.noting():
            retriever = parse_retriever(values, f"retrieve.{name}")
            check_exists(retriever.photos, features, f"retrieve.{name}.photos")
            if isinstance(retriever, PretrainedRetrieverSettings) and (seen := features[retriever.photos]):
                with faults.noting(f"retrieve.{name}.photos: "):
                    retriever.check_features(seen)
    return retrievers


def _check_models(params: Params, features: Features, retrievers: list[str], faults: Faults) -> Models:
    models: Models = {}
    for name, values in _entries(params, "models", faults).items():
        models[str(name)] = None
        with faults.noting():
            _, model = models[name] = parse_model(values, f"models.{name}")
            _check_photos(model, f"models.{name}", features)
            with faults.noting(f"models.{name}."):
                model.check_files()
            for pixels in (each for each in model.inputs if isinstance(each, Pixels)):
                _check_photo_side(pixels.side, f"models.{name}", params)
            if model.retriever:
                check_exists(model.retriever, retrievers, f"models.{name}.context")
    return models


def _check_systems(params: Params, models: Models, faults: Faults) -> None:
    systems = _entries(params, "systems", faults)
    outside = _check_outside(params, list(systems), faults)
    with faults.noting():
        if against := params.section("report", ReportSettings).against:
            check_exists(against, list(map(str, [*systems, *outside])), "report.against")
    if not systems:
        faults.append("systems: name at least one system to evaluate")
    for name, values in systems.items():
        with faults.noting():
            used = str(values.get("model") if isinstance(values, dict) else None)
            check_exists(used, models, f"systems.{name}.model")
            if parsed := models[used]:
                family, model = parsed
                system = family.System.parse(values, f"systems.{name}")
                with faults.noting(f"systems.{name}."):
                    system.check_model(model)
                if warning := idle_repeats(system.model_dump()):
                    say(f"Warning: systems.{name}.{warning}")


def check_entries(params: Params, faults: Faults) -> None:
    for name, values in _entries(params, "demo", faults).items():
        with faults.noting():
            DemoSettings.parse(values, f"demo.{name}")
    features = _check_features(params, faults)
    retrievers = _check_retrievers(params, features, faults)
    _check_systems(params, _check_models(params, features, retrievers, faults), faults)
