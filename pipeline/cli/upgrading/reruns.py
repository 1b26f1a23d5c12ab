"""Which stages the next `dvc repro` will run because of an upgrade."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ruamel.yaml import YAML, YAMLError

from ...core.code import code_digest, stage_digest
from ...core.errors import NewscapError
from ...core.tables import Row
from ...learning.family.plan import family_files
from .originals import Files

EVERY_STAGE = ["every stage, the crawl and the trainings included"]


def _family(engine: Path, model: Row) -> list[object]:
    name = str(model.get("family"))
    entry = engine / "models" / name / "__init__.py"
    entry = entry if entry.exists() else engine / "models" / f"{name}.py"
    return [model, code_digest(*family_files(entry, engine), engine=engine)]


def _what_stages_rest_on(files: Files) -> dict[str, Any]:
    """For each stage with a fingerprint. It is empty for a project that has none, or whose files cannot be read."""
    with TemporaryDirectory() as folder, suppress(NewscapError, YAMLError, LookupError, AttributeError, TypeError):
        for path, content in files.items():
            Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, path).write_bytes(content)
        engine, found = Path(folder, "pipeline"), {}
        params, pipeline = (YAML(typ="safe").load(files[name]) for name in ("params.yaml", "dvc.yaml"))
        for stage, definition in pipeline["stages"].items():
            if "data/fingerprints/" not in str(definition):
                continue
            rests_on = [definition, stage_digest(stage, engine)]
            if "foreach" not in definition:
                found[stage] = [*rests_on, params.get(stage)]
                continue
            for name, entry in params[definition["foreach"].strip("${}")].items():
                model = {"train": entry, "evaluate": params["models"].get(entry.get("model"))}.get(stage)
                found[f"{stage}@{name}"] = [*rests_on, entry, model and _family(engine, model)]
        return found
    return {}


def stages_to_rerun(before: Files, after: Files) -> list[str]:
    old = _what_stages_rest_on(before)
    new = _what_stages_rest_on(after) if old else {}
    changed = [stage for stage in new if old.get(stage) != new[stage]]
    if len(changed) == len(new):
        return EVERY_STAGE
    following = ["any later stage whose inputs then come out different"] if changed else []
    return ["validate", "plan", "report", *changed, *following]
