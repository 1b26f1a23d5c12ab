"""The file as a whole, and the sections that stand once."""

import importlib.util
from pathlib import Path
from typing import Any

from pipeline.core.cluster import NO_RAY
from pipeline.core.devices import choose_device
from pipeline.core.errors import NewscapError
from pipeline.core.hub_files import check_model_name
from pipeline.core.settings import Section, suggestion
from pipeline.language.text.annotate import AnnotateSettings
from pipeline.language.text.spacy_model import MODEL_NAME, model_version
from pipeline.learning.pieces.bpe import BpeSettings
from pipeline.learning.pieces.preprocess import PreprocessSettings
from pipeline.learning.vocab.fitting import VocabSettings, check_vectors
from pipeline.reading.corpus.settings import CorpusSettings
from pipeline.reading.corpus.split import SplitSettings
from pipeline.reading.crawler.settings import CrawlSettings
from pipeline.reading.formats import find_source
from pipeline.scoring.evaluate import EvaluateSettings
from pipeline.scoring.java import obstacle
from stages.checks.faults import Faults
from stages.common import Params
from stages.folders import DATA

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


def check_sections(params: Params, faults: Faults) -> None:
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
