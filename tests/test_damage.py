"""A damaged or missing file of a model's folder is named in one line."""

import shutil
from contextlib import chdir

import pytest

from pipeline import Captioner, NewscapError
from pipeline.cli.export import export
from tests.test_released import ARCHIVES


def zero_second_half(path):
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def delete(path):
    shutil.rmtree(path) if path.is_dir() else path.unlink()


def refusal(folder):
    with pytest.raises(NewscapError) as raised:
        Captioner.load(folder)
    assert "\n" not in str(raised.value)
    return str(raised.value)


@pytest.mark.parametrize("harm", [zero_second_half, cut, delete])
def test_any_harm_to_any_file_of_an_exported_system_is_named(icecap, tmp_path, harm):
    with chdir(icecap.folder):
        export("icecap", tmp_path)
    files = [path for path in tmp_path.rglob("*") if path.is_file() and path.name != "README.md"]
    assert len(files) > 10
    for file in files:
        whole = file.read_bytes()
        harm(file)
        assert refusal(tmp_path).startswith(f"{file} is ")
        file.write_bytes(whole)


@pytest.mark.parametrize("age", ["today", "version 1"])
@pytest.mark.parametrize(
    ("model", "file", "harm"),
    [
        ("multimodal", "weights.safetensors", zero_second_half),
        ("multimodal", "casing/part-00000.parquet", cut),
        ("multimodal", "text.json", cut),
        ("multimodal", "bpe.model", delete),
        ("multimodal", "bpe.model", cut),
        ("icecap", "lexicon/vectors.safetensors", zero_second_half),
        ("icecap", "retriever", delete),
    ],
)
def test_a_models_own_folder_is_checked_too(yang, icecap, tmp_path, age, model, file, harm):
    folder = tmp_path / "models" / model
    if age == "today":
        shutil.copytree((icecap if model == "icecap" else yang).folder / "models" / model, folder)
    else:
        shutil.unpack_archive(ARCHIVES["2b3ae1b"], tmp_path)
    harm(folder / file)
    assert refusal(folder).startswith(str(folder / file))
