"""`newscap verify` in each of its ways in."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from pipeline import Captioner, __version__
from pipeline.cli.app import app
from tests.corpora import jpeg
from tests.photo_files import needs_exiftool, tagged

BODY = (
    "Mayor Helen Marsh opened the new bridge in Dayton on Friday. The bridge took two years to build, "
    "and it replaces one that a flood carried away. Hundreds of people came to walk across it in the rain, "
    "and many of them stayed until the evening to hear the town's band play on the bank of the river."
)
RIGHT, WRONG = "Mayor Helen Marsh opens the bridge.", "Mayor Helen Marsch opens the bridge."


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr(Captioner, "load")  # checking needs no captioning model
    Path("story.txt").write_text(f"Bridge opens\n\n{BODY}")


def verify(*arguments, text=None):
    result = CliRunner().invoke(app, ["verify", *arguments], input=text)
    assert isinstance(result.exception, SystemExit | None), result.exception
    return result


def contradicted(result):
    rows = map(json.loads, result.stdout.splitlines())
    return [any(claim["verdict"] == "contradicted" for claim in row["claims"]) for row in rows]


def test_a_typed_caption_with_its_facts():
    assert verify("--caption", RIGHT, "-", text=BODY).exit_code == 0
    result = verify("--caption", WRONG, "story.txt")
    assert result.exit_code == 1 and "WRONG" in result.stdout and "Marsh" in result.stdout
    Path("team.txt").write_text("m1\tHelen Marsh\nm2\tBo Wu\n")
    statuses = [
        verify("--caption", RIGHT, "story.txt", "--roster", "team.txt", "--person", code) for code in ("m1", "m2")
    ]
    assert [result.exit_code for result in statuses] == [0, 1]


@needs_exiftool
def test_captions_in_files_are_no_evidence_for_themselves():
    for name, caption in {"a": RIGHT, "b": WRONG, "c": ""}.items():
        tagged(Path(f"shoot/{name}.jpg"), f"-XMP-dc:Description={caption}")
    result = verify("shoot", "story.txt")
    assert result.exit_code == 1 and result.stdout.startswith(f"shoot/b.jpg\t{WRONG}\n  WRONG")
    assert result.stderr == "No caption: shoot/c.jpg\nChecked 2 captions: 1 contradicted.\n"
    assert verify("shoot/a.jpg", "shoot/c.jpg", "story.txt").exit_code == 0
    Path("story.txt").rename("shoot/story.txt")
    assert contradicted(verify("shoot", "--json")) == [False, True]


def test_a_manifest_and_a_saved_page_need_no_photos():
    Path("day.csv").write_text(f'image,caption,body\na.jpg,{RIGHT},"{BODY}"\nb.jpg,{WRONG},\n')
    figures = "".join(
        f'<figure><img src="{number}.jpg" width="800" height="600"><figcaption>{caption}</figcaption></figure>'
        for number, caption in enumerate([RIGHT, WRONG])
    )
    Path("page.html").write_text(f"<html><body><article><h1>Bridge opens</h1>{figures}<p>{BODY}</p></article></html>")
    for source in ("day.csv", "page.html"):
        result = verify(source, "--json")
        assert contradicted(result) == [False, True] and result.exit_code == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--caption", RIGHT, "gone.txt"], "gone.txt"),
        (["--caption", " ", "story.txt"], "--caption is empty"),
        (["--caption", RIGHT, "gone.jpg", "story.txt"], "gone.jpg"),
        (["--caption", RIGHT, "story.txt", "--model", "large"], "give --endpoint too"),
        (["gone.jpg", "story.txt"], "Failed: gone.jpg"),
        pytest.param(["bare.jpg", "story.txt"], "no caption to check", marks=needs_exiftool),
    ],
)
def test_what_could_not_be_checked_has_a_status_of_its_own(arguments, message):
    Path("bare.jpg").write_bytes(jpeg(0))
    result = verify(*arguments)
    assert result.exit_code == 2 and message in result.stderr


def test_the_version():
    assert CliRunner().invoke(app, ["--version"]).stdout == f"newscap {__version__}\n"
