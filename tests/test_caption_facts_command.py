"""`newscap caption` with facts, styles and several photos. The model is Lead, whose caption is known."""

import json

import pytest
from typer.testing import CliRunner

from pipeline import Captioner
from pipeline.cli.app import app
from pipeline.core.settings import Runtime
from pipeline.desk.opening import open_entry
from tests.corpora import jpeg


@pytest.fixture
def caption(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shoot").mkdir()
    for number, name in enumerate(["a.jpg", "shoot/b.jpg", "shoot/c.JPG"]):
        (tmp_path / name).write_bytes(jpeg(number))
    (tmp_path / "story.txt").write_text(
        "Bridge opens\n\nA woman cuts a ribbon. The new bridge took two years to build."
    )
    monkeypatch.setattr(Captioner, "load", lambda *_, **__: Captioner(open_entry({"family": "rules"}, {}, Runtime())))
    return lambda *arguments, text=None: CliRunner().invoke(app, ["caption", *arguments], input=text)


def rows(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_facts_and_a_template_from_a_file(caption, tmp_path):
    (tmp_path / "desk.txt").write_bytes("\ufeff{scene}[ {where}].\r\n[© {credit}]\r\n".encode())
    facts = ["--person", "Zoë Wu", "--place", "Dayton", "--credit", "AP", "--note", "waving a flag"]
    result = caption("a.jpg", "story.txt", *facts, "--style", "desk.txt")
    assert result.stdout == "Zoë Wu waves a flag in Dayton. © AP\n" and "Zoë Wu: given" in result.stderr


def test_photos_and_folders_share_a_story_and_a_bad_one_costs_only_itself(caption):
    result = caption("a.jpg", "gone.jpg", "shoot", "story.txt", "--json", "--date", "May 2024")
    assert [row["photo"] for row in rows(result)] == ["a.jpg", "gone.jpg", "shoot/b.jpg", "shoot/c.JPG"]
    made = "A woman cuts a ribbon in May 2024."
    assert [row.get("caption") for row in rows(result)] == [made, None, made, made] and result.exit_code == 1
    assert (
        caption("a.jpg", "shoot/b.jpg", text="A dog runs.").stdout == "a.jpg\tA dog runs.\nshoot/b.jpg\tA dog runs.\n"
    )


def test_a_manifests_facts_come_before_the_flags(caption, tmp_path):
    images = [{"file": "a.jpg", "people": ["Ann Lee"], "place": "Boston"}, {"file": "shoot/b.jpg"}]
    (tmp_path / "day.jsonl").write_text(json.dumps({"body": "A woman cuts a ribbon.", "images": images}))
    captions = [row["caption"] for row in rows(caption("day.jsonl", "--json", "--place", "Dayton"))]
    assert captions == ["Ann Lee cuts a ribbon in Boston.", "A woman cuts a ribbon in Dayton."]
