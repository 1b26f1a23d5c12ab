"""A downloaded or approved photo holds what the page showed, and nothing that the editor took away."""

import io
from dataclasses import replace

import pytest
from PIL import Image, ImageCms

from pipeline.core.story import Facts
from pipeline.desk.embedding.developing import with_develop_settings
from pipeline.desk.embedding.exporting import NeedsSidecarError, for_corpus, for_download, sidecar_for_download
from pipeline.desk.embedding.writing import Wording
from pipeline.desk.intake import read_upload
from tests.corpora import noise
from tests.photo_files import all_tags, needs_exiftool, raw_file, retagged, signed, tagged, with_segments, xmp

pytestmark = needs_exiftool

WORDING = Wording("Two people wave in Malmö.", "", is_reviewed=True)
FULL = [
    *("-XMP:Description=secret note", "-XMP:Description-de=secret Notiz", "-IPTC:Caption-Abstract=secret note"),
    *("-EXIF:ImageDescription=secret note", "-EXIF:UserComment=secret remark", "-XPComment=secret remark"),
    *("-AltTextAccessibility=secret alt", "-XMP:Instructions=secret order", "-IPTC:SpecialInstructions=secret order"),
    "-RegionInfo={RegionList=[{Name=Tam Orlo,Type=Face,Area={X=.2,Y=.2}},{Name=Ann Lee,Type=Face,Area={X=.8,Y=.2}}]}",
    *("-PersonInImage=Tam Orlo", "-XMP:Subject=Orlo", "-XMP:Subject=ferry", "-IPTC:Keywords=tam orlo"),
    *("-XMP:Headline=Orlo sails", "-XMP:City=Kelmouth", "-IPTC:City=Kelmouth", "-XMP:Country=Norway"),
    *("-LocationCreated={Sublocation=secret house,GPSLatitude=59}", "-GPSLatitude=59", "-XMP:GPSLongitude=10"),
    *("-XMP:Creator=Oda Fenn", "-IPTC:By-line=Oda Fenn", "-Artist=Oda Fenn", "-XMP:Credit=Kestrel"),
    *("-Copyright=(c) Oda Fenn", "-DateTimeOriginal=2019:05:04 10:00:00", "-IPTC:DateCreated=2019:05:04"),
    *("-XMP-newscap:CaptionHistory=secret history", "-EXIF:Model=X1", "-Orientation#=3", "-XMP:Rating=4"),
    "-XMP-plus:DataMining#=http://ns.useplus.org/ldf/vocab/DMI-PROHIBITED",
]
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    return tagged(tmp_path_factory.mktemp("full") / "a.jpg", *FULL).read_bytes()


@pytest.fixture
def tags(tmp_path):
    def read(content, *options):
        (tmp_path / "download").write_bytes(content)
        return all_tags(tmp_path / "download", *options)

    return read


@pytest.mark.parametrize("ending", ["jpg", "png", "tif", "webp"])
def test_nothing_that_was_cleared_survives(tmp_path, tags, ending):
    photo = tmp_path / f"a.{ending}"
    noise(0).save(photo, icc_profile=PROFILE)
    retagged(photo, *FULL, "-Comment=secret comment", f"-XMP-dc:Relation={'secret note ' * 7000}")  # in extended XMP
    if ending == "jpg":
        with_segments(photo, b"XMP\0" + xmp("<other:Who>Tam Orlo</other:Who>"))
        photo.write_bytes(photo.read_bytes() + b"secret trailer")
    content = for_download(photo.read_bytes(), WORDING, Facts())
    everything = f"{tags(content)} {content.replace(bytes(1), b'')}".lower()
    assert [
        word
        for word in ("secret", "orlo", "ann lee", "kelmouth", "fenn", "kestrel", "2019", "gps")
        if word in everything
    ] == []
    found = read_upload(content)
    assert found.facts == Facts(note=WORDING.caption, from_metadata=frozenset({"note"}))
    assert (found.keywords, found.forbids_training, tags(content)["IFD0:Model"]) == (("ferry",), True, "X1")
    before, after = Image.open(photo), Image.open(io.BytesIO(content))
    assert (after.getexif()[274], after.info["icc_profile"], after.tobytes()) == (3, PROFILE, before.tobytes())


def test_facts_that_stand_keep_their_fields_and_gps_is_kept_if_asked_for(full, tags):
    shown = read_upload(full).facts
    content = for_download(full, WORDING._replace(alt_text="A quay."), shown, keep_gps=True)
    found, kept = read_upload(content), tags(content)
    assert (found.facts, found.alt_text, found.has_gps) == (replace(shown, note=WORDING.caption), "A quay.", True)
    for name in ("XMP-mwg-rs:RegionInfo", "IPTC:City", "IFD0:Artist", "IFD0:Copyright", "XMP-photoshop:Headline"):
        assert kept[name] == tags(full)[name]
    assert b"secret house" not in content and not read_upload(for_download(full, WORDING, shown)).has_gps


@pytest.mark.parametrize(
    ("change", "gone"),
    [
        ({"people": ("Ann Lee",)}, b"Orlo"),
        ({"people": ("Tam Orlo", "Ann Lee")}, b"RegionList"),
        ({"place": "Norway"}, b"Kelmouth"),
        ({"place": "The old harbour of Västerås, in Sweden"}, b"Kelmouth"),
        ({"credit": "Bo Wu/Elm Post"}, b"Kestrel"),
        ({"date": "2024-06"}, b"2019"),
        ({"instructions": "Embargo until noon"}, b"secret order"),
    ],
    ids=str,
)
def test_a_corrected_fact_replaces_the_old_one(full, change, gone):
    content = for_download(full, WORDING, replace(read_upload(full).facts, **change))
    assert {name: getattr(read_upload(content).facts, name) for name in change} == change and gone not in content


@pytest.mark.parametrize(
    ("typed", "stored"), [("May 3, 2024", "2024-05-03"), ("1/2/2024", "2024"), ("last spring", "")]
)
def test_a_typed_date_is_stored_as_far_as_it_is_certain(full, typed, stored):
    assert read_upload(for_download(full, WORDING, Facts(date=typed))).facts.date == stored


def test_a_sidecars_facts_go_into_the_photo(full):
    beside = xmp("<photoshop:City>Bern</photoshop:City><photoshop:Headline>A bridge</photoshop:Headline>")
    content = for_download(full, WORDING, read_upload(full, beside).facts, sidecar=beside)
    assert (read_upload(content).facts.place, read_upload(content).headline) == ("Bern", "A bridge")
    assert b"Kelmouth" not in content


def test_an_unreviewed_caption_stays_a_draft_and_old_iim_keeps_its_bytes(tmp_path, tags):
    mac = ["-charset", "iptc=MacRoman"]
    original = tagged(tmp_path / "a.jpg", *mac, "-IPTC:By-line=Jürgen Köhlau").read_bytes()
    content = for_download(original, WORDING._replace(is_reviewed=False), read_upload(original).facts)
    found = read_upload(content)
    assert (found.caption, found.facts.note, tags(content, *mac)["IPTC:By-line"]) == (
        WORDING.caption,
        "",
        "Jürgen Köhlau",
    )


@pytest.mark.parametrize("kind", ["raw", "bmp", "signed"])
def test_a_photo_that_cannot_take_a_caption_gets_a_sidecar_and_can_still_be_approved(tmp_path, kind):
    makers = {"raw": raw_file, "bmp": tagged, "signed": lambda path: signed(tagged(path))}
    content = makers[kind](tmp_path / ("a.bmp" if kind == "bmp" else "a.jpg")).read_bytes()
    with pytest.raises(NeedsSidecarError):
        for_download(content, WORDING, Facts())
    found = read_upload(content, sidecar_for_download(content, WORDING, Facts(place="Bern")))
    assert (found.caption, found.facts.place) == (WORDING.caption, "Bern")
    approved = for_corpus(content, WORDING, Facts())
    assert Image.open(io.BytesIO(approved)).size == noise(0).size and b"c2pa" not in approved


def test_a_sidecar_gets_the_facts_that_its_photo_holds_in_exif_or_iim(tmp_path):
    content = tagged(tmp_path / "a.jpg", "-IPTC:City=Bern", "-DateTimeOriginal=2019:05:04 10:00:00").read_bytes()
    found = read_upload(sidecar_for_download(content, WORDING, read_upload(content).facts)).facts
    assert (found.place, found.date) == ("Bern", "2019-05-04")


def test_a_persons_words_that_stand_unchanged_stay_theirs(tmp_path, tags):
    own = ["-XMP:Description=Mine.", "-CaptionWriter=Jo Ng", "-AltTextAccessibility=A quay."]
    content = for_download(tagged(tmp_path / "a.jpg", *own).read_bytes(), Wording("Mine.", "A quay."), Facts())
    assert b"newscap" not in content and tags(content)["IPTC:Writer-Editor"] == "Jo Ng"
    typed = for_download(content, Wording("Typed anew.", "A pier.", is_by_hand=True), Facts())
    assert b"newscap" not in typed and read_upload(typed).facts.note == "Typed anew."


def test_no_free_text_goes_out_with_a_photo_whose_order_forbids_naming(tmp_path):
    texts = ["-XMP:Description=Tam Orlo, 12, plays. DO NOT NAME", "-XMP:Instructions=NO SALES. Tam left early."]
    texts += [f"-{tag}=Tam Orlo" for tag in ("XMP:Subject", "Keywords", "XMP:Title", "ObjectName", "XMP:Headline")]
    content = tagged(tmp_path / "a.jpg", *texts, "-XMP:City=Bern", "-XMP:Rights=Elm Post").read_bytes()
    shown = read_upload(content).facts
    download, beside, approved = (
        make(content, WORDING, shown) for make in (for_download, sidecar_for_download, for_corpus)
    )
    for sent in (download, beside, approved):
        assert b"Tam" not in sent and b"Orlo" not in sent and b"Bern" in sent and b"Elm Post" in sent
    assert read_upload(download).facts.instructions == "NO SALES. Do not name."


@pytest.mark.parametrize(
    ("shown", "sent"),
    [
        (
            "EMBARGOED until Friday. NO SALES, tel 555-0199. Check with her mother.",
            "EMBARGOED until Friday. NO SALES, [contact detail].",
        ),
        ("EMBARGOED until Monday. Check with her mother.", "EMBARGOED until Monday."),
        ("", ""),
    ],
)
def test_special_instructions_go_out_without_contacts_or_the_descriptions_asides(tmp_path, shown, sent):
    own = [
        "-XMP:Instructions=EMBARGOED until Friday. NO SALES, tel 555-0199",
        "-XMP:Description=A quay. Check with her mother.",
    ]
    content = for_download(tagged(tmp_path / "a.jpg", *own).read_bytes(), WORDING, Facts(instructions=shown))
    assert read_upload(content).facts.instructions == sent


def test_a_raws_new_sidecar_has_its_develop_settings_and_no_cleared_fact(tmp_path, tags):
    history = '<dt:history><rdf:Seq><rdf:li dt:operation="exposure" dt:novel="7"/></rdf:Seq></dt:history>'
    original = xmp(f"<photoshop:City>Bern</photoshop:City>{history}").replace(
        b" xmlns:dc=",
        b' xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/" crs:Exposure2012="+0.35"'
        b' xmlns:dt="http://darktable.sf.net/" xmlns:dc=',
    )
    raw = raw_file(tmp_path / "a.NEF").read_bytes()
    new = with_develop_settings(sidecar_for_download(raw, WORDING, Facts(), sidecar=original), original)
    assert b'crs:Exposure2012="+0.35"' in new and history.encode() in new and b"Bern" not in new
    assert tags(new)["XMP-dc:Description"] == WORDING.caption and "XMP-crs:Exposure2012" in tags(new)


def test_an_approved_animation_loses_its_metadata_too(tmp_path):
    noise(0).save(tmp_path / "a.png", save_all=True, append_images=[noise(1)])
    content = retagged(tmp_path / "a.png", "-XMP:City=Kelmouth").read_bytes()
    assert b"Kelmouth" not in for_corpus(content, WORDING, Facts())
