"""`newscap serve` over HTTP."""

import http.client
import json
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest
import requests

from pipeline.core.errors import NewscapError
from pipeline.core.story import Facts, Story
from pipeline.desk.corrections import Corrections
from pipeline.desk.web import guards
from pipeline.desk.web.workroom import Desk
from tests.corpora import jpeg
from tests.photo_files import needs_exiftool, tagged
from tests.projects import ROOT
from tests.servers import FakeCaptioner, serving

LEAD = "Angela Merkel opened a <b>bridge</b> in Berlin."


def post(server, path="/api/caption", **request):
    with requests.Session() as session:
        session.trust_env = False
        return session.post(server + path, timeout=120, **request)


@pytest.fixture(scope="module")
def model():
    return FakeCaptioner()


@pytest.fixture(scope="module")
def server(model):
    with serving(Desk({"one": model, "two": FakeCaptioner("smiles")})) as address:
        yield address


@needs_exiftool
def test_the_command_serves_real_models(tmp_path):
    shutil.unpack_archive(ROOT / "tests/released/2b3ae1b.zip", tmp_path)
    models = [f"--model={tmp_path / 'models' / name}" for name in ("rules", "multimodal")]
    command = [sys.executable, "-m", "newscap", "serve", *models, "--port", "0"]
    ruth = tagged(tmp_path / "a.jpg", "-PersonInImage=Ruth Okafor").read_bytes()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            server = next(found[0] for line in process.stderr if (found := re.search(r"http://127\.0\.0\.1:\d+", line)))
            answer = post(server, files={"photo": jpeg(0)}, data={"article": f"A headline\n{LEAD}", "headline": " "})
            other = post(server, files={"photo": jpeg(0), "article": LEAD.encode()}, data={"model": "multimodal"})
            named = post(server, files={"photo": ruth}, data={"article": LEAD})
            cleared = post(server, "/page/caption", files={"photo": ruth}, data={"article": LEAD, "people": ""})
            checked = post(server, "/page/check", data={"article": LEAD, "caption": "Barack Obama waves."})
        finally:
            process.terminate()
    assert (answer.json()["model"], answer.json()["caption"]) == ("rules", LEAD)
    assert {"text": "Berlin", "sentence": LEAD, "source": "article"} in answer.json()["names"]
    assert other.json()["model"] == "multimodal" and other.json()["caption"] not in ("", LEAD)
    assert {"text": "Ruth Okafor", "sentence": None, "source": "metadata"} in named.json()["names"]
    assert cleared.json()["caption"] == LEAD
    assert checked.json()["names"] == [{"text": "Barack Obama", "sentence": None, "source": None}]


def test_a_headline_alone_gets_a_warning_from_the_route_and_is_refused_on_the_page(server):
    sent = {"files": {"photo": jpeg(0)}, "data": {"article": "", "headline": "Bridge opens"}}
    assert "from its headline alone" in post(server, **sent).json()["warnings"][-1]
    assert "not only its headline" in post(server, "/page/caption", **sent).json()["error"]


def test_facts_and_a_style_reach_the_model(server, model):
    facts = {"place": "Bern", "date": "May 1", "credit": "Bo Wu", "note": "at the gate"}
    data = {"article": LEAD, "people": ["Ann Lee; Zoë Ng", "Tom Ray"], "style": "wire", **facts}
    answer = post(server, files={"photo": jpeg(0)}, data=data).json()
    assert model.calls[-1] == (Story("", LEAD), Facts(("Ann Lee", "Zoë Ng", "Tom Ray"), **facts), "wire")
    assert set(answer) == {"model", "caption", "names", "raw", "alt_text", "warnings"}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"article": ""}, "the article is empty"),
        ({"article": LEAD, "model": "x"}, "one of one, two"),
        ({"article": LEAD, "headlin": "x"}, "no field `headlin`; did you mean `headline`"),
        ({"article": [LEAD, LEAD]}, "`article` is given more than once"),
        ({"article": LEAD, "note": "x" * 10_001}, "up to 10,000 characters"),
    ],
)
def test_a_bad_field_is_told_why(server, data, message):
    response = post(server, files={"photo": jpeg(0)}, data=data)
    assert response.status_code == 400 and message in response.json()["error"]


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        ({"files": {"photo": b"text"}, "data": {"article": LEAD}}, "corrupt or unreadable"),
        ({"data": {"photo": "docs/report.png", "article": LEAD}}, "the file `photo`"),
        ({"json": {"article": LEAD}}, "send a form"),
        ({"data": b"no parts", "headers": {"Content-Type": "multipart/form-data; boundary=b"}}, "multipart"),
    ],
)
def test_a_bad_request_is_told_why(server, sent, message):
    response = post(server, **sent)
    assert response.status_code == 400 and message in response.json()["error"]


@pytest.mark.parametrize(
    ("header", "status"),
    [({"Content-Length": str(2**30)}, 413), ({"Host": "evil.example"}, 400), ({"Sec-Fetch-Site": "cross-site"}, 403)],
)
def test_a_request_is_refused_by_its_headers_alone(server, header, status):
    connection = http.client.HTTPConnection(server.removeprefix("http://"), timeout=60)
    connection.request("GET", "/page/setup", headers=header)
    assert connection.getresponse().status == status
    connection.close()


def test_requests_take_turns_and_too_many_are_refused(monkeypatch):
    monkeypatch.setattr(guards, "MAX_REQUESTS", 3)
    model = FakeCaptioner()
    model.may_answer.clear()
    with serving(Desk({"m": model})) as server, ThreadPoolExecutor(4) as pool:
        sent = [pool.submit(post, server, files={"photo": jpeg(0)}, data={"article": LEAD}) for _ in range(4)]
        refused = next(as_completed(sent)).result()
        time.sleep(0.3)  # in which a second job would start, if one could
        started = len(model.calls)
        model.may_answer.set()
        assert sorted(each.result().status_code for each in sent) == [200, 200, 200, 503]
    assert started <= 1 and "busy" in refused.json()["error"]


def test_an_upload_that_stops_is_dropped_in_one_line(server, monkeypatch, capsys, caplog):
    monkeypatch.setattr(guards, "SILENT_SECONDS", 0.1)
    connection = http.client.HTTPConnection(server.removeprefix("http://"), timeout=60)
    headers = {"Content-Length": "9999", "Content-Type": "multipart/form-data; boundary=b"}
    connection.request("POST", "/api/caption", b"--b\r\n", headers)
    assert connection.getresponse().status == 408
    connection.close()
    assert len(capsys.readouterr().err.splitlines()) == 1 and not caplog.records


def test_approving_again_replaces_a_caption_and_keeps_the_answer_out_of_the_note(tmp_path):
    story, facts = Story("", LEAD), Facts(credit="Bo Wu", note="Ann waves")
    for seed, caption in ((0, "First try."), (1, "Other."), (0, "Ann waves. (Bo Wu)")):
        Corrections(tmp_path).add(jpeg(seed), ".jpg", story, facts, caption, "")
    images = json.loads((tmp_path / "approved.jsonl").read_text())["images"]
    assert [(image["caption"], image["note"]) for image in images] == [("Other.", "Ann waves"), ("Ann waves.", "")]
    (tmp_path / "approved.jsonl").write_text('{"id": 1}\n')
    with pytest.raises(NewscapError, match="line 1: this newscap did not write"):
        Corrections(tmp_path)
