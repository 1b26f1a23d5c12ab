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
from ruamel.yaml import YAML

from ..core.errors import NewscapError, first_line
from ..core.files import digest, file_digest
from ..scoring.scores import PARTS_FILE, RESULTS, SCORES_FILE
from ..scoring.statistics import by_article, read_parts
from .gathering import REPORT

WORKSPACE = "workspace"  # DVC's name for the files as they are now
_CHANGE_NO_SCORE = ("runtime", "report")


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
    report: dict[str, Any]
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
        return stage["params"]["params.yaml"] | {file["path"]: file["md5"] for file in stage["deps"]}

    start = noted(stages["validate"])
    end = noted(stages["report"]) if "report" in stages else {}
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


def _read(name: str, files: DVCFileSystem, scratch: Path) -> Revision:
    def fetch(path: str, remedy: str) -> Path:
        try:
            content = files.read_bytes(f"/{path}")
        except FileNotFoundError:
            raise NewscapError(f"{name} has no {path}: {remedy}") from None
        (scratch / path).parent.mkdir(parents=True, exist_ok=True)
        (scratch / path).write_bytes(content)
        return scratch / path

    unfinished = "it must be a finished run, with dvc.lock and reports/ in git"
    stages = YAML(typ="safe").load(fetch("dvc.lock", unfinished))["stages"]
    if _was_interrupted(stages):
        raise NewscapError(f"{name} has results from before its latest settings or code: finish its `dvc repro`")
    settings = _settings(stages)
    report = REPORT.read(fetch("reports/scores.json", unfinished))
    results = {}
    for system in report["systems"]:
        for file in (SCORES_FILE, PARTS_FILE, "test.jsonl"):
            fetch(
                f"results/{system}/{file}", "it is not in DVC's cache; run `dvc pull --all-commits` or `dvc exp pull`"
            )
        results[system] = _result(scratch / "results" / system)
    seed = int(settings.pop("seed"))
    return Revision(name, seed, settings, report, results)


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
