"""The page in Chromium, as a picture editor uses it."""

import json
import re
from contextlib import ExitStack

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from pipeline.desk.corrections import Corrections
from pipeline.desk.web.workroom import Desk
from tests.browsing import Tab
from tests.corpora import built, jpeg, rows
from tests.photo_files import all_tags, needs_exiftool, raw_file, retagged, tagged, word_story
from tests.projects import ROOT
from tests.resources import CHROMIUM
from tests.servers import FakeCaptioner, serving

pytestmark = [pytest.mark.skipif(not CHROMIUM, reason="no Chromium on PATH"), needs_exiftool]

STORY = "Helen Marsh opened a <img src=x> bridge in Elmford."
BAN = b"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:plus="http://ns.useplus.org/ldf/xmp/1.0/" xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/"
plus:DataMining="http://ns.useplus.org/ldf/vocab/DMI-PROHIBITED-AIMLTRAINING" photoshop:City="Oakford"/>
</rdf:RDF></x:xmpmeta>"""
TYPE_AND_COPY = """(text) => {
  document.getElementById("caption").value = text;
  document.getElementById("caption").dispatchEvent(new Event("input"));
  document.getElementById("copy").click();
}"""
STORE_AS_RELEASED = """(records) => new Promise((resolve) => {
  const opening = indexedDB.open("newscap", 1);
  opening.onupgradeneeded = () => {
    const store = opening.result.createObjectStore("work");
    for (const [key, value] of Object.entries(records)) {
      if (value.content) value.content = new Blob([Uint8Array.from(atob(value.content), (each) => each.charCodeAt())]);
      store.put(value, key);
    }
  };
  opening.onsuccess = () => resolve(opening.result.close());
})"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        # No name resolves, so the browser itself reaches nothing but the server.
        flags = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        expect.set_options(timeout=30_000)
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


@pytest.fixture
def start(browser, tmp_path):
    """Starts a server that saves to `saved`, and returns a function that opens a tab of it."""
    tabs = []

    def start(models=None, width=1280, stored=None):
        desk = Desk(models or {"m": FakeCaptioner()}, corrections=Corrections(tmp_path / "saved"))
        address = stack.enter_context(serving(desk))
        context = stack.enter_context(browser.new_context(viewport={"width": width, "height": 800}))
        context.grant_permissions(["clipboard-read", "clipboard-write"])
        if stored:
            with context.new_page() as page:
                page.goto(f"{address}/page.css")
                page.evaluate(STORE_AS_RELEASED, stored)
        return lambda: tabs.append(Tab(context, address)) or tabs[-1]

    with ExitStack() as stack:
        yield start
    assert [fault for tab in tabs for fault in tab.faults] == []


def approved(folder):
    lines = (folder / "saved/approved.jsonl").read_text().splitlines()
    return [image["caption"] for line in lines for image in json.loads(line)["images"]]


@pytest.mark.parametrize("width", [1280, 390])
def test_from_dropped_files_to_downloaded_photos_and_a_corpus(start, tmp_path, width):
    tab, tags = start(width=width)(), ["-PersonInImage=Ruth Okafor", "-XMP:City=Oakford", "-GPSLatitude=12"]
    ruth = tagged(tmp_path / "a.jpg", *tags, "-XMP:Description=ruth waving", "-AltTextAccessibility=An old alt text")
    story = word_story("Bridge opens", STORY.replace("<", "&lt;"))
    tiff = tagged(tmp_path / "b.tif", seed=1).read_bytes()
    tab.drop({"camera": ruth.read_bytes(), "s.docx": story, "b.tif": tiff, "c.jpg": b"broken", "again.tif": tiff})
    expect(tab.article).to_have_value(STORY)
    expect(tab.alert).to_contain_text("c.jpg: The photo is corrupt")
    expect(tab.status).to_have_text("2 photos on the page. Already here: again.tif.")
    assert tab.page.locator("#preview").evaluate("image => image.decode().then(() => image.naturalWidth)") == 40

    tab.fact("place").fill("")
    tab.write()
    expect(tab.caption).to_have_value("Ruth Okafor waves in Elmford.")
    expect(tab.caption).to_be_in_viewport()
    assert tab.caption.bounding_box()["width"] > 320
    assert tab.page.evaluate("document.documentElement.scrollWidth") <= width
    expect(tab.page.get_by_label("Alt text")).to_have_value("An old alt text")
    tab.page.get_by_label("Alt text").fill("")

    tab.caption.fill("=😀 Helen Marsch and Ruth Okafor wave.")
    tab.press("Copy caption")
    assert tab.page.evaluate("navigator.clipboard.readText()") == "=😀 Helen Marsch and Ruth Okafor wave."
    expect(tab.page.locator("mark.contradicted")).to_have_text("Helen Marsch")
    assert [row["image"] for row in tab.sheet()] == ["b.tif"]
    expect(tab.alert).to_contain_text("camera: Left out")
    tab.press("Use “Helen Marsh”")
    expect(tab.caption).to_have_value(edited := "=😀 Helen Marsh and Ruth Okafor wave.")
    tab.press("Approve and next")
    expect(tab.caption).to_have_value("A person waves in Elmford.")

    tab.page.reload()
    expect(tab.badges).to_have_text(["Approved", "Draft"])
    assert tab.photos(tmp_path / "out") == ["camera.jpg", "b.tif"]
    tags = all_tags(tmp_path / "out/camera.jpg")
    assert (tags["XMP-dc:Description"], tags["IPTC:Caption-Abstract"]) == (edited, edited)
    assert not re.search("Oakford|old alt text|GPS", str(tags))
    assert Image.open(tmp_path / "out/camera.jpg").tobytes() == Image.open(ruth).tobytes()
    assert all_tags(tmp_path / "out/b.tif")["XMP-iptcCore:AltTextAccessibility"] == "Someone waves."
    assert [row["caption"] for row in tab.sheet()] == [f"'{edited}", "A person waves in Elmford."]
    (story,), (photo,) = rows(built(tmp_path / "saved", tmp_path))
    assert (story["body"], photo["caption"], photo["people"]) == (STORY, edited, ["Ruth Okafor"])


def test_an_assignment_is_said_once_and_approved_by_keyboard(start, tmp_path):
    model = FakeCaptioner(turns=1)
    tab = start({"m": model})()
    page, roster = tab.page, b"code,name,team\nh23,Zo\xc3\xab Ng,Elmford\nh4,Bo Wu,Elmford\n"
    tab.drop({f"{number}.jpg": jpeg(number) for number in range(4)} | {"team.csv": roster})
    tab.article.fill(f"Bridge opens\n{STORY}")
    page.locator("#shared").get_by_label("Place").fill("Oakford")
    page.get_by_label("Select 0.jpg").check()
    page.get_by_label("Select 2.jpg").click(modifiers=["Shift"])
    page.get_by_label("People in the 3 selected photos").press_sequentially("zoe\n; h4\n\n")
    tab.open("2.jpg")
    tab.fact("people").fill("h99")

    tab.press("Write captions")
    expect(tab.status).to_have_text("Writing 2 of 4: 1.jpg")
    expect(tab.caption).to_have_value("Zoë Ng and Bo Wu waves in Oakford.")
    expect(tab.caption).to_be_focused()
    tab.press("Stop")
    expect(tab.status).to_have_text("Stopped. Captions are written for 1 of 4 photos.")
    model.turns.release(100)
    tab.press("Write captions")
    expect(tab.badges).to_have_text(["Draft", "Draft", "Failed", "Draft"])
    tab.press("Need a look 1")
    expect(page.locator("#photo-problem")).to_contain_text("no code h99")
    tab.fact("people").fill("h4")
    tab.press("Write the caption")
    tab.press("Need a look 0")
    tab.press("All 4")
    tab.open("3.jpg")
    tab.press("Add Helen Marsh")
    expect(tab.caption).to_have_value("Helen Marsh waves in Oakford.")

    for number in range(1, 5):
        page.keyboard.press("Control+Enter")
        expect(tab.status).to_contain_text(f"{number} of 4.")
    assert len(approved(tmp_path)) == 4
    assert [(row["headline"], row["people"], row["place"]) for row in tab.sheet()[1:3]] == [
        ("Bridge opens", "Zoë Ng; Bo Wu", "Oakford"),
        ("Bridge opens", "Bo Wu", "Oakford"),
    ]


def test_two_tabs_keep_each_others_edits_and_an_approval_is_replaced_or_taken_back(start, tmp_path):
    new_tab = start()
    first = new_tab()
    first.drop({"s.txt": b"Helen Marsch spoke.", "a.jpg": jpeg(0)})
    second = new_tab()
    # The second tab types before it has heard of the first one's words.
    first.page.evaluate("() => { BroadcastChannel.prototype.postMessage = () => {} }")
    first.caption.fill("Helen Marsch waves.")
    expect(first.standing).to_have_text("Edited")
    second.page.get_by_label("Alt text").fill("A wave.")
    expect(first.page.get_by_label("Alt text")).to_have_value("A wave.")
    first.page.reload()
    for tab in (first, second):
        expect(tab.caption).to_have_value("Helen Marsch waves.")
        expect(tab.page.get_by_label("Alt text")).to_have_value("A wave.")

    first.press("Approve and next")
    expect(second.standing).to_have_text("Approved")
    second.article.fill(STORY)
    first.press("Keep it and check it")
    first.press("Use “Helen Marsh”")
    first.press("Approve and next")
    expect(first.standing).to_have_text("Approved")
    assert approved(tmp_path) == ["Helen Marsh waves."]
    second.press("Take back")
    expect(first.standing).to_have_text("Edited")
    assert approved(tmp_path) == [] == list((tmp_path / "saved/photos").iterdir())


def test_what_is_held_back_is_shown_and_goes_no_further(start, tmp_path):
    tab, note = start()(), "-XMP:Description=On the swing. DO NOT NAME, cell 555-0199"
    tab.drop(
        {"s.txt": STORY.encode(), "a.jpg": tagged(tmp_path / "a.jpg", "-PersonInImage=Tam Orlo", note).read_bytes()}
    )
    expect(tab.page.locator("#instructions")).to_contain_text("DO NOT NAME")
    tab.fact("note").fill("on the slide")  # which does not lift the instruction
    tab.caption.fill("A boy swings.")
    tab.press("Copy caption")
    expect(tab.status).to_contain_text("Copied")
    tab.page.evaluate(TYPE_AND_COPY, "Tam Orlo slides.")
    expect(tab.status).to_contain_text("was not copied")
    assert tab.page.evaluate("navigator.clipboard.readText()") == "A boy swings."
    expect(tab.standing).to_have_text("Not to be printed")
    expect(tab.page.get_by_role("button", name="Download sheet")).to_be_disabled()
    tab.caption.fill("A boy slides.")
    tab.press("Approve and next")
    expect(tab.standing).to_have_text("Approved")
    assert tab.photos(tmp_path / "saved/out") == ["a.jpg"]
    files = [path.read_bytes() for path in (tmp_path / "saved").rglob("*") if path.is_file()]
    sent_out = b"".join([*files, str(tab.sheet()).encode()])
    assert sent_out.count(b"A boy slides.") >= 4 and not re.search(b"Orlo|555-0199|DO NOT NAME", sent_out)


def test_raw_files_and_bitmaps_get_sidecars_and_a_sidecars_ban_holds(start, tmp_path):
    tab, raw = start()(), raw_file(tmp_path / "a.NEF").read_bytes()
    bitmap = tagged(tmp_path / "c.bmp", seed=3).read_bytes()
    files = {"a.NEF": raw, "a.xmp": BAN, "b.NEF": raw + b"\0", "b.jpg": jpeg(2), "c.bmp": bitmap}
    tab.drop({**files, "c.jpg": jpeg(4), "c.xmp": BAN, "s.txt": STORY.encode()})
    expect(tab.alert).to_contain_text("c.xmp: It fits several photos")
    tab.write()
    for number in range(1, 5):
        tab.page.keyboard.press("Control+Enter")
        expect(tab.status).to_contain_text(f"{number} of 4.")
    expect(tab.page.locator("#approval")).to_contain_text("forbids training")
    assert len(approved(tmp_path)) == 1
    assert tab.photos(tmp_path / "out") == ["a.xmp", "b.jpg", "b.xmp", "c.bmp.xmp", "c.jpg"]
    assert all_tags(tmp_path / "out/a.xmp")["XMP-dc:Description"] == "A person waves in Oakford."


def test_a_caption_never_outlives_what_it_was_written_from(start, tmp_path):
    model = FakeCaptioner(turns=0)
    tab = start({"one": model, "two": FakeCaptioner("smiles")})()
    page = tab.page

    def expect_stale():
        expect(tab.standing).to_have_text("Out of date")
        expect(page.locator("mark, #others > li")).to_have_count(0)
        for name in ("Download photos", "Copy caption"):
            expect(page.get_by_role("button", name=name)).to_be_disabled()

    story = b"---\ntitle: Bridge opens\ndate: 2024-06-01\n---\nIt opened."
    tab.drop({"s.md": story, "a.jpg": tagged(tmp_path / "a.jpg", "-PersonInImage=Ann Lee").read_bytes()})
    tab.article.press_sequentially("So. ")
    expect(page.get_by_label("Headline")).to_have_value("Bridge opens")
    tab.article.fill("https://news.example/bridge\n")  # a new story does not inherit from the file
    for name in ("Headline", "Published"):
        expect(page.get_by_label(name)).to_have_value("")
    tab.write()
    expect(page.locator("#photo-problem")).to_contain_text("not the name https://news.example/bridge")

    # The story changes while the model is still writing.
    tab.article.fill(STORY)
    tab.press("Write captions")
    expect(tab.standing).to_have_text("Writing…")
    tab.article.fill("Floods reach Oakford.")
    model.turns.release(100)
    expect_stale()
    page.reload()
    expect_stale()
    tab.press("Keep it and check it")
    expect(page.locator("mark.unverified")).to_have_text(["Ann Lee", "Elmford"])

    # A name that the editor deletes does not come back from the file.
    tab.fact("people").fill("")
    expect_stale()
    tab.write()
    expect(tab.caption).to_have_value("A person waves in Oakford.")
    tab.press("Use two's caption")
    tab.caption.press_sequentially("So: ")
    tab.article.fill(STORY)
    tab.write()
    expect(tab.status).to_contain_text("0 of 1 photo. Out of date: 1.")
    expect(tab.caption).to_have_value(re.compile("smiles in Oakford"))


def test_work_that_the_last_release_stored_opens_whole(start):
    tab = start(stored=json.loads((ROOT / "tests/released/e12ed3b-page.json").read_text()))()
    expect(tab.article).to_have_value("Ann Lee opened a bridge in Elmford.")
    expect(tab.page.get_by_label("Published")).to_have_value("2024-06-01")
    expect(tab.caption).to_have_value("Ann Lee and Tom Ray cut a ribbon.")
    for name, value in {"people": "Ann Lee; Tom Ray", "place": "", "credit": "Jo Ng"}.items():
        expect(tab.fact(name)).to_have_value(value)
    # That release did not read the second photo's instructions, and named a child.
    expect(tab.badges).to_have_text(["Approved", "Out of date"])
    tab.open("b.jpg")
    expect(tab.caption).to_have_value("Tam Orlo waves in Elmford.")
    expect(tab.page.locator("#instructions")).to_have_text("Minor: do not identify")
    assert [(row["image"], row["reviewed"]) for row in tab.sheet()] == [("a.jpg", "True")]


def test_a_raws_orders_and_settings_last_and_an_edited_alt_text_reviews_no_caption(start, tmp_path):
    model = FakeCaptioner()
    tab, raw = start({"m": model})(), retagged(raw_file(tmp_path / "a.NEF"), "-m", "-XMP:Instructions=Do not crop")
    developed = BAN.replace(b"photoshop:City=", b'xmlns:darktable="http://darktable.sf.net/" darktable:history_end=')
    photo = tagged(tmp_path / "a.jpg", "-XMP:City=Bern", "-XMP:Instructions=NO SALES")
    tab.drop({"a.jpg": photo.read_bytes(), "a.NEF": raw.read_bytes(), "a.NEF.xmp": developed, "s.txt": STORY.encode()})
    expect(tab.page.locator("#instructions")).to_have_text("NO SALES. Do not crop")
    tab.fact("place").fill("")
    tab.write()
    assert model.calls[0][1].cleared == {"place"}
    tab.page.get_by_label("Alt text").fill("A quay.")
    assert tab.photos(tmp_path / "out") == ["a.jpg", "a.NEF.xmp"]
    tags = all_tags(tmp_path / "out/a.jpg")
    assert (tags["XMP-photoshop:CaptionWriter"], tags["XMP-photoshop:Instructions"]) == ("newscap (AI)", "NO SALES.")
    assert b"AltTextDraft" not in (tmp_path / "out/a.jpg").read_bytes()
    assert b"darktable:history_end" in (tmp_path / "out/a.NEF.xmp").read_bytes()
    expect(tab.alert).to_contain_text("pass them on yourself")
