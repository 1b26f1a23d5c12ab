import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.core.errors import NewscapError
from pipeline.reading.formats import lines
from pipeline.reading.formats.jsonl import read_jsonl

LINE = (
    '{"id": "7", "headline": "Café opens", "body": "One.\\n\\nTwo.", "split": "val", '
    '"images": [{"file": "img/a.jpg", "caption": "Zoë smiles"}]}'
)


def read(folder, content):
    (folder / "c.jsonl").write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_jsonl(folder / "c.jsonl"))


def test_fields(tmp_path):
    (article,) = read(tmp_path, LINE)
    (photo,) = article.photos
    assert (article.id, article.headline, article.body) == ("7", "Café opens", "One.\n\nTwo.")
    assert (photo.file, photo.caption, photo.split) == (tmp_path / "img" / "a.jpg", "Zoë smiles", "val")


@pytest.mark.parametrize(
    "variant",
    [
        "\ufeff" + LINE,
        f"\r\n  \r\n{LINE}\r\n\r\n",
        f"\r{LINE}\r",
        json.dumps(json.loads(LINE)),
        LINE.encode("utf-16"),
        LINE.encode("cp1252"),
        LINE.replace('"7"', "7"),
        LINE.replace('"7"', '" 7 "'),
        LINE.replace('"val"', '"Validation "'),
        LINE.replace('"headline"', '"Headline"').replace('"file"', '"FILE"'),
        LINE.replace("img/a", "img\\\\a"),
        LINE.replace("\\n", "\\r\\n"),
        LINE.replace("Zoë ", "Zoë\t"),
        LINE.replace('"id"', '"url": null, "other": {"a": NaN}, "id"'),
    ],
)
def test_ordinary_variants_read_the_same(tmp_path, variant):
    assert replace(read(tmp_path, variant)[0], place="") == replace(read(tmp_path, LINE)[0], place="")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"id": "b", "body": "cut', "not valid JSON"),
        (b'["id"]', "must be a JSON object, not a list"),
        (b'{"key": 1}', "no `id`; its keys are key"),
        (b'{"id": "b", "body": ["x"]}', "`body` must be text"),
        (b'{"id": "b", "images": "a.jpg"}', "`images` must be a list"),
        (b'{"id": "b", "images": ["a.jpg"]}', "each of `images` must be a JSON object"),
        (b'{"id": "b", "split": "holdout"}', "train, val or test, not 'holdout'"),
        ('{"id": "b"}'.encode("utf-16-le"), "save the file as UTF-8"),
        pytest.param(b"[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, message):
    with pytest.raises(NewscapError, match=rf"c\.jsonl, line 3: .*{message}"):
        read(tmp_path, LINE.encode() + b"\n\n" + line)


def test_a_file_that_mixes_encodings_is_not_misread(tmp_path):
    with pytest.raises(NewscapError, match=r"line 1: .* encoding of the other lines"):
        read(tmp_path, LINE.encode() + b"\n" + LINE.encode("cp1252"))


def test_an_endless_line_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE_CHARACTERS", 50)
    with pytest.raises(NewscapError, match="line 1: longer than 50"):
        read(tmp_path, LINE)


def test_a_photo_may_have_its_own_split(tmp_path):
    (article,) = read(tmp_path, '{"id": "a", "split": "train", "images": [{}, {"split": "test"}]}')
    assert [photo.split for photo in article.photos] == ["train", "test"]


def test_half_an_emoji_is_replaced(tmp_path):
    assert read(tmp_path, '{"id": "a", "body": "cut \\ud83d"}')[0].body == "cut \ufffd"


@given(st.text())
def test_any_body_keeps_its_words(tmp_path_factory, body):
    (article,) = read(tmp_path_factory.mktemp("any"), json.dumps({"id": "a", "body": body}, ensure_ascii=False))
    assert article.body.split() == body.split()
