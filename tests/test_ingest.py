from pathlib import Path

import pytest

from pipeline.core.errors import NewscapError
from pipeline.core.records import ARTICLES, CORPUS, IMAGES, PHOTOS
from pipeline.core.tables import Table
from tests.corpora import article, ingested


def ids(corpus):
    return [row["article_id"] for row in Table(corpus / "articles", ARTICLES).rows()]


def test_bad_photos_are_dropped_and_counted(tmp_path):
    (tmp_path / "source").mkdir()
    (tmp_path / "source" / "bad.jpg").write_text("not a photo")
    images = [
        {"file": "gone.jpg", "caption": "Gone"},
        {"file": "good.png", "caption": "Good", "credit": "Desk"},
        {"file": "bad.jpg", "caption": "Bad"},
        {"file": "mute.png", "caption": " ... "},
    ]
    articles = [article(1, images=images), article(2, images=images[:1]), article(3, headline="", body=None)]
    corpus = ingested(tmp_path, articles)

    summary = CORPUS.read(corpus / "corpus.json")
    assert (summary["articles"], summary["photos"], summary["synthetic"]) == (1, 1, False)
    assert summary["dropped"] == {
        "articles": {"no usable photo": 1, "no text": 1},
        "photos": {
            "photo file is missing": 2,
            "photo is corrupt or unreadable": 1,
            "caption is empty": 1,
            "its article is dropped": 1,
        },
    }
    (photo,) = Table(corpus / "photos", PHOTOS).rows()
    assert (photo["photo_id"], photo["caption"], photo["credit"]) == ("a1_1", "Good", "Desk")
    assert Table(corpus / "images", IMAGES)["a1_1"]["jpeg"].startswith(b"\xff\xd8")
    listed = (tmp_path / "ingest" / "drops.jsonl").read_text()
    assert '{"kind": "photos", "id": "a1_2", "reason": "photo is corrupt or unreadable"}' in listed
    shard = Path("images", "part-00000.parquet")
    assert (corpus / shard).read_bytes() == (tmp_path / "ingest" / shard).read_bytes()


def test_a_repeated_id_names_both_lines(tmp_path):
    with pytest.raises(NewscapError, match=r"articles\.jsonl, line 3: the id 'a1' .* line 1"):
        ingested(tmp_path, [article(1), article(2), article(1)])


def test_a_corpus_with_nothing_usable_says_why(tmp_path):
    with pytest.raises(NewscapError, match=r"(?s)no usable photo.*file is missing: 1 .*gone\.jpg"):
        ingested(tmp_path, [article(1, images=[{"file": "gone.jpg", "caption": "x"}])])


def test_text_under_another_key_is_not_taken_for_an_empty_body(tmp_path):
    with pytest.raises(NewscapError, match="no article has a `body`"):
        ingested(tmp_path, [article(1, body=None, text="Words.")])


def test_a_sample_is_spread_and_part_of_larger_ones(tmp_path):
    articles = [article(number) for number in range(30)]
    five, ten, everything = (ids(ingested(tmp_path / str(n), articles, sample=n)) for n in (5, 10, 99))
    assert (len(five), len(ten), len(everything)) == (5, 10, 30)
    assert set(five) < set(ten) and five != everything[:5]
    assert set(ids(ingested(tmp_path / "back", articles[::-1], sample=5))) == set(five)
