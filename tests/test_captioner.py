"""`Captioner`, on the shrunk presets' models."""

import io
import json
import shutil
import struct
import zlib
from contextlib import chdir
from functools import cache

import pyarrow.parquet
import pytest
from PIL import Image

from pipeline import Captioner
from pipeline.cli.export import export
from pipeline.core.story import Story
from pipeline.desk.intake import read_story
from pipeline.desk.printing import printable
from pipeline.language.text.annotate import annotate_articles
from pipeline.language.text.normalise import WORD, uncased
from pipeline.reading.photos.scaling import store_photo
from tests.corpora import jpeg, rows
from tests.resources import SPACY_MODEL
from tests.site import page, story
from tests.test_presets import predictions, read_json

ARTICLE = "Bridge opens\n\nAngela Merkel opened a bridge in Berlin on Monday. It rained."
SYSTEMS = [
    *(("yang", name) for name in ("lead", "headline", "transformer_text", "transformer_image", "multimodal_both")),
    *(("icecap", f"{name}_ctxins") for name in ("sat", "att2in2", "topdown", "ramisa")),
    *(("icecap", name) for name in ("biten_retrieved_attins", "lstm_bpe", "icecap", "icecap_m")),
    *(("finetune", name) for name in ("pretrained", "bart")),
    *(("vision", name) for name in ("vlm", "vlm_untuned", "pretrained", "icecap")),
]


@cache
def raw_photos(source):
    return {store_photo(file, 256).digest: file for file in source.rglob("*") if file.suffix in (".png", ".jpg")}


def raw_inputs(workspace, saved):
    articles, photos = ({next(iter(row.values())): row for row in table} for table in rows(workspace.data / "corpus"))
    files = raw_photos(workspace.folder / workspace.params["corpus"]["path"])
    return [(files[photos[row["photo_id"]]["digest"]], articles[row["article_id"]]) for row in saved]


@pytest.mark.parametrize(("preset", "name"), SYSTEMS)
def test_an_exported_system_gives_raw_inputs_the_scored_captions(request, preset, name, tmp_path, monkeypatch):
    workspace = request.getfixturevalue(preset)
    saved = predictions(workspace, name)
    with chdir(workspace.folder):
        export(name, tmp_path / "exported")
    folder = (tmp_path / "exported").rename(tmp_path / "any where")
    monkeypatch.setattr(pyarrow.parquet, "write_table", lambda *_, **__: pytest.fail("captioning wrote a table"))
    captioner, pairs = Captioner.load(folder), raw_inputs(workspace, saved)
    results = captioner.caption_batch(pairs, return_errors=True)
    for result, row in zip(results, saved, strict=True):
        if WORD.search(row["caption"]):
            assert (result.raw, uncased(result.caption)) == (row["caption"], uncased(row["caption"]))
        else:  # a tiny model may write no word, which at a desk is a failure
            assert str(result) == "the model wrote no caption"
    first = next(index for index, row in enumerate(saved) if WORD.search(row["caption"]))
    assert captioner.caption(*pairs[first]) == results[first]


def test_a_model_with_no_match_layer_needs_no_settings(icecap):
    assert Captioner.load(icecap.folder / "models" / "icecap_m").caption(jpeg(0), ARTICLE).caption


@pytest.fixture
def rules(yang):
    return Captioner.load(yang.folder / "models" / "rules")


def test_names_come_with_their_sentence_or_with_none(rules, monkeypatch):
    output = "emile o brien meets barack obama in sao paulo."
    monkeypatch.setattr(type(rules._loaded.model), "caption", lambda *_: [output])
    body = "It was late. The poet Émile O’Brien landed in São Paulo."
    result = rules.caption(jpeg(0), body)
    assert result.raw == output and str(result).startswith("Émile O’Brien meets") and "São Paulo." in str(result)
    evidence = {name.text: name.sentence for name in result.names}
    assert evidence.pop("Émile O’Brien") == evidence.pop("São Paulo") == "The poet Émile O’Brien landed in São Paulo."
    assert "obama" in " ".join(evidence).lower() and set(evidence.values()) == {None}


@pytest.mark.parametrize(
    ("body", "output", "expected"),
    [
        (
            "A talk by Jean-Luc Mélenchon ended.",
            "jean luc melenchon s talk. it ended.",
            "Jean-Luc Mélenchon's talk. It ended.",
        ),
        (
            "McDonald met Ursula von der Leyen.",
            "ursula von der leyen and mcdonald",
            "Ursula von der Leyen and McDonald",
        ),
        ("Some 1,500 left the U.S. for good.", "the u s lost 1 500 people.", "The U.S. lost 1,500 people."),
        ("They told us that NATO met in Łódź.", "nato in lodz with us.", "NATO in Łódź with us."),
        ("A fair opened in Łódź.", "The Fair in Lodz, again.", "The Fair in Łódź, again."),
        ("Zoe\u0308 Ball spoke to Zoe\u0308 Wu.", "zoe wu.", "Zoë Wu."),
        ("Nothing.", "", ""),
    ],
)
def test_a_caption_gets_the_articles_spelling(body, output, expected):
    (article,) = annotate_articles([{"article_id": "", "headline": "", "body": body}], SPACY_MODEL)
    assert printable(output, article, {}) == expected


@pytest.mark.parametrize(
    "given",
    [
        "Café opens\n\nIt is new.",
        "# Café opens\r\nIt is new.\r\n",
        "\ufeff\n\nCafé opens\n\nIt is new.",
        "<h1>Café opens</h1><p>It is new.</p>",
        "\ufeff<h1>Café opens</h1><p>It is new.</p>",
        *("Café opens\n\nIt is new.".encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        {"headline": "Café opens", "body": "It is new."},
    ],
)
def test_an_article_is_the_same_however_it_was_saved(given):
    assert read_story(given) == Story("Café opens", "It is new.")


@pytest.mark.parametrize(
    "text",
    [
        "It opened.\n\nPeople came.",
        "The mayor opened the\nbridge today.",
        "One line",
        "Angela Merkel spoke on Monday in the old town hall, and then met\nBarack Obama.",
    ],
)
def test_prose_is_no_headline(text):
    assert read_story(text) == Story("", text)


def test_a_page_is_read_as_a_crawl_reads_it():
    expected = Story("Bridge opens in Bern", "\n\n".join(story("Bern")))
    assert read_story(page("Bern")) == read_story(page("Bern").decode()) == expected


def test_a_photo_may_be_a_path_bytes_a_file_or_an_image(yang, tmp_path):
    (tmp_path / "a.jpg").write_bytes(jpeg(1))
    captioner = Captioner.load(yang.folder / "models" / "transformer_image", settings={"max_pieces": 8})
    forms = [tmp_path / "a.jpg", str(tmp_path / "a.jpg"), jpeg(1), io.BytesIO(jpeg(1)), Image.open(tmp_path / "a.jpg")]
    assert len({captioner._request(photo, ARTICLE, None, None, None) for photo in forms}) == 1


def pixel_bomb():
    def chunk(kind, content):
        return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))

    header = struct.pack(">IIBBBBB", 40_000, 40_000, 1, 0, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(bytes(99))) + chunk(b"IEND", b"")
    )


REFUSALS = {
    "empty": (jpeg(0), " \n", "the article is empty"),
    "long": (jpeg(0), "word " * 200_000, "over 500,000 characters"),
    "binary": (jpeg(0), jpeg(0), "not text"),
    "a name": (jpeg(0), "story.txt", "not the name"),
    "no image": (b"hello", ARTICLE, "corrupt or unreadable; give a whole photo as JPEG"),
    "bomb": (pixel_bomb(), ARTICLE, "over 175 million pixels; scale it down"),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_bad_input_is_refused_and_costs_a_batch_only_its_own_place(rules, case):
    photo, article, message = REFUSALS[case]
    with pytest.raises(ValueError, match=f"pair 1: .*{message}"):
        rules.caption_batch([(jpeg(0), ARTICLE), (photo, article)])
    bad, good = rules.caption_batch([(photo, article), (jpeg(0), ARTICLE)], return_errors=True)
    assert message in str(bad) and good.caption == "Angela Merkel opened a bridge in Berlin on Monday."


def test_a_folder_that_cannot_be_used_says_why(yang, tmp_path):
    with pytest.raises(ValueError, match="name one in it, such as"):
        Captioner.load(yang.folder / "models")
    folder = shutil.copytree(yang.folder / "models" / "multimodal", tmp_path / "model")
    with pytest.raises(ValueError, match=r"settings\.beams: no such setting; did you mean beam"):
        Captioner.load(folder, settings={"beams": 2})
    (folder / "weights.safetensors").write_bytes(b"cut short")
    with pytest.raises(ValueError, match=r"weights\.safetensors is damaged"):
        Captioner.load(folder)
    (folder / "model.json").write_text(json.dumps(read_json(folder / "model.json") | {"version": 99}))
    with pytest.raises(ValueError, match="upgrade newscap"):
        Captioner.load(folder)
