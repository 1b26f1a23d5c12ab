"""What users stored with a release must open whole in every later one.

Each archive in released/ was written by the commit that it is named for. It holds that commit's presets, tiny models
trained on the synthetic demo, the tables of four photos, and what `Captioner` then gave for them with no settings.
"""

import json
import shutil
from pathlib import Path

import pytest

from pipeline import Captioner
from pipeline.core.records import ARTICLES, IMAGES, PHOTOS
from pipeline.core.tables import Table
from stages.common import Params
from stages.validate import find_faults
from tests.corpora import article, write_corpus

ARCHIVES = sorted(Path(__file__).with_name("released").glob("*.zip"))


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.stem)
def release(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path)
    return tmp_path


def tables(release):
    specs = {"articles": ARTICLES, "photos": PHOTOS, "images": IMAGES}
    return [Table(release / "corpus" / name, spec) for name, spec in specs.items()]


def test_its_tables_have_every_column_of_today(release):
    for table, spec in zip(tables(release), (ARTICLES, PHOTOS, IMAGES), strict=True):
        assert [set(row) for row in table.rows()] == [set(spec.schema.names)] * 4


@pytest.mark.parametrize("model", ["rules", "multimodal", "icecap", "pretrained"])
def test_its_models_caption_as_they_did(release, model):
    articles, photos, images = tables(release)
    pairs = [(images[row["photo_id"]]["jpeg"], articles[row["article_id"]]) for row in photos.rows()]
    results = Captioner.load(release / "models" / model).caption_batch(pairs)
    written = [[each.caption, each.raw, [[name.text, name.sentence] for name in each.names]] for each in results]
    assert written == json.loads((release / "captions.json").read_bytes())[model]


def test_its_five_presets_are_valid(release, monkeypatch):
    (release / "project").mkdir()
    monkeypatch.chdir(release / "project")
    write_corpus(Path("corpus"), [article(1)])
    Path("glove.42B.300d.txt").touch()
    assert [find_faults(Params(preset)) for preset in (release / "presets").iterdir()] == [[]] * 5


def test_its_project_is_not_silently_passed_over(release):
    articles, photos, images = tables(release)
    row = next(photos.rows())
    pair = images[row["photo_id"]]["jpeg"], articles[row["article_id"]]
    (release / "pipeline" / "models").mkdir(parents=True)
    warnings = Captioner.load(release / "models" / "rules").caption(*pair).warnings
    assert any(f"run `python -m newscap` in {release}" in warning for warning in warnings)
