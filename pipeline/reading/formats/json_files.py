"""JSON and JSON Lines, with errors that name the line and the key."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import ijson

from ...core.errors import NewscapError, first_line
from ..corpus.source import one_line, tidy
from .lines import COMMENT_MARKS, text_lines
from .photo_text import plain_line
from .purpose import FOR_CORPUS, Purpose, at

_JSON_NAMES = {dict: "an object", list: "a list", str: "text", bool: "true or false", type(None): "null"}


def _parse_json(text: str | bytes) -> Any:
    """Some writers leave tabs unescaped; a number stays as typed, so that id 1.10 is not 1.1."""
    return json.loads(text, strict=False, parse_int=str, parse_float=str, parse_constant=lambda _: None)


def _json_line(line: str) -> Any:
    try:
        value = _parse_json(line.strip())
    except json.JSONDecodeError as error:
        raise NewscapError(
            f"not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno}); "
            "each line must hold one whole JSON object"
        ) from None
    except RecursionError:
        raise NewscapError("the JSON is nested too deeply") from None
    if isinstance(value, list):
        raise NewscapError("must be a JSON object, not a list; write one object on each line")
    return value


def json_lines(path: Path, purpose: Purpose = FOR_CORPUS) -> Iterator[tuple[str, Any]]:
    """Each line's place and value. A line that starts with # or // is a comment."""
    for number, line in enumerate(text_lines(path, purpose), start=1):
        if line.strip() and not line.lstrip().startswith(COMMENT_MARKS):
            with at(place := f"{path}, line {number}", purpose):
                yield place, _json_line(line)


def json_document(path: Path) -> Any:
    """A whole JSON file."""
    try:
        return _parse_json(path.read_bytes())
    except json.JSONDecodeError as error:
        raise NewscapError(f"{path}, line {error.lineno}: not valid JSON ({error.msg.removesuffix(' at')})") from None
    except (UnicodeError, RecursionError):
        raise NewscapError(f"{path}: not UTF-8 JSON, or nested too deeply") from None


def json_members(path: Path, kind: type[dict] | type[list]) -> Iterator[Any]:
    """The (key, value) pairs or the items of a JSON file that may not fit in memory."""
    with path.open("rb") as file:
        start = re.match(rb"(?:\xef\xbb\xbf)?\s*", file.read(4096))
        file.seek(start.end() if start else 0)
        if (found := file.peek(1)[:1]) != (b"{" if kind is dict else b"["):
            raise NewscapError(f"{path}: expected {_JSON_NAMES[kind]} of JSON, but it starts with {found!r}")
        try:
            yield from ijson.kvitems(file, "") if kind is dict else ijson.items(file, "item")
        except (ijson.JSONError, UnicodeError) as error:
            raise NewscapError(f"{path}: not valid JSON before byte {file.tell():,} ({first_line(error)})") from None


class Fields:
    """A JSON object, with keys in any letter case. Where two differ only so, the lower-case one counts."""

    def __init__(self, value: Any, what: str) -> None:
        if not isinstance(value, dict):
            raise NewscapError(f"{what} must be a JSON object, not {_kind(value)}")
        self._what, self.values = what, value
        self._folded = {key.strip().lower(): entry for key, entry in value.items()} | value

    def get(self, key: str) -> Any:
        return self._folded.get(key)

    def has(self, key: str) -> bool:
        return key in self._folded

    def require(self, *keys: str) -> None:
        for key in keys:
            if self.get(key) is None or (key == "id" and not self.text(key)):
                raise NewscapError(
                    f"{self._what} has no `{key}`; its keys are {', '.join(islice(self.values, 12)) or 'none'}"
                )

    def text(self, key: str) -> str:
        value = self.get(key)
        if isinstance(value, dict | list | bool):
            raise NewscapError(f"`{key}` must be text, not {_kind(value)}")
        return "" if value is None else tidy(str(value))

    def fact(self, key: str) -> str:
        """An optional line of text. Exports use such keys for other things too, so any other value is ignored."""
        value = self.get(key)
        return one_line(tidy(value)) if isinstance(value, str) else ""

    def items(self, key: str) -> list[Any]:
        if not isinstance(value := self.get(key), list | None):
            raise NewscapError(f"`{key}` must be a list, not {_kind(value)}")
        return value or []

    def headline(self) -> str:
        """The Times's API nests it under `main`, which may be missing."""
        nested = self.get("headline")
        text = (
            Fields(nested, "`headline`").text("main")
            if isinstance(nested, dict)
            else self.text("headline")
            if nested
            else ""
        )
        return plain_line(text)


def _kind(value: Any) -> str:
    return _JSON_NAMES.get(type(value), "a number")
