import gzip
import json
import subprocess
import sys

import pytest

from pipeline.core.errors import NewscapError
from pipeline.core.records import CORPUS, SPLIT
from pipeline.core.tables import Table
from pipeline.reading.corpus.settings import CorpusSettings
from pipeline.reading.corpus.split import SplitSettings, split_corpus
from pipeline.reading.formats import find_source
from tests.corpora import article, built, jpeg, rows, write_corpus
from tests.site import page, story


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return folder


@pytest.fixture
def goodnews(site, tmp_path):
    """Each text lacks its opening. Photo 0 is on disk, photo 3 only on the web, and photo 1 has no caption."""
    articles, urls, splits, files = {}, {}, {}, {}
    for number in range(12):
        key, name = f"{number:024x}", f"Town{number}"
        articles[key] = {
            "article": "\n\n".join(story(name)[1:]),
            "article_url": site.article(name),
            "images": {
                "0": f"\n<b>Mayor</b> of {name} &amp; friends.\n",
                "3": "The ferry. Credit Li Wu for The New York Times",
            },
            **([{"headline": {"main": "Own headline"}}, {"headline": {}}, {}][number % 3]),
        }
        urls[key] = {"1": f"{site.url}/wrong.jpg", "3": f"{site.url}/{name}.jpg"}
        splits |= {f"{key}_0": ("train", "val", "test")[number % 3], f"{key}_3": "train"}
        files[f"resized/{key}_0.jpg"] = jpeg(number)
    files["examples/fig_1.jpg"] = jpeg(0)
    manifests = {"captioning_dataset.json": articles, "img_urls.json": urls, "img_splits.json": splits}
    return write(tmp_path / "goodnews", files | manifests)


def split_of(corpus, **settings):
    split_corpus(corpus, corpus.parent / "split", SplitSettings(**settings))
    return Table(corpus.parent / "split", SPLIT)


def test_goodnews_comes_out_complete_and_leak_free(goodnews, site, tmp_path):
    corpus = built(goodnews, tmp_path, {"fetch": "all"})
    articles, photos = rows(corpus)
    assert [row["body"] for row in articles] == ["\n\n".join(story(f"Town{number}")) for number in range(12)]
    assert [row["headline"] for row in articles[:2]] == ["Own headline", "Bridge opens in Town1"]
    assert [(photo["photo_id"][-3:], photo["caption"]) for photo in photos[:2]] == [
        ("0_0", "Mayor of Town0 & friends."),
        ("0_3", "The ferry."),
    ]
    assert len(photos) == 24 and site.hits["/wrong.jpg"] == 0
    split = split_of(corpus, val=0.3, test=0.3)
    assert len({(row["article_id"], row["split"]) for row in split.rows()}) == 12
    assert split.details["leaked_test_photos"] == 0


def test_goodnews_as_it_is_keeps_its_split_and_the_audit_counts_the_leak(goodnews, site, tmp_path):
    corpus = built(goodnews, tmp_path)
    split = split_of(corpus, by="given")
    assert {row["photo_id"]: row["split"] for row in split.rows()} == json.loads(
        (goodnews / "img_splits.json").read_text()
    )
    audit = CORPUS.read(corpus / "corpus.json")
    assert (audit["straddling_articles"], audit["recovered_words"], split.details["leaked_test_photos"]) == (8, 0, 4)
    assert site.hits["/Town0"] == 0


def summary(corpus):
    articles, photos = rows(corpus)
    return [(row["headline"], row["body"]) for row in articles], [
        (row["caption"], row["given_split"]) for row in photos
    ]


def test_nytimes800k(tmp_path):
    sections = [
        {"type": "paragraph", "text": "One."},
        {"type": "caption", "text": "A <i>bridge</i>.", "hash": "ab12", "url": ""},
        {"type": "paragraph", "text": "Two."},
    ]
    english = {
        "_id": {"$oid": "1"},
        "headline": {"main": "Head"},
        "language": "en",
        "split": "valid",
        "pub_date": {"$date": "2019-03-12T05:00:00Z"},
        "parsed_section": sections,
    }
    lines = "\n".join(map(json.dumps, [english, {**english, "_id": "2", "language": "es"}, {"_id": "3"}]))
    corpus = built(write(tmp_path / "in", {"articles.json": lines.encode(), "images/ab12.jpg": jpeg(1)}), tmp_path)
    assert summary(corpus) == ([("Head", "One.\n\nTwo.")], [("A bridge.", "val")])
    assert rows(corpus)[0][0]["date"] == "2019-03-12T05:00:00Z"
    assert CORPUS.read(corpus / "corpus.json")["dropped"]["articles"] == {"not in English": 1, "no `images` listed": 1}


def test_visualnews(tmp_path):
    records = [
        {
            "id": key,
            "caption": f"Photo {key}",
            "image_path": f"./bbc/images/{key}.jpg",
            "article_path": f"./bbc/{text}.txt",
        }
        for key, text in [(0, "a"), (1, "absent"), (2, "a")]
    ]
    files = {
        "data.json": records,
        "bbc/a.txt": "Café.".encode(),
        **{f"bbc/images/{key}.jpg": jpeg(key) for key in range(3)},
    }
    assert summary(built(write(tmp_path / "in", files), tmp_path)) == (
        [("", "Café.")],
        [("Photo 0", None), ("Photo 2", None)],
    )


def test_breakingnews(tmp_path):
    xml = (
        '<articles><article id="1"><p>One '
        '<img file="a.jpg"><caption>A dog. Photograph: Li Wu/PA</caption></img>day.</p>'
        '<img file="b.jpg"/><p>Two.</p></article></articles>'
    )
    files = {f"data/01/{day}/articles_stripped.xml.gz": gzip.compress(xml.encode()) for day in ("01", "02")}
    files |= {f"data/01/{day}/image/a.jpg": jpeg(day) for day in ("01", "02")}
    corpus = built(write(tmp_path / "in", files), tmp_path)
    assert summary(corpus) == ([("", "One day.\n\nTwo.")] * 2, [("A dog.", None)] * 2)


@pytest.mark.parametrize("given", ["", "v1.2_ArticlesStripped", "v1.2_OriginalImages"])
def test_breakingnews_as_its_two_trees(tmp_path, given):
    xml = b'<articles><article id="1"><p>One.</p><img file="a.jpg"><caption>A dog.</caption></img></article></articles>'
    files = {"v1.2_ArticlesStripped/data/3/4/articles_stripped.xml.gz": gzip.compress(xml)}
    files["v1.2_OriginalImages/data/3/4/image/a.jpg"] = jpeg(1)
    corpus = built(write(tmp_path / "in", files) / given, tmp_path)
    assert summary(corpus) == ([("", "One.")], [("A dog.", None)]) and rows(corpus)[0][0]["date"] == "2014-03-04"


@pytest.mark.parametrize("linked", [False, True])
def test_breakingnews_with_each_tree_unpacked_into_a_folder_of_its_own(tmp_path, linked):
    xml = b'<articles><article id="1"><p>One.</p><img file="a.jpg"><caption>A dog.</caption></img></article></articles>'
    trees = {"v_ArticlesStripped": ("articles_stripped.xml.gz", gzip.compress(xml))}
    trees["v_OriginalImages"] = ("image/a.jpg", jpeg(1))
    (tmp_path / "in").mkdir()
    for disk, (tree, (name, content)) in enumerate(trees.items()):
        home = write(
            tmp_path / f"disk{disk}" if linked else tmp_path / "in" / tree, {f"{tree}/data/3/4/{name}": content}
        )
        if linked:
            (tmp_path / "in" / tree).symlink_to(home / tree)
    assert summary(built(tmp_path / "in", tmp_path)) == ([("", "One.")], [("A dog.", None)])


def test_goodnews_addresses_under_their_other_name_and_its_dates(tmp_path):
    entry = {"article": "Text.", "article_url": "http://paper.invalid/2015/03/12/a.html", "images": {"0": "A dog"}}
    write(
        tmp_path, {"captioning_dataset.json": {"a": entry}, "image_urls.json": {"a": {"0": "http://paper.invalid/a"}}}
    )
    (found,) = find_source(CorpusSettings(path=str(tmp_path))).articles()
    assert (found.photos[0].url, found.date) == ("http://paper.invalid/a", "2015-03-12")


@pytest.mark.parametrize(
    ("files", "settings", "expected"),
    [
        (["A.JSONL", "._A.JSONL", "books.tsv"], {}, ("jsonl", "A.JSONL")),
        (["a.jsonl", "b.jsonl"], {"manifest": "b.jsonl"}, ("jsonl", "b.jsonl")),
        (["a.jsonl", "b.tsv"], {"format": "csv"}, ("csv", "b.tsv")),
        (["README.txt", "sitemap.xml"], {}, ("urls", "sitemap.xml")),
        (["a.jsonl", "b.jsonl"], {}, r"several manifests \(a.jsonl, b.jsonl\)"),
        (["a.jsonl"], {"manifest": "c.jsonl"}, "no file c.jsonl"),
        (["a.jsonl"], {"format": "goodnews"}, "expected captioning_dataset.json .* found a.jsonl; is its format jsonl"),
        (["licensed_photos.csv"], {}, ("csv", "licensed_photos.csv")),
        (["a.xlsx"], {}, "CSV UTF-8"),
        (["photos/a.psd"], {}, "expected a .jsonl, .* found photos/"),
    ],
)
def test_finding_the_manifest(tmp_path, files, settings, expected):
    settings = CorpusSettings(path=str(write(tmp_path, dict.fromkeys(files, b""))), **settings)
    if isinstance(expected, str):
        with pytest.raises(NewscapError, match=expected):
            find_source(settings)
    else:
        source = find_source(settings)
        assert (source.format, source.manifest.name) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"[]", "expected an object"),
        (b'{"a": {"images": {"0": "cut', "not valid JSON"),
        (b'{"a": {"x": 1}}', "its keys are x"),
    ],
)
def test_a_file_of_another_shape_says_what_was_expected(tmp_path, content, message):
    with pytest.raises(NewscapError, match=rf"captioning_dataset\.json.*{message}"):
        built(write(tmp_path / "in", {"captioning_dataset.json": content}), tmp_path)


def check(*arguments):
    return subprocess.run([sys.executable, "-m", "newscap", "check", *arguments], capture_output=True, text=True)


def test_check_makes_no_request(goodnews, site):
    audit = json.loads(check(goodnews / "captioning_dataset.json", "--json").stdout)
    assert (audit["articles"], audit["photos"], audit["photos_to_fetch"]) == (12, 12, 12) and not site.hits


def test_check_prints_the_audit_or_one_error(tmp_path):
    images = [
        {"file": "a.png", "caption": "The mayor cut the ribbon", "split": "train"},
        {"file": "b.png", "caption": "Mayor", "split": "test"},
        {"file": "gone.jpg", "caption": "Gone"},
    ]
    write_corpus(tmp_path, [article(1, body="At noon, the mayor cut the ribbon.", images=images), article(2)])
    audit = json.loads(check(tmp_path, "--json").stdout)
    expected = {"articles": 2, "photos": 3, "mean_body_words": 4.5, "captions_in_body": 1, "straddling_articles": 1}
    assert expected.items() <= audit.items()
    assert "photos dropped, photo file is missing: 1" in check(tmp_path).stdout
    wrong = check(tmp_path, "--format", "csv")
    assert wrong.returncode == 1 and wrong.stderr.startswith("Error: ") and wrong.stderr.count("\n") == 1


def test_the_public_extractor():
    import pipeline as newscap

    assert (
        newscap.extract_article(page("Elm"), "https://paper.example/a").images[0].url == "https://paper.example/Elm.jpg"
    )
    with pytest.raises(ValueError, match="empty page"):
        newscap.extract_article(b"", "https://paper.example/a")
