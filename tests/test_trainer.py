import json
import subprocess
from random import Random

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file

from pipeline.core.errors import NewscapError
from pipeline.core.settings import Runtime
from pipeline.learning.training import trainer
from pipeline.learning.training.batching import token_batches
from pipeline.learning.training.train_model import train_model
from pipeline.models.transformer.model import Transformer
from pipeline.models.transformer.settings import TransformerSettings


@given(st.lists(st.integers(1, 60), min_size=1, max_size=300), st.integers(1, 200), st.booleans())
def test_batches_hold_every_example_once_within_the_budget(lengths, budget, shuffled):
    batches = token_batches(lengths, budget, Random(0) if shuffled else None)
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    assert all(len(batch) == 1 or len(batch) * max(lengths[i] for i in batch) <= budget for batch in batches)


def test_batches_are_full_and_differ_between_epochs():
    lengths = [Random(number).randint(50, 600) for number in range(5000)]
    first, second = (token_batches(lengths, 4096, Random(epoch)) for epoch in (1, 2))
    assert sum(lengths) / (4096 * len(first)) > 0.85
    assert len(set(map(frozenset, first)) & set(map(frozenset, second))) < len(first) / 10


@pytest.fixture
def train(yang, tmp_path):
    def train(out, seed=1, device="cpu", curves=None, **changes):
        quick = {"epochs": 3, "batch_tokens": 400, "accumulate": 1, "warmup_steps": 2, "learning_rate": 0.01}
        settings = TransformerSettings(**{**yang.params["models"]["multimodal"], **quick, **changes})
        folder, runtime = tmp_path / out / "model", Runtime(device=device, checkpoint_minutes=0)
        train_model(
            Transformer,
            settings,
            data=yang.data,
            out=folder,
            checkpoints=tmp_path / "state",
            seed=seed,
            runtime=runtime,
            curves=curves,
        )
        return load_file(folder / "weights.safetensors"), json.loads((folder / "history.json").read_text())

    return train


@pytest.fixture
def steps(monkeypatch):
    """Records each update's number, and interrupts the run at `steps.stop_at`."""

    class Steps(list):
        stop_at = None

    taken, original = Steps(), Transformer.learning_rate

    def learning_rate(self, step):
        if step == taken.stop_at:
            taken.stop_at = None
            taken.clear()
            raise KeyboardInterrupt
        taken.append(step)
        return original(self, step)

    monkeypatch.setattr(Transformer, "learning_rate", learning_rate)
    return taken


@pytest.mark.parametrize("late", [0, 2], ids=["between epochs", "within an epoch"])
def test_a_resumed_run_equals_an_unbroken_one(train, steps, tmp_path, late):
    weights, history = train("unbroken")
    steps.stop_at = stop = history["epochs"][0]["step"] + late
    with pytest.raises(KeyboardInterrupt):
        train("resumed")
    assert not (tmp_path / "resumed" / "model").exists()
    resumed_weights, resumed_history = train("resumed")
    assert steps[0] == stop
    assert resumed_history == history
    torch.testing.assert_close(resumed_weights, weights, atol=0, rtol=0)
    assert not list((tmp_path / "state").iterdir())


@pytest.mark.parametrize("change", [{"dropout": 0.2}, {"seed": 2}])
def test_a_checkpoint_is_not_handed_to_other_settings(train, steps, change):
    steps.stop_at = 3
    with pytest.raises(KeyboardInterrupt):
        train("out")
    train("out", **change)
    assert steps[0] == 0


def test_accumulated_batches_equal_one_large_batch(train):
    steady = {"dropout": 0.0, "attention_dropout": 0.0}
    _, whole = train("whole", batch_tokens=100_000, **steady)
    _, parts = train("parts", batch_tokens=200, accumulate=1000, **steady)
    assert whole["epochs"][2]["val_loss"] < whole["epochs"][0]["val_loss"] - 0.1
    assert parts["epochs"] == [pytest.approx(epoch, rel=1e-4) for epoch in whole["epochs"]]


def test_the_best_epoch_is_kept_and_patience_runs_out(train, monkeypatch):
    second, history = train("two epochs", epochs=2)
    assert history["best_epoch"] == 2
    assert all(epoch["badness"] == epoch["val_loss"] for epoch in history["epochs"])
    scores = iter([3, 1, 2, 2, 0])
    monkeypatch.setattr(Transformer, "badness", lambda *_: next(scores))
    kept, history = train("longer", epochs=9, patience=2)
    assert (history["best_epoch"], len(history["epochs"])) == (2, 4)
    torch.testing.assert_close(kept, second, atol=0, rtol=0)


def test_a_non_finite_loss_stops_the_run(train, tmp_path):
    with pytest.raises(NewscapError, match=r"models\.model: the training loss became (nan|inf) at step \d+; lower"):
        train("out", learning_rate=1e30)
    assert not (tmp_path / "out" / "model").exists()


@pytest.fixture
def as_on_a_gpu(monkeypatch):
    """The trainer then reads its losses seldom, and has processes load its batches."""

    def switch_on():
        monkeypatch.setattr(trainer, "has_queue", lambda device: True)
        monkeypatch.setattr(trainer, "_REVIEW_SECONDS", 1000)
        monkeypatch.setattr(trainer, "loading_workers", lambda *_: 2)

    return switch_on


def test_late_reading_and_loading_processes_change_no_result(train, as_on_a_gpu):
    weights, history = train("plain", epochs=1, precision="auto")
    with pytest.raises(NewscapError, match="loss became") as at_once:
        train("out", learning_rate=1e30)
    as_on_a_gpu()
    late_weights, late_history = train("late", epochs=1, precision="32-true")
    assert late_history == history and history["precision"] == "32-true"
    torch.testing.assert_close(late_weights, weights, atol=0, rtol=0)
    with pytest.raises(NewscapError) as later:  # and no checkpoint holds the ruined weights
        train("out", learning_rate=1e30)
    assert str(later.value) == str(at_once.value)


def test_curves_are_written_during_training_and_go_on_after_a_fault(train, steps, tmp_path, monkeypatch):
    def curve(name):
        lines = (tmp_path / "live" / "plots" / "metrics" / f"{name}.tsv").read_text().splitlines()
        return [(int(step), float(value)) for step, value in map(str.split, lines[1:])]

    monkeypatch.chdir(tmp_path)
    subprocess.run(["git", "init", "-q"], check=True)  # with no commit, as in a new project
    monkeypatch.setattr(trainer, "_POINT_SECONDS", 0)
    steps.stop_at = 2
    with pytest.raises(KeyboardInterrupt):
        train("out", curves=tmp_path / "live", epochs=1)
    assert [step for step, _ in curve("recent_loss")] == [1, 2] and (tmp_path / "live" / "report.html").exists()
    (epoch,) = train("out", curves=tmp_path / "live", epochs=1)[1]["epochs"]
    assert [step for step, _ in curve("recent_loss")] == list(range(1, epoch["step"] + 1))
    assert curve("val_loss") == [(epoch["step"], epoch["val_loss"])]
    assert not (tmp_path / "dvc.yaml").exists()


def needs(device, present, precision):
    return pytest.param(device, precision, marks=pytest.mark.skipif(not present, reason=f"no {device} device"))


@pytest.mark.parametrize(
    ("device", "precision"),
    [
        ("cpu", "bf16-mixed"),
        *(needs("cuda", torch.cuda.is_available(), kind) for kind in ("32-true", "bf16-mixed", "16-mixed")),
        needs("mps", torch.backends.mps.is_available(), "32-true"),
    ],
)
def test_other_devices_and_precisions_learn(train, device, precision):
    weights, history = train("out", device=device, precision=precision, clip_norm=1.0)
    assert history["epochs"][-1]["val_loss"] < history["epochs"][0]["val_loss"]
    assert {value.dtype for value in weights.values()} == {torch.float32}
    assert history["precision"] == precision
    assert history["epochs"] != train("plain", clip_norm=1.0)[1]["epochs"]
