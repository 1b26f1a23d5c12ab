"""Finding, installing and loading a spaCy model."""

import gc
import importlib
import importlib.metadata
import importlib.resources
import importlib.util
import json
import re
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.devices import keep_freed_memory
from ...core.errors import NewscapError, first_line
from ...core.files import copy, new_folder
from ...core.parallel import in_worker
from ...core.progress import say
from ...core.resources import cache_folder

if TYPE_CHECKING:
    from spacy.language import Language

MODEL_NAME = re.compile(r"[a-z]{2,3}_[a-z]+_[a-z]+_(sm|md|lg|trf)")
_INSTALL_SECONDS = 900


def _spacy_series() -> str:
    return ".".join(importlib.metadata.version("spacy").split(".")[:2])


def _cached_copy(name: str) -> Path:
    return cache_folder() / f"spacy-{_spacy_series()}" / name


def find_model(name: str) -> str | None:
    """What to hand to `spacy.load`, or None if the model is not on this machine."""
    if (Path(name) / "config.cfg").is_file() or (name.isidentifier() and importlib.util.find_spec(name)):
        return name
    return str(_cached_copy(name)) if MODEL_NAME.fullmatch(name) and _cached_copy(name).is_dir() else None


def require_model(name: str) -> str:
    """As `find_model`, but one of spaCy's own models is installed if it is absent."""
    if not find_model(name) and MODEL_NAME.fullmatch(name):
        conda = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None)
        if not (conda and _install_from_conda_forge(conda, name)):
            say(f"Installing the spaCy model {name} with spaCy's downloader, once.")
            _succeeds([sys.executable, "-m", "spacy", "download", name])
            importlib.invalidate_caches()
    if found := find_model(name):
        return found
    raise NewscapError(
        f"annotate.model: cannot find the spaCy model {name}: install it with "
        f"`python -m spacy download {name}`, or give the path of a model's folder"
    )


def model_version(name: str) -> str:
    """Read without importing spaCy."""
    meta = Path(require_model(name)) / "meta.json"
    if not meta.is_file():
        meta = importlib.resources.files(name) / "meta.json"  # type: ignore[assignment]
    if not meta.is_file():
        raise NewscapError(f"annotate.model: {name} is not a spaCy model")
    return json.loads(meta.read_bytes())["version"]


def _install_from_conda_forge(conda: str, name: str) -> bool:
    say(f"Installing the spaCy model {name} from conda-forge, once.")
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch) / "model"
        command = [conda, "create", "--yes", "--quiet", "--prefix", str(prefix), "--no-deps"]
        package = f"spacy-model-{name}={_spacy_series()}"
        if not _succeeds([*command, "--override-channels", "--channel", "conda-forge", package]):
            return False
        for config in prefix.rglob("config.cfg"):
            with new_folder(_cached_copy(name)) as draft:
                copy(config.parent, draft)
            return True
    return False


def _succeeds(command: list[str]) -> bool:
    try:
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=_INSTALL_SECONDS)
    except subprocess.SubprocessError as error:
        say(f"That failed: {first_line(error)}")
        return False
    return True


@cache
def load_model(name: str) -> "Language":
    """Sentences and entities only: `senter` stands in for the much slower parser."""
    import spacy  # takes seconds, and most importers of this module never load a model

    unused = ["tagger", "morphologizer", "parser", "attribute_ruler", "lemmatizer"]
    try:
        nlp = spacy.load(require_model(name), exclude=unused)
    except OSError as error:
        raise NewscapError(f"annotate.model: {name} is not a spaCy model ({first_line(error)})") from None
    if not {"ner", "entity_ruler"} & set(nlp.pipe_names):
        raise NewscapError(f"annotate.model: {name} has no entity recogniser; try en_core_web_md")
    if "senter" in nlp.disabled:
        nlp.enable_pipe("senter")
    if not {"senter", "sentencizer"} & set(nlp.pipe_names):
        nlp.add_pipe("sentencizer", first=True)
    if "tok2vec" in nlp.pipe_names and not getattr(nlp.get_pipe("tok2vec"), "listening_components", True):
        nlp.disable_pipe("tok2vec")
    _multiply_with_numpy(nlp)
    if in_worker():
        from threadpoolctl import threadpool_limits  # importing it sets an environment variable

        threadpool_limits(1)
        keep_freed_memory()
        gc.freeze()  # or each full collection walks all that spaCy and torch imported
    return nlp


def _multiply_with_numpy(nlp: "Language") -> None:
    """spaCy's own BLIS takes a generic kernel on processors that it does not know, at a quarter of the speed."""
    from thinc.api import Model, NumpyOps

    ops = NumpyOps(use_blis=False)
    for _, pipe in nlp.pipeline:
        if isinstance(model := getattr(pipe, "model", None), Model):
            for layer in model.walk():
                if layer.ops.name == ops.name:
                    layer.ops = ops
