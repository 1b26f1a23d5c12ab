import pyarrow as pa
import pytest

from pipeline.core.files import Format, new_folder
from pipeline.core.settings import Runtime
from pipeline.core.story import Facts
from pipeline.core.tables import Table, TableSpec, write_table
from pipeline.reading.corpus.fetch_missing import crawl
from pipeline.reading.corpus.ingest import SOURCE
from pipeline.reading.crawler.settings import CrawlSettings
from pipeline.reading.formats.sheet import read_csv
from pipeline.reading.photos.listed_facts import repeats_caption, split_people
from tests.corpora import article, ingested, rows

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
        ("date,place", "May 2,Leeds", Facts(place="Leeds", date="May 2")),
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
