"""What a GPU needs of the code, as far as a CPU can tell."""

import json
import os
import subprocess
import sys

import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

from benchmarks import gpu, train
from benchmarks.subjects import SUBJECTS, build
from pipeline.core.errors import NewscapError
from pipeline.learning.training.loading import loaded_ahead, loading_workers
from tests.projects import ROOT

OUR_NETWORKS = [name for name in SUBJECTS if name not in ("pretrained", "vlm")]  # transformers has waits of its own
aten = torch.ops.aten


class Reads(TorchFunctionMode):
    """Calls that bring a value to the host."""

    def __init__(self, waits):
        super().__init__()
        self.waits = waits

    def __torch_function__(self, function, types, args=(), kwargs=None):
        if function.__name__ in ("tolist", "cpu", "numpy", "tensor", "new_tensor"):
            self.waits.append(function.__name__)
        return function(*args, **kwargs or {})


class Counts(TorchDispatchMode):
    """Operations whose result, or its shape, the host must wait for. It sees the backward pass too."""

    def __init__(self, waits):
        super().__init__()
        self.waits = waits

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        kind = operation.overloadpacket
        is_masked = kind is aten.index and any(each is not None and each.dtype == torch.bool for each in args[1])
        if is_masked or kind in (aten._local_scalar_dense, aten.item, aten.nonzero, aten.masked_select, aten.equal):
            self.waits.append(str(kind))
        return operation(*args, **kwargs or {})


def test_the_waits_are_seen():
    values, waits = torch.ones(2), []
    with Reads(waits), Counts(waits):
        float(values[values > 0].sum()), values.tolist()
    assert waits == ["aten.index", "aten._local_scalar_dense", "tolist"]


@pytest.mark.parametrize("name", OUR_NETWORKS)
def test_an_update_never_waits_for_the_device(name):
    subject, waits = build(name, shrunk=True), []
    subject.settings = subject.settings.model_copy(update={"clip_norm": 1.0})
    trainer = gpu.trainer_for(subject, "cpu", "bf16-mixed")
    trainer.update(subject.batches)  # the optimiser makes its state
    with Reads(waits), Counts(waits):
        trainer.update(subject.batches * 2)
    assert waits == []


@pytest.mark.parametrize("name", OUR_NETWORKS)
def test_the_search_waits_after_one_step_in_four(name, monkeypatch):
    monkeypatch.setattr("pipeline.learning.decoding.search.has_queue", lambda device: True)
    subject, events = build(name, shrunk=True), []
    subject.beam, subject.caption_tokens = 2, 7
    logits = getattr(subject.network, "decoder", subject.network).logits
    logits.register_forward_hook(lambda *_: events.append("step"))
    with torch.inference_mode(), Reads(events), Counts(events):
        subject.decode(subject.batches[0])
    steps_before_waits = {events[:place].count("step") for place, event in enumerate(events) if event != "step"}
    assert steps_before_waits == {0, 4, 8}


def test_the_gpu_benchmark_runs_shrunk(capsys, monkeypatch):
    monkeypatch.setattr(train, "CPU_MATRIX_SIDE", 64)
    gpu.main(["--device", "cpu"])
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    models, baselines = lines[: len(SUBJECTS)], lines[len(SUBJECTS) :]
    assert [line["model"] for line in models] == list(SUBJECTS)
    assert all(line["shrunk"] and line["agrees"] and line["goodnews_hours"] > 0 for line in models)
    assert len(baselines) == 4 and all(line["ratio"] > 0 for line in baselines)


def test_the_gpu_benchmark_fails_where_a_device_learns_nothing(monkeypatch):
    monkeypatch.setattr(gpu, "SUBJECTS", ["ramisa"])
    monkeypatch.setattr(gpu, "_losses", lambda name, device, precision: (4.0, 3.5 if precision == "32-true" else 4.0))
    with pytest.raises(SystemExit, match=r"differ from the CPU.*ramisa"):
        gpu.main(["--device", "cpu", "--no-baselines"])


def test_a_gpu_gets_the_spare_cores_to_load_with():
    cuda, cpu = torch.device("cuda"), torch.device("cpu")
    assert [loading_workers(cuda, cores, devices) for cores, devices in ((1, 1), (16, 4), (64, 1))] == [0, 3, 8]
    assert loading_workers(cpu, 64, 1) == 0


def test_a_loading_process_hands_on_an_error_as_it_is():
    def load(job):
        if job == 3:
            raise NewscapError("a table is damaged")
        return os.getpid()

    loaded = loaded_ahead(load, range(5), workers=2, pinned=False)
    assert len({os.getpid(), next(loaded), next(loaded), next(loaded)}) == 3
    with pytest.raises(NewscapError, match=r"^a table is damaged$"):
        next(loaded)


@pytest.mark.parametrize(
    ("command", "given", "wanted"),
    [("-m stages.probe", None, "PASSIVE"), ("-m stages.probe", "ACTIVE", "ACTIVE"), ("-m mine", None, "None")],
)
def test_only_a_running_stage_stops_openmp_from_spinning(command, given, wanted, tmp_path):
    for package in ("stages", "mine"):
        (tmp_path / package).mkdir()
    (tmp_path / "stages" / "__init__.py").write_bytes((ROOT / "stages" / "__init__.py").read_bytes())
    (tmp_path / "mine" / "__init__.py").write_text("import stages")
    for probe in ("stages/probe.py", "mine/__main__.py"):
        (tmp_path / probe).write_text("import os; print(os.environ.get('OMP_WAIT_POLICY'))")
    environment = {key: value for key, value in (os.environ | {"OMP_WAIT_POLICY": given}).items() if value}
    said = subprocess.check_output([sys.executable, *command.split()], cwd=tmp_path, env=environment, text=True)
    assert said.strip() == wanted
