"""`newscap caption --write`, `--sidecar` and `newscap restore`. The model is Lead, whose caption is known."""

import shutil

import pytest
from typer.testing import CliRunner

from pipeline.cli.app import app
from pipeline.cli.serve import _labels
from tests.photo_files import all_tags, needs_exiftool, raw_file, sidecar, tagged, word_story
from tests.projects import ROOT
from tests.site import page, reply

LEAD = "Zoë Ng opened a bridge in Berlin."


@pytest.fixture
def newscap(tmp_path, monkeypatch):
    shutil.unpack_archive(ROOT / "tests/released/2b3ae1b.zip", tmp_path)
    (tmp_path / "story.docx").write_bytes(word_story("Bridge opens", LEAD))
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(app, line.split())


@needs_exiftool
def test_a_folder_is_captioned_written_and_restored(newscap, tmp_path):
    locked, photo = tagged(tmp_path / "day/1.jpg"), tagged(tmp_path / "day/2.jpg", "-XMP:Description=on the bridge")
    locked.chmod(0o444)
    result = newscap("caption day story.docx --model models/rules --write")
    assert "1 failed, and 1 photos" in str(result.exception) and "it is read-only" in result.stderr
    assert "Left the caption, as a person wrote it" in result.stderr
    assert all_tags(photo)["XMP-dc:Description"] == "on the bridge"
    result = newscap("caption day story.docx --model models/rules --write --overwrite")
    assert f"day/2.jpg\t{all_tags(photo)['IPTC:Caption-Abstract']}\n" in result.stdout
    result = newscap("restore day day/2.jpg")
    assert (result.exit_code, result.stdout) == (0, "day/2.jpg\ton the bridge\n")
    assert all_tags(photo)["XMP-dc:Description"] == "on the bridge"

    assert newscap("caption day/1.jpg story.docx --model models/rules --sidecar").exit_code == 0
    assert all_tags(tmp_path / "day/1.xmp")["XMP-dc:Description"] == LEAD


@needs_exiftool
def test_only_the_field_that_is_asked_for_is_written(newscap, tmp_path):
    photo, command = tagged(tmp_path / "a.jpg"), "caption a.jpg story.docx --model models/rules"
    assert "give caption or alt-text" in str(newscap(f"{command} --write --only alt").exception)
    assert "needs --write or --sidecar" in str(newscap(f"{command} --only alt-text").exception)
    assert newscap(f"{command} --write --only alt-text").exit_code == 0
    assert "XMP-iptcCore:AltTextAccessibility" in all_tags(photo) and "XMP-dc:Description" not in all_tags(photo)


@needs_exiftool
def test_a_raw_and_its_jpeg_get_one_caption_unless_a_person_has_worded_the_raws(newscap, tmp_path):
    for name in "ab":
        tagged(tmp_path / f"day/{name}.jpg"), raw_file(tmp_path / f"day/{name}.NEF")
    worded = sidecar(tmp_path / "day/b.xmp", "-XMP:Description=Mine").read_bytes()
    result = newscap("caption day story.docx --model models/rules --write")
    assert result.stdout == f"day/a.jpg\t{LEAD}\nday/b.jpg\t{LEAD}\n" and "Left the sidecar of b.NEF" in result.stderr
    written = [all_tags(tmp_path / "day" / name)["XMP-dc:Description"] for name in ("a.jpg", "a.xmp", "b.jpg")]
    assert written == [LEAD] * 3 and (tmp_path / "day/b.xmp").read_bytes() == worded
    assert len(newscap("restore day").stdout.splitlines()) == 3


def test_without_exiftool_it_captions_with_a_warning_and_refuses_to_write(newscap, tmp_path, monkeypatch):
    tagged(tmp_path / "a.jpg")
    monkeypatch.setenv("PATH", str(tmp_path))
    result = newscap("caption a.jpg story.docx --model models/rules")
    assert result.stdout == f"{LEAD}\n" and "were not read: ExifTool is not installed" in result.stderr
    assert "ExifTool is not installed" in str(newscap("caption a.jpg story.docx --model absent --write").exception)


def test_a_page_that_opts_out_is_read_only_from_ones_own_site(newscap, tmp_path, site):
    tagged(tmp_path / "a.jpg")
    site.routes["/story"] = reply(body=page("Bern"), X_Robots_Tag="noai")
    command = f"caption a.jpg {site.url}/story --model models/rules"
    assert "add --own-site 127.0.0.1" in str(newscap(command).exception)
    assert "Bern" in newscap(f"{command} --own-site 127.0.0.1").stdout


def test_served_models_are_named_by_their_folder_or_as_given(newscap):
    assert _labels([None, "models/rules/", "hf:a/b"]) == ["ready", "rules", "hf:a/b"]
    assert _labels(["models/rules", "rules"]) == ["models/rules", "rules"]
