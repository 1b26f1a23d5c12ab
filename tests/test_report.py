import csv
import json
import shutil

import numpy as np
import pytest
from bs4 import BeautifulSoup

from pipeline.core.errors import NewscapError
from pipeline.evaluation.diagnostics import breakdowns, name_diagnostics
from pipeline.evaluation.predictions import read_predictions, write_predictions
from pipeline.evaluation.statistics import COLUMNS
from pipeline.report.index import write_index
from pipeline.report.rating import export_sheets, ordinal_alpha, summarise_sheets
from pipeline.report.results import ReportSettings, gather
from pipeline.report.samples import marked
from pipeline.report.tables import write_tables
from pipeline.report.terminal import format_ratings
from pipeline.report.words import answer, describe
from tests.corpora import rows as corpus_rows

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
    bodies = " ".join(row["body"] + row["headline"] for row in corpus_rows(icecap.data / "corpus")[0])
    read = [item.text for item in soup.select("details li")]
    assert read and all(sentence in bodies for sentence in read)


@pytest.fixture
def results(yang, tmp_path):
    for system in ("lead", "headline"):
        shutil.copytree(yang.folder / "results" / system, tmp_path / "results" / system)
    path = tmp_path / "results" / "lead" / "test.jsonl"
    write_predictions(path, [row | {"caption": NASTY, "reference": NASTY} for row in read_predictions(path)])
    return tmp_path / "results"


def test_users_text_stays_text(yang, results, tmp_path):
    report = gather(yang.data / "corpus", results, ["lead", "headline"], ReportSettings())
    report["corpus"]["name"] = NASTY
    write_tables(report, tmp_path)
    for copy in ("index.html", "again.html"):
        write_index(report, yang.data, results, 2, tmp_path / copy)
    assert (tmp_path / "index.html").read_bytes() == (tmp_path / "again.html").read_bytes()
    export_sheets(yang.data, results, tmp_path / "out", ["lead"], 2, seed=1)

    for path in (tmp_path / "index.html", tmp_path / "out" / "for-raters" / "photos.html"):
        assert NASTY in [cell.text for cell in page(path)("dd")] and not page(path)("script")
    for path in (tmp_path / "results.csv", tmp_path / "out" / "for-raters" / "sheet.csv"):
        assert f"'{NASTY}" in cells(path)[1]
    assert cells(tmp_path / "out" / "for-raters" / "sheet.csv")[1][3] == f"'{NASTY.lower()}"
    escaped = r"=SUM(A1) \textless{}script\textgreater{}alert(1)\textless{}/script\textgreater{} 50\% \& \$5"
    assert escaped in (tmp_path / "results.tex").read_text()
    assert r"\<script\>" in (tmp_path / "results.md").read_text()


def test_the_page_opens_with_its_answer_and_tells_no_data_from_zero(yang, tmp_path):
    results = yang.folder / "results"
    report = gather(yang.data / "corpus", results, ["headline", "lead", "multimodal"], ReportSettings())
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
    assert "It copies the headline." in soup.text and "It reads the article and the photo." in soup.text
    bodies = {" ".join(row["body"].split()) for row in corpus_rows(yang.data / "corpus")[0]}
    assert soup.select_one("article blockquote").text in bodies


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


def test_krippendorffs_own_example():
    """From his "Computing Krippendorff's Alpha-Reliability": four observers, twelve units."""
    units = ["111", "2232", "3333", "3333", "2222", "1234", "4444", "1121", "2222", "555", "11", "3"]
    assert ordinal_alpha([list(map(int, unit)) for unit in units]) == pytest.approx(0.815, abs=5e-4)
    assert ordinal_alpha([[1], [2]]) is None and ordinal_alpha([[3, 3]]) is None


@pytest.fixture
def exported(yang, tmp_path):
    export_sheets(yang.data, yang.folder / "results", tmp_path / "out", ["lead", "headline", "multimodal"], 6, seed=1)
    return tmp_path / "out", json.loads((tmp_path / "out" / "key.json").read_bytes())["items"]


def test_sheets_are_blind_and_shuffled_and_never_overwritten(yang, exported):
    folder, key = exported
    for path in (folder / "for-raters").iterdir():
        assert "multimodal" not in path.read_text(encoding="utf-8")
    systems = [key[row[0]]["system"] for row in cells(folder / "for-raters" / "sheet.csv")[1:]]
    assert len(systems) == 18 and len({tuple(systems[start : start + 3]) for start in range(0, 18, 3)}) > 1
    with pytest.raises(NewscapError, match="not empty"):
        export_sheets(yang.data, yang.folder / "results", folder, [], 6, seed=2)


HEADER = "Item;Grammaticality;Faithfulness;Descriptiveness (1-3);Overlap\n"


def test_sheets_that_come_back_are_summarised(exported, tmp_path):
    folder, key = exported
    marks = {"lead": "5;4,0;3;", "headline": "3;1;1;", "multimodal": "1;1;1;"}
    lines = [f"{item};{marks[about['system']]}\n" for item, about in key.items()]
    (tmp_path / "a.csv").write_text(HEADER + "".join(lines) + "Average;3,2;;;\n")
    (tmp_path / "b.csv").write_text(HEADER + "".join(lines[::-1]).replace(";5;", ";4;"))
    result = summarise_sheets(folder, [tmp_path / "a.csv", tmp_path / "b.csv"])
    assert result["systems"]["lead"]["grammaticality"] == {"mean": 4.5, "interval": [4.5, 4.5], "captions": 6}
    assert (result["agreement"]["faithfulness"], result["agreement"]["overlap"]) == (1, None)
    assert 0.5 < result["agreement"]["grammaticality"] < 1 and "4.50 [4.5, 4.5]" in format_ratings(result)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("{};5;5;4;5", "line 2: descriptiveness is a whole number from 1 to 3, not '4'"),
        ("{};4.5;;;", "line 2: grammaticality is a whole number"),
        ("{0};1;;;\n{0};2;;;", "line 3: .* is also at"),
        ("A1;1;1;1;1", "another export"),
        ("{};;;;", "no rating"),
    ],
)
def test_a_bad_sheet_is_explained(exported, tmp_path, row, message):
    (tmp_path / "a.csv").write_text(HEADER + row.format(next(iter(exported[1]))))
    with pytest.raises(NewscapError, match=message):
        summarise_sheets(exported[0], [tmp_path / "a.csv"])


def test_a_copied_or_missorted_sheet_is_refused(exported, tmp_path):
    folder, key = exported
    (tmp_path / "a.csv").write_text(f"item,caption,overlap\n{next(iter(key))},the caption of another row,1\n")
    with pytest.raises(NewscapError, match="sorted without the others"):
        summarise_sheets(folder, [tmp_path / "a.csv"])
    with pytest.raises(NewscapError, match="is a copy of"):
        summarise_sheets(folder, [tmp_path / "a.csv", shutil.copy(tmp_path / "a.csv", tmp_path / "b.csv")])
