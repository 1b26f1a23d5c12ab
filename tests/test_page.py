"""The page in Chromium, as a picture editor uses it."""

import csv
import io
import re
import zipfile

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from pipeline.desk.corrections import Corrections
from pipeline.desk.web.workroom import Desk
from tests.corpora import built, jpeg, rows
from tests.photo_files import all_tags, needs_exiftool, tagged, word_story
from tests.resources import CHROMIUM
from tests.servers import FakeCaptioner, serving

pytestmark = [pytest.mark.skipif(not CHROMIUM, reason="no Chromium on PATH"), needs_exiftool]

STORY = "Ann Lee opened a <img src=x> bridge in Elmford."
DROP = """(files) => {
  const transfer = new DataTransfer();
  for (const [name, bytes] of files) transfer.items.add(new File([new Uint8Array(bytes)], name));
  const target = document.querySelector(".card img") ?? document.body;
  target.dispatchEvent(new DragEvent("drop", { dataTransfer: transfer, bubbles: true, cancelable: true }));
}"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        # No name resolves, so the browser itself reaches nothing but the server.
        flags = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        expect.set_options(timeout=30_000)
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


def opened(browser, address, width=1280):
    context = browser.new_context(viewport={"width": width, "height": 800})
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    page = context.new_page()
    page.faults = []
    page.on("pageerror", lambda error: page.faults.append(error))
    page.on("request", lambda sent: sent.url.startswith((address, "data:", "blob:")) or page.faults.append(sent.url))
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(address)
    expect(page.get_by_label("Article")).to_be_visible()
    return page


def drop(page, files):
    page.evaluate(DROP, [[name, list(content)] for name, content in files.items()])


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def caption_of(card):
    return card.get_by_role("textbox", name="Caption", exact=True)


def downloaded(page, button):
    with page.expect_download() as download:
        press(page, button)
    return download.value.path()


@pytest.mark.parametrize("width", [1280, 390])
def test_from_dropped_files_to_downloaded_photos_and_a_corpus(browser, tmp_path, width):
    ruth = tagged(tmp_path / "a.jpg", "-PersonInImage=Ruth Okafor", "-XMP:Description=ruth waving")
    with serving(Desk({"m": FakeCaptioner()}, corrections=Corrections(tmp_path / "saved"))) as address:
        page = opened(browser, address, width)
        drop(page, {"camera": ruth.read_bytes(), "s.docx": word_story("Bridge opens", STORY.replace("<", "&lt;"))})
        expect(page.get_by_label("Article")).to_have_value(STORY)
        drop(page, {"b.tif": tagged(tmp_path / "b.tif", seed=1).read_bytes(), "c.jpg": b"broken"})
        expect(page.get_by_role("alert")).to_contain_text("c.jpg: The photo is corrupt")
        first, second = page.locator(".card").all()
        assert second.locator("img").evaluate("image => image.decode().then(() => image.naturalWidth)") == 40

        press(page, "Write captions")
        expect(caption_of(second)).to_have_value("A person waves in Elmford.")
        expect(first.locator(".names li")).to_contain_text(["From the photo's file: Ruth Okafor", STORY])
        expect(first.locator("[aria-live] .spoken")).to_contain_text("Ruth Okafor waves in Elmford.")
        expect(caption_of(first)).to_be_in_viewport()
        assert caption_of(first).bounding_box()["width"] > 320
        assert page.evaluate("document.documentElement.scrollWidth") <= width

        edited = "=Zoë Ng and Ruth Okafor wave."
        caption_of(first).fill(edited)
        expect(first.locator("mark.none")).to_have_text("Zoë Ng")
        press(first, "Copy caption")
        assert page.evaluate("navigator.clipboard.readText()") == edited
        press(first, "Approve")
        expect(first.locator(".state")).to_have_text("Approved and saved.")

        page.reload()
        expect(caption_of(first)).to_have_value(edited)
        zipfile.ZipFile(downloaded(page, "Download photos")).extractall(tmp_path / "out")
        sheet = list(csv.DictReader(io.StringIO(downloaded(page, "Download sheet").read_text("utf-8-sig"))))
        assert page.faults == []

    tags = all_tags(tmp_path / "out/camera.jpg")
    assert (tags["XMP-dc:Description"], tags["IPTC:Caption-Abstract"]) == (edited, edited)
    assert tags["XMP-iptcCore:AltTextAccessibility"] == "Someone waves."
    assert Image.open(tmp_path / "out/camera.jpg").tobytes() == Image.open(ruth).tobytes()
    assert all_tags(tmp_path / "out/b.tif")["XMP-dc:Description"] == "A person waves in Elmford."
    assert [row["caption"] for row in sheet] == [f"'{edited}", "A person waves in Elmford."]
    (story,), (photo,) = rows(built(tmp_path / "saved", tmp_path))
    assert (story["body"], photo["caption"], photo["people"]) == (STORY, edited, ["Ruth Okafor"])


def test_nothing_is_inherited_in_silence_from_a_file(browser, tmp_path):
    with serving(Desk({"m": FakeCaptioner()})) as address:
        page = opened(browser, address)
        photo = tagged(tmp_path / "a.jpg", "-PersonInImage=Ann Lee, Tom Ray").read_bytes()
        drop(page, {"s.md": b"---\ntitle: Bridge opens\ndate: 2024-06-01\n---\nIt opened.", "a.jpg": photo})
        people, article = page.get_by_label(re.compile("People")), page.get_by_label("Article")
        expect(people).to_have_value("Ann Lee; Tom Ray")
        article.press_sequentially("So. ")
        expect(page.get_by_label("Headline")).to_have_value("Bridge opens")
        article.fill("Floods reach Oakford.")
        expect(page.get_by_label("Headline")).to_have_value("")
        expect(page.get_by_label("Published")).to_have_value("")
        people.fill("Ann Lee")
        press(page, "Write captions")
        downloaded(page, "Download photos")
        expect(page.get_by_role("alert")).to_have_text("The metadata of a.jpg still names Tom Ray as shown.")


def test_a_caption_never_outlives_what_it_was_written_from(browser, tmp_path):
    model = FakeCaptioner()
    with serving(Desk({"one": model, "two": FakeCaptioner("smiles")})) as address:
        page = opened(browser, address)
        card, article = page.locator(".card"), page.get_by_label("Article")

        def expect_stale():
            expect(card.locator(".state")).to_contain_text("Out of date")
            expect(card.locator("mark, .others > li, .copy:visible")).to_have_count(0)
            expect(page.get_by_role("button", name="Download photos")).to_be_disabled()

        drop(page, {"a.jpg": tagged(tmp_path / "a.jpg", "-PersonInImage=Ann Lee").read_bytes()})
        page.get_by_label("Headline").fill("Bridge opens")
        press(card, "Write the caption")
        expect(page.get_by_role("alert")).to_contain_text("A headline is not enough")
        article.fill("https://news.example/bridge\n")
        press(page, "Write captions")
        expect(card.locator(".problem")).to_contain_text("not the name https://news.example/bridge")

        # The story changes while the model is still writing.
        article.fill(STORY)
        model.may_answer.clear()
        press(page, "Write captions")
        expect(card.locator(".state")).to_have_text("Writing…")
        article.fill("Floods reach Oakford.")
        model.may_answer.set()
        expect_stale()
        page.reload()
        expect_stale()

        press(card, "Keep it and check the names")
        expect(card.locator("mark.none")).to_have_text("Elmford")

        # A name that the editor deletes does not come back from the file.
        card.get_by_label(re.compile("People")).fill("")
        expect_stale()
        press(page, "Write captions")
        expect(caption_of(card)).to_have_value("A person waves in Oakford.")
        press(card, "Use two's caption")
        expect(caption_of(card)).to_have_value("A person smiles in Oakford.")

        drop(page, {"b.jpg": jpeg(1)})
        expect(page.locator(".card").nth(1).locator(".state")).to_contain_text("No caption yet")
        assert page.faults == []
