"""`newscap caption` on a desk's day: failures, reruns, writes and the config. The captioner repeats its facts."""

import json
import os
import stat
import time
from pathlib import Path

import pytest
from typer.testing import CliRunner

from pipeline import Captioner
from pipeline.cli.app import app
from pipeline.core.errors import NewscapError, StopBatch
from pipeline.desk import done
from pipeline.desk.captioner import Caption
from pipeline.language.claims import Claim
from tests.corpora import jpeg
from tests.photo_files import all_tags, needs_exiftool, raw_file, tagged


class Echo:
    """`answers` gives the outcome for the photo that it is asked about in that turn."""

    warnings = ()

    def __init__(self):
        self.loads, self.asked, self.options, self.answers = [], [], {}, {}

    def load(self, model, *, endpoint, **_):
        self.loads.append((model, endpoint))
        return self

    def caption_batch(self, requests, *, return_errors, **options):
        self.options = options
        return [self._answer(facts) for _, _, facts in requests]

    def _answer(self, facts):
        self.asked.append(facts)
        answer = self.answers.get(len(self.asked), {})
        if isinstance(answer, Exception):
            return answer
        text = " ".join(filter(None, [*facts.people, facts.note, facts.credit, f"#{len(self.asked)}"]))
        return Caption(text, [], text, "A view.", **answer)


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NEWSCAP_DONE", str(tmp_path / "done"))
    monkeypatch.setenv("NEWSCAP_CONFIG", str(tmp_path / "mine" / "config.toml"))
    for folder in ("shoot", "mine"):
        Path(folder).mkdir()
    for number in range(3):
        Path(f"shoot/{number}.jpg").write_bytes(jpeg(number))
    Path("mine/config.toml").touch()
    Path("story.txt").write_text("Bridge opens\n\nA woman cuts a ribbon.")
    Path("team.txt").write_text("h23\tDayton guard Ann Lee (23)\n")
    echo = Echo()
    monkeypatch.setattr(Captioner, "load", echo.load)
    return echo


def run(*arguments, photos=("shoot",)):
    result = CliRunner().invoke(app, ["caption", *photos, "story.txt", *arguments])
    assert isinstance(result.exception, NewscapError | None), result.exception
    return result


def rows(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@needs_exiftool
@pytest.mark.parametrize("photos", [["shoot/0.jpg"], ["shoot"]])
def test_a_failed_photo_is_named_and_its_file_is_untouched(model, photos):
    model.answers[1] = NewscapError("the model refused")
    result = run("--write", "--json", photos=photos)
    assert rows(result)[0] == {"photo": "shoot/0.jpg", "error": "shoot/0.jpg: the model refused"}
    assert "shoot/0.jpg: the model refused" in f"{result.stderr}{result.exception}"
    assert result.exit_code == 1 and Path("shoot/0.jpg").read_bytes() == jpeg(0)


def test_a_refused_key_ends_the_batch_and_a_rerun_goes_on_from_there(model):
    for number in range(3, 40):
        Path(f"shoot/{number}.jpg").write_bytes(jpeg(number))
    model.answers[6] = StopBatch("the server refused the key")
    server = ("--endpoint", "http://127.0.0.1:9/v1", "--model", "large")
    stopped = run(*server)
    assert "refused the key" in str(stopped.exception) and len(model.asked) == 8
    assert len(stopped.stdout.splitlines()) == 7
    finished = run(*server, "--json")
    assert [row["photo"] for row in rows(finished)] == [f"shoot/{number}.jpg" for number in range(40)]
    assert len(model.asked) == 41 and finished.exit_code == 0


def test_a_rerun_loads_no_model_and_says_all_that_it_said(model):
    wrong = Claim("Marsch", "name", "contradicted", "The story spells it Marsh.", "Marsh spoke.")
    model.answers[2] = {"claims": [wrong], "instructions": ["EMBARGO"], "suggested_people": ["Helen Marsh"]}
    first, second = run(), run()
    assert second.output.startswith(first.output) and "3 captions came from an earlier run" in second.stderr
    assert (len(model.loads), len(model.asked)) == (1, 3)
    assert run("--again").stdout != first.stdout and len(model.asked) == 6


CHANGES = {
    "pixels": (lambda: Path("shoot/0.jpg").write_bytes(jpeg(7)), []),
    "story": (lambda: Path("story.txt").write_text("Bridge opens\n\nA man cuts a ribbon."), []),
    "roster": (lambda: Path("team.txt").write_text("h23\tDayton forward Ann Lee (23)\n"), []),
    "weights": (lambda: Path("trained/weights").write_text("trained again"), []),
    "examples": (lambda: Path("mine/config.toml").write_text("examples = ['A caption.']"), []),
    "fact": (lambda: None, ["--place", "Dayton"]),
    "style": (lambda: None, ["--style", "wire"]),
    "language": (lambda: None, ["--language", "fr"]),
    "setting": (lambda: None, ["--set", "beam=3"]),
}


@pytest.mark.parametrize("name", CHANGES)
def test_whatever_could_change_a_caption_asks_anew(model, name):
    Path("trained").mkdir()
    Path("trained/model.json").touch()
    change, flags = CHANGES[name]
    usual = ["--model", "trained", "--roster", "team.txt", "--person", "h23"]
    for _ in range(2):
        run(*usual, photos=["shoot/0.jpg"])
    assert len(model.asked) == 1
    change()
    run(*usual, *flags, photos=["shoot/0.jpg"])
    assert len(model.asked) == 2


def test_other_code_asks_anew(model, monkeypatch):
    monkeypatch.setattr(done, "ENGINE", Path("mine"))
    run()
    Path("mine/wording.py").write_text("edited = True")
    run()
    assert len(model.asked) == 6


def test_the_record_is_private_bounded_and_may_be_damaged(model, monkeypatch):
    run()
    damaged, old, _ = records = sorted(Path("done").iterdir())
    assert os.name == "nt" or {stat.S_IMODE(path.stat().st_mode) for path in [Path("done"), *records]} == {0o700, 0o600}
    damaged.write_text('{"caption": ')
    os.utime(old, (0, time.time() - 31 * 24 * 3600))
    assert run().exit_code == 0 and len(model.asked) == 5
    Path("done/notes.txt").touch()
    monkeypatch.setattr(done, "MOST_CAPTIONS", 1)
    done.Done().forget_old()
    assert sorted(path.suffix for path in Path("done").iterdir()) == [".done-1", ".txt"]
    monkeypatch.setenv("NEWSCAP_DONE", "story.txt/done")
    result = run()
    assert result.exit_code == 0 and result.stderr.count("cannot be recorded") == 1


@needs_exiftool
def test_writing_keeps_a_persons_words_and_does_not_count_as_a_change(model):
    photo = tagged(Path("shoot/0.jpg"), "-XMP-dc:Description=Ann waves.")
    line = rows(run("--write", "--json"))[0]
    assert (line["written"], list(line["left"])) == (["shoot/0.jpg"], ["caption"])
    assert "Left the caption" in run("--write").stderr and all_tags(photo)["XMP-dc:Description"] == "Ann waves."
    run("--write", "--overwrite")
    content = photo.read_bytes()
    run("--write", "--overwrite")
    assert all_tags(photo)["XMP-dc:Description"] == "Ann waves. #1"
    assert len(model.asked) == 3 and photo.read_bytes() == content


@needs_exiftool
def test_a_contradicted_caption_is_not_written(model):
    model.answers[1] = {"claims": [Claim("Marsch", "name", "contradicted", "The story spells it Marsh.", "")]}
    result = run("--write", "--overwrite")
    assert result.exit_code == 1 and "Not written: shoot/0.jpg" in result.stderr
    assert Path("shoot/0.jpg").read_bytes() == jpeg(0) and Path("shoot/1.jpg").read_bytes() != jpeg(1)


@pytest.mark.parametrize("photos", [["shoot/0.jpg"], ["shoot"]])
def test_instructions_stand_above_the_caption_and_only_a_contradiction_is_loud(model, photos):
    claims = [
        Claim("Marsch", "name", "contradicted", "The story spells it Marsh.", "Marsh spoke."),
        Claim("Dayton", "place", "unverified", "The story does not say.", ""),
    ]
    model.answers[1] = {"claims": claims, "instructions": ["EMBARGO"], "suggested_people": ["Helen Marsh"]}
    result = run(photos=photos)
    assert result.output.index("EMBARGO") < result.output.index("#1") and "EMBARGO" not in result.stdout
    assert result.stderr.count("WRONG") == 1 and "Helen Marsh" in result.stderr


def test_a_photo_that_is_listed_twice_is_done_once(model):
    result = run("--json", photos=["shoot/1.jpg", "shoot", "shoot/../shoot/2.jpg"])
    assert [row["photo"] for row in rows(result)] == ["shoot/1.jpg", "shoot/0.jpg", "shoot/2.jpg"]
    Path("day.csv").write_text("image,body\n" + "shoot/0.jpg,A dog runs.\n" * 2)
    result = CliRunner().invoke(
        app, ["caption", "day.csv", "--again", "--endpoint", "http://127.0.0.1:9", "--model", "a"]
    )
    assert set(result.stdout.splitlines()) == {"shoot/0.jpg\t#4"} and len(model.asked) == 4


@needs_exiftool
def test_a_raw_and_its_jpeg_are_one_and_the_rest_of_a_folder_is_named(model):
    for name in ("0.NEF", "5.NEF"):
        raw_file(Path("shoot", name))
    Path("shoot/clip.mov").touch()
    result = run("--json", "--write")
    assert [Path(row["photo"]).name for row in rows(result)] == ["0.jpg", "1.jpg", "2.jpg", "5.NEF"]
    assert "Passed over (a video): shoot/clip.mov" in result.stderr
    assert sorted(path.name for path in Path("shoot").glob("*.xmp")) == ["0.xmp", "5.xmp"]


@needs_exiftool
def test_an_empty_flag_keeps_out_what_the_file_and_the_config_say(model):
    tagged(Path("shoot/0.jpg"), "-XMP-dc:Description=waving", "-XMP-iptcExt:PersonInImage=Bo Wu", "-Credit=AP")
    Path("mine/config.toml").write_text("credit = 'Jo Ng'")
    assert run().stdout.splitlines()[:2] == ["shoot/0.jpg\tBo Wu waving AP #1", "shoot/1.jpg\tJo Ng #2"]
    assert run("--note", "", "--person", "", "--credit", "").stdout.split()[1::2] == ["#4", "#5", "#6"]
    Path("day.csv").write_text("image,body,note\nshoot/1.jpg,A dog runs.,Waving. Do not name him.\n")
    CliRunner().invoke(app, ["caption", "day.csv", "--note", ""])
    assert (model.asked[-1].note, model.asked[-1].instructions) == ("", "Do not name him.")


@needs_exiftool
def test_one_person_flag_does_not_rename_the_people_of_many_photos(model):
    tagged(Path("shoot/0.jpg"), "-XMP-iptcExt:PersonInImage=Bo Wu")
    run("--person", "Ann Lee")
    run("--person", "Ann Lee", photos=["shoot/0.jpg"])
    assert [facts.people[0] for facts in model.asked] == ["Bo Wu", "Ann Lee", "Ann Lee", "Ann Lee"]
    assert "--person was not used" in model.asked[0].warnings[0]


@needs_exiftool
def test_an_unknown_code_fails_its_photo_wherever_it_comes_from(model):
    tagged(Path("shoot/0.jpg"), "-XMP-dc:Description=h23 shoots")
    tagged(Path("shoot/1.jpg"), "-XMP-iptcExt:PersonInImage=h99")
    result = run("--roster", "team.txt")
    assert result.stdout == "shoot/0.jpg\tAnn Lee shoots #1\nshoot/2.jpg\t#2\n" and result.exit_code == 1
    assert "Failed: shoot/1.jpg: the roster has no code h99" in result.stderr
    assert "no code h98" in str(run("--roster", "team.txt", "--person", "h98").exception) and len(model.asked) == 2


SERVER, OTHER = "http://127.0.0.1:9/v1", "http://127.0.0.1:8/v1"


@pytest.mark.parametrize(
    ("flags", "loaded"),
    [
        ([], ("large", SERVER)),
        (["--model", "maker/larger"], ("maker/larger", SERVER)),
        (["--endpoint", OTHER], ("large", OTHER)),
        (["--endpoint", ""], (None, None)),
        (["--model", "ready"], (None, None)),
        (["--model", "hf:maker/small"], ("hf:maker/small", None)),
        (["--model", "shoot/misspelt"], ("shoot/misspelt", None)),
    ],
)
def test_flags_beat_the_config_and_a_local_model_sends_nothing_to_its_server(model, flags, loaded):
    Path("mine/config.toml").write_text(f"endpoint = '{SERVER}'\nmodel = 'large'")
    run(*flags, photos=["shoot/0.jpg"])
    assert model.loads == [loaded]


def test_the_config_makes_the_daily_command_short(model):
    Path("team.txt").rename("mine/team.txt")
    Path("mine/house.txt").write_text("{scene}!")
    lines = ["\ufeffstyle = 'house.txt'", "roster = 'team.txt'", "language = 'fr'", "examples = ['Zoë waves.']"]
    Path("mine/config.toml").write_text("\r\n".join(lines), encoding="utf-8")
    run("--person", "h23")
    assert model.options == {"style": "{scene}!", "language": "fr", "examples": ("Zoë waves.",)}
    assert model.asked[0].roles == (("Ann Lee", "Dayton guard No. 23"),)
    run("--style", "Wire", "--language", "de")
    assert (model.options["style"], model.options["language"]) == ("wire", "de")
    assert 'language = "fr"' in CliRunner().invoke(app, ["config"]).stdout


def test_no_config_is_read_from_the_working_folder_or_beside_photos(model, monkeypatch, tmp_path):
    monkeypatch.delenv("NEWSCAP_CONFIG")
    monkeypatch.setattr("platformdirs.user_config_path", lambda name: tmp_path / "none")
    for place in ("config.toml", "newscap.toml", "shoot/config.toml"):
        Path(place).write_text(f"endpoint = '{SERVER}'\nmodel = 'large'")
    run()
    assert model.loads == [(None, None)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stile = 'wire'", "did you mean style?"),
        ("style: wire", "line 1"),
        ("style = 'wier'", "did you mean wire?"),
        ("examples = 'One.'", "valid list"),
        ("endpoint = 'http://me:secret@127.0.0.1:9'", "no password"),
    ],
)
def test_a_bad_config_is_refused_by_its_name(model, text, message):
    Path("mine/config.toml").write_text(text)
    error = str(run().exception)
    assert "config.toml" in error and message in error and "secret" not in error and not model.loads


@needs_exiftool
def test_one_person_flag_does_not_rename_someone_whom_a_description_names(model):
    tagged(Path("shoot/0.jpg"), "-XMP:Description=Bo Wu is led from the court by police.")
    tagged(Path("shoot/1.jpg"), "-XMP:Description=Ann Lee waves in Dayton. (AP Photo/John Smith)", seed=1)
    run("--person", "h23", "--roster", "team.txt")
    assert [facts.people for facts in model.asked] == [(), ("Ann Lee",), ("Ann Lee",)]
    assert "--person was not used" in model.asked[0].warnings[0]


@needs_exiftool
@pytest.mark.parametrize("flags", [[], ["--note", "waving"]])
def test_the_default_credit_does_not_replace_the_one_in_a_description(model, flags):
    Path("mine/config.toml").write_text("credit = 'Elm Post'")
    tagged(Path("shoot/0.jpg"), "-XMP:Description=A woman waves. (AP Photo/Bo Wu)")
    run(*flags)
    assert [facts.credit for facts in model.asked] == ["", "Elm Post", "Elm Post"]


@needs_exiftool
def test_alt_text_is_written_whatever_contradicts_a_caption_that_is_not(model):
    model.answers[1] = {"claims": [Claim("Marsch", "name", "contradicted", "The story spells it Marsh.", "")]}
    assert run("--write", "--only", "alt-text").exit_code == 0
    tags = all_tags("shoot/0.jpg")
    assert tags["XMP-iptcCore:AltTextAccessibility"] == "A view." and "XMP-dc:Description" not in tags
