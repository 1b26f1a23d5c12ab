"""DVC reruns a stage only for what it is told of, so whatever a stage uses must be in dvc.yaml or in a model's plan."""

import ast
import json
from pathlib import Path

import grimp

from pipeline.core.code import imported_files
from pipeline.learning.family.plan import PLAN, family_files
from pipeline.models import parse_model
from tests.projects import ROOT


def covered(path, folders):
    return any(Path(path).is_relative_to(folder) for folder in folders)


def declared(stage):
    return [dependency.def_path for dependency in stage.deps]


def source_file(module):
    path = Path(*module.split("."))
    return path / "__init__.py" if (ROOT / path).is_dir() else path.with_suffix(".py")


def model_of(run, workspace):
    """The name of the model that the stage trains or evaluates, if it does."""
    stage, _, entry = run.stage.name.partition("@")
    if stage == "evaluate":
        return workspace.params["systems"][entry]["model"]
    return entry if stage == "train" else None


def test_each_stage_declares_the_code_that_it_imports(workspace):
    graph = grimp.build_graph("pipeline", "stages", cache_dir=None)  # a second opinion on what imports what
    for run in workspace.runs:
        modules, allowed = {run.stage.cmd.split()[2]}, declared(run.stage)
        if name := model_of(run, workspace):
            _, settings = parse_model(workspace.params["models"][name], name)
            modules.add(f"pipeline.models.{settings.family}")
            planned = imported_files(*family_files(settings.family))
            allowed += [path.relative_to(ROOT) for path in planned]
        for start in list(modules):
            modules |= graph.find_upstream_modules(start)
        files = [source_file(name) for name in modules]
        code = [path for path in files if len(ast.parse((ROOT / path).read_bytes()).body) > 1]
        assert [path for path in code if not covered(path, allowed)] == [], run.stage.name


def test_each_stage_declares_the_data_that_it_reads(workspace):
    for run in workspace.runs:
        allowed = [*declared(run.stage), "params.yaml", ".cache"]
        allowed += [f"{out.def_path}.partial" for out in run.stage.outs]
        if name := model_of(run, workspace):
            tables = PLAN.read(workspace.folder / "plans" / f"{name}.json")["inputs"]
            for retriever in (workspace.folder / "models" / name).glob("retriever/retriever.json"):
                tables |= json.loads(retriever.read_bytes())["inputs"]  # it is in the plan, with their digests
            allowed += ["data/corpus/corpus.json", *(f"data/{table}" for table in tables)]
        read = [path.relative_to(workspace.folder) for path in run.files if path.is_relative_to(workspace.folder)]
        assert Path("params.yaml") in read
        assert [path for path in read if not covered(path, allowed)] == [], run.stage.name


def test_each_stage_declares_the_settings_that_it_reads(workspace):
    for run in workspace.runs[1:]:  # the first, `validate`, declares the whole file
        sections = {key.split(".")[0] for dependency in run.stage.params for key in dependency.params}
        through_plan = {"seed"} if run.stage.name.startswith("train@") else set()
        if run.stage.name == "report":  # it declares all that can change a score, for `newscap compare`
            assert run.params <= sections
        else:
            assert run.params == sections | through_plan, run.stage.name
