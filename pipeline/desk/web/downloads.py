"""The page's finished work, as captioned photos or as a sheet. Neither holds anything that was held back."""

import json
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, NamedTuple

from pydantic import BaseModel, ValidationError
from starlette.responses import Response, StreamingResponse

from ...core.errors import NewscapError
from ...core.story import Facts
from ...language.notes import heed, without_withheld
from ...reading.metadata.sidecars import PHOTO_ENDINGS, RAW_ENDINGS
from ...results.sheets import write_csv
from ..corrections import photo_ending
from ..embedding.exporting import NeedsSidecarError, for_download, sidecar_for_download
from ..embedding.writing import Wording
from ..roster import Roster
from .forms import Form
from .guards import MAX_UPLOAD_MB
from .leaks import refuse_leaks
from .workroom import story_in, typed_facts

REMARKS_HEADER = "Newscap-Remarks"  # JSON that tells the page of each photo that is not in the archive as usual
FILE_FIELDS = ("photo", "sidecar", "raw_sidecar")  # each is sent once for every row, and is empty if there is none

_LONGEST_ROW = 100_000  # characters
# Titled as a corpus's sheet titles them.
_COLUMNS = (
    "image",
    "caption",
    "alt_text",
    "headline",
    "people",
    "place",
    "photo_date",
    "credit",
    "warnings",
    "reviewed",
)
_HAS_INSTRUCTIONS = "This photo has instructions for the desk, which are not in this sheet."


class _Row(BaseModel):
    """One photo, as the page shows it."""

    image: str
    raw: str  # the name of the RAW of which it is the JPEG, if any
    caption: str
    alt_text: str
    facts: dict[str, str]
    is_order_known: bool
    warnings: list[str]
    reviewed: bool
    is_by_hand: bool  # no model wrote it

    def checked_facts(self, roster: Roster) -> Facts:
        """With names for codes. It raises if the wording leaks what they hold back."""
        facts = roster.apply(typed_facts([self.facts.get("people", "")], self.facts))
        refuse_leaks(facts, self.caption, self.alt_text)
        return replace(facts, is_order_known=self.is_order_known)


def _rows(form: Form) -> list[_Row]:
    try:
        return [_Row.model_validate_json(text) for text in form.texts("row", _LONGEST_ROW)]
    except ValidationError:
        raise NewscapError("the page is out of date: reload it") from None


class _Shipment(NamedTuple):
    files: dict[str, bytes]  # by their endings, as they share one stem
    remarks: list[str]


def _ending(name: str, content: bytes) -> str:
    return (
        PurePosixPath(name).suffix if name.lower().endswith((*PHOTO_ENDINGS, *RAW_ENDINGS)) else photo_ending(content)
    )


def _shipment(row: _Row, facts: Facts, uploads: list[bytes], keep_gps: bool) -> _Shipment:
    photo, sidecar, raw_sidecar = uploads
    ending, shown = (
        _ending(row.image, photo),
        (Wording(row.caption, row.alt_text, row.reviewed, row.is_by_hand), without_withheld(facts)),
    )
    remarks = ["its instructions are not in the download, so pass them on yourself"] if heed(facts).instructions else []
    try:
        files = {ending: for_download(photo, *shown, keep_gps=keep_gps, sidecar=sidecar or None)}
    except NeedsSidecarError:
        # Editors look for a RAW's sidecar under its stem. Any other keeps its whole name, so no namesake can claim it.
        ending = ".xmp" if ending.lower() in RAW_ENDINGS else f"{ending}.xmp"
        files = {ending: sidecar_for_download(photo, *shown, keep_gps=keep_gps, sidecar=sidecar or None)}
        remarks.append("a RAW, BMP or signed photo is not changed, so its caption is in an .xmp file to go beside it")
    if row.raw:
        files[".xmp"] = sidecar_for_download(photo, *shown, keep_gps=keep_gps, sidecar=sidecar or raw_sidecar or None)
    return _Shipment(files, remarks)


def _free_stem(name: str, endings: list[str], taken: set[str]) -> str:
    """Two cameras give their photos the same names, and one must not replace the other."""
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name).lstrip(". ") or "photo"
    wanted = PurePosixPath(name).stem if name.lower().endswith((*PHOTO_ENDINGS, *RAW_ENDINGS)) else name
    stem, number = wanted, 1
    while any(f"{stem}{ending}".casefold() in taken for ending in endings):
        number += 1
        stem = f"{wanted}-{number}"
    taken.update(f"{stem}{ending}".casefold() for ending in endings)
    return stem


def _pieces(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while piece := file.read(2**20):
            yield piece


def zip_of(form: Form, roster: Roster) -> Response:
    """Built on disk, with one photo in memory at a time. A photo that fails is left out, and the page is told."""
    rows, uploads = _rows(form), [form.files(name) for name in FILE_FIELDS]
    if any(
        len(files) != len(rows) or any((each.size or 0) > MAX_UPLOAD_MB * 2**20 for each in files) for files in uploads
    ):
        raise NewscapError(f"each caption needs its photo, of up to {MAX_UPLOAD_MB} MB")
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    taken: set[str] = set()
    remarks: list[dict[str, object]] = []
    with zipfile.ZipFile(file, "w") as archive:
        for row, *files in zip(rows, *uploads, strict=True):
            try:
                contents = [each.file.read() for each in files]
                shipment = _shipment(row, row.checked_facts(roster), contents, bool(form.text("keep_gps")))
            except NewscapError as error:
                remarks.append({"name": row.image, "reason": f"left out: {error}"[:200], "is_left_out": True})
                continue
            stem = _free_stem(row.image, list(shipment.files), taken)
            for ending, content in shipment.files.items():
                archive.writestr(stem + ending, content)
            remarks += [{"name": row.image, "reason": remark} for remark in shipment.remarks]
    return StreamingResponse(_pieces(file), media_type="application/zip", headers={REMARKS_HEADER: json.dumps(remarks)})


def _cells(row: _Row, headline: str, roster: Roster) -> list[object]:
    try:
        discretion = heed(row.checked_facts(roster))
    except NewscapError as error:
        raise NewscapError(f"{row.image}: {error}") from None
    facts = discretion.facts
    warnings = [_HAS_INSTRUCTIONS] if discretion.instructions else row.warnings  # a warning may quote what is held back
    about = ["; ".join(facts.people), facts.place, facts.date, facts.credit]
    return [row.image, row.caption, row.alt_text, headline, *about, " ".join(dict.fromkeys(warnings)), row.reviewed]


def sheet_of(form: Form, roster: Roster) -> Response:
    """As a spreadsheet opens it."""
    headline = story_in(form).headline  # a pasted story has it as its first line
    with TemporaryDirectory() as folder:
        sheet = Path(folder, "captions.csv")
        write_csv(sheet, [_COLUMNS, *(_cells(row, headline, roster) for row in _rows(form))])
        return Response(sheet.read_bytes(), media_type="text/csv")
