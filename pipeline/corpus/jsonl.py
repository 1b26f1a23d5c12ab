"""The `jsonl` format: one JSON object per line, one line per article."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pipeline.core.errors import NewscapError
from pipeline.corpus.source import SPLIT_NAMES, SourceArticle, SourcePhoto

SUFFIXES = (".jsonl", ".ndjson")
MAX_LINE_CHARACTERS = 10_000_000

_SURROGATE = re.compile("[\ud800-\udfff]")
_JSON_NAMES = {dict: "an object", list: "a list", str: "text", bool: "true or false", type(None): "null"}


def read_jsonl(manifest: Path) -> Iterator[SourceArticle]:
    # Bytes that are not UTF-8 come through as surrogates, so that the error can name their line.
    with manifest.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS + 1), ""), start=1):
            place = f"{manifest}, line {number}"
            try:
                if len(line) > MAX_LINE_CHARACTERS:
                    raise NewscapError(f"longer than {MAX_LINE_CHARACTERS:,} characters; is it one article?")
                # Joining files leaves their byte-order marks at the start of later lines.
                if text := line.strip().removeprefix("\ufeff"):
                    yield _article(_parse(text), manifest.parent, place)
            except NewscapError as error:
                raise NewscapError(f"{place}: {error}") from None


def _parse(line: str) -> Any:
    if _SURROGATE.search(line) or "\0" in line:
        raise NewscapError("not UTF-8 text; save the file as UTF-8")
    try:
        # Some writers leave tabs unescaped; a number stays as typed, so that id 1.10 is not 1.1.
        return json.loads(line, strict=False, parse_int=str, parse_float=str, parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        raise NewscapError(
            f"not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno}); "
            "each line must hold one whole article, as a JSON object"
        ) from None
    except RecursionError:
        raise NewscapError("the JSON is nested too deeply") from None


def _fields(value: Any, what: str) -> dict[str, Any]:
    """Keys in any letter case; where two differ only so, the lower-case one counts."""
    if not isinstance(value, dict):
        raise NewscapError(f"{what} must be a JSON object, not {_JSON_NAMES[type(value)]}")
    return {key.strip().lower(): entry for key, entry in value.items()} | value


def _text(fields: dict[str, Any], key: str) -> str:
    value = fields.get(key)
    if not isinstance(value, str | None):
        raise NewscapError(f"`{key}` must be text, not {_JSON_NAMES[type(value)]}")
    # Half an emoji, from a text cut short, would crash spaCy and pyarrow.
    return "\n".join(_SURROGATE.sub("\ufffd", value or "").strip().splitlines())


def _split(fields: dict[str, Any]) -> str | None:
    name = _text(fields, "split")
    if name and name.lower() not in SPLIT_NAMES:
        raise NewscapError(f"`split` must be train, val or test, not {name[:40]!r}")
    return SPLIT_NAMES.get(name.lower())


def _article(value: Any, folder: Path, place: str) -> SourceArticle:
    fields = _fields(value, "an article")
    if not _text(fields, "id"):
        raise NewscapError(f"the article has no `id`; its keys are {', '.join(list(value)[:12]) or 'none'}")
    images = fields.get("images")
    if not isinstance(images, list | None):
        raise NewscapError(f"`images` must be a list, not {_JSON_NAMES[type(images)]}")
    split = _split(fields)
    return SourceArticle(
        id=_text(fields, "id"),
        url=_text(fields, "url"),
        headline=" ".join(_text(fields, "headline").split()),
        body=_text(fields, "body"),
        photos=[_photo(_fields(image, "each of `images`"), folder, split) for image in images or []],
        place=place,
    )


def _photo(fields: dict[str, Any], folder: Path, article_split: str | None) -> SourcePhoto:
    file = _text(fields, "file").replace("\\", "/")
    return SourcePhoto(
        file=folder / file if file else None,
        url=_text(fields, "url"),
        caption=" ".join(_text(fields, "caption").split()),
        credit=_text(fields, "credit"),
        split=_split(fields) or article_split,
    )
