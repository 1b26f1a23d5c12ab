"""The page's finished work, as captioned photos or as a sheet. Neither holds anything that was held back."""

import json
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, NamedTuple

from pydantic import BaseModel, ValidationError
from starlette.datastructures import UploadFile
from starlette.responses import Response, StreamingResponse

from ...core.errors import NewscapError
from ...core.story import Facts, Story
from ...language.notes import heed
from ...reading.metadata.sidecars import PHOTO_ENDINGS, RAW_ENDINGS
from ...results.sheets import write_csv
from ..corrections import photo_ending
from ..embedding.developing import with_develop_settings
from ..embedding.exporting import NeedsSidecarError, for_download, sidecar_for_download
from ..embedding.writing import Wording
from ..intake import read_upload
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
_LACKS_INSTRUCTIONS = "some of its instructions are not in the download, so pass them on yourself"
_HAS_SIDECAR = (
    "its caption is in an .xmp file to go beside it. A RAW, BMP or signed photo is not changed, so your own file"
    " still has any GPS position, and any fact that you took out"
)


class _Row(BaseModel):
    """One photo, as the page shows it."""

    image: str
    raw: str  # the name of the RAW of which it is the JPEG, if any
    caption: str
    alt_text: str
    facts: dict[str, str]
    is_order_known: bool
    warnings: list[str]
    first_instructions: str  # before the editor typed any
    reviewed: bool  # the caption
    is_alt_text_reviewed: bool
    is_by_hand: bool  # no model wrote it

    def checked_facts(self, story: Story, roster: Roster) -> Facts:
        """With names for codes. It raises if the wording leaks what they hold back."""
        facts = roster.apply(typed_facts([self.facts.get("people", "")], self.facts))
        refuse_leaks(story, facts, self.caption, self.alt_text)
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


def _raw_sidecar_ending(raw: str, sidecar: UploadFile) -> str:
    """Adobe's programs look under a RAW's stem, and darktable under its whole name."""
    return f"{PurePosixPath(raw).suffix}.xmp" if (sidecar.filename or "").lower() == f"{raw}.xmp".lower() else ".xmp"


def _shipment(row: _Row, facts: Facts, uploads: list[UploadFile], keep_gps: bool) -> _Shipment:
    photo, sidecar, raw_sidecar = (each.file.read() for each in uploads)
    wording = Wording(row.caption, row.alt_text, row.reviewed, row.is_by_hand, row.is_alt_text_reviewed)

    def made(make: Callable[..., bytes], beside: bytes) -> bytes:
        return make(photo, wording, facts, keep_gps=keep_gps, sidecar=beside, first_shown=row.first_instructions)

    ending, remarks = _ending(row.image, photo), []
    try:
        content = made(for_download, sidecar)
    except NeedsSidecarError:
        # The sidecar of any photo but a RAW keeps its whole name, so that no namesake can claim it.
        ending = _raw_sidecar_ending(row.image, uploads[1]) if ending.lower() in RAW_ENDINGS else f"{ending}.xmp"
        content = with_develop_settings(made(sidecar_for_download, sidecar), sidecar)
        remarks.append(_HAS_SIDECAR)
    files = {ending: content}
    if row.raw:
        for_raw = with_develop_settings(made(sidecar_for_download, sidecar or raw_sidecar), raw_sidecar)
        files[_raw_sidecar_ending(row.raw, uploads[2])] = for_raw
    orders = heed(facts).instructions
    if orders and heed(Facts(instructions=read_upload(content).facts.instructions)).instructions != orders:
        remarks.append(_LACKS_INSTRUCTIONS)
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
    story, rows, uploads = story_in(form), _rows(form), [form.files(name) for name in FILE_FIELDS]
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
                shipment = _shipment(row, row.checked_facts(story, roster), files, bool(form.text("keep_gps")))
            except NewscapError as error:
                remarks.append({"name": row.image, "reason": f"left out: {error}"[:200], "is_left_out": True})
                continue
            stem = _free_stem(row.image, list(shipment.files), taken)
            for ending, content in shipment.files.items():
                archive.writestr(stem + ending, content)
            remarks += [{"name": row.image, "reason": remark} for remark in shipment.remarks]
    return StreamingResponse(_pieces(file), media_type="application/zip", headers={REMARKS_HEADER: json.dumps(remarks)})


def _cells(row: _Row, story: Story, roster: Roster) -> list[object]:
    try:
        discretion = heed(row.checked_facts(story, roster))
    except NewscapError as error:
        raise NewscapError(f"{row.image}: {error}") from None
    facts = discretion.facts
    warnings = [_HAS_INSTRUCTIONS] if discretion.instructions else row.warnings  # a warning may quote what is held back
    about = ["; ".join(facts.people), facts.place, facts.date, facts.credit]
    return [
        row.image,
        row.caption,
        row.alt_text,
        story.headline,
        *about,
        " ".join(dict.fromkeys(warnings)),
        row.reviewed,
    ]


def sheet_of(form: Form, roster: Roster) -> Response:
    """As a spreadsheet opens it."""
    story = story_in(form)  # a pasted one has its headline as its first line
    with TemporaryDirectory() as folder:
        sheet = Path(folder, "captions.csv")
        write_csv(sheet, [_COLUMNS, *(_cells(row, story, roster) for row in _rows(form))])
        return Response(sheet.read_bytes(), media_type="text/csv")
