"""Tiny copies of the project."""

import subprocess
from pathlib import Path

from ruamel.yaml import YAML

from pipeline.cli.project import init
from tests.resources import RESNET18

ROOT = Path(__file__).parents[1]
PRESETS = sorted((ROOT / "presets").glob("*.yaml"))


def read_yaml(path):
    return YAML(typ="safe").load(path)


def write_yaml(path, values):
    writer = YAML(typ="safe")
    writer.representer.ignore_aliases = lambda _: True
    writer.representer.sort_base_mapping_type_on_output = False
    writer.dump(values, path)


def _shrink(entries, **small):
    for entry in entries.values():
        entry.update({key: value for key, value in small.items() if key in entry})


def shrunk(params):
    """The same models and systems, on a tiny demo corpus."""
    params["demo"] = {"newsroom": {"seed": 1, "articles": 40}}
    params["corpus"] = {"path": "data/demo/newsroom"}
    params["crawl"] = {}
    params["split"] = {"val": 0.2, "test": 0.2}
    params["bpe"] = {"pieces": 300}
    params["report"] = {"gallery": 3, "checked_photos": 0}
    params["evaluate"] = {"meteor": False}
    params["runtime"] = {"workers": 1, "device": "cpu", "live_curves": False}
    params["vocab"].update(vectors="spacy", min_count=1)
    for features in params["features"].values():
        if features["backbone"].startswith("resnet"):
            features.update(backbone="resnet18", weights=RESNET18, crop=64, grid=min(2, features["grid"]))
    _shrink(params["retrieve"], width=16, epochs=2)
    _shrink(params["models"], embedding=8, encoder_width=8, attention_width=8)
    _shrink(params["models"], width=16, heads=2, feed_forward=16, encoder_layers=1, decoder_layers=1, epochs=1)
    _shrink(params["systems"], max_pieces=8)
    return params


def make_project(folder, params):
    init(folder)
    write_yaml(folder / "params.yaml", params)
    return folder


def commit(folder):
    for command in ("add -A", "-c commit.gpgsign=false commit -qm state"):
        subprocess.run(["git", *command.split()], cwd=folder, check=True)
