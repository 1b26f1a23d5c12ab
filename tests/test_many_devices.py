"""Training in two CPU processes, as on two GPUs."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import chdir

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file

from pipeline.learning.training.team import padded_share
from stages import train
from stages.common import Params
from tests.projects import ROOT, write_yaml
from tests.vision_models import SIDE, tiny_qwen

TRAIN = [sys.executable, "-m", "stages.train", "model"]
# The stage, noting after each update what share of the frozen weights this process holds.
WATCHED_TRAINING = """
from pathlib import Path
from torch import distributed
from pipeline.models.vlm.model import Vlm
from stages import common, train

def learning_rate(self, step, original=Vlm.learning_rate):
    frozen = [each for each in self.network.parameters() if not each.requires_grad]
    held = sum(each.to_local().numel() for each in frozen) / sum(each.numel() for each in frozen)
    Path(f"held-{distributed.get_rank()}").write_text(str(held))
    return original(self, step)

Vlm.learning_rate = learning_rate
common.run(train.main)
"""


@pytest.fixture(autouse=True)
def stages_on_the_path(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))


@given(st.lists(st.integers(1, 9), min_size=1, max_size=8), st.integers(1, 5))
def test_the_shares_of_an_update_hold_each_row_once(sizes, processes):
    batches = [[(number, row) for row in range(size)] for number, size in enumerate(sizes)]
    shares = [padded_share(batches, rank, processes) for rank in range(processes)]
    counted = [row for share, count in shares for batch in share[:count] for row in batch]
    assert sorted(counted) == [row for batch in batches for row in batch]
    assert len({len(share) for share, _ in shares}) == 1


def project(folder, yang, devices):
    """Batches of one to three rows, three to an update: shares are uneven, and some are empty."""
    steady = {
        "dropout": 0.0,
        "attention_dropout": 0.0,
        "warmup_steps": 2,
        "learning_rate": 0.003,
        "precision": "32-true",
    }
    model = {**yang.params["models"]["multimodal"], **steady, "epochs": 3, "batch_tokens": 250, "accumulate": 3}
    folder.mkdir(exist_ok=True)
    (folder / "data").symlink_to(yang.data)
    runtime = {"device": "cpu", "devices": devices, "live_curves": False}
    write_yaml(folder / "params.yaml", {"seed": 1, "models": {"model": model}, "runtime": runtime})
    return folder


def history(folder):
    return json.loads((folder / "models" / "model" / "history.json").read_bytes())["epochs"]


@pytest.fixture(scope="module")
def alone(yang, tmp_path_factory):
    folder = project(tmp_path_factory.mktemp("alone"), yang, devices=1)
    with chdir(folder):
        train.main(Params(), "model")
    assert history(folder)[-1]["val_loss"] < history(folder)[0]["val_loss"] - 0.1
    return [pytest.approx(epoch, rel=1e-3) for epoch in history(folder)]


def test_two_processes_stop_on_sigterm_and_resume_under_torchrun_to_the_result_of_one(yang, alone, tmp_path):
    folder = project(tmp_path, yang, devices=2)
    with subprocess.Popen(TRAIN, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "epoch 1:" in line)
        process.send_signal(signal.SIGTERM)
        log = process.communicate(timeout=120)[1]
    assert process.returncode and "stopped at step" in log and not (folder / "models" / "model").exists()
    step = log.partition("stopped at step ")[2].partition(";")[0]

    torchrun = [
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={port()}",
    ]
    done = subprocess.run([TRAIN[0], *torchrun, *TRAIN[1:]], cwd=folder, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0 and f"Resuming from step {step}," in done.stderr and "2 x cpu" in done.stderr, (
        done.stderr
    )
    assert history(folder) == alone


def port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def test_two_nodes_with_slurms_variables_give_the_result_of_one(yang, alone, tmp_path):
    folder = project(tmp_path, yang, devices=1)
    job = {
        "SLURM_JOB_ID": 1,
        "SLURM_NTASKS": 2,
        "SLURM_STEP_NUM_TASKS": 2,
        "SLURM_STEP_NUM_NODES": 2,
        "SLURM_LOCALID": 0,
    }
    job |= {"SLURM_NTASKS_PER_NODE": 1, "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port()}
    tasks = [job | {"SLURM_PROCID": rank, "SLURM_NODEID": rank} for rank in (0, 1)]
    processes = [
        subprocess.Popen(TRAIN, cwd=folder, env=os.environ | {key: str(value) for key, value in task.items()})
        for task in tasks
    ]
    try:
        assert [process.wait(240) for process in processes] == [0, 0]
    finally:
        for process in processes:
            process.kill()
    assert history(folder) == alone


def test_two_processes_tune_a_vlm_as_one_does(vision, tmp_path):
    (tmp_path / "data").symlink_to(vision.data)
    params = {"seed": vision.params["seed"], "models": {"model": vision.params["models"]["vlm"]}}
    write_yaml(tmp_path / "params.yaml", {**params, "runtime": {"device": "cpu", "devices": 2, "live_curves": False}})
    done = subprocess.run(TRAIN, cwd=tmp_path, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0 and "2 x cpu" in done.stderr, done.stderr
    alone = json.loads((vision.folder / "models" / "vlm" / "history.json").read_bytes())["epochs"]
    assert history(tmp_path) == [pytest.approx(epoch, rel=5e-3) for epoch in alone]


def test_two_processes_that_each_hold_half_of_a_vlm_tune_it_as_one_does(yang, tmp_path):
    model = {"family": "vlm", "base": tiny_qwen(tmp_path / "qwen"), "crop": SIDE, "gradient_checkpointing": True}
    model |= {"input_tokens": 32, "batch_tokens": 260, "accumulate": 3, "learning_rate": 0.01, "epochs": 2}
    one, two = tmp_path / "one", tmp_path / "two"
    for folder, devices in ((one, 1), (two, 2)):
        folder.mkdir()
        (folder / "data").symlink_to(yang.data)
        runtime = {"device": "cpu", "devices": devices, "strategy": "fsdp", "live_curves": False}
        write_yaml(folder / "params.yaml", {"seed": 1, "models": {"model": model}, "runtime": runtime})
    with chdir(one):
        train.main(Params(), "model")
    (two / "watched.py").write_text(WATCHED_TRAINING)
    done = subprocess.run([sys.executable, "watched.py", "model"], cwd=two, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0 and "2 x cpu with FSDP" in done.stderr, done.stderr
    assert [float((two / f"held-{rank}").read_text()) for rank in (0, 1)] == pytest.approx([0.5, 0.5], abs=0.01)
    assert history(two) == [pytest.approx(epoch, rel=1e-3) for epoch in history(one)]
    weights = [load_file(folder / "models" / "model" / "weights.safetensors") for folder in (one, two)]
    torch.testing.assert_close(*weights, atol=2e-3, rtol=0)
