import json
import shutil
import subprocess
import sys

import pytest
from pycocoevalcap.meteor.meteor import Meteor
from typer.testing import CliRunner

import pipeline as newscap
from pipeline.cli.app import app
from pipeline.core.errors import NewscapError
from pipeline.scoring import java
from pipeline.scoring.outputs import aligned, read_outputs
from pipeline.scoring.predictions import read_predictions

CAPTIONS = ["Angela Merkel speaks in Paris", "", 'Two\r\nlines ||| "quoted"', "東京 の 夜"]
REFERENCES = ["Angela Merkel speaks in Berlin.", "A cat sits", "Two lines, quoted", "東京 の 朝"]


@pytest.fixture
def no_java(monkeypatch):
    monkeypatch.setattr(java, "obstacle", lambda tool: "no Java")


def jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def score_file(*arguments):
    result = CliRunner().invoke(app, ["score", *map(str, arguments)], catch_exceptions=False)
    return json.loads(result.stdout) if "--json" in arguments else result.stdout


@pytest.mark.skipif(not shutil.which("java"), reason="no Java")
def test_awkward_captions_shift_no_row_and_meteor_is_pycocoevalcaps():
    captions = ["angela merkel speaks in paris", "", "two lines quoted", "東京 の 夜"]
    references = ["angela merkel speaks in berlin", "a cat sits", "two lines quoted", "東京 の 朝"]
    theirs = Meteor().compute_score(
        *({row: [text] for row, text in enumerate(side)} for side in (references, captions))
    )
    scores = newscap.score(CAPTIONS, REFERENCES)
    assert scores["meteor"] == pytest.approx(100 * theirs[0], abs=1e-6)
    assert scores["rouge_l"] == pytest.approx(100 * (4 / 5 + 0 + 1 + 2 / 3) / 4)


def test_every_form_of_file_gives_the_functions_scores(tmp_path, no_java):
    expected = newscap.score(CAPTIONS, REFERENCES)
    assert expected["absent"]["meteor"] == "no Java" and "meteor" not in expected and 0 < expected["entity_f1"] < 100
    rows = [
        {"caption": caption, "reference": reference} for caption, reference in zip(CAPTIONS, REFERENCES, strict=True)
    ]
    lines = ['"{}";"{}"'.format(*(text.replace('"', '""') for text in row.values())) for row in rows]
    (tmp_path / "a.csv").write_bytes("\r\n".join(["My run", "Caption;Reference", *lines]).encode("utf-8-sig"))
    (tmp_path / "coco.json").write_text(
        json.dumps([{"image_id": n, "caption": text} for n, text in enumerate(CAPTIONS)], indent=1)
    )
    notes = [{"image_id": n, "caption": text, "id": 9} for n, text in enumerate([*REFERENCES, "Not scored"])]
    (tmp_path / "notes.json").write_text(json.dumps({"annotations": notes[::-1]}))
    for arguments in (
        [jsonl(tmp_path / "a.jsonl", rows)],
        [tmp_path / "a.csv"],
        [tmp_path / "coco.json", "--annotations", tmp_path / "notes.json"],
    ):
        assert score_file(*arguments, "--json") == expected | {"file": str(arguments[0])}


def test_saved_predictions_score_as_the_pipeline_did(yang, no_java):
    report = json.loads((yang.folder / "reports" / "scores.json").read_bytes())
    name = "headline" if report["against"] == "lead" else "lead"
    own, other = (yang.folder / "results" / system / "test.jsonl" for system in (name, report["against"]))
    scores, saved = score_file(own, "--against", other, "--json"), report["systems"][name]
    for metric in ("cider", "bleu4", "rouge_l", "entity_f1"):
        assert scores[metric] == pytest.approx(saved["scores"][metric], abs=1e-6)
        assert scores["intervals"][metric] == pytest.approx(saved["intervals"][metric], abs=1e-6)
        assert scores["against"][metric]["p"] == pytest.approx(saved["against"][metric]["p"], abs=1e-6)
    assert "difference" in score_file(own, "--against", other)


def test_saved_names_are_not_trusted_once_a_caption_is_changed(yang, tmp_path, no_java):
    rows = read_predictions(yang.folder / "results" / "lead" / "test.jsonl")
    assert any(name["right"] for row in rows for name in row["names"])
    assert score_file(jsonl(tmp_path / "a", [row | {"caption": "a photo"} for row in rows]), "--json")["entity_f1"] == 0


def test_the_same_captions_in_another_file_do_not_differ(yang, tmp_path, no_java):
    saved = yang.folder / "results" / "lead" / "test.jsonl"
    bare = [{key: row[key] for key in ("caption", "reference")} for row in read_predictions(saved)]
    tests = score_file(saved, "--against", jsonl(tmp_path / "a", bare), "--json")["against"]
    assert {metric: test["difference"] for metric, test in tests.items()} == dict.fromkeys(
        tests, 0
    ) and "entity_f1" in tests


def test_a_sheet_may_have_several_references(tmp_path):
    (tmp_path / "a.csv").write_text("caption,Reference 1,reference_2\na,b c,d e\nf,g h,\n")
    assert [output.references for output in read_outputs(tmp_path / "a.csv")] == [["b c", "d e"], ["g h"]]


def test_against_pairs_rows_by_id(tmp_path):
    rows = [{"id": n, "caption": f"c{n}", "reference": f"r{n}"} for n in range(3)]
    own = read_outputs(jsonl(tmp_path / "a", rows))
    assert [each.caption for each in aligned(own, read_outputs(jsonl(tmp_path / "b", rows[::-1])))] == [
        "c0",
        "c1",
        "c2",
    ]
    for other, message in [
        (rows[:2], "have 3 and 2 rows"),
        ([{**row, "id": None} for row in rows[::-1]], "b, line 1: its reference differs"),
    ]:
        with pytest.raises(NewscapError, match=message):
            aligned(own, read_outputs(jsonl(tmp_path / "b", other)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            '{"caption": "a", "reference": "b"}\n{"output": "a"}',
            "line 2: the row has no `caption`; its keys are output",
        ),
        ('{"caption": "a"}', "line 1: the row has no `reference`"),
        ('{"caption": "a", "reference": []}', "line 1: `reference` must be text"),
        ('[{"image_id": 1, "caption": "a"}]', "item 1: .*--annotations"),
        ("caption,truth\na,b", "the header lacks reference"),
        ("caption,reference\n", "no captions"),
        ("caption,reference\na,\n", "line 2: the reference is empty"),
        ("caption,reference\na,['b c']\n", "line 2: the reference is a list written as text"),
        ('{"caption": "a", "reference": ["Ann", "Lee", "waves"]}', "line 1: the reference is a list of words"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, content, message):
    (tmp_path / "file").write_text(content)
    with pytest.raises(NewscapError, match=message):
        read_outputs(tmp_path / "file")


@pytest.mark.parametrize(
    "arguments", [("a", "b"), (["a"], []), ([None], ["b"]), (["a"], ["b"], "lower"), (["a" * 10_001], ["b"])]
)
def test_bad_arguments_are_value_errors(arguments, no_java):
    with pytest.raises(NewscapError):
        newscap.score(*arguments)


def test_the_package_imports_nothing_heavy():
    code = "import sys, newscap.cli; print({'torch', 'spacy', 'pandas', 'pyarrow'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "set()"
