"""`newscap serve`, in Chromium and over HTTP."""

import http.client
import re
import shutil
import subprocess
import sys

import pytest
import requests
from playwright.sync_api import expect, sync_playwright

from pipeline.captioning.captioner import Caption, Name
from tests.corpora import jpeg

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
LEAD = "Angela Merkel opened a <b>bridge</b> in Berlin."


@pytest.fixture(scope="module")
def server(yang):
    models = [f"--model={yang.folder / 'models' / name}" for name in ("rules", "multimodal")]
    command = [sys.executable, "-m", "newscap", "serve", *models, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield next(found[0] for line in process.stderr if (found := re.search(r"http://127\.0\.0\.1:\d+", line)))
        finally:
            process.terminate()


@pytest.fixture
def post(server):
    with requests.Session() as session:
        session.trust_env = False
        yield lambda **request: session.post(f"{server}/api/caption", timeout=120, **request)


def test_the_same_over_http(post):
    answer = post(files={"photo": jpeg(0)}, data={"article": LEAD}).json()
    assert (answer["model"], answer["caption"]) == ("rules", LEAD)
    assert {"text": "Berlin", "sentence": LEAD} in answer["names"]
    other = post(files={"photo": jpeg(0), "article": LEAD.encode()}, data={"model": "multimodal"}).json()
    assert other["model"] == "multimodal" and other["caption"] not in ("", LEAD)


def test_an_empty_headline_field_is_no_headline(post):
    sent = [{"article": f"A headline\n{LEAD}", **more} for more in ({}, {"headline": " "})]
    assert [post(files={"photo": jpeg(0)}, data=data).json()["caption"] for data in sent] == [LEAD, LEAD]


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        ({"files": {"photo": b"text"}, "data": {"article": LEAD}}, "corrupt or unreadable"),
        ({"files": {"photo": jpeg(0)}, "data": {"article": ""}}, "the article is empty"),
        ({"files": {"photo": jpeg(0)}, "data": {"article": LEAD, "model": "x"}}, "one of rules, multimodal"),
        ({"data": {"photo": "docs/report.png", "article": LEAD}}, "the file `photo`"),
        ({"json": {"article": LEAD}}, "send a form"),
    ],
)
def test_a_bad_request_is_told_why(post, sent, message):
    response = post(**sent)
    assert response.status_code == 400 and message in response.json()["error"]


@pytest.mark.parametrize(("header", "status"), [({"Content-Length": str(2**30)}, 413), ({"Host": "evil.example"}, 400)])
def test_a_request_is_refused_by_its_headers_alone(server, header, status):
    connection = http.client.HTTPConnection(server.removeprefix("http://"), timeout=60)
    connection.request("GET", "/", headers=header)
    assert connection.getresponse().status == status
    connection.close()


def test_an_unsupported_name_is_marked():
    from newscap.web.page import result_html

    html = result_html("<m>", Caption("Ann and Anna.", [Name("Ann", "Ann <i>."), Name("Anna", None)], ""))
    assert '<mark class="supported">Ann</mark> and <mark class="unsupported">Anna</mark>.' in html
    assert "not in the article" in html and "<i>" not in html and "<m>" not in html


@pytest.mark.skipif(not CHROMIUM, reason="no Chromium on PATH")
def test_the_page_in_chromium(server):
    with sync_playwright() as playwright:
        # No name resolves, so the browser itself reaches nothing but the server.
        flags = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=flags).new_page()
        expect.set_options(timeout=90_000)
        page.set_default_timeout(90_000)
        outside = []
        page.route(
            re.compile(f"^https?://(?!{server[7:]})"), lambda route: (outside.append(route.request.url), route.abort())
        )
        page.goto(server)
        button = page.get_by_role("button", name="Write the caption")
        button.click()
        expect(page.get_by_role("alert").filter(has_text="drop a photo first")).to_be_visible()

        page.locator("input[type=file]").set_input_files({"name": "a.jpg", "mimeType": "image/jpeg", "buffer": jpeg(0)})
        expect(page.locator(".image-frame img")).to_be_visible()
        page.get_by_label("Article").fill(LEAD)
        button.click()
        expect(page.locator(".result h3")).to_have_text(["rules", "multimodal"])
        first = page.locator(".result").first
        expect(first.locator(".caption")).to_have_text(LEAD)
        expect(first.locator(".caption mark.supported")).to_contain_text(["Angela Merkel", "Berlin"])
        expect(first.locator("li").first).to_have_text(f"Angela Merkel: {LEAD}")
        assert outside == []
