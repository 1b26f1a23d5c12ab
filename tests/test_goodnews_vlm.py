"""The preset `goodnews_vlm` on an imitation of GoodNews, with a tiny Qwen3-VL."""

import json
import re
import shutil
from contextlib import chdir
from types import SimpleNamespace

import pytest
import torch
import transformers
from peft import PeftModel

from pipeline import Captioner, NewscapError
from pipeline.cli.export import export
from pipeline.core.needs import Needs
from pipeline.core.settings import Runtime
from pipeline.learning.features import computing
from pipeline.learning.features.store import FeatureStore
from pipeline.learning.training.train_model import train_model
from pipeline.models import parse_model
from pipeline.reading.backbones.settings import FeatureSettings
from pipeline.reading.demo.newsroom import DemoSettings, write_photos
from tests.conftest import run_in_process
from tests.corpora import jpeg, rows
from tests.projects import ROOT, read_yaml, shrunk
from tests.vision_models import SIDE, tiny_qwen

pytestmark = pytest.mark.xdist_group("goodnews_vlm")


def imitate_goodnews(folder, articles):
    """The demo's stories, in the files that GoodNews's authors publish."""
    (folder / "resized").mkdir(parents=True)
    dataset, splits = {}, {}
    for number, story in enumerate(write_photos(folder / "drawn", DemoSettings(articles=articles))):
        key, captions = f"{number:024x}", dict(enumerate(story.photos.values()))
        dataset[key] = {"headline": {"main": story.headline}, "article": " ".join(story.sentences), "images": captions}
        for index in captions:
            (folder / "resized" / f"{key}_{index}.jpg").write_bytes(jpeg(10 * number + index))
            splits[f"{key}_{index}"] = ("train", "train", "val", "test")[number % 4]
    shutil.rmtree(folder / "drawn")
    (folder / "captioning_dataset.json").write_text(json.dumps(dataset))
    (folder / "img_splits.json").write_text(json.dumps(splits))
    return folder


def tiny_params(corpus, base):
    preset = read_yaml(ROOT / "presets" / "goodnews_vlm.yaml")
    params = shrunk(json.loads(json.dumps(preset)))
    params.update(demo={}, corpus=preset["corpus"] | {"path": str(corpus)}, split=preset["split"])
    params["evaluate"]["protocol"] = preset["evaluate"]["protocol"]
    params["models"]["vlm"].update(base=base, crop=SIDE, input_tokens=64, batch_tokens=600, accumulate=1)
    return params


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    corpus = imitate_goodnews(tmp_path_factory.mktemp("goodnews"), articles=8)
    params = tiny_params(corpus, tiny_qwen(tmp_path_factory.mktemp("qwen")))
    del params["systems"]["lead"], params["systems"]["vlm"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("pipeline.learning.shared.phrase_model._STEPS", 2)  # no system here uses it
        return run_in_process(tmp_path_factory.mktemp("project"), params)


def test_it_is_scored_under_tell_and_no_table_depends_on_the_model(project):
    scored = json.loads((project.folder / "results" / "vlm_ungrounded" / "scores.json").read_text())
    assert scored["protocol"] == "tell" and scored["model"]["precision"] == "32-true"
    assert not (project.data / "features").exists()
    readers = {run.stage.name for run in project.runs if any("qwen" in str(path.parent) for path in run.files)}
    assert "train@vlm" in readers and readers <= {"validate", "plan", "train@vlm"}


def test_an_export_writes_what_was_scored_and_opens_in_peft(project, tmp_path):
    with chdir(project.folder):
        export("vlm_ungrounded", tmp_path / "export")
    scored = json.loads((project.folder / "results" / "vlm_ungrounded" / "test.jsonl").read_text().splitlines()[0])
    (story,) = (row for row in rows(project.data / "corpus")[0] if row["article_id"] == scored["article_id"])
    photo = jpeg(10 * int(scored["article_id"], 16) + int(scored["photo_id"][-1]))
    written = Captioner.load(tmp_path / "export").caption(photo, f"{story['headline']}\n\n{story['body']}")
    assert written.raw == scored["caption"]

    base = transformers.AutoModelForImageTextToText.from_pretrained(project.params["models"]["vlm"]["base"])
    tuned = PeftModel.from_pretrained(base, tmp_path / "export")
    learnt = [each.any() for name, each in tuned.named_parameters() if "lora_B" in name]
    assert len(learnt) == 14 and all(learnt)


def test_training_says_what_it_needs_and_refuses_a_disk_that_is_too_small(project, tmp_path, monkeypatch, capsys):
    family, settings = parse_model(project.params["models"]["vlm"] | {"lora_rank": 1024}, "models.vlm")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**6))
    out = tmp_path / "vlm"
    with pytest.raises(NewscapError, match=r"models\.vlm needs 33\.6 MB of disk, and .* has 1\.0 MB free"):
        train_model(family, settings, data=project.data, out=out, checkpoints=tmp_path, seed=1, runtime=Runtime())
    assert re.search(r"models\.vlm needs about 33\.6 MB of disk, .* of memory and 1 min on", capsys.readouterr().err)
    assert not list(tmp_path.iterdir())


def test_stored_features_say_what_they_need_and_are_refused_likewise(project, tmp_path, monkeypatch, capsys):
    base, images = project.params["models"]["vlm"]["base"], project.data / "corpus" / "images"
    exact = FeatureSettings(backbone="vlm", weights=base, crop=SIDE, precision="auto")
    monkeypatch.setattr(computing, "_MANY_PHOTOS", 1)
    for name, settings in {"exact": exact, "rough": exact.model_copy(update={"precision": "bf16-mixed"})}.items():
        computing.extract_features(images, tmp_path / name, settings, Runtime(workers=1, device="cpu"))
    assert re.search(r"Storing the features of \d+ photos needs about .* kB of disk", capsys.readouterr().err)
    stores, photo = [FeatureStore(tmp_path / name) for name in ("exact", "rough")], f"{0:024x}_0"
    assert [store.details["computed_in"] for store in stores] == ["32-true", "bf16-mixed"]
    one, other = (torch.from_numpy(store[photo]) for store in stores)
    assert 0 < (one - other).norm() < 0.05 * one.norm()

    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**6))
    monkeypatch.setattr(computing.Table, "__len__", lambda _: 10**6)
    with pytest.raises(NewscapError, match=r"1,000,000 photos needs 512\.0 MB of disk.*train from pixels"):
        computing.extract_features(images, tmp_path / "refused", exact, Runtime(workers=1, device="cpu"))


def test_a_long_job_is_told_in_hours(capsys):
    Needs(disk=2.1e9, memory=18e9, seconds=9000, device="cuda").state("models.vlm")
    assert (
        capsys.readouterr().err == "models.vlm needs about 2.1 GB of disk, 18.0 GB of memory and 2.5 hours on cuda.\n"
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"photos": ["features/tower"]}, "either `base`, or `photos`"),
        ({"crop": None}, "base needs `crop`"),
        ({"base": None, "photos": ["features/tower"]}, "go with `base`"),
        ({"base": "Qwen/Qwen3-VL-4B-Instruct"}, "base: .* write hf:Qwen"),
    ],
)
def test_a_base_that_is_named_wrongly_is_refused(changes, message):
    entry = read_yaml(ROOT / "presets" / "goodnews_vlm.yaml")["models"]["vlm"]
    with pytest.raises(NewscapError, match=message):
        parse_model(entry | changes, "models.vlm")[1].check_files()
