"""The page's finished work, as captioned photos or as a sheet."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from pydantic import BaseModel, ValidationError
from starlette.responses import Response, StreamingResponse

from ...core.errors import NewscapError
from ...reading.metadata.sidecars import PHOTO_ENDINGS
from ...reading.photos.photo_files import open_photo
from ...results.sheets import write_csv
from ..embedding.writing import Wording, with_caption
from .forms import Form
from .guards import MAX_UPLOAD_MB


class _Row(BaseModel):
    """Its fields are titled as a corpus's sheet titles them."""

    image: str
    caption: str
    alt_text: str
    headline: str
    people: str
    place: str
    photo_date: str
    credit: str
    warnings: str
    reviewed: bool


def _rows(form: Form) -> list[_Row]:
    try:
        return [_Row.model_validate_json(text) for text in form.texts("row")]
    except ValidationError:
        raise NewscapError("the page is out of date: reload it") from None


def photo_ending(content: bytes) -> str:
    """What a file with this content should end in."""
    try:
        kind = str(open_photo(io.BytesIO(content)).format).lower()
    except OSError:
        raise NewscapError("the photo is corrupt or unreadable") from None
    return {"jpeg": ".jpg", "heif": ".heic"}.get(kind, f".{kind}")


def _free_name(wanted: str, content: bytes, taken: set[str]) -> str:
    """Two cameras give their photos the same names, and one must not replace the other."""
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", wanted).lstrip(". ") or "photo"
    path = PurePosixPath(name if name.lower().endswith(PHOTO_ENDINGS) else name + photo_ending(content))
    name, number = path.name, 1
    while name.casefold() in taken:
        number += 1
        name = f"{path.stem}-{number}{path.suffix}"
    taken.add(name.casefold())
    return name


def _pieces(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while piece := file.read(2**20):
            yield piece


def zip_of(form: Form) -> Response:
    """Built on disk, with one photo in memory at a time."""
    rows, photos = _rows(form), form.files("photo")
    if len(rows) != len(photos) or any((photo.size or 0) > MAX_UPLOAD_MB * 2**20 for photo in photos):
        raise NewscapError(f"each caption needs its photo, of up to {MAX_UPLOAD_MB} MB")
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    taken: set[str] = set()
    with zipfile.ZipFile(file, "w") as archive:
        for row, photo in zip(rows, photos, strict=True):
            try:
                content = with_caption(photo.file.read(), Wording(row.caption, row.alt_text, row.reviewed))
            except NewscapError as error:
                raise NewscapError(f"{row.image}: {error}. The sheet can still be downloaded") from None
            archive.writestr(_free_name(row.image, content, taken), content)
    return StreamingResponse(_pieces(file), media_type="application/zip")


def sheet_of(form: Form) -> Response:
    """As a spreadsheet opens it."""
    with TemporaryDirectory() as folder:
        sheet = Path(folder, "captions.csv")
        write_csv(sheet, [list(_Row.model_fields), *(list(row.model_dump().values()) for row in _rows(form))])
        return Response(sheet.read_bytes(), media_type="text/csv")
