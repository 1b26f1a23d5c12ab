"""What counts as a change to a stage's code, and to the user's own files."""

import copy
import os
from pathlib import Path

import pytest

from pipeline.core.code import code_digest
from pipeline.core.errors import NewscapError
from pipeline.core.migrations import migrate_params
from pipeline.learning.family.plan import code_differs, family_digest
from pipeline.models import parse_model
from stages.fingerprints import FINGERPRINT, check_fingerprint, fingerprint, fingerprint_file, stages_with_fingerprints
from stages.own_files import DIGESTS, SWITCH, watch
from tests.projects import ROOT, read_yaml

CODE = {
    "dvc.yaml": "",
    "my_library.py": "RATE = 1\n",
    "pipeline/__init__.py": "__version__ = '1'\nfrom .desk import page\n",
    "pipeline/desk/page.py": "TITLE = 'a'\n",
    "pipeline/core/__init__.py": "",
    "pipeline/core/sums.py": '"""Sums."""\n\ndef add(a, b):\n    """Adds."""\n    return a + b  # plainly\n',
    "pipeline/core/late.py": "STEP = 1\n",
    "pipeline/core/notes.txt": "No module reads this.",
    "pipeline/words/asking.py": "from pathlib import Path\nPROMPT = Path(__file__).with_name('prompts') / 'a.txt'\n",
    "pipeline/words/prompts/a.txt": "Describe it.",
    "pipeline/named/loader.py": "import importlib\nimportlib.import_module('..core.late', __package__)\n",
    "pipeline/model.py": (
        "import my_library\nfrom pipeline.core.sums import add\nfrom .words import asking\n"
        "if TYPE_CHECKING:\n    from .desk import page\n"
        "def fit():\n    from .named import loader\n"
    ),
}


def changes_digest(folder, file, old, new, code=CODE):
    for name, text in code.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    before = code_digest(folder / "pipeline" / "model.py", engine=folder / "pipeline")
    assert old in code[file]
    (folder / file).write_text(code[file].replace(old, new))
    return code_digest(folder / "pipeline" / "model.py", engine=folder / "pipeline") != before


@pytest.mark.parametrize(
    ("file", "old", "new", "counts"),
    [
        ("pipeline/core/sums.py", "plainly", "simply", False),
        ("pipeline/core/sums.py", "Adds.", "Gives the sum.", False),
        ("pipeline/core/sums.py", '"""Sums."""\n', "", False),
        ("pipeline/core/sums.py", "a + b", "(a +\n b)", False),
        ("pipeline/core/sums.py", "\n", "\r\n", False),
        ("pipeline/__init__.py", "'1'", "'2'", False),
        ("pipeline/desk/page.py", "'a'", "'b'", False),
        ("pipeline/core/notes.txt", "No", "Still no", False),
        ("pipeline/core/sums.py", "a + b", "b + a", True),
        ("pipeline/core/__init__.py", "", "import torch; torch.manual_seed(2)", True),
        ("pipeline/core/late.py", "1", "1.0", True),
        ("pipeline/words/prompts/a.txt", "Describe", "Caption", True),
        ("my_library.py", "1", "True", True),
    ],
)
def test_only_what_can_change_a_result_counts(tmp_path, file, old, new, counts):
    assert changes_digest(tmp_path, file, old, new) == counts


def test_a_docstring_counts_where_it_is_used_as_data(tmp_path):
    code = CODE | {"pipeline/model.py": CODE["pipeline/model.py"] + "PROMPT = add.__doc__\n"}
    assert changes_digest(tmp_path, "pipeline/core/sums.py", "Adds.", "Gives the sum.", code)


def test_a_file_that_is_not_python_is_named(tmp_path):
    with pytest.raises(NewscapError, match=r"sums\.py, line 3, is not valid Python"):
        changes_digest(tmp_path, "pipeline/core/sums.py", "def add", "<<<<<<< yours")


def test_only_a_model_of_other_code_is_said_to_be_one():
    parse_model({"family": "rules"}, "model")
    codes = [family_digest("rules"), "0" * 64, "a465c1a48c6ca953" + "0" * 48]  # the last is as 0.2 wrote it
    assert [code_differs({"settings": {"family": "rules"}, "code": code}) for code in codes] == [False, True, None]


@pytest.fixture
def params(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DVC_ROOT", raising=False)
    monkeypatch.setattr("stages.fingerprints.stage_digest", str)  # these tests change no code
    return read_yaml(ROOT / "presets" / "demo.yaml")


def fingerprints(params):
    return {"@".join(filter(None, stage)): fingerprint(params, *stage) for stage in stages_with_fingerprints(params)}


ICECAP = {"train@icecap", "evaluate@icecap", "evaluate@icecap_r"}


@pytest.mark.parametrize(
    ("setting", "file", "rerun"),
    [
        ("vocab.vectors", "mine", {"vocab"}),
        ("bpe.start_from", "mine/bpe.model", {"bpe"}),
        ("models.icecap.start_from", "mine/lexicon/words.json", ICECAP),
        ("models.icecap.any_setting_of_a_new_family", "mine", ICECAP),
        ("features.own.weights", "mine", {"features@own", "retrieve@vse", *ICECAP}),
    ],
)
def test_a_file_that_changes_in_place_reruns_what_reads_it(params, setting, file, rerun):
    params["features"]["own"], params["retrieve"]["vse"]["photos"] = {}, "features/own"
    section, (*parents, key) = params, setting.split(".")
    for parent in parents:
        section = section[parent]
    section[key] = "mine"
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    Path(file).write_text("1")
    before = fingerprints(params)
    Path(file).write_text("2")
    os.utime(file, ns=(1, 1))  # a clock that is too coarse for this test would not tell the two writes apart
    assert {name for name, after in fingerprints(params).items() if after != before[name]} == rerun


def test_files_are_watched_only_while_a_setting_names_one(params):
    Path("data").mkdir()
    params["models"]["rules"] |= {"ending": ".", "word": "data", "prompt": "long " * 2000}
    watch(params)
    assert SWITCH.read_bytes() == (ROOT / SWITCH).read_bytes() and not DIGESTS.exists()
    Path("glove.txt").touch()
    params["vocab"]["vectors"] = "glove.txt"
    watch(params)
    assert read_yaml(SWITCH) == {"own_file_checks": ["check"]} and "glove.txt" in DIGESTS.read_text()


def test_a_queued_experiment_finds_the_corpus_and_the_weights(params, tmp_path, monkeypatch):
    for file in ("corpus/a.csv", "weights/mine.pth", ".dvc/tmp/exps/one/params.yaml"):
        Path(file).parent.mkdir(parents=True)
        Path(file).write_text(file)
    params["corpus"]["path"], params["features"]["imagenet"]["weights"] = "corpus", "weights/mine.pth"
    monkeypatch.setenv("DVC_ROOT", str(tmp_path))
    monkeypatch.chdir(".dvc/tmp/exps/one")
    watch(params)
    assert [Path(file).read_text() for file in ("corpus/a.csv", "weights/mine.pth")] == [
        "corpus/a.csv",
        "weights/mine.pth",
    ]


def test_a_stage_does_not_run_under_an_outdated_fingerprint(params):
    params["vocab"]["vectors"] = "glove.txt"
    Path("glove.txt").write_text("the 1")
    FINGERPRINT.write(fingerprint_file("vocab"), fingerprint(params, "vocab"))
    check_fingerprint(params, "vocab")
    Path("glove.txt").write_text("the 1.5")
    with pytest.raises(NewscapError, match="has changed since `validate` ran"):
        check_fingerprint(params, "vocab")


def test_old_settings_are_migrated_and_todays_are_left_alone(params):
    old = {
        "models": {
            "a": {"family": "rules", "text": "annotate", "context": "split", "photos": ["split"]},
            "b": {"family": "ready"},
            "c": {"family": "mine", "text": "Describe it."},
        },
        "systems": {"b": {"model": "b", "lead_in": True, "name_people": False}, "c": {"model": "c", "lead_in": True}},
    }
    migrate_params(old)
    assert old["models"]["a"] == {"family": "rules", "context": None, "photos": []} and old["outside"] == {}
    assert old["systems"] == {"b": {"model": "b"}, "c": {"model": "c", "lead_in": True}}
    assert old["models"]["c"]["text"] == "Describe it."
    migrated = copy.deepcopy(params)
    migrate_params(migrated)
    assert migrated == params
