from collections import Counter

import pytest

from pipeline.core.errors import NewscapError
from pipeline.core.records import SPLIT
from pipeline.core.tables import Table
from pipeline.corpus.split import SplitSettings, split_corpus
from tests.corpora import article, ingested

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
        ([None, None], "article", r"split is empty: 2 articles .* split\.(val|test)"),
    ],
)
def test_an_impossible_split_says_what_to_change(tmp_path, splits, by, message):
    corpus = ingested(tmp_path, [article(number, split=split) for number, split in enumerate(splits)])
    with pytest.raises(NewscapError, match=message):
        sides(corpus, by=by)
