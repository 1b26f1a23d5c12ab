"""How the presets are made, and what the shrunk paper presets leave behind."""

import json
import shutil
from contextlib import chdir

import pytest

from pipeline.core.records import split_items
from pipeline.core.tables import folder_digest
from pipeline.language.text.normalise import cased
from pipeline.language.text.templates import PLACEHOLDER
from pipeline.reading.demo.archive import SITE
from pipeline.reading.demo.newsroom import DemoSettings, write_photos
from pipeline.results.gathering import prune
from pipeline.results.terminal import format_table
from presets import expand
from stages import crawl as crawl_stage
from stages.common import Params
from tests.corpora import rows
from tests.projects import PRESETS, ROOT, read_yaml
from tests.test_evaluation import overlap_scores


def read_json(path):
    return json.loads(path.read_bytes())


def predictions(workspace, system):
    lines = (workspace.folder / "results" / system / "test.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def test_each_preset_is_its_differences_written_out():
    """If not, run `python -m presets.expand`."""
    whole = {path.stem: path.read_text(encoding="utf-8") for path in PRESETS}
    assert whole == {name: expand.whole_file(name) for name in expand.names()}


def test_a_preset_takes_what_it_does_not_say_from_the_one_that_it_is_like():
    parent, child = (read_yaml(ROOT / "presets" / f"icecap2020{end}.yaml") for end in ("", "_breakingnews"))
    assert child["models"]["biten_avg"] == parent["models"]["biten_avg"] | {"sentence_slots": 62}
    assert child["models"]["icecap_m"] == parent["models"]["icecap"] | {"gamma": 0.0}
    assert child["systems"] == parent["systems"] and child["split"]["seed"] == 1


def test_every_system_is_scored_and_its_predictions_saved(workspace):
    metrics = read_json(workspace.folder / "metrics.json")
    assert list(metrics) == list(workspace.params["systems"])
    photos = [item.photo_id for item in split_items(workspace.data / "split", "test")]
    for system, scores in metrics.items():
        assert list(scores) == ["val_cider", "cider", "bleu4", "rouge_l", "entity_f1"]
        assert [row["photo_id"] for row in predictions(workspace, system)] == photos
        assert all(row["caption"] for row in predictions(workspace, system))


@pytest.mark.parametrize("workspace", ["yang", "icecap"], indirect=True)
def test_the_docs_name_every_row_of_the_presets(workspace):
    page = (ROOT / "docs" / "research" / "reproduce-the-papers.md").read_text(encoding="utf-8")
    assert [name for name in workspace.params["systems"] if f"`{name}`" not in page] == []


def test_icecap_r_is_the_mean_of_three_seeds(icecap):
    runs = [
        [json.loads(line) for line in (icecap.folder / "results" / "icecap_r" / name).read_text().splitlines()]
        for name in ("test.jsonl", "test-2.jsonl", "test-3.jsonl")
    ]
    scores = [
        overlap_scores(*([cased(PLACEHOLDER.sub("x", row[key])) for row in run] for key in ("caption", "reference")))
        for run in runs
    ]
    saved = read_json(icecap.folder / "results" / "icecap_r" / "scores.json")["scores"]
    assert saved["bleu1"] == pytest.approx(sum(score.values["bleu1"] for score in scores) / 3)


def test_the_crawled_demo_gives_lead_headline_and_references_as_written(yang, tmp_path):
    stories = write_photos(tmp_path / "photos", DemoSettings(**yang.params["demo"]["newsroom"]))
    stories = {f"{SITE}/{story.name}.html": story for story in stories}
    articles = {article["article_id"]: article for article in rows(yang.data / "corpus")[0]}
    assert {row["url"]: row["body"] for row in articles.values()} == {
        url: "\n\n".join(story.sentences) for url, story in stories.items()
    }
    for lead, headline in zip(predictions(yang, "lead"), predictions(yang, "headline"), strict=True):
        story = stories[articles[lead["article_id"]]["url"]]
        assert (lead["caption"], headline["caption"]) == (story.sentences[0], story.headline)
        assert lead["reference"] == list(story.photos.values())[int(lead["photo_id"][-1])]


def test_the_demo_does_not_depend_on_its_port(yang, tmp_path):
    shutil.copytree(yang.data, tmp_path / "data", ignore=shutil.ignore_patterns("corpus", "features"))
    with chdir(tmp_path):
        crawl_stage.main(Params(yang.folder / "params.yaml"))
    assert folder_digest(tmp_path / "data" / "corpus") == folder_digest(yang.data / "corpus")


def test_the_table_says_what_is_synthetic_and_what_is_absent(yang):
    table = format_table(read_json(yang.folder / "reports" / "scores.json"))
    assert "SYNTHETIC" in table and "No METEOR: evaluate.meteor is false" in table and "multimodal_both" in table


def test_only_removed_systems_are_pruned(tmp_path):
    for file in ("kept/scores.json", "removed/scores.json", "notes/mine.txt"):
        (tmp_path / file).parent.mkdir()
        (tmp_path / file).touch()
    prune(tmp_path, ["kept"])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["kept", "notes"]
