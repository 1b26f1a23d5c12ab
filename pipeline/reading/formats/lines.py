"""The lines of a text file that a user saved, in whichever encoding."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from bs4 import UnicodeDammit

from ...core.errors import NewscapError
from ...core.progress import say
from ..corpus.source import SURROGATE
from .purpose import FOR_CORPUS, Purpose

MAX_LINE_CHARACTERS = 10_000_000
COMMENT_MARKS = ("#", "//")
_SAMPLE_BYTES = 2**24
_MOJIBAKE = re.compile("â€|Ã[¡-¿]")  # UTF-8, read as Windows-1252
_NOT_TEXT = "not text, or not in the encoding of the other lines; save the file as UTF-8"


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
