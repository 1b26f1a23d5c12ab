"""What exporters do to a sheet's cells: they escape line breaks, and put several photos into one."""

import os
import re
from pathlib import Path

from ...core.errors import NewscapError
from ..corpus.source import local_file

# A Windows path comes first, so that the \n of C:\news is passed over.
_ESCAPE = re.compile(r"""(?P<path>\b[A-Z]:\\\S+)|\\(?:r\\n|[nrt'"\\])""")
_ESCAPED = {r"\r\n": "\n", r"\n": "\n", r"\r": "\n", r"\t": " ", r"\'": "'", r"\"": '"', "\\\\": "\\"}

_ENDS_AS_PHOTO = re.compile(r"\.(?:jpe?g|png|webp|tiff?|gif|bmp|avif|hei[cf])(?:\?\S*)?$", re.IGNORECASE)
_ADDRESS = re.compile(r"https?://\S+", re.IGNORECASE)
# Image servers put commas and bars into addresses, so a cell is split only if every part is a photo.
_PHOTO_SEPARATORS = (r"\s*[|\n]\s*", r"\s*[,;]\s+|\s*[,;](?=https?://)", r"\s*[,;]\s*", r"\s+")


def unescaped(text: str) -> str:
    r"""With a line break for each \n that a database wrote as two characters, and likewise for \t and quotes."""
    return _ESCAPE.sub(lambda found: found["path"] or _ESCAPED[found[0]], text)


def _photos_in(cell: str, folder: Path) -> list[str]:
    is_photo = _ADDRESS.fullmatch if _ADDRESS.match(cell) else _ENDS_AS_PHOTO.search
    for separator in _PHOTO_SEPARATORS:
        parts = [part for part in re.split(separator, cell) if part]
        if len(parts) > 1 and all(map(is_photo, parts)) and not _is_file(cell, folder):
            return parts
    return [cell]


def _is_file(name: str, folder: Path) -> bool:
    file = local_file(folder, name)
    return file is not None and os.path.isfile(file)  # noqa: PTH113  # Path.is_file raises for a name that is too long


def _one_each(cell: str, count: int) -> list[str] | None:
    for separator in ("|", "\n"):
        for text in (cell, cell.removesuffix(separator)):
            if len(parts := text.split(separator)) == count:
                return [part.strip() for part in parts]
    return None


def _shared_out(row: dict[str, str], column: str, count: int) -> list[str] | None:
    """The cell's value for each photo, or None if it does not say which is whose."""
    cell = row[column]
    # Given to the wrong photo, a caption or people would put a wrong name under it.
    may_be_for_all = column not in ("caption", "people")
    is_several = "|" in cell or "\n" in cell or (";" in cell and ";" in row["image"])
    if not cell or (may_be_for_all and not is_several):
        return [cell] * count
    return _one_each(cell, count)


def row_per_photo(row: dict[str, str], folder: Path, reads_captions: bool) -> list[dict[str, str]]:
    """Where `image` lists several photos, each gets its part of the other cells."""
    photos = _photos_in(row["image"], folder)
    count = len(photos)
    if count == 1:
        return [row]
    columns = {"image": photos}
    for column in ("caption", "people", "credit", "place", "photo_date", "note"):
        parts = _shared_out(row, column, count)
        if parts is None and (reads_captions or column != "caption"):
            raise NewscapError(
                f"`image` lists several photos, but `{column}` does not have {count} parts; "
                "separate them with |, or write a row per photo"
            )
        columns[column] = parts or [""] * count
    return [row | {column: values[index] for column, values in columns.items()} for index in range(count)]
