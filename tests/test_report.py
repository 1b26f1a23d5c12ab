import csv
import json
import re
import shutil

import numpy as np
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import sync_playwright

from pipeline.results.gathering import ReportSettings, gather
from pipeline.results.index import write_index
from pipeline.results.rating_kit import export_sheets
from pipeline.results.samples import marked
from pipeline.results.score_tables import write_tables
from pipeline.results.terminal import format_table
from pipeline.results.words import answer, describe
from pipeline.scoring.diagnostics import breakdowns, name_diagnostics, shuffle_cost
from pipeline.scoring.predictions import read_predictions, write_predictions
from pipeline.scoring.statistics import COLUMNS
from tests.corpora import rows as corpus_rows
from tests.resources import CHROMIUM

NASTY = "=SUM(A1) <script>alert(1)</script> 50% & $5"


def name(text, right=False, supported=True):
    return {"text": text, "label": "PERSON", "right": right, "supported": supported, "found": right}


def page(path):
    return BeautifulSoup(path.read_bytes(), "lxml")


def cells(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_diagnostics_of_a_case_worked_by_hand():
    rows = [
        {"photo_id": "a", "article_sentences": 10, "coverage": 1.0, "names": [name("x"), name("y", supported=False)]},
        {"photo_id": "b", "article_sentences": 21, "coverage": 0.2, "names": [name("z"), name("w")]},
        {"photo_id": "c", "article_sentences": 3, "coverage": None, "names": []},
    ]
    for row, found in zip(rows, (True, False, False), strict=True):
        template = " ".join(row["photo_id"] + word for word in "wxyz")
        row |= {"reference_names": [name("r", found)], "template": template, "reference_template": template}
    assert name_diagnostics(rows).values == pytest.approx(
        {"template_cider": 1000, "names_per_caption": 4 / 3, "unsupported_names": 25}
    )
    parts = np.ones((3, 1, len(COLUMNS)))
    parts[:, 0, COLUMNS.index("cider")] = [10, 50, 30]
    result = breakdowns([rows], parts, leaked={"a"}, absent=set())
    assert [group.get("cider") for group in result["by_article_sentences"].values()] == [20, None, 50]
    assert result["article_not_in_training"]["cider"] == 40
    assert result["entity_recall_by_type"] == {"PERSON": {"names": 3, "recall": pytest.approx(100 / 3)}}
    assert result["coverage_ne_distribution"] == [0, 50, 0, 0, 50]


def test_saved_scores_say_what_they_are_of(yang):
    saved = {
        system: json.loads((yang.folder / "results" / system / "scores.json").read_bytes())
        for system in yang.params["systems"]
    }
    lead = saved["lead"]
    assert (lead["protocol"], lead["split"]["scored"], lead["corpus"]["name"]) == ("uncased", "test", "newsroom")
    assert lead["scores"]["unsupported_names"] == 0
    blind = [system for system, result in saved.items() if "shuffled_cider" not in result["scores"]]
    assert blind == ["lead", "headline", "transformer_text"]
    seeing = saved["multimodal"]
    assert "shuffle_cost" not in lead
    assert seeing["shuffle_cost"]["difference"] == pytest.approx(
        seeing["scores"]["cider"] - seeing["scores"]["shuffled_cider"]
    )


def test_the_cost_of_shuffling_takes_an_article_as_one_case():
    parts = np.ones((40, 1, len(COLUMNS)))
    parts[:, 0, COLUMNS.index("cider")] = 50
    shuffled = np.array([[20.0]] * 20 + [[50.0]] * 20)
    apart = shuffle_cost([{"article_id": str(photo)} for photo in range(40)], parts, shuffled)
    together = shuffle_cost([{"article_id": str(photo // 20)} for photo in range(40)], parts, shuffled)
    assert apart["difference"] == together["difference"] == pytest.approx(15)
    assert apart["interval"][0] > 5
    assert together["interval"] == pytest.approx([0, 30])
    assert shuffle_cost([{"article_id": "one"}] * 40, parts, shuffled) is None


def test_names_are_marked_in_the_caption_as_it_was_written():
    names = [name("Lee"), name("Jose Lee", right=True), name("U S", supported=False)]
    assert [piece for piece in marked("José Lee, not Lee or Leeds, in the U.S.", names) if piece[0]] == [
        ("José Lee", "right"),
        (", not ", None),
        ("Lee", "wrong"),
        (" or Leeds, in the ", None),
        ("U.S", "unsupported"),
        (".", None),
    ]


def test_the_page_is_self_contained_and_shows_what_icecap_read(icecap):
    soup = page(icecap.folder / "reports" / "index.html")
    assert all(image["src"].startswith("data:") for image in soup("img")) and not soup(["script", "link"])
    assert len(soup("article")) == 3 and "Not comparable" in soup.text
    titles = " ".join(caption.text for caption in soup("figcaption"))
    assert all(
        part in titles for part in ("Okazaki's Figure 3", "ICECAP's Figure 3", "Figure 4", "retrieve.vse", "icecap_m")
    )
    assert "The headline counts as sentence 1" in soup.text
    bodies = " ".join(row["body"] + row["headline"] for row in corpus_rows(icecap.data / "corpus")[0])
    read = [item.text for item in soup.select("details li")]
    assert read and all(sentence in bodies for sentence in read)


@pytest.mark.skipif(not CHROMIUM, reason="no Chromium on PATH")
def test_no_table_is_cut_off_on_a_laptop_or_on_a4(icecap):
    with sync_playwright() as playwright:
        flags = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]
        shown = playwright.chromium.launch(executable_path=CHROMIUM, args=flags).new_page()
        shown.goto((icecap.folder / "reports" / "index.html").as_uri())
        for media, width in (("screen", 1280), ("print", 700)):  # A4 is 794 pixels wide, with its margins
            shown.emulate_media(media=media)
            shown.set_viewport_size({"width": width, "height": 900})
            excess = "tables => tables.map(table => table.offsetWidth - table.parentElement.clientWidth)"
            assert max(shown.eval_on_selector_all("table", excess)) <= 1, media
            folded = shown.eval_on_selector_all("details li", "items => items.map(item => item.checkVisibility())")
            assert set(folded) == {media == "print"}


@pytest.fixture
def results(yang, tmp_path):
    for system in ("lead", "headline"):
        shutil.copytree(yang.folder / "results" / system, tmp_path / "results" / system)
    path = tmp_path / "results" / "lead" / "test.jsonl"
    write_predictions(path, [row | {"caption": NASTY, "reference": NASTY} for row in read_predictions(path)])
    return tmp_path / "results"


def test_users_text_stays_text(yang, results, tmp_path):
    report = gather(yang.data / "corpus", results, ["lead", "headline"], ReportSettings(checked_photos=0))
    report["corpus"]["name"] = NASTY
    write_tables(report, tmp_path)
    for copy in ("index.html", "again.html"):
        write_index(report, yang.data, results, 2, tmp_path / copy)
    assert (tmp_path / "index.html").read_bytes() == (tmp_path / "again.html").read_bytes()
    export_sheets(yang.data, results, tmp_path / "out", ["lead"], 2, seed=1)

    soup = page(tmp_path / "index.html")
    assert NASTY in [cell.text for cell in soup("dd")] and not soup("script")
    content, _ = page(tmp_path / "out" / "for-raters" / "photos.html")("script")
    assert json.loads(content.text)["photos"][0]["reference"] == NASTY
    for path in (tmp_path / "results.csv", tmp_path / "out" / "for-raters" / "sheet.csv"):
        assert f"'{NASTY}" in cells(path)[1]
    assert cells(tmp_path / "out" / "for-raters" / "sheet.csv")[1][3].startswith("'=sum a1 <script>")
    escaped = r"=SUM(A1) \textless{}script\textgreater{}alert(1)\textless{}/script\textgreater{} 50\% \& \$5"
    assert escaped in (tmp_path / "results.tex").read_text()
    assert r"\<script\>" in (tmp_path / "results.md").read_text()


def test_the_page_opens_with_its_answer_and_tells_no_data_from_zero(yang, tmp_path):
    results = yang.folder / "results"
    report = gather(yang.data / "corpus", results, ["headline", "lead", "multimodal"], ReportSettings(checked_photos=0))
    ciders = sorted(system["scores"]["cider"] for system in report["systems"].values())
    assert report["best"]["lead"]["difference"] == pytest.approx(ciders[-1] - ciders[-2], abs=1e-5)
    report["systems"]["lead"]["scores"]["wrong_person"] = 0.0
    for other in ("headline", "multimodal"):
        report["systems"][other]["scores"].pop("wrong_person", None)
    write_index(report, yang.data, results, 1, tmp_path / "index.html")
    soup = page(tmp_path / "index.html")
    assert soup.select_one("header .answer").text.startswith(report["best"]["system"])
    table = soup.select_one("#diagnostics + div")
    column = [title.text for title in table.thead("th")].index("Wrong person, %")
    assert [row(["th", "td"])[column].text for row in table.tbody("tr")] == ["no data", "0.00", "no data"]
    shuffled = [title.text for title in table.thead("th")].index("CIDEr, photos shuffled")
    assert [row(["th", "td"])[shuffled].text for row in table.tbody("tr")][:2] == ["sees no photo"] * 2
    ticks = [float(tick.text) for tick in soup.select(".axis span")]
    assert ticks[0] == 0 and ticks[-1] >= ciders[-1] and "a tagger's guess" in soup.text
    assert "It copies the headline." in soup.text and "It reads the article and the photo." in soup.text
    bodies = {" ".join(row["body"].split()) for row in corpus_rows(yang.data / "corpus")[0]}
    assert soup.select_one("article blockquote").text in bodies


def test_the_checkers_share_stands_beside_that_of_the_references(yang, tmp_path):
    for system in ("lead", "headline"):
        shutil.copytree(yang.folder / "results" / system, tmp_path / "results" / system)
    rows = read_predictions(path := tmp_path / "results" / "lead" / "test.jsonl")
    misspelt = [row | {"caption": re.sub(r"^(\w+ \w+)(\w)", r"\1\2\2", row["reference"])} for row in rows[:2]]
    write_predictions(path, [*misspelt, *rows[2:]])
    report = gather(yang.data / "corpus", tmp_path / "results", ["lead", "headline"], ReportSettings())
    found = report["contradicted"]
    assert found["systems"]["lead"] == {
        "captions": 2,
        "percent": pytest.approx(200 / len(rows)),
        "kinds": {"spelling": 2},
    }
    assert found["systems"]["headline"]["captions"] == found["references"]["captions"] == 0
    assert "of the references, 0.00" in format_table(report)

    report = gather(yang.data / "corpus", tmp_path / "results", ["lead"], ReportSettings(checked_photos=3))
    write_index(report, yang.data, tmp_path / "results", 0, tmp_path / "index.html")
    table = page(tmp_path / "index.html").select_one("#contradicted + div")
    assert [cell.text for cell in table("tr")[-1]] == ["The references", "0.0", "0 of 3", "-"]
    assert f"checker, and no person's, on a seeded sample of 3 of the {len(rows)}" in table.find_next("p").text


@pytest.mark.parametrize(
    ("interval", "p", "opening"),
    [([1, 9], 0.01, "a is best, with a CIDEr of 30.0."), ([-1, 11], 0.2, "but is not clearly better than b.")],
)
def test_a_lead_is_called_one_only_if_it_is_clear(interval, p, opening):
    systems = {"a": {"scores": {"cider": 30, "val_cider": 1}}, "b": {"scores": {"cider": 25, "val_cider": 2}}}
    best = {"system": "a", "next": "b", "lead": {"difference": 5, "interval": interval, "p": p}}
    first, lead, on_val, _ = answer({"systems": systems, "best": best})
    assert first.endswith(opening) and f"by 5.0 (95% interval {interval[0]:.1f} to" in lead and "b is first" in on_val
    assert describe({"system": {"model": "mine", "shuffle_photos": True}}).startswith("The model mine. It is shown")
