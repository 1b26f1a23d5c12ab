"""What the contract of a family offers: declared inputs, no corpus, one photo's failure, and frozen weights."""

import importlib
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

import pipeline.models
from pipeline import Captioner, NewscapError
from pipeline.core.code import ENGINE, imported_files
from pipeline.core.records import PHOTOS, split_items
from pipeline.core.settings import Runtime
from pipeline.core.tables import Table
from pipeline.desk.opening import open_entry
from pipeline.learning.family.examples import TrainingExamples, predict
from pipeline.learning.family.plan import PLAN, family_entry, family_files, is_current, plan_model
from pipeline.learning.inputs.reference import REFERENCE_TEXT
from pipeline.learning.inputs.text_pieces import PIECES
from pipeline.learning.training import trainer
from pipeline.learning.training.train_model import train_model
from pipeline.models import load_model, parse_model
from pipeline.models.transformer.model import Transformer
from stages import train
from stages.common import Params
from tests.corpora import jpeg
from tests.projects import ROOT, write_yaml

LOOKER = """
from pipeline.core.errors import NewscapError
from pipeline.learning.family.model import Model
from pipeline.learning.family.settings import ModelSettings, SystemSettings
from pipeline.learning.inputs.photo_facts import FACTS
from pipeline.learning.inputs.pixels import Pixels
from pipeline.learning.inputs.reference import REFERENCE_TEXT

class LookerSettings(ModelSettings):
    refuses: str = "never"

    @property
    def inputs(self):
        return [*super().inputs, Pixels(32), FACTS, REFERENCE_TEXT]

class Looker(Model):
    Settings, System = LookerSettings, SystemSettings

    def example(self, case):
        return case

    def caption(self, examples, system):
        if any(self.settings.refuses in case.story.body for case in examples):
            raise NewscapError("it refuses")
        return [f"{min(case[Pixels(32)].size)} {case[FACTS].people} {case[REFERENCE_TEXT]}" for case in examples]

FAMILY = Looker
"""


@pytest.fixture
def looker(tmp_path, monkeypatch):
    (tmp_path / "looker.py").write_text(LOOKER)
    monkeypatch.setattr(pipeline.models, "__path__", [*pipeline.models.__path__, str(tmp_path)])


def trained(workspace, entry, out):
    family, settings = parse_model(entry, "model")
    train_model(family, settings, data=workspace.data, out=out, checkpoints=out.parent, seed=1, runtime=Runtime())
    return load_model(out, Runtime())


def test_a_model_needs_no_corpus_and_fails_on_one_photo_alone(looker):
    captioner = Captioner(open_entry({"family": "looker", "refuses": "Rome"}, {}, Runtime()))
    pairs = [(jpeg(0), f"It rained in {town}.") for town in ("Bern", "Rome", "Oslo")]
    first, failed, last = captioner.caption_batch(pairs, return_errors=True)
    assert (first.raw, str(failed), last.raw) == ("32 () ", "it refuses", "32 () ")
    with pytest.raises(NewscapError, match="pair 1: it refuses"):
        captioner.caption_batch(pairs)


def test_a_model_that_learns_cannot_be_built_without_a_corpus():
    with pytest.raises(NewscapError, match="must be trained"):
        open_entry({"family": "transformer", "variant": "text"}, {}, Runtime())
    with pytest.raises(NewscapError, match="must be trained"):
        open_entry({"family": "vlm", "tuned": False, "photos": ["features/tower"]}, {}, Runtime())


def test_a_plan_holds_a_familys_other_files_and_any_kind_of_setting(looker, yang, tmp_path):
    (folder := tmp_path / "prompted").mkdir()
    (folder / "__init__.py").write_text(
        LOOKER.replace("    refuses: str", "    betas: tuple = (1, 2)\n    refuses: str")
    )
    (folder / "prompt.txt").write_text("Describe it.")
    entry = parse_model({"family": "prompted"}, "model")
    PLAN.write(tmp_path / "plan.json", plan_model(*entry, 1, yang.data))
    assert is_current(tmp_path / "plan.json", plan_model(*entry, 2, yang.data))
    (folder / "prompt.txt").write_text("Caption it.")
    assert not is_current(tmp_path / "plan.json", plan_model(*entry, 1, yang.data))


@pytest.mark.parametrize(
    ("file", "users"),
    [
        ("reading/backbones/tower.py", {"vlm"}),
        ("models/pretrained/photo_prefix.py", {"pretrained"}),
        ("models/transformer/attention.py", {"transformer"}),
        ("models/icecap.py", {"icecap"}),
    ],
)
def test_a_file_of_one_family_is_in_no_others_plan(file, users):
    families = {"rules", "transformer", "pretrained", "icecap", "biten", "lstm_bpe", "vlm"}
    for name in families:
        importlib.import_module(f"pipeline.models.{name}")
    assert {name for name in families if ENGINE / file in imported_files(*family_files(family_entry(name)))} == users


def test_evaluation_goes_on_past_a_failed_photo_and_shows_no_reference(looker, icecap, tmp_path):
    model, items = (
        trained(icecap, {"family": "looker", "refuses": "Zzyzx"}, tmp_path / "m"),
        split_items(icecap.data / "split", "test"),
    )
    rows = predict(model, items, 0, system=model.System(model="m"), data=icecap.data, cache_mb=9)
    failed = [item for item, row in zip(items, rows, strict=True) if row == {"caption": "", "failure": "it refuses"}]
    assert [item.article_id for item in failed] == ["a-no-known-word-test"]
    assert sum(row["caption"].endswith(" () ") for row in rows) == len(items) - 1
    with pytest.raises(NewscapError, match="no photo could be captioned: it refuses"):
        predict(model, failed, 0, system=model.System(model="m"), data=icecap.data, cache_mb=9)

    case = TrainingExamples(model, icecap.data, 9)[items[0]]
    assert case[REFERENCE_TEXT] == Table(icecap.data / "corpus" / "photos", PHOTOS)[items[0].photo_id]["caption"]
    with pytest.raises(LookupError, match="not among the `inputs`"):
        case[PIECES]


def test_frozen_weights_are_in_neither_checkpoint_nor_folder(yang, tmp_path, monkeypatch):
    build, save, checkpoints = Transformer.__init__, trainer.save_checkpoint, []

    def with_a_frozen_encoder(self, *arguments):
        build(self, *arguments)
        self.network.text_layers.requires_grad_(False)

    def save_and_keep(path, *arguments):
        save(path, *arguments)
        checkpoints.append(torch.load(path))

    monkeypatch.setattr(Transformer, "__init__", with_a_frozen_encoder)
    monkeypatch.setattr(trainer, "save_checkpoint", save_and_keep)
    model = trained(yang, yang.params["models"]["transformer_text"], tmp_path / "m")
    learnt = {name for name in model.network.state_dict() if not name.startswith("text_layers.")}
    assert learnt < set(model.network.state_dict())
    assert set(load_file(tmp_path / "m" / "weights.safetensors")) == learnt
    assert set(checkpoints[-1]["network"]) == set(checkpoints[-1]["progress"]["best_weights"]) == learnt


def test_training_under_an_outdated_plan_is_refused(yang, tmp_path):
    for name in ("data", "plans"):
        (tmp_path / name).symlink_to(yang.folder / name)
    write_yaml(tmp_path / "params.yaml", yang.params | {"seed": 2})
    with chdir(tmp_path), pytest.raises(NewscapError, match="run `dvc repro plan` first"):
        train.main(Params(), "multimodal")


def test_captioning_does_not_import_the_trainer(icecap):
    script = (
        "import sys, pipeline; pipeline.Captioner.load(sys.argv[1]);"
        "assert 'torch' in sys.modules;"
        "assert not {'pipeline.learning.training.trainer', 'lightning_fabric'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, icecap.folder / "models" / "icecap"], cwd=ROOT, check=True)


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="it asks Linux which files are mapped")
def test_fine_tuning_replaces_no_file_that_is_still_mapped(finetune, tmp_path, monkeypatch):
    from pipeline.models.pretrained import language_model

    replace, mapped = language_model.new_folder, []

    def noting_maps(folder):
        mapped.append(str(folder) in Path("/proc/self/maps").read_text())
        return replace(folder)

    monkeypatch.setattr(language_model, "new_folder", noting_maps)
    trained(finetune, finetune.params["models"]["pretrained"] | {"epochs": 1}, tmp_path / "m")
    assert mapped == [False]
