"""The protocol `tell`."""

import json

import numpy as np
import pytest
from safetensors.numpy import save_file

import pipeline as newscap
from pipeline.cli.score import score
from pipeline.core.errors import NewscapError
from pipeline.core.settings import Runtime
from pipeline.scoring import java
from pipeline.scoring.evaluate import EvaluateSettings, Evaluation
from pipeline.scoring.predictions import read_predictions
from pipeline.scoring.statistics import COLUMNS, metrics_of, read_parts
from pipeline.scoring.text_metrics import Pairs, normalised, score_pairs
from tests.test_score import jsonl

CAPTIONS = ["Angela Merkel met Angela Merkel in Paris.", "Barack Obama's dog ran - fast", "angela merkel in Kenya"]
REFERENCES = ["Angela Merkel speaks in Berlin.", "Barack Obama's dog ran fast", "Angela Merkel visits Kenya."]


@pytest.fixture(autouse=True)
def no_java(monkeypatch):
    monkeypatch.setattr(java, "obstacle", lambda tool: "no Java")


def test_punctuation_is_deleted_and_case_and_accents_stay():
    pairs = normalised(["Obama's U.S.-led café", "<WORK_OF_ART> & co"], [["“É”"]] * 2, "tell", 1)
    assert pairs == Pairs(["Obamas USled café", "WORK_OF_ART  co"], [["É"]] * 2)


def test_the_gap_that_a_dash_leaves_counts_in_rouge_alone():
    scores = newscap.score(["a b - c d", "e f g h"], ["a b c d", "e f g h"], "tell")
    assert scores["cider"] == pytest.approx(1000)
    assert scores["rouge_l"] == pytest.approx(50 + 50 * 2.44 * 0.8 / (1 + 1.44 * 0.8))


def test_a_repeated_name_counts_each_time_on_its_own_side():
    ann, rome = ("Ann", "PERSON"), ("Rome", "GPE")
    scores, parts = score_pairs(Pairs(["a"], [["a"]]), [[ann, ann, ("Rome", "PERSON"), ann]], [[ann, rome]])
    assert [scores.values[f"entity_{key}"] for key in ("precision", "recall", "f1")] == pytest.approx([75, 50, 60])
    assert metrics_of(parts)["entity_f1"] == pytest.approx(60)


def test_people_and_rare_nouns_are_read_from_the_text_as_written(tmp_path, capsys):
    rows = [{"caption": caption, "reference": text} for caption, text in zip(CAPTIONS, REFERENCES, strict=True)]
    training = [{"caption": "Barack Obama greets Angela Lee in Berlin."}]
    score(jsonl(tmp_path / "a", rows), protocol="tell", training=jsonl(tmp_path / "b", training), as_json=True)
    scores = json.loads(capsys.readouterr().out)
    assert scores["person_recall"] == pytest.approx(200 / 3)  # the lower-cased name is another text
    assert scores["rare_noun_recall"] == pytest.approx(200 / 3)  # Merkel and Kenya, but not the second Merkel
    assert "--training" in newscap.score(CAPTIONS, REFERENCES, "tell")["absent"]["rare_noun_recall"]
    with pytest.raises(NewscapError, match="only the protocol tell"):
        newscap.score(CAPTIONS, REFERENCES, training=["A dog."])


def test_the_pipeline_scores_as_the_function_does(yang, tmp_path):
    lead = {row["photo_id"]: row for split in ("val", "test") for row in predictions(yang, split)}
    with Evaluation(yang.data, EvaluateSettings(protocol="tell"), Runtime(), tmp_path) as evaluation:
        evaluation.run(lambda items, _: [lead[item.photo_id] for item in items], range(1), False, tmp_path, {})
    saved, rows = json.loads((tmp_path / "scores.json").read_bytes()), predictions(yang, "test")
    scores = newscap.score([row["caption"] for row in rows], [row["reference"] for row in rows], "tell")
    for metric in ("cider", "rouge_l", "entity_f1", "person_recall"):
        assert saved["scores"][metric] == pytest.approx(scores[metric])
    assert saved["tagger"].startswith("en_core_web_md 3.") and "rare_noun_recall" in saved["scores"]


def predictions(workspace, split):
    return read_predictions(workspace.folder / "results" / "lead" / f"{split}.jsonl")


def test_results_of_the_first_version_keep_their_entity_f1(tmp_path):
    parts = np.ones((1, 1, 16))
    parts[..., COLUMNS.index("names_written")] = 4
    save_file({"parts": parts}, tmp_path / "parts")
    assert metrics_of(read_parts(tmp_path / "parts")[0])["entity_f1"] == pytest.approx(200 / 5)
