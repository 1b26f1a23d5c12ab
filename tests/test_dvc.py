"""A tiny real `dvc repro` in a project that an installed wheel made, and what a change of settings reruns."""

import json
import os
import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from pipeline.cli.upgrading.originals import installed_files
from pipeline.core.files import remove
from pipeline.core.tables import folder_digest
from tests.projects import ROOT, commit, read_yaml, shrunk, write_yaml

OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check"]
USERS_OWN = "raise SystemExit('the user\\'s own pipeline.py was imported')"
USERS_SCRIPT = """
import sys
from pathlib import Path

from newscap import Article, Caption, Captioner, Name, NewscapError, extract_article

page: Article = extract_article(Path(sys.argv[2]).read_bytes(), "http://demo.invalid/")
results: list[Caption] = Captioner.load(sys.argv[1]).caption_batch([(sys.argv[3], page)])
names: list[Name] = results[0].names
wrong: int = results[0].caption  # type: ignore[assignment]
print(results[0].caption, issubclass(NewscapError, ValueError))
"""


def dvc(folder, *arguments, fails=False):
    done = subprocess.run(["python", "-m", "dvc", *arguments], cwd=folder, capture_output=True, text=True)
    assert bool(done.returncode) == fails, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Puts on PATH a new environment with the wheel in it. It borrows the libraries, and cannot see the checkout."""
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": str(folder), "platbase": str(folder)})
    (ROOT / "build" / "lib" / "newscap").mkdir(parents=True, exist_ok=True)
    (ROOT / "build" / "lib" / "newscap" / "left_by_an_earlier_build.py").touch()
    subprocess.run([sys.executable, "-m", "pip", "wheel", *OFFLINE, "--wheel-dir", folder, ROOT], check=True)
    pip = [sys.executable, "-m", "pip", "--python", folder, "--disable-pip-version-check"]
    subprocess.run([*pip, "install", "--no-deps", "--no-index", *folder.glob("*.whl")], check=True)
    (folder / paths["purelib"] / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", paths["scripts"], prepend=os.pathsep)
        patch.delenv("PYTHONPATH", raising=False)
        where = subprocess.check_output(["python", "-P", "-c", "import newscap; print(newscap.__file__)"], text=True)
        assert where.startswith(paths["purelib"])
        yield Path(paths["purelib"])


def ran(output):
    return set(re.findall(r"Running stage '(.+?)'", output))


@pytest.fixture(scope="module")
def reproduced(installed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("a project")
    subprocess.run(["newscap", "init", folder], check=True)
    params = shrunk(read_yaml(folder / "params.yaml"))
    params["models"] = {name: params["models"][name] for name in ("rules", "multimodal", "icecap")}
    params["systems"] = {name: params["systems"][name] for name in ("headline", "multimodal")}
    params["models"]["multimodal"].update(epochs=8, warmup_steps=2, batch_tokens=400)
    params["runtime"]["workers"] = 2
    (folder / "pipeline.py").write_text(USERS_OWN)
    write_yaml(folder / "params.yaml", params)
    assert "SYNTHETIC" in dvc(folder, "repro")
    commit(folder)
    return folder


@pytest.fixture
def project(reproduced):
    yield reproduced
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=reproduced, check=True)
    remove(reproduced / "stages" / "own_files.json")
    dvc(reproduced, "checkout", "--force")


def a_page(project):
    return min((project / "data" / "demo" / "newsroom" / "site").glob("*[0-9].html"))


def first_caption(project, model, cwd):
    command = ["newscap", "caption", a_page(project), "--model", model, "--json"]
    return json.loads(subprocess.check_output(command, cwd=cwd).splitlines()[0])


def test_the_wheel_installs_one_name(installed):
    assert {path.name for path in installed.iterdir() if path.suffix not in (".pth", ".dist-info")} == {"newscap"}


def test_the_wheel_holds_what_a_project_needs_and_nothing_else(installed):
    package = installed / "newscap"
    found = (path.relative_to(package).as_posix() for path in package.rglob("*") if path.is_file())
    as_in_project = {
        name.removeprefix("project_files/") if name.startswith("project_files/") else f"pipeline/{name}"
        for name in found
        if "__pycache__" not in name  # pip compiles what it installs
    }
    assert as_in_project == installed_files().keys() - {"README.md"}


def test_an_export_captions_from_a_typed_script_beside_the_users_own_pipeline(reproduced, tmp_path):
    subprocess.run(["newscap", "export", "multimodal", tmp_path / "system"], cwd=reproduced, check=True)
    (tmp_path / "pipeline.py").write_text(USERS_OWN)
    (tmp_path / "script.py").write_text(USERS_SCRIPT)
    first = first_caption(reproduced, "system", cwd=tmp_path)
    assert first["caption"] and not any("other code" in warning for warning in first["warnings"])
    script = ["python", "script.py", "system", a_page(reproduced), first["photo"]]
    assert subprocess.check_output(script, cwd=tmp_path, text=True) == f"{first['caption']} True\n"
    # The `ignore` in the script is reported as unused unless the package's types are seen. Its libraries are skipped.
    (tmp_path / "mypy.ini").write_text("[mypy]\nfollow_imports = skip\n[mypy-newscap.*]\nfollow_imports = silent\n")
    subprocess.run(["python", "-m", "mypy", "--warn-unused-ignores", "script.py"], cwd=tmp_path, check=True)


def test_a_familys_own_file_retrains_it_alone_and_the_installed_command_says_that_its_code_differs(project):
    with (project / "pipeline" / "models" / "transformer" / "attention.py").open("a") as file:
        file.write("print('the snapshot runs')\n")
    output = dvc(project, "exp", "run", "--temp")
    assert ran(output) == {"validate", "plan", "train@multimodal", "evaluate@multimodal", "report"}
    assert "the snapshot runs" in output
    assert ran(dvc(project, "repro")) <= {"validate", "plan", "report"}  # the rest comes from the run cache
    warnings = first_caption(project, "models/multimodal", cwd=project)["warnings"]
    assert any("other code" in warning and "python -m newscap" in warning for warning in warnings)


def test_a_new_family_trains_and_evaluates_nothing_else(project):
    family = project / "pipeline" / "models" / "more_rules.py"
    family.write_text("from pipeline.models.rules import Rules\n\nFAMILY = Rules\n")
    params = read_yaml(project / "params.yaml")
    params["models"]["more"], params["systems"]["more"] = {"family": "more_rules"}, {"model": "more"}
    write_yaml(project / "params.yaml", params)
    try:
        assert ran(dvc(project, "repro")) == {"validate", "plan", "train@more", "evaluate@more", "report"}
    finally:
        family.unlink()
        for made in ("models/more", "results/more"):
            remove(project / made)


def test_a_new_seed_leaves_the_rules_alone(project):
    output = dvc(project, "exp", "run", "-S", "seed=2", "evaluate@headline", "train@multimodal")
    assert ran(output) == {"validate", "retrieve@vse", "plan", "train@multimodal"}


def test_a_comment_and_an_edit_to_the_desk_rerun_nothing_costly(project):
    edits = {
        "core/errors.py": '"""A docstring."""  # and a comment',
        "desk/captioner.py": "MINE = 1",
        "results/terminal.py": "MINE = 1",
    }
    for name, line in edits.items():
        with (project / "pipeline" / name).open("a") as file:
            file.write(f"{line}\n")
    assert ran(dvc(project, "repro")) == {"validate", "plan", "report"}


def test_a_file_that_changes_in_place_is_noticed(project, tmp_path):
    params = read_yaml(project / "params.yaml")
    params["vocab"]["vectors"] = str(tmp_path / "glove.txt")
    write_yaml(project / "params.yaml", params)
    for vectors in ("the 1 0\nmayor 0 1\n", "the 1 0\nmayor 1 1\n"):
        (tmp_path / "glove.txt").write_text(vectors)
        assert "vocab" in ran(dvc(project, "repro", "vocab"))
    assert ran(dvc(project, "repro", "vocab")) == {"own_files@check"}


def test_a_second_run_runs_nothing(project):
    output = dvc(project, "repro")
    assert ran(output) == set() and "up to date" in output


def test_push_and_pull_restore_everything(project, tmp_path):
    dvc(project, "remote", "add", "--default", "--local", "shelf", tmp_path / "shelf")
    dvc(project, "push")
    subprocess.run(["git", "clone", "-q", project, tmp_path / "clone"], check=True)
    dvc(tmp_path / "clone", "remote", "add", "--default", "shelf", tmp_path / "shelf")
    dvc(tmp_path / "clone", "pull")
    for name in ("data", "plans", "models", "results", "reports"):
        assert folder_digest(tmp_path / "clone" / name) == folder_digest(project / name)
    output = dvc(tmp_path / "clone", "repro")
    assert ran(output) == set() and "up to date" in output


def test_a_learning_rate_reruns_its_model_alone(project):
    output = dvc(project, "exp", "run", "-S", "models.multimodal.learning_rate=1e-6")
    assert ran(output) == {"validate", "plan", "train@multimodal", "evaluate@multimodal", "report"}
    changed = json.loads(dvc(project, "metrics", "diff", "--json"))["metrics.json"]
    assert changed["multimodal.rouge_l"]["diff"] < 0
    assert all(name.startswith("multimodal.") for name in changed)
    dvc(project, "plots", "diff")
    assert "reports/curves/multimodal.csv" in (project / "dvc_plots" / "index.html").read_text(encoding="utf-8")


def test_a_beam_width_retrains_nothing_runtime_reruns_nothing_and_r_and_gamma_retrain_icecap_alone(project):
    changes = [
        "systems.multimodal.beam=2",
        "runtime.workers=1",
        "models.icecap.top_sentences=2",
        "models.icecap.gamma=0.5",
    ]
    output = dvc(project, "exp", "run", *(f"--set-param={change}" for change in changes))
    assert ran(output) == {"validate", "plan", "train@icecap", "evaluate@multimodal", "report"}


def test_a_bpe_vocabulary_does_not_retrain_icecap(project):
    output = dvc(project, "exp", "run", "-S", "bpe.pieces=200")
    assert ran(output) == {"validate", "bpe", "plan", "train@multimodal", "evaluate@multimodal", "report"}


def test_a_misspelt_setting_fails_first(project):
    params = read_yaml(project / "params.yaml")
    params["split"]["seed"] = 5
    params["systems"]["multimodal"]["beams"] = 2
    write_yaml(project / "params.yaml", params)
    output = dvc(project, "repro", fails=True)
    assert ran(output) == {"validate"}
    assert "systems.multimodal.beams: no such setting; did you mean beam?" in output and "Traceback" not in output
