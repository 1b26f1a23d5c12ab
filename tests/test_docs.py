import importlib
import pkgutil
import re

import pytest
from ruamel.yaml import YAML

import pipeline.models
from pipeline.core.records import split_items
from pipeline.core.settings import Runtime, Section
from pipeline.learning.family.examples import predict
from pipeline.learning.training.train_model import train_model
from pipeline.models import load_model, parse_model
from tests.projects import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def read(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def descendants(kind):
    return [kind, *(each for child in kind.__subclasses__() for each in descendants(child))]


def test_every_setting_is_documented():
    for module in pkgutil.iter_modules(pipeline.models.__path__):
        importlib.import_module(f"pipeline.models.{module.name}")
    importlib.import_module("stages.validate")
    kinds = [kind for kind in descendants(Section) if kind.__module__.startswith("pipeline.")]
    kinds = [kind for kind in kinds if kind.__name__ not in ("GruSettings", "LookerSettings")]  # other tests add these
    documented = set(re.findall(r"(\w+)`", " ".join(page.read_text(encoding="utf-8") for page in PAGES[2:])))
    assert {key for kind in kinds for key in kind.model_fields} - documented == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8")) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], (
            path
        )


def test_the_example_family_trains_and_captions(yang, tmp_path, monkeypatch):
    code, entries = re.findall(r"```\w+\n(.*?)```", read("research/add-a-family.md"), re.DOTALL)
    (tmp_path / "gru.py").write_text(code)
    monkeypatch.setattr(pipeline.models, "__path__", [*pipeline.models.__path__, str(tmp_path)])
    entry = YAML(typ="safe").load(entries)["models"]["gru"] | {"photos": ["features/grid"]}
    family, settings = parse_model(entry, "gru")
    train_model(family, settings, data=yang.data, out=tmp_path / "out", checkpoints=tmp_path, seed=1, runtime=Runtime())
    items, system = split_items(yang.data / "split", "test"), family.System(model="gru")
    captions = predict(load_model(tmp_path / "out", Runtime()), items, 1, system=system, data=yang.data, cache_mb=9)
    assert len(captions) == len(items) and all(row["caption"] for row in captions)
