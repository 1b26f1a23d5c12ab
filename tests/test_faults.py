"""Killed runs and full disks."""

import errno
import importlib
import os
import shutil
import signal
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest
import torch

from pipeline.core import parts
from pipeline.core.tables import folder_digest
from stages import common
from stages.common import Params
from tests.projects import ROOT, read_yaml, write_yaml

STAGES = {
    "ingest": "data/ingest",
    "preprocess": "data/preprocess",
    "bpe": "data/bpe",
    "annotate": "data/annotate",
    "casing": "data/casing",
    "vocab": "data/vocab",
    "features grid": "data/features/grid",
    "evaluate icecap": "results/icecap",
}


@pytest.fixture
def project(icecap, tmp_path):
    for name in ("data", "models/icecap"):
        shutil.copytree(icecap.folder / name, tmp_path / name)
    shutil.copyfile(icecap.folder / "params.yaml", tmp_path / "params.yaml")
    with chdir(tmp_path):
        yield tmp_path


def run(stage):
    name, *entry = stage.split()
    importlib.import_module(f"stages.{name}").main(Params(), *entry)


@pytest.fixture
def saves(monkeypatch):
    """Records the parts that are saved."""
    saved, original = [], parts.Parts.save
    monkeypatch.setattr(
        parts.Parts, "save", lambda self, key, content: (original(self, key, content), saved.append(key))
    )
    return saved


@pytest.mark.parametrize("stage", STAGES)
def test_a_full_disk_leaves_no_output_and_the_next_run_keeps_what_was_done(icecap, project, saves, monkeypatch, stage):
    out, fsync = project / STAGES[stage], os.fsync
    shutil.rmtree(out, ignore_errors=True)

    def fill_disk(descriptor):
        if saves:
            os.ftruncate(descriptor, 10)
            raise OSError(errno.ENOSPC, "No space left on device")
        fsync(descriptor)

    with monkeypatch.context() as full, pytest.raises(OSError, match="No space"):
        full.setattr(os, "fsync", fill_disk)
        run(stage)
    (kept,) = (path for path in (project / ".cache").rglob("*") if path.is_file())
    assert not out.exists() and not list(project.rglob("*.partial"))

    saves.clear()
    made = []
    monkeypatch.setattr(
        parts, "new_file", lambda path, new=parts.new_file: (made.append(path.with_suffix("")), new(path))[1]
    )
    run(stage)
    assert kept not in [path.absolute() for path in made]
    assert folder_digest(out) == folder_digest(icecap.folder / STAGES[stage])
    assert not [path for path in (project / ".cache").rglob("*") if path.is_file()]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no device that is always full")
@pytest.mark.parametrize("stage", ["train icecap", "retrieve vse"])
def test_a_full_disk_keeps_the_last_checkpoint_and_needs_no_traceback(icecap, project, monkeypatch, stage):
    name, entry = stage.split()
    out = {"train": "models", "retrieve": "data/retrieve"}[name] + f"/{entry}"
    shutil.rmtree(out)
    params = read_yaml(project / "params.yaml")
    write_yaml(project / "params.yaml", params | {"runtime": params["runtime"] | {"checkpoint_minutes": 0}})
    save, saved = torch.save, []

    def fill_disk(state, file):
        saved.append(state["progress"]["step"])
        with Path("/dev/full").open("wb", buffering=0) as full:
            save(state, file if len(saved) == 1 else full)

    with monkeypatch.context() as full, pytest.raises(SystemExit, match=r"disk is full|No space left"):
        full.setattr(torch, "save", fill_disk)
        full.setattr(sys, "argv", [name, entry])
        common.run(importlib.import_module(f"stages.{name}").main)
    (kept,) = (project / ".cache" / "checkpoints").iterdir()
    assert torch.load(kept)["progress"]["step"] == 1 and not Path(out).exists()
    run(stage)
    assert folder_digest(Path(out)) == folder_digest(icecap.folder / out)


def test_only_a_full_disk_is_reported_as_one(project, monkeypatch):
    def stage(params):
        raise RuntimeError(message)

    monkeypatch.setattr(sys, "argv", ["stage"])
    message = "Error while serializing: I/O error: No space left on device (os error 28)"
    with pytest.raises(SystemExit, match="the disk is full"):
        common.run(stage)
    message = "something else"
    with pytest.raises(RuntimeError, match=message):
        common.run(stage)


KILLED_AFTER_ONE_PART = """
import os, runpy, signal
from pipeline.core.parts import Parts
save = Parts.save
Parts.save = lambda *arguments: (save(*arguments), os.kill(os.getpid(), signal.SIGKILL))
runpy.run_module("stages.preprocess", run_name="__main__")
"""


@pytest.mark.parametrize("words", ["416", "5"])
def test_after_kill_9_parts_serve_the_same_settings_alone(icecap, project, saves, words):
    killed = subprocess.run([sys.executable, "-c", KILLED_AFTER_ONE_PART], env=os.environ | {"PYTHONPATH": str(ROOT)})
    assert killed.returncode == -signal.SIGKILL
    settings = (project / "params.yaml").read_text()
    (project / "params.yaml").write_text(settings.replace("max_words: 416", f"max_words: {words}"))
    run("preprocess")
    same = folder_digest(project / "data" / "preprocess") == folder_digest(icecap.data / "preprocess")
    assert (len(saves), same) == ((1, True) if words == "416" else (2, False))


def test_parts_stay_while_another_experiment_uses_them(tmp_path):
    with parts.keeping_parts(tmp_path, "job"), parts.parts() as done:
        done.save(0, b"shard")
        (next(tmp_path.iterdir()) / f"{os.getppid()}.user").mkdir()
    assert done.path(0).read_bytes() == b"shard"
