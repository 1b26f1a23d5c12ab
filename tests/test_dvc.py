"""A tiny real `dvc repro` in a project that an installed wheel made, and what a change of settings reruns."""

import json
import os
import re
import subprocess
import sys
import sysconfig
import venv

import pytest

from pipeline.core.tables import folder_digest
from tests.projects import ROOT, commit, read_yaml, shrunk, write_yaml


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
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    pip = [sys.executable, "-m", "pip", "--python", folder, "--disable-pip-version-check"]
    subprocess.run([*pip, "install", "--no-deps", "--no-index", *folder.glob("*.whl")], check=True)
    (folder / paths["purelib"] / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", paths["scripts"], prepend=os.pathsep)
        patch.delenv("PYTHONPATH", raising=False)
        where = subprocess.check_output(["python", "-P", "-c", "import pipeline; print(pipeline.__file__)"], text=True)
        assert where.startswith(paths["purelib"])
        yield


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
    write_yaml(folder / "params.yaml", params)
    assert "SYNTHETIC" in dvc(folder, "repro")
    commit(folder)
    return folder


@pytest.fixture
def project(reproduced):
    yield reproduced
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=reproduced, check=True)
    dvc(reproduced, "checkout", "--force")


def test_the_installed_command_captions_with_the_trained_model(reproduced, tmp_path):
    page = next((reproduced / "data" / "demo" / "newsroom" / "site").glob("*[0-9].html"))
    command = ["newscap", "caption", page, "--model", reproduced / "models" / "icecap", "--json"]
    first = json.loads(subprocess.check_output(command, cwd=tmp_path).splitlines()[0])
    assert first["caption"] and first["photo"].startswith(str(page.parent))


def test_a_second_run_runs_nothing(project):
    output = dvc(project, "repro")
    assert ran(output) == set() and "up to date" in output


def test_push_and_pull_restore_everything(project, tmp_path):
    dvc(project, "remote", "add", "--default", "--local", "shelf", tmp_path / "shelf")
    dvc(project, "push")
    subprocess.run(["git", "clone", "-q", project, tmp_path / "clone"], check=True)
    dvc(tmp_path / "clone", "remote", "add", "--default", "shelf", tmp_path / "shelf")
    dvc(tmp_path / "clone", "pull")
    for name in ("data", "models", "results", "reports"):
        assert folder_digest(tmp_path / "clone" / name) == folder_digest(project / name)
    output = dvc(tmp_path / "clone", "repro")
    assert ran(output) == set() and "up to date" in output


def test_a_learning_rate_reruns_its_model_alone(project):
    output = dvc(project, "exp", "run", "-S", "models.multimodal.learning_rate=1e-6")
    assert ran(output) == {"validate", "train@multimodal", "evaluate@multimodal", "report"}
    changed = json.loads(dvc(project, "metrics", "diff", "--json"))["metrics.json"]
    assert changed["multimodal.rouge_l"]["diff"] < 0
    assert all(name.startswith("multimodal.") for name in changed)
    dvc(project, "plots", "diff")
    assert "reports/curves/multimodal.csv" in (project / "dvc_plots" / "index.html").read_text(encoding="utf-8")


def test_a_beam_width_retrains_nothing_and_runtime_reruns_nothing(project):
    output = dvc(project, "exp", "run", "-S", "systems.multimodal.beam=2", "-S", "runtime.workers=1")
    assert ran(output) == {"validate", "evaluate@multimodal", "report"}


def test_r_and_gamma_retrain_neither_the_retriever_nor_a_transformer(project):
    output = dvc(project, "exp", "run", "-S", "models.icecap.top_sentences=2", "-S", "models.icecap.gamma=0.5")
    assert ran(output) == {"validate", "train@icecap"}


def test_a_bpe_vocabulary_does_not_retrain_icecap(project):
    output = dvc(project, "exp", "run", "-S", "bpe.pieces=200")
    assert ran(output) == {"validate", "bpe", "train@multimodal", "evaluate@multimodal", "report"}


def test_a_misspelt_setting_fails_first(project):
    params = read_yaml(project / "params.yaml")
    params["split"]["seed"] = 5
    params["systems"]["multimodal"]["beams"] = 2
    write_yaml(project / "params.yaml", params)
    output = dvc(project, "repro", fails=True)
    assert ran(output) == {"validate"}
    assert "systems.multimodal.beams: no such setting; did you mean beam?" in output and "Traceback" not in output
