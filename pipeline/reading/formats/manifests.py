"""What the readers share: lines of text, JSON values, and captions as publishers wrote them."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import ijson
from bs4 import UnicodeDammit

from ...core.errors import NewscapError, first_line
from ...core.progress import say
from ...language.credits import split_credit
from ..corpus.source import SURROGATE, SourcePhoto, one_line, tidy
from ..extraction.fragments import caption_to_text, html_to_text
from ..photos.listed_facts import clean_names, split_people
from .purpose import FOR_CORPUS, Purpose, at

MAX_LINE_CHARACTERS = 10_000_000
COMMENT_MARKS = ("#", "//")
_SAMPLE_BYTES = 2**24
_MOJIBAKE = re.compile("â€|Ã[¡-¿]")  # UTF-8, read as Windows-1252
_NOT_TEXT = "not text, or not in the encoding of the other lines; save the file as UTF-8"
_JSON_NAMES = {dict: "an object", list: "a list", str: "text", bool: "true or false", type(None): "null"}


def _encoding(path: Path) -> str:
    with path.open("rb") as file:
        sample = file.read(_SAMPLE_BYTES) + file.readline(_SAMPLE_BYTES)
    if sample.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise NewscapError(f'{path} is a workbook or an archive: save the sheet as "CSV UTF-8"')
    # To a line's end and an even length, so that no character is cut in two.
    guess = UnicodeDammit(sample + b"\0" * (len(sample) % 2) or b" ", user_encodings=["utf-8", "windows-1252"])
    return guess.original_encoding or "utf-8"


@cache
def say_once(message: str) -> None:
    say(message)


def text_lines(path: Path, purpose: Purpose = FOR_CORPUS) -> Iterator[str]:
    """With their line ends, as the csv module wants them."""
    encoding = _encoding(path)
    guessed, told = not encoding.startswith("utf"), None
    # Bytes that do not decode come through as surrogates, so that the error can name their line.
    with path.open(encoding=encoding, errors="surrogateescape", newline="") as file:
        number = 0
        try:
            while line := file.readline(MAX_LINE_CHARACTERS + 1):
                number += 1
                if len(line) > MAX_LINE_CHARACTERS:
                    raise NewscapError(f"{path}, line {number}: longer than {MAX_LINE_CHARACTERS:,} characters")
                if SURROGATE.search(line) or "\0" in line or (guessed and _MOJIBAKE.search(line)):
                    purpose.report(f"{path}, line {number}: {_NOT_TEXT}")
                    line = "\n"
                if guessed and not told and (told := re.search(r"\w{0,20}[^\x00-\x7f]\w{0,20}", line)):
                    say_once(
                        f"{path} is read as {encoding}. If {told[0]!r} on line {number} is wrong, save it as UTF-8."
                    )
                yield line.removeprefix("\ufeff")  # joining files leaves their byte-order marks on later lines
        except UnicodeError:
            raise NewscapError(f"{path}, line {max(number, 1)}: {_NOT_TEXT}") from None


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


_TOLD_OF_PEOPLE: set[Path] = set()


def people_in(value: object, manifest: Path) -> tuple[str, ...]:
    """From a list or a cell. The user is told how a file's first doubtful cell was read."""
    if isinstance(value, list):
        return tuple(map(tidy, clean_names(value)))
    people, is_doubtful = split_people(tidy(value) if isinstance(value, str) else "")
    if is_doubtful and manifest not in _TOLD_OF_PEOPLE:
        _TOLD_OF_PEOPLE.add(manifest)
        reading = "one person" if len(people) == 1 else f"{len(people)} people"
        say(
            f"{manifest}: `people` has {str(value)[:80]!r}, which is read as {reading}. "
            "To leave no doubt, put a semicolon after each person."
        )
    return people


def plain_line(markup: str) -> str:
    return one_line(tidy(html_to_text(markup)))


def published(photo: SourcePhoto) -> SourcePhoto:
    """With its caption freed of markup, of its credit and of notes to editors."""
    caption, credit = split_credit(tidy(caption_to_text(photo.caption)))
    return replace(photo, caption=caption, credit=photo.credit or credit)


def photo_folder(root: Path, name: re.Pattern[str]) -> Path | None:
    """The folder at or below `root` that holds the most files so named."""
    counts: dict[str, int] = {}
    for folder, subfolders, files in os.walk(root, followlinks=True):
        depth = len(Path(folder).relative_to(root).parts)
        subfolders[:] = sorted(child for child in subfolders if not child.startswith(".") and depth < 3)
        counts[folder] = sum(bool(name.fullmatch(file)) for file in files)
    fullest = max(counts, key=counts.__getitem__)
    return Path(fullest) if counts[fullest] else None
