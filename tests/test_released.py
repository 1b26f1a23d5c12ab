"""What users stored with a release must open whole in every later one.

Each archive in released/ was written by the commit that it is named for. It holds that commit's presets, tiny models
trained on the synthetic demo, the tables of four photos, and what `Captioner` then gave for them with no settings.
That of e12ed3b also has exports, an approved corpus, photos with their earlier captions, and ratings.
"""

import json
import shutil
from pathlib import Path

import pytest

from pipeline import Captioner, NewscapError
from pipeline.core.records import ARTICLES, IMAGES, PHOTOS
from pipeline.core.tables import Table
from pipeline.desk.embedding.restoring import restore_caption
from pipeline.reading.corpus.audit import check_corpus
from pipeline.reading.corpus.settings import CorpusSettings
from pipeline.reading.metadata.file_facts import metadata_on_disk
from stages.common import Params
from stages.validate import find_faults
from tests.chat_servers import chat_server
from tests.corpora import article, write_corpus

ARCHIVES = {path.stem: path for path in sorted(Path(__file__).with_name("released").glob("*.zip"))}
TRAINED = [(name, model) for name in ARCHIVES for model in ("rules", "multimodal", "icecap", "pretrained")]


@pytest.fixture
def unpack(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # the models name their bases by relative paths
    return lambda name: shutil.unpack_archive(ARCHIVES[name], tmp_path)


def tables():
    specs = {"articles": ARTICLES, "photos": PHOTOS, "images": IMAGES}
    return [Table(Path("corpus", name), spec) for name, spec in specs.items()]


def pairs():
    articles, photos, images = tables()
    return [(images[row["photo_id"]]["jpeg"], articles[row["article_id"]]) for row in photos.rows()]


def assert_captions(folder, expected):
    """The captions are the model's. A name's edges are the checker's, which may differ in a caption that is garbled."""
    results = Captioner.load(folder).caption_batch(pairs())
    assert [[each.caption, each.raw] for each in results] == [row[:2] for row in expected]
    for result, (_, _, names) in zip(results, expected, strict=True):
        if not any(len(text.split()) > 3 or text.islower() for text, _ in names):
            assert [[name.text, name.sentence] for name in result.names] == names


def stored(name):
    return json.loads(Path(name).read_bytes())


@pytest.mark.parametrize("release", ARCHIVES)
def test_its_tables_have_every_column_of_today(unpack, release):
    unpack(release)
    for table, spec in zip(tables(), (ARTICLES, PHOTOS, IMAGES), strict=True):
        assert [set(row) for row in table.rows()] == [set(spec.schema.names)] * 4


@pytest.mark.parametrize(("release", "model"), [*TRAINED, ("e12ed3b", "vlm")])
def test_its_models_caption_as_they_did(unpack, release, model):
    unpack(release)
    assert_captions(Path("models", model), stored("captions.json")[model])


@pytest.mark.parametrize(("release", "count"), [("2b3ae1b", 5), ("e12ed3b", 7)])
def test_its_presets_are_valid(unpack, release, count, monkeypatch):
    unpack(release)
    presets = [path.absolute() for path in Path("presets").iterdir()]
    Path("project").mkdir()
    monkeypatch.chdir("project")
    write_corpus(Path("corpus"), [article(1)])
    Path("glove.42B.300d.txt").touch()
    assert [find_faults(Params(preset)) for preset in presets] == [[]] * count


@pytest.mark.parametrize("release", ARCHIVES)
def test_its_project_is_not_silently_passed_over(unpack, release, tmp_path):
    unpack(release)
    Path("pipeline", "models").mkdir(parents=True)
    warnings = Captioner.load("models/rules").caption(*pairs()[0]).warnings
    assert any(f"run `python -m newscap` in {tmp_path}" in warning for warning in warnings)


def test_an_export_captions_as_it_did(unpack):
    unpack("e12ed3b")
    assert_captions("exports/trained", stored("exports.json")["captions"]["trained"])


@pytest.mark.parametrize("folder", ["models/ready", "exports/ready_local"])
def test_the_stored_settings_of_the_ready_captioner_open(unpack, folder):
    unpack("e12ed3b")
    assert Captioner.load(folder).caption(*pairs()[0], people=["Ann Lee"]).caption == "Ann Lee is pictured."


def test_an_export_with_a_server_opens_once_the_user_names_one(unpack, monkeypatch, tmp_path):
    unpack("e12ed3b")
    monkeypatch.setenv("NEWSCAP_CACHE", str(tmp_path / "cache"))
    with pytest.raises(NewscapError, match="--endpoint"):
        Captioner.load("exports/ready_endpoint")
    with chat_server() as server:
        result = Captioner.load("exports/ready_endpoint", endpoint=server.url).caption(*pairs()[0])
    assert result.caption == "A woman cuts a ribbon."


def test_an_approved_corpus_is_read_whole(unpack):
    unpack("e12ed3b")
    summary, _ = check_corpus(CorpusSettings.at(Path("approved"), []))
    assert (summary["articles"], summary["photos"]) == (2, 3)


def test_earlier_captions_come_back_one_by_one(unpack):
    unpack("e12ed3b")
    for record in stored("history.json").values():
        photo = Path("written", record["file"]).with_suffix(".jpg")  # a record may be of its sidecar
        for _ in record["restores"]:
            restore_caption(photo)
        assert metadata_on_disk(photo).caption == record["original"]
        with pytest.raises(NewscapError):
            restore_caption(photo)
