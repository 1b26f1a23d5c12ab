"""`newscap caption`. The model is Lead, whose caption is known."""

import json
import os
import subprocess
import sys
from email.message import EmailMessage

import pytest
from typer.testing import CliRunner

from pipeline.cli.app import app
from pipeline.cli.options import read_style
from pipeline.core.errors import NewscapError
from tests.corpora import jpeg
from tests.site import page, story

LEAD = "Angela Merkel opened a bridge in Berlin."


@pytest.fixture
def caption(yang, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.jpg").write_bytes(jpeg(0))
    (tmp_path / "a.txt").write_text(f"A headline\n\n{LEAD} It rained.")

    def run(*arguments, text=None):
        model = str(yang.folder / "models" / "rules")
        result = CliRunner().invoke(app, ["caption", *arguments, "--model", model], input=text)
        assert isinstance(result.exception, NewscapError | None), result.exception
        return result

    return run


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_file_or_standard_input(caption):
    assert caption("a.jpg", "a.txt").stdout == caption("a.jpg", "-", text=LEAD).stdout == f"{LEAD}\n"
    assert caption("a.jpg", "a.txt", "--set", "rule=headline").stdout == "A headline\n"
    (result,) = lines(caption("a.jpg", "a.txt", "--json"))
    assert result["caption"] == LEAD
    assert result["names"] == [
        {"text": name, "sentence": LEAD, "source": "article"} for name in ("Angela Merkel", "Berlin")
    ]


def test_an_article_cannot_steer_the_terminal(caption):
    assert "\x1b" not in caption("a.jpg", "-", text="Ann Lee \x1b[2J spoke.").output


def test_a_url_alone(caption, site):
    (result,) = lines(caption(site.article("Bern"), "--json"))
    assert (result["photo"], result["caption"]) == (f"{site.url}/Bern.jpg", story("Bern")[0])


@pytest.mark.parametrize("name", ["feed.rss", "feed.xml"])
def test_a_feed_is_a_manifest_and_no_saved_page(caption, site, tmp_path, name):
    item = f"<item><link>{site.article('Bern')}</link></item>"
    (tmp_path / name).write_text(f'<?xml version="1.0"?><rss><channel>{item}</channel></rss>')
    result = caption(name, "--headline", "Unused")
    assert result.stdout == f"{site.url}/Bern.jpg\t{story('Bern')[0]}\n" and "--headline is not used" in result.stderr


def test_a_page_cannot_lead_to_a_private_host(caption, site):
    site.routes |= {"/a": page("Bern", f"{site.alias}/b.jpg"), "/b.jpg": jpeg(0)}
    assert "private host" in lines(caption(f"{site.url}/a", "--json"))[0]["error"] and not site.hits["/b.jpg"]


@pytest.mark.parametrize("address", ["My%20page_files/b.jpg", "http://127.0.0.1:9/photos/b.jpg"])
def test_a_saved_page_alone_uses_its_saved_photos(caption, tmp_path, address):
    (tmp_path / "My page_files").mkdir()
    (tmp_path / "My page_files" / "b.jpg").write_bytes(jpeg(0))
    (tmp_path / "My page.html").write_bytes(page("Bern", address))
    assert caption("My page.html").stdout == f"My page_files/b.jpg\t{story('Bern')[0]}\n"


def test_a_web_archive_holds_its_photos(caption, tmp_path):
    archive, address = EmailMessage(), "http://127.0.0.1:9/b.jpg"
    archive.add_related(page("Bern", address), "text", "html", headers=["Content-Location: http://127.0.0.1:9/a"])
    archive.add_related(jpeg(0), "image", "jpeg", headers=[f"Content-Location: {address}"])
    (tmp_path / "page.mhtml").write_bytes(archive.as_bytes())
    assert caption("page.mhtml").stdout == f"{address}\t{story('Bern')[0]}\n"


GOOD = json.dumps({"body": LEAD, "images": [{"file": "a.jpg"}]}).encode()
MANIFESTS = {
    "all.jsonl": [GOOD, GOOD[:-4], GOOD.replace(b"a.jpg", b"b.jpg"), b'{"images": [{"file": "a.jpg"}]}', GOOD],
    "all.csv": [
        f"image;body\na.jpg;{LEAD}".encode(),
        b"a.jpg;too;many",
        b"a.txt;No image.",
        b'a.jpg;"a "bad" quote"',
        f"a.jpg;{LEAD} More.".encode(),
    ],
}


@pytest.mark.parametrize("name", MANIFESTS)
def test_bad_rows_do_not_lose_the_rest(caption, tmp_path, name):
    (tmp_path / name).write_bytes(b"\n".join(MANIFESTS[name]))
    result = caption(name, "--json")
    assert [row["caption"] for row in lines(result) if "caption" in row] == [LEAD, LEAD]
    first = 3 if name.endswith(".csv") else 2
    places = sorted(row["error"].partition(":")[0] for row in lines(result) if "error" in row)
    assert places == [f"{name}, line {number}" for number in range(first, first + 3)]
    assert str(result.exception) == "3 failed, and 2 photos were captioned"


def test_a_row_that_continues_a_bad_row_gets_no_other_story(caption, tmp_path):
    rows = ["headline,body,image", f"A,{LEAD},a.jpg", ",,a.jpg", "B,Bo Li, the mayor, spoke.,a.jpg", ",,a.jpg"]
    (tmp_path / "all.csv").write_text("\n".join(rows))
    results = [row.get("caption") or row["error"][:15] for row in lines(caption("all.csv", "--json"))]
    assert results == [LEAD, LEAD, "all.csv, line 5", "all.csv, line 4"]


def test_output_is_utf_8_whatever_the_pipes_encoding(yang, caption, tmp_path):
    (tmp_path / "a.txt").write_text("Lech Wałęsa spoke.", encoding="utf-8")
    command = [
        sys.executable,
        "-m",
        "newscap",
        "caption",
        "a.jpg",
        "a.txt",
        "--model",
        yang.folder / "models" / "rules",
    ]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert output.decode().strip() == "Lech Wałęsa spoke."


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--help"], "caption"),
        (["caption", "a.jpg", "huge.txt", "--model", "newer"], "Error: huge.txt: the article is over 16 MB"),
        (["caption", "a.txt", "a.txt", "--model", "newer"], "Error: a.txt: the photo is corrupt or unreadable"),
        (["caption", "a.txt", "a.jpg", "--model", "newer"], "Error: give the photo first"),
        (["caption", "a.jpg", "a.txt", "--model", "newer"], "upgrade newscap"),
    ],
)
def test_help_and_refusals_wait_for_no_large_library(caption, tmp_path, arguments, message):
    (tmp_path / "huge.txt").write_bytes(b"word " * 10_000_000)
    (tmp_path / "newer").mkdir()
    (tmp_path / "newer" / "model.json").write_text('{"format": "model", "version": 99}')
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "newscap", *arguments], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert message in done.stdout + done.stderr and "Traceback" not in done.stderr
    assert "typer" in imported and not imported & {"torch", "spacy", "transformers", "fastapi", "dvc"}


def test_an_empty_template_file_is_refused(tmp_path):
    (tmp_path / "house.txt").write_text("\n")
    with pytest.raises(ValueError, match=r"house\.txt is empty"):
        read_style(str(tmp_path / "house.txt"))
