"""Reading the settings and results of a git revision or a DVC experiment, without checking it out."""

import json
import posixpath
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from dvc.api import DVCFileSystem
from dvc.exceptions import DvcException, NotDvcRepoError
from dvc.repo import Repo
from dvc.scm import RevError
from dvc_data.index import DataIndexDirError
from ruamel.yaml import YAML

from ..core.errors import NewscapError, first_line
from ..core.files import digest, file_digest
from ..scoring.scores import PARTS_FILE, RESULTS, SCORES_FILE
from ..scoring.statistics import by_article, read_parts

WORKSPACE = "workspace"  # DVC's name for the files as they are now
_CHANGE_NO_SCORE = ("runtime", "report")
_MEASURED_ON = ("corpus", "split", "protocol", "tagger")
_NOT_CACHED = (
    "it is not in DVC's cache, which git does not copy. If the project has a remote, run `dvc pull --all-commits` or "
    "`dvc exp pull`; if not, run `dvc repro` and compare `workspace`"
)


@dataclass(frozen=True)
class Result:
    """One system, scored once."""

    identity: str  # the same wherever DVC reused this result
    scores: dict[str, float]
    articles: np.ndarray  # [articles, runs, statistics.COLUMNS]
    test: str  # stands for the test photos, their references and the protocol


@dataclass(frozen=True)
class Revision:
    name: str
    seed: int
    settings: dict[str, str]  # all but the seed, by dotted key, with digests of the code and of the user's files
    measured_on: dict[str, Any]  # the corpus, the split, the protocol and its tagger
    results: dict[str, Result]


def _flattened(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value if isinstance(value, str) else json.dumps(value)


def _was_interrupted(stages: dict[str, Any]) -> bool:
    """The first stage notes the settings and the code as a run starts, and the last one as it ends."""

    def noted(stage: dict[str, Any]) -> dict[str, Any]:
        return stage["params"]["params.yaml"] | {f"file {file['path']}": file["md5"] for file in stage["deps"]}

    if "report" not in stages:
        return True
    start, end = noted(stages["validate"]), noted(stages["report"])
    return any(start[key] != end[key] for key in start.keys() & end.keys())


def _settings(stages: dict[str, Any]) -> dict[str, str]:
    """From dvc.lock, which says what ran, where params.yaml may have been edited since."""
    params = stages["validate"]["params"]["params.yaml"]
    settings = dict(_flattened({key: params[key] for key in params if key not in _CHANGE_NO_SCORE}))
    settings["code"] = digest([file["md5"] for file in stages["validate"]["deps"]])[:7]
    named = {posixpath.normpath(value) for value in settings.values()}
    for stage in stages.values():
        for file in stage.get("deps", []):
            if posixpath.normpath(file["path"]) in named:  # a setting names it, as corpus.path does
                settings[f"content of {file['path']}"] = file["md5"][:7]
    return settings


def _result(folder: Path) -> Result:
    saved = RESULTS.read(folder / SCORES_FILE)
    rows = [json.loads(line) for line in (folder / "test.jsonl").read_bytes().splitlines()]
    return Result(
        identity=digest(file_digest(folder / SCORES_FILE), file_digest(folder / PARTS_FILE)),
        scores=saved["scores"],
        articles=by_article(read_parts(folder / PARTS_FILE), [row["article_id"] for row in rows]),
        test=digest(saved["protocol"], sorted((row["photo_id"], row["reference"]) for row in rows)),
    )


def _systems(stages: dict[str, Any]) -> list[str]:
    """In the order in which they ran. dvc.lock also keeps the stages of systems that were removed since."""
    params = stages["validate"]["params"]["params.yaml"]
    current = {f"results/{name}": name for name in [*params["systems"], *(params.get("outside") or {})]}
    written = (out["path"] for stage in stages.values() for out in stage.get("outs", []))
    return [current[path] for path in written if path in current]


def _read(name: str, files: DVCFileSystem, scratch: Path) -> Revision:
    def fetch(path: str, remedy: str) -> Path:
        try:
            content = files.read_bytes(f"/{path}")
        except (FileNotFoundError, DataIndexDirError):  # the cache may lack even a folder's list of files
            raise NewscapError(f"{name} has no {path}: {remedy}") from None
        (scratch / path).parent.mkdir(parents=True, exist_ok=True)
        (scratch / path).write_bytes(content)
        return scratch / path

    lock = YAML(typ="safe").load(fetch("dvc.lock", "run `dvc repro`, then `git add --all` and commit"))
    stages = lock.get("stages") or {}
    if "validate" not in stages or _was_interrupted(stages) or not (systems := _systems(stages)):
        raise NewscapError(f"{name} has no results for its latest settings and code: finish its `dvc repro`")
    for system in systems:
        for file in (SCORES_FILE, PARTS_FILE, "test.jsonl"):
            fetch(f"results/{system}/{file}", _NOT_CACHED)
    results = {system: _result(scratch / "results" / system) for system in systems}
    saved = RESULTS.read(scratch / "results" / systems[0] / SCORES_FILE)
    settings = _settings(stages)
    seed = int(settings.pop("seed"))
    return Revision(name, seed, settings, {key: saved.get(key) for key in _MEASURED_ON}, results)


def read_revision(project: Path, name: str) -> Revision:
    """`name` is a commit, a branch, a tag, an experiment's name, or `workspace`."""
    try:
        root = Repo.find_root(str(project.resolve()))
        files = DVCFileSystem(root, rev=None if name == WORKSPACE else name)
        with closing(files), TemporaryDirectory() as scratch:
            return _read(name, files, Path(scratch))
    except NotDvcRepoError:
        raise NewscapError("this is not a project's folder: run the command where dvc.yaml is") from None
    except RevError:
        raise NewscapError(f"{name} is no git revision, and no experiment that `dvc exp list -A` shows") from None
    except DvcException as error:
        raise NewscapError(f"DVC cannot read {name}: {first_line(error)}") from None
