"""What a corpus never holds: a photo whose owner forbids training, and what a note says to the desk alone."""

import json

import pytest

from pipeline.core.records import CORPUS
from pipeline.reading.corpus.off_limits import BANNED, NOT_TO_BE_NAMED, REPEATS_INSTRUCTION
from tests.corpora import article, built, ingested, jpeg, rows
from tests.photo_files import needs_exiftool, tagged, with_segments
from tests.test_desk_corpora import FEATURED, UPLOADS, articles, attachment, export, figure, item

BAN = (
    b'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description'
    b' xmlns:plus="http://ns.useplus.org/ldf/xmp/1.0/"'
    b' plus:DataMining="http://ns.useplus.org/ldf/vocab/DMI-PROHIBITED-AIMLTRAINING"/></rdf:RDF>'
)
NAMES = ["free.jpg", "inside.jpg", "beside.jpg", "shared.jpg", "shared.jpeg"]
MANIFESTS = {
    "a.csv": "body,image,caption\n" + "".join(f"Text.,{name},{name}\n" for name in NAMES),
    "a.jsonl": json.dumps(article(1, images=[{"file": name, "caption": name} for name in NAMES])),
    "a.xml": export(item(1, "Text." + "".join(figure(name, name) for name in NAMES))),
    "captioning_dataset.json": json.dumps({"a": {"article": "Text.", "images": dict(enumerate(NAMES[:3]))}}),
}


def with_ban(path):
    path.write_bytes(jpeg(1))
    with_segments(path, b"http://ns.adobe.com/xap/1.0/\0" + BAN)
    return path


def dropped(corpus, kind="photos"):
    return CORPUS.read(corpus / "corpus.json")["dropped"][kind]


@pytest.mark.parametrize("manifest", MANIFESTS)
def test_a_ban_holds_in_every_format_even_without_exiftool(tmp_path, monkeypatch, manifest):
    monkeypatch.setenv("PATH", "")
    source = tmp_path / "source"
    folder = source / UPLOADS.partition("wp-content/")[2] if manifest == "a.xml" else source
    folder.mkdir(parents=True)
    (source / manifest).write_text(MANIFESTS[manifest])
    names = ["a_0.jpg", "a_1.jpg", "a_2.jpg"] if manifest.startswith("captioning") else NAMES
    for name in names:
        (folder / name).write_bytes(jpeg(name))
    with_ban(folder / names[1])
    for sidecar in (f"{names[2]}.xmp", "shared.xmp"):
        (folder / sidecar).write_bytes(BAN)
    corpus = built(source, tmp_path, {"fetch": "none"})
    assert [photo["caption"] for photo in rows(corpus)[1]] == ["free.jpg"]
    assert dropped(corpus) == {BANNED: len(names) - 1}


def test_a_ban_holds_for_a_photo_that_is_fetched_and_is_no_failure(site, tmp_path):
    site.routes |= {"/free.jpg": jpeg(0), "/banned.jpg": with_ban(tmp_path / "b.jpg").read_bytes()}
    base = site.article("Elm").rpartition("/")[0]
    images = [{"url": f"{base}/{name}.jpg", "caption": name} for name in ("free", "banned")]
    images.append({"file": "gone.jpg", "url": f"{base}/free.jpg", "caption": "gone"})
    (tmp_path / "source").mkdir()
    (tmp_path / "source" / "gone.xmp").write_bytes(BAN)
    corpus = ingested(tmp_path, [article(1, images=images)], crawling={"max_failure_share": 0})
    assert ([photo["caption"] for photo in rows(corpus)[1]], dropped(corpus)) == (["free"], {BANNED: 2})


def test_a_note_is_stored_without_what_it_says_to_the_desk(tmp_path):
    images = [
        {"caption": "A crowd waits.", "note": "Long queue, cell 555-0199", "credit": "Li Wu li@elm.example"},
        {"caption": "A boy waits.", "note": "Minor: do not identify", "people": ["Tam Orlo"]},
        {"caption": "Tam Orlo waits.", "note": "Do not name Tam", "people": ["Tam Orlo"]},
        {"caption": "Tam Orlo dO NOT NAME, cell 555-0199.", "note": "Tam Orlo DO NOT NAME, cell 555-0199"},
    ]
    corpus = ingested(tmp_path, [article(1, images=[{"file": f"{n}.png", **each} for n, each in enumerate(images)])])
    assert [(photo["note"], photo["people"], photo["credit"]) for photo in rows(corpus)[1]] == [
        ("Long queue", [], "Li Wu"),
        ("", [], ""),
    ]
    assert dropped(corpus) == {NOT_TO_BE_NAMED: 1, REPEATS_INSTRUCTION: 1}


DESCRIPTIONS = ["Ann Lee waves. (AP Photo/Bo Wu) Do not crop. Her cell 555-0199", "Tam Orlo DO NOT NAME, cell 555-0199"]


@needs_exiftool
def test_a_description_is_a_reference_caption_without_what_it_says_to_the_desk(tmp_path):
    folder = tmp_path / "desk"
    for number, description in enumerate(DESCRIPTIONS):
        tagged(folder / f"{number}.jpg", f"-Description={description}", "-Keywords=tel 555-0142", seed=number)
    tagged(folder / "2.jpg", "-Description=Tam Orlo plays.", "-XMP:Instructions=Minor: do not identify", seed=2)
    corpus = built(folder, tmp_path)
    (story,), (photo,) = rows(corpus)
    assert (photo["caption"], photo["note"], story["body"]) == ("Ann Lee waves.", "", "0")
    assert dropped(corpus, "articles") == {NOT_TO_BE_NAMED: 2}


def test_so_is_the_description_that_wordpress_took_into_its_library(tmp_path):
    media = [attachment(10 + number, f"{number}.jpg", text) for number, text in enumerate(DESCRIPTIONS)]
    (tmp_path / "a.xml").write_text(export(item(1, "[gallery ids=11]", more=FEATURED.format(10)), *media))
    assert [photo.caption for photo in articles(tmp_path)[0].photos] == ["Ann Lee waves.", ""]
