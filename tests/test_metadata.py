"""Facts out of photo files, which ExifTool itself has tagged."""

import io
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from PIL import Image, ImageOps, PngImagePlugin

from pipeline.core.story import Facts
from pipeline.desk.intake import PhotoWithKnownFacts, read_facts, read_upload
from pipeline.reading.metadata.faces import ORDER_HAS_GAP, ORDER_TURNED, ORDER_UNKNOWN
from pipeline.reading.metadata.file_facts import MADE_BY_AI, metadata_from
from pipeline.reading.metadata.tags import Tags
from pipeline.reading.metadata.training_bans import forbids_training
from tests.corpora import noise
from tests.photo_files import needs_exiftool, raw_file, retagged, sidecar, tagged, with_segments, xmp
from tests.projects import ROOT

pytestmark = needs_exiftool

CAMERA = [
    *("-XMP:Description=zoe at the bridge", "-XMP:Description-de=Zoë an der Brücke", "-XMP:PersonInImage=Zoë Ng"),
    *("-XMP:City=Malmö", "-XMP:Country=Sweden", "-XMP:Creator=Bo Wu", "-XMP:Credit=Elm Post"),
    *("-EXIF:DateTimeOriginal=2024:05:01 23:30:00", "-EXIF:Model=X1", "-EXIF:ImageDescription=zoe at the bridge"),
]
FACTS = {"people": ("Zoë Ng",), "place": "Malmö, Sweden", "date": "2024-05-01", "credit": "Bo Wu/Elm Post"}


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


REGIONS = [
    "-RegionInfo={RegionList=[{Name=Right,Type=Face,Area={X=.8,Y=.2}},{Name=Rex,Type=Pet,Area={X=.5,Y=.5}},"
    "{Type=Focus,Area={X=.9,Y=.9}},{Name=Left,Type=Face,Area={X=.2,Y=.1}}]}",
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
    expected = tuple(("Al", "Bo")[max(seen.getpixel((x, y)) for y in (0, 1)) - 1] for x in (0, 1))
    regions = [{"Name": "Al", "Area": {"X": 0.2, "Y": 0.2}}, {"Name": "Bo", "Area": {"X": 0.8, "Y": 0.8}}]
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


@pytest.mark.parametrize(
    ("item", "people"), [("Ann Lee, Tom Ray", ("Ann Lee", "Tom Ray")), ("Lee, Ann", ("Lee, Ann",))]
)
def test_full_names_in_one_item_are_several_people_in_no_order(tmp_path, item, people):
    facts = read_facts(tagged(tmp_path / "a.jpg", f"-PersonInImage={item}"), Facts())
    assert (facts.people, ORDER_UNKNOWN in facts.warnings) == (people, len(people) > 1)


@pytest.mark.parametrize("name", ["", "Unknown", "unknown person", "Face 2", "?", "Unbekannt", "ffffffffffffffff"])
@pytest.mark.parametrize("named", [("Ann Lee",), ("Ann Lee", "Bo Wu")])
def test_a_face_with_no_name_is_no_person_and_breaks_the_order(name, named):
    faces = zip([name, *named], (0.5, 0.1, 0.9), strict=False)
    regions = [{"Name": each, "Type": "Face", "Area": {"X": x, "Y": 0.5}} for each, x in faces]
    facts = metadata_from(Tags({"XMP-mwg-rs:RegionInfo": {"RegionList": regions}})).facts
    assert (facts.people, facts.is_order_known, facts.warnings) == (named, False, (ORDER_HAS_GAP,))


def test_one_name_belongs_to_the_one_face_that_there_is():
    faces = {"RegionList": [{"Type": "Face", "Area": {"X": 0.5, "Y": 0.5}}]}
    facts = metadata_from(Tags({"XMP-mwg-rs:RegionInfo": faces, "XMP-iptcExt:PersonInImage": "Ann Lee"})).facts
    assert (facts.people, facts.is_order_known) == (("Ann Lee",), True)


DEFAULTS = (
    "KODAK Digital Still Camera|SAMSUNG CAMERA PICTURES|SAMSUNG CSC|SONY DSC|Digital StillCamera|Exif_JPEG_PICTURE|dav"
    "|<Samsung D70 / Samsung D75>|DCIM\\100GOPRO\\GOPR0001.JPG|IMG_0042.JPG|DSC01234|Created with GIMP|default|-"
    "|Processed with VSCO with a6 preset|LEAD Technologies Inc. V1.01|Acme Snap 9|Untitled-1|Minolta DSC"
)
OWN_WORDS = "ferry|ferry_launch|h23 a7|Sony boss|Made with love|Unknown man|Canon Smith|Ann Lee tests a digital camera"


@pytest.mark.parametrize("text", [*DEFAULTS.split("|"), *OWN_WORDS.split("|")])
def test_a_cameras_default_is_told_from_a_persons_words(text):
    tags = Tags({"IFD0:ImageDescription": text, "IFD0:Make": "ACME", "IFD0:Model": "Snap 9"})
    assert metadata_from(tags).facts.note == (text if text in OWN_WORDS.split("|") else "")


@pytest.mark.parametrize(
    ("creator", "line", "credit"),
    [
        ("Bo Wu/Elm Images", "Elm Images", "Bo Wu/Elm Images"),
        ("Bo Wu / ELM", "Elm via Oak Images", "Bo Wu/Elm via Oak Images"),
        ("Bo Wu for The Elm Post", "The Elm Post", "Bo Wu for The Elm Post"),
        ("Bo Wu", "Bo Wu/Elm Post", "Bo Wu/Elm Post"),
        ("Elm Post/Bo Wu", "Elm Post", "Bo Wu/Elm Post"),
        ("Al", "Alder Images", "Al/Alder Images"),
        ("Uncredited", "Elm Post", "Elm Post"),
        ("N/A", "-", ""),
        ("Bo Wu", "(Credit too long, see caption)", "Bo Wu"),
    ],
)
def test_a_credit_names_each_maker_once(creator, line, credit):
    assert metadata_from(Tags({"XMP-dc:Creator": creator, "IPTC:Credit": line})).facts.credit == credit


def test_a_credit_that_is_too_long_for_its_field_comes_from_the_caption():
    caption = "A ferry docks. (Bo Wu/Elm Valley Evening Post via AP)"
    tags = Tags({"IPTC:Credit": "(Credit too long, see caption)", "IPTC:Caption-Abstract": caption})
    assert metadata_from(tags).facts.credit == "Bo Wu/Elm Valley Evening Post via AP"


def test_a_poor_copy_in_iim_gives_way_to_xmp_and_a_later_edit_does_not(tmp_path):
    name, spot = "Maximiliane Oberhauser-Quintanilla", "Łódź Fabryczna"
    both = [f"-XMP:Creator={name}", f"-IPTC:By-line={name}", f"-XMP:Location={spot}", f"-IPTC:Sub-location={spot}"]
    photo = tagged(tmp_path / "a.jpg", *both, "-XMP:City=Elm Park", "-IPTC:City=Elm Park", "-IPTCDigest=new")
    retagged(photo, "-IPTC:City=Elm", "-IPTC:Province-State=--", "-IPTC:Country-PrimaryLocationName=n/a")
    facts = read_facts(photo, Facts())
    assert (facts.credit, facts.place, facts.warnings) == (name, f"{spot}, Elm", ())


@pytest.mark.parametrize(("charset", "is_doubted"), [("UTF8", False), ("Latin", True)])
def test_iim_text_in_an_unnamed_older_encoding_is_doubted(tmp_path, charset, is_doubted):
    facts = read_facts(tagged(tmp_path / "a.jpg", "-charset", f"iptc={charset}", "-IPTC:City=Malmö"), Facts())
    assert (facts.place, "check the letters of its place" in str(facts.warnings)) == ("Malmö", is_doubted)


@pytest.mark.parametrize(
    ("tag", "stored", "date"),
    [
        ("IPTC:DateCreated", "1987:06:00", "1987-06"),
        ("IPTC:DateCreated", "1987:00:05", "1987"),
        ("IPTC:DateCreated", "2024:13:45", ""),
        ("ExifIFD:DateTimeOriginal", "1980:01:01 00:03:10", ""),
    ],
)
def test_only_a_real_date_is_a_fact(tag, stored, date):
    assert metadata_from(Tags({tag: stored})).facts.date == date


def test_instructions_are_read_from_every_copy_and_outlast_the_note(tmp_path):
    photo = tagged(tmp_path / "a.jpg", "-IPTC:SpecialInstructions=EMBARGO", "-XMP:Description=Tam waves. DO NOT NAME")
    sidecar(tmp_path / "a.xmp", "-XMP:Instructions=Minor: do not identify", "-XMP:City=Bern")
    assert read_facts(photo, Facts()).instructions == "Minor: do not identify. EMBARGO"
    for given in (Facts(cleared=frozenset({"note", "place"})), Facts(note="A boy waves", place="Elm")):
        facts = read_facts(photo, given)
        assert (facts.note, facts.place) == (given.note, given.place)
        assert facts.instructions == "Minor: do not identify. EMBARGO. DO NOT NAME"
    retagged(tmp_path / "a.xmp", "-XMP:Description=A boy waves")
    assert read_facts(photo, Facts()).instructions.endswith("DO NOT NAME")


def test_a_raws_sidecar_gives_its_jpeg_no_facts_but_its_orders(tmp_path):
    raw, jpeg = raw_file(tmp_path / "a.NEF"), tagged(tmp_path / "a.jpg")
    sidecar(tmp_path / "a.xmp", "-XMP:Description=Tam waves. DO NOT NAME", "-XMP:City=Bern")
    assert read_facts(raw, Facts()).place == "Bern"
    assert read_facts(jpeg, Facts()) == Facts(instructions="DO NOT NAME")
    retagged(tmp_path / "a.xmp", "-XMP:SidecarForExtension=NEF")
    raw.unlink()
    assert read_facts(jpeg, Facts()) == Facts()


def test_an_upload_shows_its_alt_text_and_whether_it_has_gps(tmp_path):
    photo = tagged(tmp_path / "a.jpg", "-AltTextAccessibility=A quay.", "-GPSLatitude=5")
    found = read_upload(photo.read_bytes(), xmp("<photoshop:City>Bern</photoshop:City>"))
    assert (found.alt_text, found.has_gps, found.facts.place) == ("A quay.", True, "Bern")


BAN = xmp("<plus:DataMining>http://ns.useplus.org/ldf/vocab/DMI-PROHIBITED-AIMLTRAINING</plus:DataMining>")


@pytest.mark.parametrize("packet", [BAN, BAN.replace(b"PROHIBITED-AIMLTRAINING", b"ALLOWED")], ids=["ban", "allowed"])
def test_a_ban_on_training_is_found_wherever_it_lies_without_exiftool(tmp_path, monkeypatch, packet):
    monkeypatch.setenv("PATH", "")
    text = PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", packet, zip=True)
    noise(0).save(tmp_path / "packed.png", pnginfo=text)
    noise(0).save(tmp_path / "b.webp", xmp=packet)
    with_segments(tagged(tmp_path / "c.jpg"), b"XMP\0" + packet)
    (tmp_path / "shared.xmp").write_text(packet.decode(), encoding="utf-16")
    tagged(tmp_path / "shared.jpg"), tagged(tmp_path / "shared.png"), raw_file(tmp_path / "shared.NEF")
    answers = [forbids_training(photo) for photo in tmp_path.iterdir() if photo.suffix != ".xmp"]
    answers += [forbids_training((tmp_path / "c.jpg").read_bytes()), read_upload(b"\xff\xd8", packet).forbids_training]
    assert answers == [packet == BAN] * 8


def test_threads_share_one_exiftool_and_a_dead_one_is_replaced(tmp_path):
    names = ["a\nb.jpg", " #c .jpg", "東京.jpg", "-execute.jpg"] if os.name == "posix" else ["東京.jpg"]
    photos = [tagged(tmp_path / name, f"-XMP:City={number}th") for number, name in enumerate(names)]
    with ThreadPoolExecutor(4) as pool:
        places = list(pool.map(lambda photo: read_facts(photo, Facts()).place, photos * 3))
    assert places == [f"{number}th" for number in range(len(names))] * 3
    (process,) = (child for child in psutil.Process().children() if _is_exiftool(child))
    process.terminate()
    process.wait()
    assert read_facts(photos[0], Facts()).place == "0th"


def _is_exiftool(process):
    return process.status() != psutil.STATUS_ZOMBIE and "-stay_open" in process.cmdline()


@pytest.mark.skipif(sys.platform == "win32", reason="no SIGKILL")
def test_exiftool_and_its_copy_of_a_photo_do_not_outlive_a_kill(tmp_path):
    script = f"""
import os
from pipeline.reading.metadata.exiftool_process import exiftool
with exiftool() as tool:
    tool.photo.write_bytes(b"private")
    tool.run(["-ver"])
    os.kill(os.getpid(), {signal.SIGKILL})
"""
    result = subprocess.run([sys.executable, "-c", script], cwd=ROOT, env={**os.environ, "TMPDIR": str(tmp_path)})
    deadline = time.monotonic() + 20
    while list(tmp_path.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert (result.returncode, list(tmp_path.iterdir())) == (-signal.SIGKILL, [])


def test_the_orders_and_the_ban_of_a_raw_hold_for_its_jpeg(tmp_path):
    retagged(raw_file(tmp_path / "a.NEF"), "-m", "-XMP:Instructions=Minor: do not identify")
    assert read_facts(tagged(tmp_path / "a.jpg"), Facts()) == Facts(instructions="Minor: do not identify")
    ban = xmp("<plus:DataMining>http://ns.useplus.org/ldf/vocab/DMI-PROHIBITED</plus:DataMining>")
    for name, content in {"b.DNG": ban, "c.CR3": b"", "c.CR3.xmp": ban}.items():
        (tmp_path / name).write_bytes(content)
    assert [forbids_training(tagged(tmp_path / f"{stem}.jpg")) for stem in "abc"] == [False, True, True]
