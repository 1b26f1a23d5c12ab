import json
import subprocess
import sys
from contextlib import chdir

import numpy as np
import pytest
from bs4 import BeautifulSoup
from dvc.repo import Repo
from typer.testing import CliRunner

from pipeline.cli.app import app
from pipeline.core.errors import NewscapError
from pipeline.results.comparison import compare_revisions
from pipeline.results.gathering import idle_repeats
from pipeline.results.revisions import Result, Revision, _settings, _was_interrupted, read_revision
from pipeline.scoring import statistics
from pipeline.scoring.statistics import COLUMNS, seeds_test, student_tail
from stages.common import Params
from stages.validate import find_faults
from tests.projects import ROOT, commit, read_yaml, shrunk, write_yaml


def articles(ciders):
    sums = np.ones((len(ciders), 1, len(COLUMNS)))
    sums[:, 0, COLUMNS.index("cider")] = ciders
    return sums


@pytest.mark.parametrize(("degrees", "t"), [(1, 12.706), (2, 4.303), (4, 2.776), (30, 2.042), (20_000, 1.960)])
def test_students_distribution_is_the_tables(degrees, t):
    assert np.interp(t, *student_tail(degrees)) == pytest.approx(0.05, abs=1e-4)


def test_with_nothing_from_the_articles_it_is_welchs_test():
    """Means 46 and 11 with variances 2,181 and 1: t = 1.298 on 2.002 degrees of freedom."""
    test = seeds_test(*([articles([score] * 9) for score in side] for side in ((41, 95, 2), (10, 11, 12))))["cider"]
    assert (test["difference"], test["p"]) == pytest.approx((35, 0.3237), abs=1e-3)
    assert test["interval"] == pytest.approx([35 - 115.9, 35 + 115.9], abs=0.1)


@pytest.mark.parametrize("between_seeds", [0, 2, 10])
def test_equally_good_systems_are_seldom_told_apart_however_much_seeds_matter(between_seeds, monkeypatch):
    monkeypatch.setattr(statistics, "RESAMPLES", 100)
    monkeypatch.setattr(statistics, "metrics_of", lambda sums: {"cider": sums[..., 0, 1] / sums[..., 0, 0]})
    random = np.random.default_rng(0)

    def trained(skill=0):
        suits = random.normal(skill, 10, 50)
        return [articles(suits + random.normal(0, between_seeds) + random.normal(0, 10, 50)) for _ in range(3)]

    assert 0.01 <= np.mean([seeds_test(trained(), trained())["cider"]["p"] <= 0.05 for _ in range(300)]) <= 0.08
    assert seeds_test(trained(skill=60), trained())["cider"]["p"] < 0.05


def revision(seed, gamma, test="same"):
    scores = {"lead": 10, "gru": 20 + seed, "icecap": 30 * gamma + seed}
    results = {
        name: Result(f"{name} {score}", {"cider": score, "val_cider": score}, articles([score] * 4), test)
        for name, score in scores.items()
    }
    return Revision(f"run-{seed}-{gamma}", seed, {"gamma": str(gamma)}, dict.fromkeys(REPORT, ""), results)


REPORT = {"corpus": {"name": "A <b>&", "synthetic": False}, "split": {"by": "article", "photos": {"test": 4}}}
REPORT["protocol"] = "uncased"


def test_a_sweep_gives_a_system_a_row_for_each_setting_that_matters_to_it():
    runs = [revision(1, 1), revision(2, 1), revision(3, 1), revision(3, 1), revision(1, 2)]
    result = compare_revisions(runs, None)
    assert {label: (row["runs"], row["scores"]["cider"]) for label, row in result["systems"].items()} == {
        "lead": (1, 10),
        "gru": (3, 22),
        "icecap (gamma=1)": (3, 32),
        "icecap (gamma=2)": (1, 61),
    }
    assert result["against"] == "icecap (gamma=2)" and result["systems"]["gru"]["deviations"]["cider"] == 1
    assert result["notes"] == [
        "The same under every seed: lead.",
        "Run with one seed, so the variation between seeds is left out: icecap (gamma=2).",
    ]
    assert compare_revisions(runs, "lead")["systems"]["gru"]["against"]["cider"]["difference"] == 12
    with pytest.raises(NewscapError, match="did you mean lead"):
        compare_revisions(runs, "leed")
    with pytest.raises(NewscapError, match=r"different test photos.*differ in gamma"):
        compare_revisions([runs[0], revision(1, 2, test="other")], None)


def test_an_outside_system_is_one_run_whatever_the_seed():
    runs = [revision(seed, 1) for seed in (1, 2)]
    for run in runs:
        run.settings["outside.lead.file"] = "theirs.csv"
    (note,) = compare_revisions(runs, None)["notes"]
    assert note == "Run with one seed, so the variation between seeds is left out: lead."


def test_the_lock_file_tells_of_an_unfinished_run_and_of_a_changed_corpus():
    stages = read_yaml(ROOT / "dvc.lock")["stages"]
    started = stages["validate"]["params"]["params.yaml"]
    started["runtime"]["workers"] = 7
    assert not _was_interrupted(stages)
    started["seed"] += 1
    assert _was_interrupted(stages)

    started["corpus"]["path"] = "./mine/"
    stages["ingest"]["deps"].append({"path": "mine", "md5": "1234567890"})
    assert _settings(stages)["content of mine"] == "1234567"


SCORING = f"""
import json, pathlib, re, numpy, safetensors.numpy
seed = int(re.search(r"seed: (.)", open("params.yaml").read())[1])
for name, score in (("lead", 10), ("gru", 20 + 2 * seed)):
    (folder := pathlib.Path("results", name)).mkdir(parents=True)
    saved = dict(format="results", version=1, protocol="uncased", scores=dict(cider=score, val_cider=score))
    (folder / "scores.json").write_text(json.dumps(saved))
    rows = [dict(photo_id=key, article_id=key, reference=key) for key in "abcd"]
    (folder / "test.jsonl").write_text("\\n".join(map(json.dumps, rows)))
    parts = numpy.ones((4, 1, {len(COLUMNS)}))
    parts[:, 0, 1] = score
    safetensors.numpy.save_file(dict(parts=parts), folder / "parts.safetensors")
pathlib.Path("reports").mkdir(exist_ok=True)
json.dump(dict(format="report", version=1, systems=["lead", "gru"], **{REPORT}), open("reports/scores.json", "w"))
"""


def test_commits_experiments_and_the_workspace_make_one_table(tmp_path):
    """The project has one stage, which writes what the real ones do."""
    for command in ("init -q", "config user.name a", "config user.email a@localhost"):
        subprocess.run(["git", *command.split()], cwd=tmp_path, check=True)
    (tmp_path / "score.py").write_text(SCORING)
    stage = {"cmd": f'"{sys.executable}" score.py', "deps": ["score.py"], "params": [{"params.yaml": None}]}
    stage["outs"] = ["results/lead", "results/gru", {"reports/scores.json": {"cache": False}}]
    write_yaml(tmp_path / "dvc.yaml", {"stages": {"validate": stage}})
    write_yaml(tmp_path / "params.yaml", {"seed": 1, "runtime": {"workers": 1}})
    with chdir(tmp_path), Repo.init() as repo:
        commit(tmp_path)
        repo.reproduce()
        commit(tmp_path)
        repo.experiments.run(params=["seed=2", "runtime.workers=2"], name="second")
        write_yaml(tmp_path / "params.yaml", {"seed": 3})
        repo.reproduce()
        printed = CliRunner().invoke(app, ["compare", "HEAD", "second", "workspace"], catch_exceptions=False).stdout
    assert "24.00 ± 2.00" in printed and "-14.00 [-19.0, -9.0]" in printed
    assert "| gru | 3 | 24.00 ± 2.00 |" in (tmp_path / "reports" / "comparison.md").read_text(encoding="utf-8")
    assert r"gru & 3 & 24.00 $\pm$ 2.00" in (tmp_path / "reports" / "comparison.tex").read_text()
    page = BeautifulSoup((tmp_path / "reports" / "comparison.html").read_bytes(), "lxml")
    assert "A <b>&" in page.h1.text and "22.00, 24.00, 26.00" in page.text
    (group,) = json.loads((tmp_path / "reports" / "comparison.json").read_bytes())["groups"]
    assert group["revisions"] == {"HEAD": 1, "second": 2, "workspace": 3}

    for name, message in (("third", "no git revision"), ("HEAD~1", "has no dvc.lock")):
        with pytest.raises(NewscapError, match=message):
            read_revision(tmp_path, name)
    (tmp_path / ".dvc" / "cache").rename(tmp_path / "gone")
    with pytest.raises(NewscapError, match="not in DVC's cache"):
        read_revision(tmp_path, "second")


def test_repeats_that_change_no_caption_are_warned_of(tmp_path, capsys):
    params = shrunk(read_yaml(ROOT / "presets" / "demo.yaml"))
    params["systems"]["multimodal"]["repeats"] = 3
    write_yaml(tmp_path / "params.yaml", params)
    assert find_faults(Params(tmp_path / "params.yaml")) == []
    (warning,) = capsys.readouterr().err.splitlines()
    assert "systems.multimodal.repeats: 3" in warning and "newscap compare" in warning
    assert idle_repeats({"repeats": 3, "shuffle_photos": True}) is None
