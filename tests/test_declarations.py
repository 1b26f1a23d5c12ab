"""DVC reruns a stage only for what it is told of, so all that it uses must be in dvc.yaml, a fingerprint or a plan."""

import json
import pkgutil
from pathlib import Path

import grimp

from pipeline.core.code import ENGINE, imported_files
from pipeline.learning.family.plan import PLAN, family_files
from stages.fingerprints import SECTIONS_OF, fingerprint_file
from tests.projects import ROOT


def covered(path, folders):
    return any(Path(path).is_relative_to(folder) for folder in folders)


def declared(stage):
    return [dependency.def_path for dependency in stage.deps]


def source_file(module):
    path = Path(*module.split("."))
    return path / "__init__.py" if (ROOT / path).is_dir() else path.with_suffix(".py")


def costly_code():
    """Where the code of each stage with a fingerprint starts, and that of each family."""
    starts = {f"stages.{stage}": [ROOT / "stages" / f"{stage}.py"] for stage in SECTIONS_OF}
    for family in pkgutil.iter_modules([str(ENGINE / "models")]):
        module = f"pipeline.models.{family.name}"
        starts[module] = family_files(ROOT / source_file(module))
    return starts


def model_of(run, workspace):
    """The name of the model that the stage trains or evaluates, if it does."""
    stage, _, entry = run.stage.name.partition("@")
    if stage == "evaluate":
        return workspace.params["systems"][entry]["model"]
    return entry if stage == "train" else None


def test_a_fingerprint_covers_the_code_that_its_stage_imports():
    graph = grimp.build_graph("pipeline", "stages", exclude_type_checking_imports=True, cache_dir=None)
    for module, start in costly_code().items():  # grimp is a second opinion on what imports what
        imported = {ROOT / source_file(name) for name in graph.find_upstream_modules(module)}
        assert imported <= imported_files(*start), module


def test_no_costly_stage_rests_on_the_checker_the_desk_or_the_report():
    cheap = ["language/claims", "language/brief", "language/style", "desk", "results", "cli", "__init__.py"]
    for module, start in costly_code().items():
        if module != "pipeline.models.ready":  # it has no weights, and writes by the desk's rules
            assert [path for path in imported_files(*start) if covered(path, [ENGINE / each for each in cheap])] == []


def test_each_stage_depends_on_its_fingerprint_or_on_all_the_code(workspace):
    for run in workspace.runs:
        own = fingerprint_file(*run.stage.name.split("@"))
        assert own.as_posix() in declared(run.stage) or {"stages", "pipeline"} <= set(declared(run.stage))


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
        read = [path for path in read if not path.name.startswith("__editable__")]  # pip's entry in sys.path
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
