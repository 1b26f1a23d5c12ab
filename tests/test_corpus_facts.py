import json
import re

import pyarrow as pa
import pytest

from pipeline.core.errors import NewscapError
from pipeline.core.files import Format, new_folder
from pipeline.core.records import CORPUS
from pipeline.core.settings import Runtime
from pipeline.core.story import Facts
from pipeline.core.tables import Table, TableSpec, write_table
from pipeline.reading.corpus.fetch_missing import crawl
from pipeline.reading.corpus.ingest import SOURCE
from pipeline.reading.corpus.settings import CorpusSettings
from pipeline.reading.crawler.settings import CrawlSettings
from pipeline.reading.formats import catalogue, find_source
from pipeline.reading.formats.purpose import ForCaptioning, ForChecking
from pipeline.reading.formats.sheet import read_csv
from pipeline.reading.photos.listed_facts import repeats_caption, split_people
from tests.corpora import article, built, ingested, noise, rows
from tests.projects import ROOT

CAPTION = "Mayor Ann Lee cuts the ribbon on the new bridge on Monday. It took six years to build, and cost far more."


def sheet(folder, content, **columns):
    (folder / "c.csv").write_text(content, encoding="utf-8")
    return list(read_csv(folder / "c.csv", columns))


def stored_facts(photo):
    return [photo[key] for key in ("people", "place", "date", "credit", "note")]


def test_facts_reach_the_tables_but_a_repeated_caption_does_not(tmp_path):
    facts = {"people": ["Lee, Ann", "Tom Ray"], "place": "Leeds", "date": "2024-05-01", "credit": "AP", "note": "windy"}
    images = [{"file": "1.png", "caption": CAPTION, **facts}, {"file": "2.png", "caption": CAPTION, "note": CAPTION}]
    (story,), photos = rows(ingested(tmp_path, [article(1, date="2 May 2024", images=images)]))
    assert story["date"] == "2 May 2024"
    assert list(map(stored_facts, photos)) == [list(facts.values()), [[], "", "", "", ""]]


def test_keys_with_other_content_are_ignored(tmp_path):
    images = [{"file": "1.png", "caption": "One", "people": 3, "place": {"lat": 1}, "date": [2024], "note": True}]
    (story,), (photo,) = rows(ingested(tmp_path, [article(1, date={"$date": 1}, images=images)]))
    assert (story["date"], stored_facts(photo)) == ("", [[], "", "", "", ""])


@pytest.mark.parametrize(
    ("titles", "cells", "facts"),
    [
        ("date", "May 2", Facts()),
        ("date,Photo date", "May 2,May 1", Facts(date="May 1")),
        ("date,place", "May 2,Leeds", Facts(place="Leeds")),
        ("date,people,photo_date", "May 2,Ann Lee; Tom Ray,", Facts(("Ann Lee", "Tom Ray"))),
        ("date,note,Note (old)", "May 2,a,b\n,,,,checked by Sam", Facts()),
    ],
)
def test_a_sheets_dates_and_facts(tmp_path, titles, cells, facts):
    (story,) = sheet(tmp_path, f"body,image,caption,{titles}\nText,a.jpg,One,{cells}\n")
    assert (story.date, [photo.facts for photo in story.photos]) == ("May 2", [facts])


def test_a_column_that_is_mapped_to_something_else_is_no_fact(tmp_path):
    (story,) = sheet(tmp_path, "Note,image,caption\nText,a.jpg,One\n", body="Note")
    assert (story.body, story.photos[0].facts) == ("Text", Facts())


@pytest.mark.parametrize(
    ("cell", "people", "is_doubtful"),
    [
        ("Ann Lee", ["Ann Lee"], False),
        ("Lee, Ann; Ray, Tom;", ["Lee, Ann", "Ray, Tom"], False),
        ("Ann Lee\nTom Ray | Cher", ["Ann Lee", "Tom Ray", "Cher"], False),
        ("['Ann Lee', \"Tom O'Ray\"]", ["Ann Lee", "Tom O'Ray"], False),
        ("Martin Luther King, Jr.", ["Martin Luther King, Jr."], False),
        ("Ann Lee, Tom Ray, and Ursula von der Leyen", ["Ann Lee", "Tom Ray", "Ursula von der Leyen"], True),
        ("Lee, Ann", ["Lee, Ann"], True),
        ("Ann and Tom Lee", ["Ann and Tom Lee"], True),
        ("Ann Lee, Prime Minister", ["Ann Lee, Prime Minister"], True),
        ("12", [], False),
    ],
)
def test_people_as_they_are_typed(cell, people, is_doubtful):
    assert split_people(cell) == (tuple(people), is_doubtful)


def test_the_reading_of_a_doubtful_cell_is_told_once(tmp_path, capsys):
    sheet(tmp_path, 'body,image,caption,people\nText,a.jpg,One,"Lee, Ann"\nText,b.jpg,Two,"Ray, Tom"\n')
    told = "".join(capsys.readouterr())
    assert "'Lee, Ann'" in told and "Ray" not in told


@pytest.mark.parametrize(
    ("note", "repeats"),
    [
        (f"Desk: {CAPTION.upper()} (AP)", True),
        (CAPTION.replace("Monday", "Tuesday").replace("Mayor ", ""), True),
        (CAPTION.partition(".")[0], True),
        ("Ann Lee, ribbon, new bridge", False),
    ],
)
def test_a_note_that_repeats_the_caption(note, repeats):
    assert repeats_caption(note, CAPTION) == repeats


def test_the_first_version_of_the_source_table_opens(tmp_path):
    expected = rows(ingested(tmp_path, [article(1)]))
    photo = pa.struct(dict.fromkeys(["photo_id", "url", "caption", "credit", "given_split", "digest"], pa.string()))
    texts = dict.fromkeys(["article_id", "url", "headline", "body", "split"], pa.string())
    first = TableSpec(Format("source", 1), pa.schema({**texts, "photos": pa.list_(photo)}))
    table = Table(tmp_path / "ingest" / "articles", SOURCE)
    write_table(tmp_path / "ingest" / "articles", first, list(table.rows()), table.details)
    with new_folder(tmp_path / "again") as out:
        crawl(tmp_path / "ingest", out, CrawlSettings(), Runtime(), tmp_path / "cache")
    assert rows(tmp_path / "again") == expected


@pytest.mark.parametrize("column", ["note", "place", "credit", "photo_date"])
@pytest.mark.parametrize(("image", "cell"), [("a.jpg|b.jpg|c.jpg", "A|B"), ("a.jpg;b.jpg;c.jpg", "A; B")])
def test_two_facts_for_three_photos_are_refused(tmp_path, column, image, cell):
    with pytest.raises(NewscapError, match=f"line 2: .*`{column}` does not have 3 parts"):
        sheet(tmp_path, f"body,image,caption,{column}\nText,{image},1|2|3,{cell}\n")


def test_several_photos_have_a_fact_each_or_one_for_all(tmp_path):
    (story,) = sheet(tmp_path, 'body,image,caption,note,place\nText,a.jpg|b.jpg|c.jpg,1|2|3|,A||C,"Elm, Ohio"\n')
    assert [photo.facts for photo in story.photos] == [Facts(place="Elm, Ohio", note=note) for note in ("A", "", "C")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.csv", "body,image,caption,split\nText,a.jpg|b.jpg,One for both,later\n,,A stray caption,\n"),
        ("c.csv", "body,image,caption,Caption\nText,a.jpg|b.jpg,One,Two\n"),
        ("c.jsonl", '{"body": "Text", "split": 1, "images": [{"file": "a.jpg", "caption": []}, {"file": "b.jpg"}]}'),
    ],
    ids=range(3),
)
def test_what_only_a_corpus_needs_fails_no_row_that_is_to_be_captioned(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    source, captioning, checking = find_source(CorpusSettings(path=str(tmp_path))), ForCaptioning(), ForChecking()
    (story,) = source.articles(captioning)
    assert ([photo.file.name for photo in story.photos], captioning.faults) == (["a.jpg", "b.jpg"], [])
    try:
        list(source.articles(checking))
    except NewscapError as error:  # the header's fault, and no one row's
        checking.report(str(error))
    assert "caption" in checking.faults[0]


def test_a_credit_is_split_off_a_jsonl_caption_but_a_remark_is_not(tmp_path):
    captions = [f"{CAPTION} (AP Photo/Li Wu.)", f"{CAPTION} (Valley Voice)", "Tom Ray. (Later Admiral.)"]
    images = [{"file": "1.png", "caption": caption} for caption in captions]
    _, photos = rows(ingested(tmp_path, [article(1, images=images)]))
    expected = [(CAPTION, "AP Photo/Li Wu."), (CAPTION, "Valley Voice"), (captions[2], "")]
    assert [(photo["caption"], photo["credit"]) for photo in photos] == expected


@pytest.mark.parametrize(
    ("body", "caption", "rest"),
    [
        (f"One.\n\n{CAPTION}\n\nTwo.", CAPTION, "One.\n\nTwo."),
        (f"One.\n\nPhoto 1: {CAPTION.upper()} (AP Photo/Li Wu)\nTwo.", CAPTION, "One.\n\nTwo."),
        (f"One. “{CAPTION}” Two.\n\n" + CAPTION.replace(" on ", "\non "), CAPTION, "One. Two."),
        ("One. Zoe\u0308 Ng’s café opens today. Two.", "Zoe Ng's cafe opens today", "One. Two."),
        ("Ann Lee spoke.\n\nAnn Lee\n\nTwo.", "Ann Lee", "Ann Lee spoke.\n\nTwo."),
        ("Ann Lee spoke.", "Ann Lee", "Ann Lee spoke."),
        ("She saw the new bridge at noon. Two.", "The new bridge at noon", "She saw. Two."),
    ],
    ids=range(7),
)
def test_a_reference_caption_is_taken_out_of_its_body(tmp_path, body, caption, rest):
    corpus = ingested(tmp_path, [article(1, body=body, images=[{"file": "1.png", "caption": caption}])])
    summary = CORPUS.read(corpus / "corpus.json")
    assert rows(corpus)[0][0]["body"] == rest
    assert summary["captions_in_body"] == summary["captions_taken_out"] == (rest != body)


def test_an_article_that_is_only_its_caption_is_dropped(tmp_path):
    only = article(2, headline="", body=CAPTION, images=[{"file": "2.png", "caption": CAPTION}])
    summary = CORPUS.read(ingested(tmp_path, [article(1), only]) / "corpus.json")
    assert (summary["articles"], summary["dropped"]["articles"]) == (1, {"no text but its captions": 1})


@pytest.mark.parametrize(("fetch", "body"), [("missing", f"One. {CAPTION}"), ("all", "One.")], ids=range(2))
def test_a_published_corpus_keeps_them_only_if_it_is_read_as_published(tmp_path, fetch, body):
    (folder := tmp_path / "goodnews").mkdir()
    noise(1).save(folder / "a_0.jpg")
    manifest = {"a": {"article": f"One. {CAPTION}", "images": {"0": CAPTION}}}
    (folder / "captioning_dataset.json").write_text(json.dumps(manifest))
    assert rows(built(folder, tmp_path, {"fetch": fetch}))[0][0]["body"] == body


def test_the_manuals_new_format_is_read(tmp_path, monkeypatch):
    page = (ROOT / "docs/research/bring-a-corpus.md").read_text(encoding="utf-8")
    reader, entry = re.findall(r"```\w+\n(.*?)```", page.partition("## Add a format")[2], re.DOTALL)
    names = dict(vars(catalogue))
    exec(f"{reader}\nadded = {{{entry}}}", names)
    monkeypatch.setitem(catalogue.FORMATS, "cards", names["added"]["cards"])
    (folder := tmp_path / "cards").mkdir()
    noise(1).save(folder / "1.png")
    (folder / "A.CARDS").write_text("1.png :: One :: Text.\n")
    for name in ("auto", "cards"):
        (story,), (photo,) = rows(built(folder, tmp_path, format=name))
        assert (story["body"], photo["caption"]) == ("Text.", "One")


@pytest.mark.parametrize(
    ("cells", "dates"),
    [
        ("25/04/2024,03/04/2024", ("2024-04-25", "2024-04-03")),
        ("4/25/24 9:00,3/4/24", ("2024-04-25", "2024-03-04")),
        ("45407,May 2019", ("2024-04-25", "May 2019")),
        ("05/04/2024,03/04/2024", ("05/04/2024", "03/04/2024")),
    ],
)
def test_a_sheets_dates_settle_each_other_or_the_doubt_is_told(tmp_path, capsys, cells, dates):
    (tmp_path / "c.csv").write_text(f"body,image,date,photo_date\nText,a.jpg,{cells}\n")
    (story,) = read_csv(tmp_path / "c.csv", {}, ForCaptioning())
    assert (story.date, story.photos[0].date) == dates
    assert ("day or the month" in capsys.readouterr().err) == ("/" in dates[0])


def test_a_column_whose_title_is_nearly_right_is_not_ignored_in_silence(tmp_path, capsys):
    sheet(tmp_path, "body,image,caption,Notes,Desk\nText,a.jpg,One,windy,B\n")
    told = capsys.readouterr().err
    assert "'Notes' is not read" in told and "Desk" not in told
