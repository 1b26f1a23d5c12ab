"""`newscap init`. tests/test_dvc.py runs a project that an installed wheel made."""

import re
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest

from pipeline import __version__
from pipeline.cli.project import init
from stages.common import Params
from stages.validate import find_faults
from tests.corpora import article, write_corpus
from tests.projects import PRESETS


@pytest.fixture(autouse=True)
def git_knows_nobody(monkeypatch, tmp_path):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "none"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


@pytest.mark.parametrize("preset", PRESETS, ids=lambda path: path.stem)
def test_a_project_is_committed_with_its_preset(tmp_path, preset):
    init(tmp_path / "a b" / "c", preset.stem.upper())
    with chdir(tmp_path / "a b" / "c"):
        assert Params().values == Params(preset).values
        assert subprocess.check_output(["git", "status", "--porcelain"]) == b""
        pages = re.findall(r"docs/[\w/-]+\.md", Path("params.yaml").read_text() + Path("README.md").read_text())
        assert pages and all(Path(page).is_file() for page in pages)
        assert b"pipeline/models/icecap.py" in subprocess.check_output(["git", "ls-tree", "-r", "HEAD"])


def test_a_new_project_needs_only_its_corpus(tmp_path):
    init(tmp_path / "desk", "finetune")
    write_corpus(tmp_path / "desk" / "corpus", [article(1)])
    with chdir(tmp_path / "desk"):
        assert find_faults(Params()) == []


def test_python_m_newscap_runs_the_projects_own_copy(tmp_path):
    init(tmp_path / "own")
    (tmp_path / "own" / "pipeline" / "__init__.py").write_text("print('my own engine'); __version__ = ''")
    assert b"my own engine" in subprocess.check_output(
        [sys.executable, "-m", "newscap", "--help"], cwd=tmp_path / "own"
    )


def test_the_tests_own_install_runs_beside_a_users_pipeline(tmp_path):
    (tmp_path / "pipeline.py").write_text("raise SystemExit('the wrong pipeline')")
    assert __version__ in subprocess.check_output(
        [sys.executable, "-m", "newscap", "--version"], cwd=tmp_path, text=True
    )


def test_nothing_is_written_into_a_used_folder_or_for_an_unknown_preset(tmp_path):
    (tmp_path / ".hidden").touch()
    with pytest.raises(ValueError, match="not an empty folder"):
        init(tmp_path)
    with pytest.raises(ValueError, match=r"choose from demo, finetune"):
        init(tmp_path / "new", "large")
    assert [path.name for path in tmp_path.iterdir()] == [".hidden"]
