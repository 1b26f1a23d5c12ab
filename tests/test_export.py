"""`newscap export`. tests/test_captioner.py checks that each family's export gives the captions that were scored."""

import shutil
from pathlib import Path

import pytest

from pipeline import Captioner, NewscapError, __version__
from pipeline.cli.export import export
from pipeline.core.files import file_digest
from pipeline.desk.opening import SYNTHETIC
from tests.corpora import jpeg
from tests.test_presets import read_json

ARTICLE = "Angela Merkel opened a bridge in Berlin on Monday."


@pytest.fixture(autouse=True)
def project(yang, tmp_path, monkeypatch):
    for name in ("models/multimodal", "results/multimodal"):
        shutil.copytree(yang.folder / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)


def test_it_holds_settings_version_checksums_and_a_card(yang):
    export("multimodal", out := Path("out"))
    system, card = read_json(out / "system.json"), (out / "README.md").read_text(encoding="utf-8")
    assert yang.params["systems"]["multimodal"].items() <= system["settings"].items()
    assert system["code"]["newscap"] == __version__
    files = {path.relative_to(out).as_posix(): file_digest(path) for path in out.rglob("*") if path.is_file()}
    assert system["files"] == {name: sha256 for name, sha256 in files.items() if name != "system.json"}
    cider = read_json(Path("results/multimodal/scores.json"))["scores"]["cider"]
    assert "SYNTHETIC" in card and "`newsroom`" in card and f"| {cider:.1f} |" in card


def test_a_given_setting_overrides_the_exported_one():
    export("multimodal", Path("out"))
    short, exported = (Captioner.load("out", settings=changes) for changes in ({"max_pieces": 1}, {}))
    assert len(short.caption(jpeg(0), ARTICLE).raw) < len(exported.caption(jpeg(0), ARTICLE).raw)


def test_a_model_of_the_demo_says_that_it_is_synthetic():
    export("multimodal", Path("out"))
    for folder in ("out", "models/multimodal"):
        assert SYNTHETIC in Captioner.load(folder).caption(jpeg(0), ARTICLE).warnings


def test_a_system_that_rests_on_chance_says_so(icecap, monkeypatch, tmp_path, capsys):
    monkeypatch.chdir(icecap.folder)
    export("icecap_r", tmp_path / "out")
    assert "drawn at random" in capsys.readouterr().err
    captioner, pair = Captioner.load(tmp_path / "out"), (jpeg(0), f"{ARTICLE} It rained in Rome. " * 20)
    first, second = captioner.caption_batch([pair, pair])
    assert first == second and any("drawn at random" in warning for warning in first.warnings)


@pytest.mark.parametrize(
    ("system", "folder", "message"),
    [
        ("multimodel", "out", "did you mean multimodal"),
        ("multimodal", "results", "not an empty folder"),
        ("multimodal", "models/mine", "DVC rewrites"),
    ],
)
def test_a_wrong_name_or_folder_is_refused(system, folder, message):
    with pytest.raises(NewscapError, match=message):
        export(system, Path(folder))


def test_scores_of_other_weights_are_not_exported(yang):
    shutil.rmtree("models/multimodal")
    shutil.copytree(yang.folder / "models" / "multimodal_both", "models/multimodal")
    with pytest.raises(NewscapError, match="has changed since multimodal was scored"):
        export("multimodal", Path("out"))
    assert not Path("out").exists()
