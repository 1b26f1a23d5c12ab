"""Facts out of photo files, and captions into them, with ExifTool as the witness."""

import io
import signal
import subprocess
import sys

import pytest
from PIL import Image, ImageOps

from pipeline.core.errors import NewscapError
from pipeline.core.story import Facts
from pipeline.desk.embedding.writing import Wording, restore_caption, write_caption
from pipeline.desk.intake import PhotoWithKnownFacts, read_facts
from pipeline.reading.metadata import history
from pipeline.reading.metadata.exiftool import Tags
from pipeline.reading.metadata.faces import ORDER_TURNED, ORDER_UNKNOWN
from pipeline.reading.metadata.file_facts import MADE_BY_AI, metadata_from
from tests.photo_files import all_tags, exiftool, needs_exiftool, tagged

pytestmark = needs_exiftool

WORDING = Wording('Lech Wałęsa & Zoë say "<hi>" in 東京, for $5 @ 50% \\n -x.', "Zoë waves.")
CAMERA = [
    *("-XMP:Description=zoe at the bridge", "-XMP:Description-de=Zoë an der Brücke", "-XMP:PersonInImage=Zoë Ng"),
    *("-XMP:City=Malmö", "-XMP:Country=Sweden", "-XMP:Creator=Bo Wu", "-XMP:Credit=Elm Post"),
    *("-EXIF:DateTimeOriginal=2024:05:01 23:30:00", "-EXIF:Model=X1", "-EXIF:ImageDescription=zoe at the bridge"),
]
FACTS = {"people": ("Zoë Ng",), "place": "Malmö, Sweden", "date": "2024-05-01", "credit": "Bo Wu/Elm Post"}


def write(photo, wording=WORDING, inside=True, beside=False):
    return write_caption(photo, wording, inside=inside, beside=beside)


def test_facts_come_from_a_path_bytes_or_a_file_and_given_ones_win(tmp_path):
    photo = tagged(tmp_path / "-a b%d.jpg", *CAMERA)
    expected = Facts(**FACTS, note="zoe at the bridge", from_metadata=frozenset([*FACTS, "note"]))
    for form in (photo, photo.read_bytes(), io.BytesIO(photo.read_bytes())):
        assert read_facts(form, Facts()) == expected
    mixed = read_facts(photo, Facts(people=("Ruth Okafor",)))
    assert (mixed.people, mixed.place) == (("Ruth Okafor",), "Malmö, Sweden")
    assert mixed.from_metadata == expected.from_metadata - {"people"}
    assert read_facts(PhotoWithKnownFacts(photo.read_bytes()), Facts()) == Facts()


def test_without_exiftool_the_given_facts_stand_with_a_warning(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    facts = read_facts(tagged(tmp_path / "a.jpg"), Facts(place="Bern"))
    assert facts.place == "Bern" and "were not read: ExifTool is not installed" in facts.warnings[0]


@pytest.mark.parametrize("charset", ["Latin", "UTF8"])
def test_unmarked_iim_text_is_read_and_survives_a_write(tmp_path, charset):
    name = "Éléonore Désirée Bérénice Noël"  # it outgrows IIM's 32 bytes in UTF-8
    values = [f"-IPTC:By-line={name}", "-IPTC:City=Malmö", "-IPTC:Keywords=é", "-IPTC:Keywords=b"]
    photo = tagged(tmp_path / "a.jpg", "-m", "-charset", f"iptc={charset}", *values)
    assert read_facts(photo, Facts()).credit == name
    write(photo)
    tags = all_tags(photo)
    assert (tags["IPTC:By-line"], tags["IPTC:City"], tags["IPTC:Keywords"]) == (name, "Malmö", ["é", "b"])


REGIONS = [
    "-RegionInfo={RegionList=[{Name=Right,Type=Face,Area={X=.8,Y=.2}},{Name=Rex,Type=Pet,Area={X=.5,Y=.5}},"
    "{Type=Face,Area={X=.9,Y=.9}},{Name=Left,Type=Face,Area={X=.2,Y=.1}}]}",
    "-RegionInfoMP={Regions=[{PersonDisplayName=Right,Rectangle=.7|, .1|, .1|, .1},"
    "{PersonDisplayName=Left,Rectangle=.1|, .1|, .1|, .1}]}",
    "-ImageRegion=[{XMP-iptcExt:PersonInImage=[Right],RegionBoundary={RbX=.7,RbY=.1,RbW=.1,RbH=.1}},"
    "{Name=Crop,RegionBoundary={RbX=0,RbY=0}},"
    "{XMP-iptcExt:PersonInImage=[Left],RegionBoundary={RbVertices=[{RbX=.1,RbY=.1},{RbX=.2,RbY=.2}]}}]",
]


@pytest.mark.parametrize("regions", REGIONS, ids=["mwg", "microsoft", "iptc"])
def test_named_faces_are_read_from_left_to_right(tmp_path, regions):
    facts = read_facts(tagged(tmp_path / "a.jpg", regions), Facts())
    assert (facts.people, facts.warnings) == (("Left", "Right"), ())


@pytest.mark.parametrize("orientation", range(2, 9))
def test_faces_are_ordered_in_the_picture_as_it_is_seen(orientation):
    stored = Image.new("L", (2, 2))
    stored.putdata([1, 0, 0, 2])
    stored.getexif()[0x0112] = orientation
    seen = ImageOps.exif_transpose(stored)
    expected = tuple(str(max(seen.getpixel((x, y)) for y in (0, 1))) for x in (0, 1))
    regions = [{"Name": "1", "Area": {"X": 0.2, "Y": 0.2}}, {"Name": "2", "Area": {"X": 0.8, "Y": 0.8}}]
    tags = Tags({"XMP-mwg-rs:RegionInfo": {"RegionList": regions}, "IFD0:Orientation": orientation})
    assert (metadata_from(tags).facts.people, metadata_from(tags).facts.warnings) == (expected, (ORDER_TURNED,))


def test_doubts_are_passed_on_and_a_cameras_defaults_are_no_facts():
    values = {
        "XMP-iptcExt:PersonInImage": ["Ann Lee", "Bo Wu"],
        "XMP-iptcExt:DigitalSourceType": "http://cv.iptc.org/newscodes/digitalsourcetype/trainedAlgorithmicMedia",
        "IFD0:ImageDescription": "OLYMPUS DIGITAL CAMERA   ",
        "ExifIFD:DateTimeOriginal": "0000:00:00 00:00:00",
    }
    facts = metadata_from(Tags(values)).facts
    assert (facts.warnings, facts.from_metadata) == ((ORDER_UNKNOWN, MADE_BY_AI), {"people"})


@pytest.mark.parametrize("ending", ["jpg", "png", "tif", "webp"])
def test_a_write_changes_the_caption_alone_and_can_be_undone(tmp_path, ending):
    photo = tagged(tmp_path / f"a.{ending}", *CAMERA)
    photo.chmod(0o640)
    before, pixels = all_tags(photo), Image.open(photo).tobytes()
    write(photo)
    after = all_tags(photo)
    expected = dict.fromkeys(["XMP-dc:Description", "IFD0:ImageDescription"], WORDING.caption)
    expected |= {"XMP-iptcCore:AltTextAccessibility": "Zoë waves.", "XMP-photoshop:CaptionWriter": "newscap (AI)"}
    if ending != "webp":  # which has no place for IIM
        expected |= {"IPTC:Caption-Abstract": WORDING.caption, "IPTC:Writer-Editor": "newscap (AI)"}
    assert {name: after.get(name) for name in [*before, *expected]} == before | expected
    assert (Image.open(photo).tobytes(), photo.stat().st_mode & 0o777) == (pixels, 0o640)
    assert read_facts(photo, Facts()).note == "zoe at the bridge"  # and not the model's own words

    assert restore_caption(photo) == "zoe at the bridge"
    restored = all_tags(photo)
    assert {name: restored.get(name) for name in [*expected, *before]} == dict.fromkeys(expected) | before
    assert list(tmp_path.iterdir()) == [photo]


def test_writes_are_undone_in_turn_and_the_original_outlasts_them(tmp_path, monkeypatch):
    monkeypatch.setattr(history, "MOST_STEPS", 2)
    photo = tagged(tmp_path / "a.jpg", "-IPTC:Caption-Abstract=Original")
    for caption in ("One", "Two", "Three"):
        write(photo, Wording(caption, ""))
    assert read_facts(photo, Facts()).note == "Original"
    assert [restore_caption(photo), restore_caption(photo)] == ["Two", "Original"]
    with pytest.raises(NewscapError, match="no caption that newscap wrote"):
        restore_caption(photo)


def test_a_sidecar_leaves_the_photo_alone_and_is_never_left_stale(tmp_path):
    photo = tagged(tmp_path / "a.jpg", *CAMERA)
    content, sidecar = photo.read_bytes(), tmp_path / "a.xmp"
    assert write(photo, inside=False, beside=True) == [sidecar] and photo.read_bytes() == content
    exiftool("-overwrite_original", "-PersonInImage=Ruth Okafor", sidecar)
    facts = read_facts(photo, Facts())
    assert (facts.people, facts.place, facts.note) == (("Ruth Okafor",), "Malmö, Sweden", "zoe at the bridge")
    assert write(photo, Wording("New", "")) == [photo, sidecar]
    assert all_tags(sidecar)["XMP-dc:Description"] == "New"

    other = tagged(tmp_path / "a.png")
    facts = read_facts(other, Facts())
    assert not facts.people and "two photos have that name" in facts.warnings[0]
    assert write(other, inside=False, beside=True) == [tmp_path / "a.png.xmp"]


def test_what_would_lose_something_is_refused(tmp_path):
    photo = tagged(tmp_path / "a.jpg")
    write(photo)
    exiftool("-overwrite_original", "-XMP:Description=An editor's", photo)
    with pytest.raises(NewscapError, match="another program has changed"):
        restore_caption(photo)
    with pytest.raises(NewscapError, match="2,000 bytes"):
        write(photo, Wording("é" * 1001, ""))
    with pytest.raises(NewscapError, match="cannot be put into a BMP file"):
        write(tagged(tmp_path / "b.bmp"))
    photo.chmod(0o444)
    with pytest.raises(NewscapError, match="left as it was: it is read-only"):
        write(photo)


@pytest.mark.skipif(sys.platform == "win32", reason="no limits on a process's files")
@pytest.mark.parametrize("fate", ["SIG_IGN", "SIG_DFL"], ids=["no room", "killed"])
def test_a_write_that_is_cut_short_leaves_the_photo_whole(tmp_path, fate):
    """Past a limit on its files' size, a process gets an error as from a full disk, or is killed in mid-write."""
    photo = tagged(tmp_path / "a.jpg")
    content = photo.read_bytes()
    script = f"""
import pathlib, resource, signal, sys
from pipeline.desk.embedding.writing import Wording, write_caption
signal.signal(signal.SIGXFSZ, signal.{fate})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
write_caption(pathlib.Path(sys.argv[1]), Wording("New", ""), inside=True, beside=False)
"""
    result = subprocess.run([sys.executable, "-c", script, photo], capture_output=True, text=True)
    assert result.returncode == -signal.SIGXFSZ if fate == "SIG_DFL" else "left as it was" in result.stderr
    assert photo.read_bytes() == content
    write(photo)
    assert list(tmp_path.iterdir()) == [photo]


@pytest.mark.parametrize(
    ("item", "people"), [("Ann Lee, Tom Ray", ("Ann Lee", "Tom Ray")), ("Lee, Ann", ("Lee, Ann",))]
)
def test_full_names_in_one_item_are_several_people_in_no_order(tmp_path, item, people):
    facts = read_facts(tagged(tmp_path / "a.jpg", f"-PersonInImage={item}"), Facts())
    assert (facts.people, ORDER_UNKNOWN in facts.warnings) == (people, len(people) > 1)


def test_restoring_reports_the_sidecars_caption(tmp_path):
    photo = tagged(tmp_path / "a.jpg")
    write(photo, Wording("The first.", ""), inside=False, beside=True)
    write(photo)
    assert restore_caption(photo) == "The first."
