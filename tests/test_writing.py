"""Captions into photo files and out again: nothing lost, nothing harmed and nothing leaked."""

import json
import os
import shutil
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from PIL import Image

from pipeline.core.errors import NewscapError
from pipeline.core.story import Facts
from pipeline.desk.embedding import replacing, writing
from pipeline.desk.embedding.restoring import restore_caption
from pipeline.desk.embedding.writing import Wording, check_write, write_caption
from pipeline.desk.intake import read_facts, read_upload
from tests.photo_files import all_tags, needs_exiftool, raw_file, retagged, sidecar, signed, tagged, with_segments, xmp
from tests.projects import ROOT

pytestmark = needs_exiftool

WORDING = Wording('Lech Wałęsa & Zoë say "<hi>" in 東京, for $5 @ 50% \\n -x.', "Zoë waves.")
CAMERA = [
    *("-XMP:Description=zoe at the bridge", "-XMP:Description-de=Zoë an der Brücke", "-XMP:PersonInImage=Zoë Ng"),
    *("-XMP:City=Malmö", "-EXIF:Model=X1", "-EXIF:ImageDescription=zoe at the bridge", "-GPSLatitude=5"),
]
CAPTION, ALT_TEXT, IIM_CAPTION = "XMP-dc:Description", "XMP-iptcCore:AltTextAccessibility", "IPTC:Caption-Abstract"
posix_only = pytest.mark.skipif(os.name != "posix", reason="owners, groups and limits")


@pytest.fixture(autouse=True)
def history(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home") / "history"
    monkeypatch.setenv("NEWSCAP_HISTORY", str(folder))
    return folder


@pytest.fixture
def photo(tmp_path):
    return tagged(tmp_path / "a.jpg")


def write(photo, wording=WORDING, inside=True, beside=False, **options):
    return write_caption(photo, wording, inside=inside, beside=beside, **options)


def note(photo):
    """As anyone reads it who has the file alone."""
    return read_upload(photo.read_bytes()).facts.note


@pytest.mark.parametrize("ending", ["jpg", "png", "tif", "webp"])
def test_a_write_changes_the_caption_alone_and_can_be_undone(tmp_path, ending):
    photo = tagged(tmp_path / f"a.{ending}", *CAMERA)
    photo.chmod(0o640)
    before, pixels = all_tags(photo), Image.open(photo).tobytes()
    write(photo, overwrite=True)
    after = all_tags(photo)
    expected = dict.fromkeys([CAPTION, "IFD0:ImageDescription"], WORDING.caption)
    expected |= {ALT_TEXT: "Zoë waves.", "XMP-photoshop:CaptionWriter": "newscap (AI)"}
    if ending != "webp":  # which has no place for IIM
        expected |= {IIM_CAPTION: WORDING.caption, "IPTC:Writer-Editor": "newscap (AI)"}
    assert {name: after.get(name) for name in [*before, *expected]} == before | expected
    assert (Image.open(photo).tobytes(), photo.stat().st_mode & 0o777) == (pixels, 0o640)
    assert b"zoe at the bridge" not in photo.read_bytes() and note(photo) == ""
    assert read_facts(photo, Facts()).note == "zoe at the bridge"  # from the history, and not the model's own words

    assert restore_caption(photo) == "zoe at the bridge"
    restored = all_tags(photo)
    assert {name: restored.get(name) for name in [*expected, *before]} == dict.fromkeys(expected) | before
    assert list(tmp_path.iterdir()) == [photo] and b"newscap" not in photo.read_bytes()


@pytest.mark.parametrize("tag", [CAPTION, f"{CAPTION}-fr", IIM_CAPTION, "IFD0:ImageDescription"])
@pytest.mark.parametrize("beside", [False, True])
def test_a_persons_caption_is_left_and_an_empty_field_is_filled(tmp_path, tag, beside):
    photo = tagged(tmp_path / "a.jpg", f"-{tag}=Mine")
    outcome = write(photo, inside=not beside, beside=beside)
    tags = all_tags(outcome.written[0])
    assert outcome.left == {"caption": "a person wrote it"} and tags[ALT_TEXT] == "Zoë waves."
    assert WORDING.caption not in tags.values() and "newscap (AI)" not in tags.values() and note(photo) == "Mine"


def test_defaults_and_drafts_are_replaced(tmp_path):
    photo = tagged(tmp_path / "a.jpg", "-EXIF:ImageDescription=OLYMPUS DIGITAL CAMERA", "-CaptionWriter=Jo Ng")
    write(photo, Wording("One", "Alt one"))
    assert check_write(photo, inside=True, beside=False) == {}
    write(photo)
    tags = all_tags(photo)
    assert (tags["IFD0:ImageDescription"], tags[ALT_TEXT]) == (WORDING.caption, "Zoë waves.")
    assert tags["IPTC:Writer-Editor"] == "Jo Ng; newscap (AI)" and write(photo).written == []
    write(photo, Wording("Approved", "Approved alt", is_reviewed=True, is_alt_text_reviewed=True))
    assert list(check_write(photo, inside=True, beside=False)) == ["caption", "alt-text"] and note(photo) == "Approved"


@pytest.mark.parametrize("tag", [CAPTION, IIM_CAPTION, "IFD0:ImageDescription", "XMP-photoshop:CaptionWriter"])
def test_a_later_edit_in_another_program_is_a_persons(photo, history, tag):
    write(photo, Wording("Draft", ""))
    content = retagged(photo, f"-{tag}=Edited").read_bytes()
    with pytest.raises(NewscapError, match="another program has changed its caption"):
        restore_caption(photo)
    shutil.rmtree(history)
    assert list(write(photo, Wording("Second", "")).left) == ["caption"] and photo.read_bytes() == content
    assert note(photo) == ("" if "Writer" in tag else "Edited")


def test_an_edited_alt_text_outlasts_a_write_and_a_restore(photo):
    write(photo)
    retagged(photo, f"-{ALT_TEXT}=Mine")
    assert list(write(photo, Wording("Second", "Second alt")).left) == ["alt-text"]
    assert [restore_caption(photo), restore_caption(photo)] == [WORDING.caption, ""]
    assert all_tags(photo)[ALT_TEXT] == "Mine"


@pytest.mark.parametrize(
    ("stripped", "left"), [("XMP-newscap", []), ("XMP-newscapMark", ["caption"]), ("XMP", ["caption"])]
)
def test_a_draft_is_never_a_note_whatever_is_stripped(photo, stripped, left):
    write(photo, Wording("Draft", ""))
    assert note(retagged(photo, f"-{stripped}:all=")) == ""
    assert list(write(photo, Wording("Second", "")).left) == left


@pytest.mark.parametrize(
    ("alt_text", "ending"),
    [("A ferry lies at a long stone quay. " * 9, "quay."), ("Dr. Lee and " * 30, "…"), ("東" * 300, "…")],
)
def test_alt_text_can_be_written_alone_and_keeps_within_its_limit(photo, alt_text, ending):
    write(photo, Wording("Caption", alt_text), fields=["alt-text"])
    tags = all_tags(photo)
    assert CAPTION not in tags and 200 < len(tags[ALT_TEXT]) <= 250 and tags[ALT_TEXT].endswith(ending)


@posix_only
def test_the_history_is_private_complete_and_follows_a_photo(tmp_path, photo, history):
    retagged(photo, f"-{CAPTION}=Original")
    write(photo, Wording("First", ""), overwrite=True)
    retagged(photo, f"-{CAPTION}=Edited", f"-{IIM_CAPTION}=Edited")
    for number in range(11):
        write(photo, Wording(f"Draft {number}", ""), overwrite=True)
    assert {stat.S_IMODE(path.stat().st_mode) for path in [history, *history.iterdir()]} == {0o700, 0o600}
    assert {json.loads(path.read_text())["version"] for path in history.iterdir()} == {1}
    copy, moved = Path(shutil.copy(photo, tmp_path / "copy.jpg")), photo.rename(tmp_path / "moved.jpg")
    assert [restore_caption(moved) for _ in range(11)][-2:] == ["Draft 0", "Edited"]
    with pytest.raises(NewscapError, match="Before that it was “Original”"):
        restore_caption(moved)
    assert restore_caption(copy) == "Draft 9"
    shutil.rmtree(history)
    with pytest.raises(NewscapError, match="last written by another user"):
        restore_caption(copy)


def test_nothing_is_replaced_that_cannot_be_kept(photo, history):
    history.write_text("a file in the folder's place")
    content = photo.read_bytes()
    with pytest.raises(NewscapError, match="cannot be kept in"):
        write(photo)
    assert photo.read_bytes() == content


def embedded_history(*steps):
    """As the release e12ed3b wrote it. Each step is a caption, whether it was reviewed, and the caption before."""
    rows = [
        {"when": str(number), "caption": caption, "is_reviewed": is_reviewed, "earlier_caption": earlier}
        | {"earlier_tags": {CAPTION: [earlier], "XMP-photoshop:CaptionWriter": [], "FileName": ["elsewhere"]}}
        for number, (caption, is_reviewed, earlier) in enumerate(steps)
    ]
    return f"-XMP-newscap:CaptionHistory={json.dumps({'version': 1, 'steps': rows})}"


@pytest.mark.parametrize("is_reviewed", [False, True])
def test_an_embedded_history_leaves_at_the_next_write_and_still_restores(photo, is_reviewed):
    secret = "DO NOT NAME, cell 555-0199"
    retagged(photo, f"-{CAPTION}=Old", embedded_history(("Old", is_reviewed, secret)))
    assert note(photo) == ("Old" if is_reviewed else secret)
    write(photo, Wording("New", ""))
    assert b"555-0199" not in photo.read_bytes() and b"CaptionHistory" not in photo.read_bytes()
    assert read_upload(photo.read_bytes()).facts.instructions == ("" if is_reviewed else "Do not name.")
    expected = [secret] if is_reviewed else ["Old", secret]
    assert [restore_caption(photo) for _ in expected] == expected and note(photo) == secret


def test_a_damaged_embedded_history_is_kept_apart_too(photo, history):
    write(retagged(photo, "-XMP-newscap:CaptionHistory={cut short"))
    assert b"cut short" not in photo.read_bytes() and any("cut short" in path.read_text() for path in history.iterdir())


def test_a_sidecar_leaves_the_photo_alone_and_is_never_left_stale(tmp_path):
    photo = tagged(tmp_path / "a.jpg", "-XMP:City=Malmö")
    content, beside = photo.read_bytes(), tmp_path / "a.xmp"
    assert write(photo, inside=False, beside=True).written == [beside] and photo.read_bytes() == content
    retagged(beside, "-PersonInImage=Ruth Okafor")
    facts = read_facts(photo, Facts())
    assert (facts.people, facts.place, facts.note) == (("Ruth Okafor",), "Malmö", "")
    assert write(photo, Wording("New", "")).written == [photo, beside]
    assert all_tags(beside)[CAPTION] == "New"
    assert restore_caption(photo) == WORDING.caption and CAPTION not in all_tags(photo)

    other = tagged(tmp_path / "a.png")
    facts = read_facts(other, Facts())
    assert not facts.people and "two photos have that name" in facts.warnings[0]
    assert write(other, inside=False, beside=True).written == [tmp_path / "a.png.xmp"]


def test_only_a_raws_sidecar_is_written_and_never_for_its_jpeg(tmp_path, photo):
    raw, beside = raw_file(tmp_path / "a.NEF"), sidecar(tmp_path / "a.xmp", "-XMP-crs:Exposure2012=0.5")
    untouched = raw.read_bytes(), beside.read_bytes()
    assert write(photo, beside=True, overwrite=True).written == [photo, tmp_path / "a.jpg.xmp"]
    assert beside.read_bytes() == untouched[1]
    assert write(raw).written == [beside] and raw.read_bytes() == untouched[0]
    assert (all_tags(beside)[CAPTION], all_tags(beside)["XMP-crs:Exposure2012"]) == (WORDING.caption, 0.5)
    assert restore_caption(raw) == ""


@pytest.mark.parametrize(("charset", "name"), [("MacRoman", "Jürgen Köhlau"), ("Cyrillic", "Юрий"), ("UTF8", "Zoë")])
@pytest.mark.parametrize("fields", [[IIM_CAPTION], [IIM_CAPTION, "IPTC:By-line"]], ids=len)
def test_unmarked_iim_text_keeps_its_bytes(tmp_path, charset, name, fields):
    as_written = ["-charset", f"iptc={charset}"]
    photo = tagged(tmp_path / "a.jpg", *as_written, *(f"-{field}={name}" for field in fields))
    for wording in (WORDING, Wording("Plain", "")):
        write(photo, wording, overwrite=True)
        tags = all_tags(photo, *as_written)
        fits = wording.caption.isascii() or charset == "UTF8" or len(fields) == 1
        assert (tags[CAPTION], tags.get(IIM_CAPTION)) == (wording.caption, wording.caption if fits else None)
        assert all(tags[field] == name for field in fields[1:])
        restore_caption(photo)
        assert [all_tags(photo, *as_written)[field] for field in fields] == [name] * len(fields)


HEADER = b"http://ns.adobe.com/xap/1.0/\0"


def described(text, more="", about=""):
    alternatives = f'<rdf:Alt><rdf:li xml:lang="x-default">{text}</rdf:li></rdf:Alt>'
    return xmp(f"<dc:description>{alternatives}</dc:description>{more}", about)


@pytest.mark.parametrize("header", [HEADER, b"XMP\0" + HEADER[4:], b""], ids=["standard", "agency", "none"])
@pytest.mark.parametrize("second", [[], [HEADER + described("Old two", about="uuid:1")]], ids=["one", "two"])
def test_odd_xmp_ends_with_one_caption_and_all_else(photo, history, header, second):
    more = "<photoshop:Credit>Elm</photoshop:Credit><other:Job>7b</other:Job>"
    with_segments(photo, header + described("Old one", more), *second)
    assert write(photo, Wording("New", "")).written == []
    write(photo, overwrite=True)
    tags = all_tags(photo)
    assert (tags[CAPTION], tags["XMP-photoshop:Credit"], tags["XMP-other:Job"]) == (WORDING.caption, "Elm", "7b")
    assert b"Old " not in photo.read_bytes() and "Old one" in next(history.iterdir()).read_text()


def test_what_would_harm_the_file_is_refused(tmp_path, photo):
    with pytest.raises(NewscapError, match="2,000 bytes"):
        write(photo, Wording("é" * 1001, ""))
    with pytest.raises(NewscapError, match="cannot be put into a BMP file: use --sidecar"):
        write(tagged(tmp_path / "b.bmp"))
    with pytest.raises(NewscapError, match=r"C2PA\) signature: use --sidecar"):
        write(signed(tagged(tmp_path / "c.jpg")), overwrite=True)
    assert write(tmp_path / "c.jpg", inside=False, beside=True).written == [tmp_path / "c.xmp"]
    (tmp_path / "a.xmp").write_text("Someone's notes")
    with pytest.raises(NewscapError, match=r"a\.xmp is left as it was: it is not XMP"):
        write(photo, beside=True)
    photo.chmod(0o444)
    with pytest.raises(NewscapError, match="left as it was: it is read-only"):
        check_write(photo, inside=True, beside=False)


@posix_only
@pytest.mark.parametrize(("mode", "sidecar_mode"), [(0o600, 0o600), (0o660, 0o660), (0o444, 0o644)])
def test_a_new_sidecar_is_as_private_as_its_photo(photo, mode, sidecar_mode):
    photo.chmod(mode)
    (beside,) = write(photo, inside=False, beside=True).written
    assert stat.S_IMODE(beside.stat().st_mode) == sidecar_mode


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only an administrator can hand out groups")
def test_a_colleagues_write_keeps_the_photo_in_its_group(photo, monkeypatch):
    def as_a_member_of_the_group(path, owner, group, chown=os.chown):
        if owner != -1 or group != 4000:
            raise PermissionError
        chown(path, owner, group)

    os.chown(photo, 4001, 4000)
    photo.chmod(0o660)
    chown = os.chown
    monkeypatch.setattr(os, "chown", as_a_member_of_the_group)
    written = write(photo, beside=True).written
    assert [(path.stat().st_gid, stat.S_IMODE(path.stat().st_mode)) for path in written] == [(4000, 0o660)] * 2
    chown(photo, 4001, 4002)
    with pytest.raises(NewscapError, match="would leave its group"):
        write(photo, Wording("New", ""))


def test_writes_at_the_same_time_take_turns(photo):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda caption: write(photo, Wording(caption, "")), "ABC"))
    assert sorted([all_tags(photo)[CAPTION], restore_caption(photo), restore_caption(photo)]) == list("ABC")


def test_another_programs_save_during_a_write_is_not_lost(photo, monkeypatch):
    def saved_meanwhile(*arguments, **options):
        retagged(photo, "-XMP:City=Bern")
        replacing.replace_file(*arguments, **options)

    monkeypatch.setattr(writing, "replace_file", saved_meanwhile)
    with pytest.raises(NewscapError, match="at the same moment"):
        write(photo)
    assert all_tags(photo)["XMP-photoshop:City"] == "Bern" and list(photo.parent.iterdir()) == [photo]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has files with no name")
@pytest.mark.parametrize(
    ("fate", "can_be_nameless"), [("SIG_IGN", False), ("SIG_DFL", False), ("SIG_DFL", True)], ids=str
)
def test_a_write_that_is_cut_short_leaves_the_photo_whole(tmp_path, photo, fate, can_be_nameless):
    """Past a limit on its files' size, a process gets an error as from a full disk, or is killed in mid-write."""
    content = photo.read_bytes()
    script = f"""
import os, pathlib, resource, signal, sys
from pipeline.desk.embedding.replacing import replace_file
os.O_TMPFILE *= {can_be_nameless}
signal.signal(signal.SIGXFSZ, signal.{fate})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
photo = pathlib.Path(sys.argv[1])
replace_file(photo, bytes(1000), was=photo.read_bytes(), photo=photo)
"""
    result = subprocess.run([sys.executable, "-c", script, photo], capture_output=True, text=True, cwd=ROOT)
    assert result.returncode == -signal.SIGXFSZ if fate == "SIG_DFL" else "File too large" in result.stderr
    left_behind = [(path.name[0], stat.S_IMODE(path.stat().st_mode)) for path in tmp_path.iterdir() if path != photo]
    assert photo.read_bytes() == content
    assert left_behind == ([(".", 0o600)] if fate == "SIG_DFL" and not can_be_nameless else [])
    write(photo)
    assert list(tmp_path.iterdir()) == [photo]


def test_a_persons_words_do_not_become_a_draft_by_being_written_again(photo):
    retagged(photo, f"-{CAPTION}=Mine.", f"-{ALT_TEXT}=A quay.")
    assert write(photo, Wording("Mine.", "A quay."), overwrite=True).written == []


def test_an_order_not_to_name_outlasts_the_description_that_held_it(tmp_path):
    described = "Boy plays. DO NOT NAME, cell 555-0199"
    photo = tagged(tmp_path / "a.jpg", f"-{CAPTION}={described}", "-IPTC:SpecialInstructions=NO SALES")
    write(photo, overwrite=True)
    assert read_upload(photo.read_bytes()).facts.instructions == "NO SALES. Do not name."
    assert restore_caption(photo) == described and read_upload(photo.read_bytes()).facts.instructions == "NO SALES"
    write(photo, overwrite=True)
    retagged(photo, "-XMP:Instructions=Embargo", "-IPTC:SpecialInstructions=Embargo")
    assert restore_caption(photo) == described and read_upload(photo.read_bytes()).facts.instructions == "Embargo"
