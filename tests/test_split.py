from collections import Counter
from datetime import date
from random import Random

import pytest
from PIL import Image

from pipeline.core.errors import NewscapError
from pipeline.core.records import SPLIT
from pipeline.core.tables import Table
from pipeline.reading.corpus.dates import date_in_address, read_days
from pipeline.reading.corpus.duplicates import near_duplicates
from pipeline.reading.corpus.split import SplitSettings, split_corpus
from pipeline.reading.demo import drawings
from pipeline.reading.photos.scaling import store_photo
from tests.corpora import article, ingested, noise

THIRDS = {"val": 0.33, "test": 0.33}


def sides(corpus, **settings):
    split_corpus(corpus, corpus.parent / "split", SplitSettings(**settings))
    return {row["photo_id"]: row["split"] for row in Table(corpus.parent / "split", SPLIT).rows()}


def pictures(*names, **extra):
    return [{"file": f"{name}.png", "caption": "A photo", **extra} for name in names]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return ingested(tmp_path_factory.mktemp("split"), [article(number) for number in range(600)])


def test_shares_and_seed(corpus):
    first = sides(corpus, val=0.1, test=0.3)
    assert Counter(first.values()) == pytest.approx({"train": 360, "val": 60, "test": 180}, abs=30)
    assert sides(corpus, val=0.1, test=0.3) == first != sides(corpus, val=0.1, test=0.3, seed=2)


def test_adding_articles_moves_no_other(corpus, tmp_path):
    fewer = sides(ingested(tmp_path, [article(number) for number in range(599, 0, -7)]))
    assert fewer.items() < sides(corpus).items()


def test_resizing_test_leaves_val_alone(corpus):
    small, large = ({key for key, side in sides(corpus, test=test).items() if side == "val"} for test in (0.1, 0.4))
    assert small == large


def test_articles_that_share_a_text_or_a_photo_stay_together(tmp_path):
    story = "word " * 250
    linked = [
        article("x", body=story, images=pictures("x1", "x2")),
        article("y", body=story.upper() + "Updated at noon.", images=pictures("shared")),
        article("z", images=pictures("z1", "shared")),
    ]
    corpus = ingested(tmp_path, [*map(article, range(40)), *linked])
    seen = set()
    for seed in range(12):
        split = sides(corpus, seed=seed, **THIRDS)
        (side,) = {split[photo] for photo in ("ax_0", "ax_1", "ay_0", "az_0", "az_1")}
        seen.add(side)
    assert seen == {"train", "val", "test"}


def test_a_given_split_is_kept_even_by_photo_and_its_leak_counted(tmp_path):
    straddling = article(1, split="train", images=pictures("a") + pictures("b", split="test"))
    corpus = ingested(tmp_path, [straddling, article(2, split="val"), article(3, split="test"), article(4)])
    assert sides(corpus, by="given") == {"a1_0": "train", "a1_1": "test", "a2_0": "val", "a3_0": "test"}
    details = Table(tmp_path / "split", SPLIT).details
    assert (details["leaked_test_photos"], details["photos_in_no_split"]) == (1, 1)


@pytest.mark.parametrize(
    ("splits", "by", "message"),
    [
        (["train", "test"], "given", "val split is empty: mark some photos `split: val`"),
        ([None, None], "given", "train split is empty: mark some photos"),
        ([None, None], "date", "no article has one: give each a `date`"),
        ([None, None], "article", r"split is empty: 2 articles .* split\.(val|test)"),
    ],
)
def test_an_impossible_split_says_what_to_change(tmp_path, splits, by, message):
    corpus = ingested(tmp_path, [article(number, split=split) for number, split in enumerate(splits)])
    with pytest.raises(NewscapError, match=message):
        sides(corpus, by=by)


def test_resized_and_recompressed_copies_stay_together(tmp_path):
    (tmp_path / "source").mkdir()
    original = noise(0, (24, 16)).resize((900, 600), Image.Resampling.BICUBIC)
    copies = []
    for number, (width, quality) in enumerate([(900, 90), (900, 30), (451, 75), (150, 60)]):
        original.resize((width, width * 2 // 3)).save(tmp_path / "source" / f"{number}.jpg", quality=quality)
        copies.append(article(f"copy{number}", images=[{"file": f"{number}.jpg", "caption": "A photo"}]))
    corpus = ingested(tmp_path, [*map(article, range(30)), *copies])
    for seed in range(6):
        assert len({side for photo, side in sides(corpus, seed=seed, **THIRDS).items() if "copy" in photo}) == 1


def test_pictures_that_only_look_alike_are_no_duplicates():
    random = Random(0)
    pictures = [drawings.draw(scene, random) for scene in (drawings.chessboard, drawings.train) for _ in range(100)]
    pictures += [Image.new("RGB", (64, 64), (level, 90, 90)) for level in range(20)]
    stored = [(str(number), store_photo(picture, 256).jpeg) for number, picture in enumerate(pictures)]
    assert list(near_duplicates(stored)) == []


def test_a_split_far_from_what_was_asked_is_warned_of(corpus, tmp_path, capsys):
    sides(corpus)
    assert "Warning" not in capsys.readouterr().err
    with_logo = [article(f"x{number}", images=pictures("logo")) for number in range(100)]
    sides(ingested(tmp_path, [*map(article, range(30)), *with_logo]), **THIRDS)
    warning = Table(tmp_path / "split", SPLIT).details["warning"]
    assert "where 34/33/33 was asked" in warning and "the largest has 100, with article ax0" in warning
    assert warning in capsys.readouterr().err


def test_by_date_the_newest_are_held_out_and_what_would_leak_is_left_out(tmp_path):
    dated = [article(day, date=f"{day}/1/2024") for day in range(20, 0, -1)]
    others = [
        article("undated"),
        article("repeat", date="20/1/2024", images=pictures("1")),
        article("filed", url="http://paper.invalid/2023/12/31/story.html"),
    ]
    split = sides(ingested(tmp_path, [*dated, *others]), by="date", val=0.2, test=0.2)
    assert [split[f"a{day}_0"] for day in range(1, 21)] == ["train"] * 12 + ["val"] * 5 + ["test"] * 3
    assert split["afiled_0"] == "train" and len(split) == 21
    details = Table(tmp_path / "split", SPLIT).details
    assert list(details["left_out"].values()) == [1, 1] and details["days"]["test"] == ["2024-01-18", "2024-01-20"]


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-04", "2024-03-04T23:30:00-05:00", "2024/3/4", "20240304", "2024:03:04 10:00:00", "4 March 2024"),
        *("March 4th, 2024", "Mon, 04 Mar 2024 10:00:00 GMT", "04/03/2024 10:00", "4.3.24", "4-Mar-24"),
        *("10:30 04/03/2024", "Mon. 04/03/2024", "10:30 am, Monday 04/03/2024"),
        *("45355", "45355.75", "1709546400", "1709546400000", "202403041000"),
    ],
)
def test_a_date_is_read_as_people_write_it(text):
    assert read_days({"a": text, "b": "25/03/2024"}) == {"a": date(2024, 3, 4), "b": date(2024, 3, 25)}


def test_an_unclear_date_is_not_guessed():
    assert read_days({"a": "04/03/2024", "b": "3/25/2024"})["a"] == date(2024, 4, 3)
    assert read_days(dict(enumerate(["", "March 2024", "2024", "4 March", "soon", "31/02/2024", "9" * 500]))) == {}
    with pytest.raises(NewscapError, match="'04/03/2024' of article a may start with the day or the month"):
        read_days({"a": "04/03/2024", "b": "2024-03-25"})
    with pytest.raises(NewscapError, match="of article a starts with the day, but '3/25/2024'"):
        read_days({"a": "25/3/2024", "b": "3/25/2024"})
    for text in ("24-04-03", "240325"):
        with pytest.raises(NewscapError, match="may start or end with the year"):
            read_days({"a": text})
    assert [date_in_address(f"http://a.invalid/{day}/x") for day in ("2014/mar/04", "2014/99/04")] == ["2014-03-04", ""]
