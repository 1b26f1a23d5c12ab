import json
import shutil
from contextlib import chdir

import pytest
from dvc.repo import Repo
from typer.testing import CliRunner

from pipeline.cli.app import app
from pipeline.core.errors import NewscapError
from pipeline.desk.exported_system import export_system
from pipeline.scoring.outputs import read_pair
from pipeline.scoring.predictions import read_predictions
from stages import outside, report
from stages.common import Params
from stages.validate import find_faults
from tests.projects import ROOT, read_yaml, write_yaml
from tests.test_score import jsonl


@pytest.fixture
def project(yang, tmp_path):
    """A finished run with one rule, an outside system that is yet to be scored, and its inputs."""
    (tmp_path / "data").symlink_to(yang.data)
    shutil.copytree(yang.folder / "results" / "headline", tmp_path / "results" / "headline")
    params = yang.params | {"systems": {"headline": yang.params["systems"]["headline"]}}
    write_yaml(tmp_path / "params.yaml", params | {"outside": {"mine": {"file": "mine.jsonl"}}})
    with chdir(tmp_path):
        CliRunner().invoke(app, ["inputs", "sent"], catch_exceptions=False)
        yield tmp_path


def test_an_outside_file_scores_as_the_same_captions_do_inside(yang, project):
    sent, inside = read_predictions(project / "sent" / "inputs.jsonl"), yang.folder / "results" / "lead"
    saved = read_predictions(inside / "test.jsonl")
    assert [row["photo_id"] for row in sent] == [row["photo_id"] for row in saved]
    assert not any(row["reference"] in str(sent) for row in saved)
    assert all((project / "sent" / row["image"]).read_bytes().startswith(b"\xff\xd8") for row in sent)

    leads = [{"photo_id": row["photo_id"], "caption": row["body"].partition("\n")[0]} for row in sent]
    jsonl(project / "mine.jsonl", leads[::-1])
    outside.main(Params(), "mine")
    report.main(Params())
    mine = json.loads((project / "reports" / "scores.json").read_bytes())["systems"]["mine"]
    expected = json.loads((inside / "scores.json").read_bytes())["scores"]
    del expected["val_cider"]
    assert mine["scores"] == pytest.approx(expected) and "lacks" in mine["absent"]["val_cider"]
    assert 0 < mine["against"]["cider"]["p"] < 1
    with pytest.raises(NewscapError, match="is an outside system"):
        export_system("mine", project / "results", project / "models", project / "out", {})


def test_a_file_for_other_photos_is_refused(project):
    sent = read_predictions(project / "sent" / "inputs.jsonl")
    rows = [{"photo_id": row["photo_id"], "caption": "A photo"} for row in sent]
    for wrong, message in [
        (rows[1:], f"lacks 1 of the {len(rows)} test photos"),
        ([*rows, {"photo_id": "x", "caption": ""}], f"line {len(rows) + 1}: the corpus has no photo 'x'"),
        ([{"caption": "A photo"}], "line 1: the row has no `photo_id`"),
    ]:
        jsonl(project / "mine.jsonl", wrong)
        with pytest.raises(NewscapError, match=message):
            outside.main(Params(), "mine")
    (project / "mine.jsonl").unlink()
    assert find_faults(Params()) == ["outside.mine.file: there is no file mine.jsonl"]


def test_dvc_tracks_the_file_of_each_entry(tmp_path):
    shutil.copy(ROOT / "dvc.yaml", tmp_path)
    params = read_yaml(ROOT / "presets" / "demo.yaml")
    shutil.copytree(ROOT / "stages", tmp_path / "stages")
    tracked = []
    for section in ({}, {"outside": {"mine": {"file": "mine.csv"}}}):
        write_yaml(tmp_path / "params.yaml", params | section)
        with Repo.init(str(tmp_path), no_scm=True, force=True) as repo:
            stages = [stage for stage in repo.index.stages if stage.name.startswith("outside")]
            tracked.append(
                [("mine.csv" in [each.def_path for each in stage.deps], stage.outs[0].def_path) for stage in stages]
            )
    assert tracked == [[], [(True, "results/mine")]]


def test_references_come_from_whichever_file_has_them(tmp_path):
    (bare := tmp_path / "a.csv").write_text("photo_id,caption\nb,Two\na,One\n")
    rows = [{"photo_id": key, "article_id": "x", "caption": "c", "reference": f"Of {key}"} for key in "ab"]
    full = jsonl(tmp_path / "b.jsonl", rows)
    for mine in (read_pair(bare, full, None)[0], read_pair(full, bare, None)[1]):
        assert {each.caption: (each.references, each.article_id) for each in mine} == {
            "One": (["Of a"], "x"),
            "Two": (["Of b"], "x"),
        }
    with pytest.raises(NewscapError, match="line 2: neither this row nor"):
        read_pair(bare, bare, None)
    bare.write_text("photo_id,caption\nb,Two\nof_val,Three\na,One\n")
    assert [each.references for each in read_pair(bare, full, None)[0]] == [["Of b"], ["Of a"]]
    bare.write_text("photo,caption\nb,Two\na,One\n")
    with pytest.raises(NewscapError, match="line 2: the row has no `photo_id`"):
        read_pair(bare, full, None)
