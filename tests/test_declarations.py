"""DVC reruns a stage only for what dvc.yaml declares, so whatever a stage uses must be declared."""

import ast
from pathlib import Path

import grimp

from pipeline.training.folder import MODEL
from tests.projects import ROOT


def covered(path, folders):
    return any(Path(path).is_relative_to(folder) for folder in folders)


def declared(stage):
    return [dependency.def_path for dependency in stage.deps]


def source_file(module):
    path = Path(*module.split("."))
    return path / "__init__.py" if (ROOT / path).is_dir() else path.with_suffix(".py")


def test_each_stage_declares_the_code_that_it_imports(workspace):
    graph = grimp.build_graph("pipeline", "stages", cache_dir=None)
    for run in workspace.runs:
        _, _, module, *entry = run.stage.cmd.split()
        modules = {module}
        if module in ("stages.train", "stages.evaluate"):
            model = entry[0] if module == "stages.train" else workspace.params["systems"][entry[0]]["model"]
            modules.add(f"pipeline.models.{workspace.params['models'][model]['family']}")
        for start in list(modules):
            modules |= graph.find_upstream_modules(start)
        files = [source_file(name) for name in modules]
        code = [path for path in files if len(ast.parse((ROOT / path).read_bytes()).body) > 1]
        assert [path for path in code if not covered(path, declared(run.stage))] == [], run.stage.name


def test_each_stage_declares_the_data_that_it_reads(workspace):
    for run in workspace.runs:
        allowed = [*declared(run.stage), "params.yaml", ".cache"]
        allowed += [f"{out.def_path}.partial" for out in run.stage.outs]
        if run.stage.name.startswith("evaluate@"):
            model = workspace.params["systems"][run.stage.name.partition("@")[2]]["model"]
            digests = MODEL.read(workspace.folder / "models" / model / "model.json")["inputs"]
            allowed += [f"data/{name}" for name in digests]
        read = [path.relative_to(workspace.folder) for path in run.files if path.is_relative_to(workspace.folder)]
        assert Path("params.yaml") in read
        assert [path for path in read if not covered(path, allowed)] == [], run.stage.name


def test_each_stage_declares_the_settings_that_it_reads(workspace):
    for run in workspace.runs[1:]:  # the first, `validate`, declares the whole file
        sections = {key.split(".")[0] for dependency in run.stage.params for key in dependency.params}
        assert run.params == sections, run.stage.name
