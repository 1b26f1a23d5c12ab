"""`newscap serve` over HTTP."""

import http.client
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest
import requests

from pipeline.core.story import Facts, Story
from pipeline.desk.roster import Roster
from pipeline.desk.web import guards
from pipeline.desk.web.leaks import leaks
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
            checked = post(server, "/page/check", data={"article": LEAD, "caption": "Angela Merkle waves."})
        finally:
            process.terminate()
    assert (answer.json()["model"], answer.json()["caption"]) == ("rules", LEAD)
    assert {"text": "Berlin", "sentence": LEAD, "source": "article"} in answer.json()["names"]
    assert other.json()["model"] == "multimodal" and other.json()["caption"] not in ("", LEAD)
    assert {"text": "Ruth Okafor", "sentence": None, "source": "metadata"} in named.json()["names"]
    assert cleared.json()["caption"] == LEAD
    (wrong,) = [claim for claim in checked.json()["claims"] if claim["verdict"] == "contradicted"]
    assert "Merkle" in wrong["text"] and "Merkel" in wrong["suggestion"]
    assert "supported" in {claim["verdict"] for claim in answer.json()["claims"]}


def test_a_headline_alone_gets_a_warning_from_the_route_and_is_refused_on_the_page(server):
    sent = {"files": {"photo": jpeg(0)}, "data": {"article": "", "headline": "Bridge opens"}}
    assert "from its headline alone" in post(server, **sent).json()["warnings"][-1]
    assert "not only its headline" in post(server, "/page/caption", **sent).json()["error"]


def test_facts_and_a_style_reach_the_model(server, model):
    facts = {"place": "Bern", "date": "May 1", "credit": "Bo Wu", "note": "at the gate"}
    data = {"article": LEAD, "people": ["Ann Lee; Zoë Ng", "Tom Ray"], "style": "wire", "language": "de", **facts}
    answer = post(server, files={"photo": jpeg(0)}, data=data).json()
    options = {"style": "wire", "language": "de", "examples": ()}
    assert model.calls[-1] == (Story("", LEAD), Facts(("Ann Lee", "Zoë Ng", "Tom Ray"), **facts), options)
    assert set(answer) >= {"model", "caption", "names", "raw", "alt_text", "warnings", "claims", "suggested_people"}


def test_the_route_uses_the_desks_roster_and_credit_and_refuses_an_unknown_code():
    model, roster = FakeCaptioner(), Roster.read(b"code,name,team\nh23,Ann Lee,Elmford\n")
    with serving(Desk({"m": model}, roster=roster, credit="Elm Post")) as server:
        known, unknown = (
            post(server, files={"photo": jpeg(0)}, data={"article": LEAD, "people": code}) for code in ("h23", "h99")
        )
        spent = post(server, files={"photo": jpeg(0)}, data={"article": "The quota ran out."})
    assert known.json()["caption"] == "Ann Lee waves in Berlin."
    assert (model.calls[0][1].roles, model.calls[0][1].credit) == ((("Ann Lee", "Elmford"),), "Elm Post")
    assert unknown.status_code == 400 and "no code h99" in unknown.json()["error"]
    assert spent.status_code == 502


def test_a_check_does_not_wait_for_a_caption():
    model = FakeCaptioner(turns=0)
    with serving(Desk({"m": model})) as server, ThreadPoolExecutor(1) as pool:
        writing = pool.submit(post, server, files={"photo": jpeg(0)}, data={"article": LEAD})
        while not model.calls:
            time.sleep(0.01)
        checked = post(server, "/page/check", data={"article": LEAD, "caption": "Angela Merkel waves."})
        assert checked.json()["claims"][0]["verdict"] == "supported" and not writing.done()
        model.turns.release()


@pytest.mark.parametrize(
    ("name", "content", "wanted", "expected"),
    [
        ("logo.svg", b"<svg><text>Elm Post</text></svg>", "", "no photo that newscap reads"),
        ("clip.mp4", b"\0\0\0\x18ftypmp42", "photo", "no photo that newscap reads"),
        ("team.csv", b"code,name\nh23,Ann Lee\n", "photo", "If it is the roster"),
        ("team.csv", b"code,name\nh23,Ann Lee\n", "", '{"roster"'),
        ("team.txt", "h23\tAnn Lee\r\nh4\tBo Wu\r\n".encode("utf-16"), "", '{"roster"'),
        ("team.txt", b"Code;Name\nh23;Ann Lee\n", "", '{"roster"'),
        ("story.txt", b"\tAnn Lee, 19, won.\n\tBo Wu lost.\n", "", '{"story"'),
    ],
)
def test_a_file_is_taken_only_for_what_it_is(server, name, content, wanted, expected):
    assert expected in post(server, "/page/open", files={"file": (name, content)}, data={"wanted": wanted}).text


@pytest.mark.parametrize(
    ("caption", "expected"),
    [
        ("TAM waves.", ["TAM"]),
        ("A boy waves, 555-0199.", ["555-0199"]),
        ("Jo Orlo waves. Embargo until noon.", ["EMBARGO until noon"]),
        ("Jo Orlo waves in a tam.", []),
    ],
)
def test_words_that_are_held_back_are_found_in_a_caption(caption, expected):
    facts = Facts(("Tam Orlo", "Jo Orlo"), note="Cell 555-0199. Do not name Tam.", instructions="EMBARGO until noon")
    assert leaks(Story("", LEAD), facts, caption) == expected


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
    model = FakeCaptioner(turns=0)
    with serving(Desk({"m": model})) as server, ThreadPoolExecutor(4) as pool:
        sent = [pool.submit(post, server, files={"photo": jpeg(0)}, data={"article": LEAD}) for _ in range(4)]
        refused = next(as_completed(sent)).result()
        time.sleep(0.3)  # in which a second job would start, if one could
        started = len(model.calls)
        model.turns.release(3)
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


@needs_exiftool
def test_an_emptied_note_stays_empty_and_a_descriptions_credit_is_not_replaced(tmp_path):
    model = FakeCaptioner()
    files = {"photo": tagged(tmp_path / "a.jpg", "-XMP:Description=A man waves. (AP Photo/Bo Wu)").read_bytes()}
    with serving(Desk({"m": model}, credit="Elm Post")) as server:
        post(server, files=files, data={"article": LEAD})
        post(server, files=files, data={"article": LEAD, "note": "", "place": ""})
        assert post(server, "/page/open", files={"file": ("a.jpg", files["photo"])}).json()["is_credited"]
    as_it_is, emptied = (facts for _, facts, _ in model.calls)
    assert (as_it_is.note, as_it_is.credit) == ("A man waves. (AP Photo/Bo Wu)", "")
    assert emptied == Facts(cleared=frozenset({"note"}))
