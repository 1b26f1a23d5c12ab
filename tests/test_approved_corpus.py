"""The corpus that the page's Approve keeps."""

import json
import zipfile

import pytest

from pipeline.core.errors import NewscapError
from pipeline.core.story import Facts, Story
from pipeline.desk.corrections import Corrections
from pipeline.desk.embedding.writing import Wording
from tests.corpora import jpeg
from tests.photo_files import needs_exiftool, tagged
from tests.projects import ROOT

pytestmark = needs_exiftool

STORY = Story("Bridge opens", "Mayor Helen Marsh opened the new bridge in Elmford on Monday.")


def articles(folder):
    found = [json.loads(line) for line in (folder / "approved.jsonl").read_text().splitlines()]
    files = {image["file"] for article in found for image in article["images"]}
    assert files == {f"photos/{path.name}" for path in (folder / "photos").iterdir()}
    return found


def captions(folder):
    return [[image["caption"] for image in article["images"]] for article in articles(folder)]


def test_approving_again_replaces_a_caption_and_keeps_the_answer_out_of_the_note(tmp_path):
    facts = Facts(credit="Bo Wu", note="Ann waves")
    for seed, caption in ((0, "First try."), (1, "Other."), (0, "Ann waves. (Bo Wu)")):
        Corrections(tmp_path).add(jpeg(seed), STORY, facts, Wording(caption, ""))
    images = articles(tmp_path)[0]["images"]
    assert [(image["caption"], image["note"]) for image in images] == [("Other.", "Ann waves"), ("Ann waves.", "")]
    (tmp_path / "approved.jsonl").write_text('{"id": 1}\n')
    with pytest.raises(NewscapError, match="line 1: this newscap did not write"):
        Corrections(tmp_path)


def test_a_corrected_story_replaces_the_wrong_caption_and_another_story_keeps_its_own(tmp_path):
    corpus, other = Corrections(tmp_path), Story("Budget fails", "The council rejected the budget.")
    corpus.add(jpeg(0), other, Facts(), Wording("The mayor in a file photo.", ""))
    corpus.add(jpeg(0), Story("", STORY.body.replace("Marsh", "Marsch")), Facts(), Wording("Helen Marsch waves.", ""))
    corpus.add(jpeg(0), STORY, Facts(), Wording("Helen Marsh waves.", ""))
    assert captions(tmp_path) == [["The mayor in a file photo."], ["Helen Marsh waves."]]
    corpus.add(jpeg(0), rewritten := Story("", "All is new."), Facts(), Wording("A wave.", ""), earlier=STORY)
    assert captions(tmp_path) == [["The mayor in a file photo."], ["A wave."]]
    for story in (rewritten, other):
        Corrections(tmp_path).withdraw(jpeg(0), story)
    assert captions(tmp_path) == []
    Corrections(tmp_path).add(jpeg(1), STORY, Facts(), Wording("Again.", ""))
    assert captions(tmp_path) == [["Again."]]


def test_nothing_that_is_held_back_or_banned_is_kept(tmp_path):
    note = "Tam Orlo DO NOT NAME, cell 555-0199"
    photo = tagged(tmp_path / "a.jpg", "-PersonInImage=Tam Orlo", f"-XMP:Description={note}").read_bytes()
    corpus, wording = Corrections(tmp_path / "saved"), Wording("A boy waves.", "")
    corpus.add(photo, STORY, Facts(("Tam Orlo",), note=note), wording)
    ban = b"<plus:DataMining>http://ns.useplus.org/ldf/vocab/DMI-PROHIBITED-AIMLTRAINING</plus:DataMining>"
    with pytest.raises(NewscapError, match="forbids training"):
        corpus.add(jpeg(1), STORY, Facts(), wording, sidecar=ban)
    assert captions(tmp_path / "saved") == [["A boy waves."]]
    stored = b"".join(path.read_bytes() for path in (tmp_path / "saved").rglob("*") if path.is_file())
    assert not [word for word in (b"Orlo", b"555-0199", b"DO NOT NAME") if word in stored]


def test_a_released_corpus_grows_and_gives_its_approvals_back(tmp_path):
    with zipfile.ZipFile(ROOT / "tests/released/e12ed3b.zip") as archive:
        archive.extractall(tmp_path, [name for name in archive.namelist() if name.startswith("approved/")])
    bridge, chess = articles(folder := tmp_path / "approved")
    Corrections(folder).add(jpeg(9), STORY, Facts(), Wording("A wave.", ""))
    assert articles(folder)[:2] == [bridge, chess]
    photo = (folder / bridge["images"][0]["file"]).read_bytes()
    Corrections(folder).withdraw(photo, Story(bridge["headline"], bridge["body"]))
    assert articles(folder)[:2] == [{**bridge, "images": bridge["images"][1:]}, chess]
