import json
import re
import shlex
import shutil
import subprocess
from contextlib import chdir, suppress

import numpy as np
import psutil
import pytest
from bs4 import BeautifulSoup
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
from tests.projects import ROOT, read_yaml, shrunk, write_yaml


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


RECIPE = ROOT / "docs" / "research" / "compare-systems.md"
# In place of every stage but the first: it reads the corpus, and writes what `evaluate` would.
SCORING = f"""
import json, pathlib, numpy, safetensors.numpy
from ruamel.yaml import YAML
params = YAML(typ="safe").load(pathlib.Path("params.yaml"))
lead = float(pathlib.Path("corpus", "lead.txt").read_text())
trained = 20 + 2 * params["seed"] + 10 * (params["models"]["multimodal"]["dropout"] == 0.3)
for name, score in (("lead", lead), ("multimodal", trained)):
    (folder := pathlib.Path("results", name)).mkdir(parents=True)
    saved = dict(format="results", version=2, scores=dict(cider=score, val_cider=score), **{REPORT})
    (folder / "scores.json").write_text(json.dumps(saved))
    rows = [dict(photo_id=key, article_id=key, reference=key) for key in "abcd"]
    (folder / "test.jsonl").write_text("\\n".join(map(json.dumps, rows)))
    parts = numpy.ones((4, 1, {len(COLUMNS)}))
    parts[:, 0, 1] = score
    safetensors.numpy.save_file(dict(parts=parts), folder / "parts.safetensors")
"""


def make_tiny(project):
    """The project keeps its own git and DVC settings, params.yaml, and the step that finds the corpus from a queue."""
    for folder in ("docs", "presets", "pipeline"):  # each experiment would copy their hundreds of files
        shutil.rmtree(project / folder)
    (project / "pipeline").symlink_to(ROOT / "pipeline")
    (project / "corpus" / "lead.txt").write_text("10")
    (project / "stages" / "report.py").write_text(SCORING)
    real = read_yaml(project / "dvc.yaml")["stages"]
    validate = {**real["validate"], "cmd": "python -m stages.own_files && echo > valid"}
    report = {**real["report"], "deps": ["valid", "${corpus.path}", "stages"], "metrics": []}
    stages = {
        "validate": validate | {"deps": ["stages"], "outs": ["valid"]},
        "report": report | {"outs": ["results/lead", "results/multimodal"]},
    }
    write_yaml(project / "dvc.yaml", {"stages": stages})


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    """The manual's recipe, run line by line. Gives the project, and what the last line printed."""
    folder, printed = tmp_path_factory.mktemp("recipe"), ""
    for line in re.search(r"```sh\n(.*?)```", RECIPE.read_text(encoding="utf-8"), re.DOTALL)[1].splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "cd":
            make_tiny(folder := folder / arguments[0])
        elif program == "newscap":
            with chdir(folder):
                printed = CliRunner().invoke(app, arguments, catch_exceptions=False).stdout
        else:
            # The queue's worker outlives the command, and would hold a pipe open.
            subprocess.run([program, *arguments], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    for process in psutil.process_iter(["cwd", "cmdline"]):
        if process.info["cwd"] == str(folder.resolve()) and "queue-worker" in (process.info["cmdline"] or []):
            with suppress(psutil.NoSuchProcess):
                process.terminate()
    return folder, printed


@pytest.mark.xdist_group("recipe")
def test_the_recipe_sets_a_change_against_its_baseline_over_three_seeds(recipe):
    project, printed = recipe
    assert "24.00 ± 2.00" in printed and "34.00 ± 2.00" in printed and "-10.00 [-14.5, -5.5]" in printed
    table = (project / "reports" / "comparison.md").read_text(encoding="utf-8")
    assert "| multimodal (models.multimodal.dropout=0.3) | 3 | 34.00 ± 2.00 |" in table and "| lead | 1 |" in table
    assert r"& 3 & 24.00 $\pm$ 2.00" in (project / "reports" / "comparison.tex").read_text()
    page = BeautifulSoup((project / "reports" / "comparison.html").read_bytes(), "lxml")
    assert "A <b>&" in page.h1.text and "22.00, 24.00, 26.00" in page.text
    baseline, _ = json.loads((project / "reports" / "comparison.json").read_bytes())["groups"]
    assert baseline["revisions"] == {"HEAD": 1, "base-1": 2, "base-2": 3}


@pytest.mark.xdist_group("recipe")
def test_what_cannot_be_compared_is_explained(recipe, tmp_path):
    project, _ = recipe
    assert read_revision(project, "workspace").results["lead"].scores["cider"] == 10
    for name, message in (("third", "no git revision"), ("HEAD~1", "has no dvc.lock")):
        with pytest.raises(NewscapError, match=message):
            read_revision(project, name)
    subprocess.run(["git", "clone", "-q", project, tmp_path], check=True)
    for name in ("HEAD", "workspace"):
        with pytest.raises(NewscapError, match="not in DVC's cache"):
            read_revision(tmp_path, name)


def test_repeats_that_change_no_caption_are_warned_of(tmp_path, capsys):
    params = shrunk(read_yaml(ROOT / "presets" / "demo.yaml"))
    params["systems"]["multimodal"]["repeats"] = 3
    write_yaml(tmp_path / "params.yaml", params)
    assert find_faults(Params(tmp_path / "params.yaml")) == []
    (warning,) = capsys.readouterr().err.splitlines()
    assert "systems.multimodal.repeats: 3" in warning and "newscap compare" in warning
    assert idle_repeats({"repeats": 3, "shuffle_photos": True}) is None
