"""What a file that was given to the page holds: a photo's facts, a story, or a roster."""

import base64
import hashlib
import io
import re
from dataclasses import asdict, replace
from pathlib import PurePosixPath
from typing import Any

from ...core.errors import NewscapError
from ...core.files import digest
from ...core.story import Facts
from ...language.notes import heed, part_note
from ...reading.metadata.faces import ORDER_WARNINGS
from ...reading.metadata.file_fields import joined_instructions
from ...reading.metadata.sidecars import PHOTO_ENDINGS, RAW_ENDINGS
from ...reading.metadata.training_bans import forbids_training
from ...reading.photos.photo_files import open_photo
from ...reading.photos.raw import is_raw
from ...reading.stories.story_files import STORY_ENDINGS
from ..intake import is_credited, read_photo, read_story, read_upload
from ..roster import Roster
from .forms import Form
from .workroom import FACT_FIELDS

PREVIEW_SIDE = 640

_ROSTER_ENDINGS = (".csv", ".tsv", ".tab", ".xlsx", ".xls", ".ods")
_DOCUMENT_ENDINGS = (*STORY_ENDINGS, ".doc", ".rtf", ".pdf")  # the story's reader says what to do with the last three


def _is_photo(content: bytes) -> bool:
    try:
        return is_raw(content) or bool(open_photo(io.BytesIO(content)))
    except OSError:
        return False


def _has_columns(content: bytes) -> bool:
    """A sheet saved as .txt has a separator inside most lines. A story's tabs indent, and its commas have spaces."""
    lines = [line.strip() for line in content.replace(b"\0", b"").splitlines() if line.strip()]
    return sum(bool(re.match(rb'[^\t,;]{0,60}(\t|[,;]"?[A-Za-z])', line)) for line in lines) > len(lines) / 2


def _kind(name: str, content: bytes, wanted: str) -> str:
    """A button that was pressed says what is wanted. A file that was dropped may be anything."""
    ending = PurePosixPath(name.lower()).suffix
    if wanted not in ("", "photo"):
        return wanted
    if ending in (*PHOTO_ENDINGS, *RAW_ENDINGS) or _is_photo(content):
        return "photo"
    if ending in _ROSTER_ENDINGS or (ending in (".txt", "") and _has_columns(content)):
        kind = "roster"
    elif ending in (*_DOCUMENT_ENDINGS, ""):
        kind = "story"
    else:
        raise NewscapError("this is no photo that newscap reads" + ("" if wanted else ", and no story or roster"))
    if wanted:
        raise NewscapError(f"this is no photo. If it is the {kind}, use “Open a {kind}”")
    return kind


def _with_orders_apart(facts: Facts, of_raw: Facts, raw_orders: str) -> Facts:
    """The note's instructions get a field of their own, so that rewording the note does not lift a "do not name".

    A RAW and its sidecar give its JPEG no facts, but their instructions hold for both.
    """
    note, held_back = part_note(facts.note)
    orders = (facts.instructions, held_back, of_raw.instructions, part_note(of_raw.note)[1], raw_orders)
    return replace(facts, note=note, instructions=joined_instructions(*orders))


def _photo(content: bytes, sidecar: bytes | None, raw_sidecar: bytes | None, raw_orders: str) -> dict[str, Any]:
    preview = base64.b64encode(read_photo(content, PREVIEW_SIDE, fast_jpeg=True)).decode()
    found = read_upload(content, sidecar)
    of_raw = read_upload(content, raw_sidecar).facts if raw_sidecar else Facts()
    facts = _with_orders_apart(found.facts, of_raw, raw_orders)
    texts = {name: getattr(facts, name) for name in (*FACT_FIELDS, "instructions")}
    return {
        "preview": f"data:image/jpeg;base64,{preview}",
        "digest": hashlib.sha256(content).hexdigest(),
        "facts": {**texts, "people": "; ".join(facts.people)},
        "is_order_known": facts.is_order_known,
        "warnings": [warning for warning in facts.warnings if warning not in ORDER_WARNINGS],
        "order_warnings": [warning for warning in facts.warnings if warning in ORDER_WARNINGS],
        "held_back": heed(facts).instructions,
        "alt_text": "" if found.is_alt_text_draft else found.alt_text,
        "is_credited": is_credited(facts),
        "has_gps": found.has_gps,
        "forbids_training": forbids_training(content, sidecar) or forbids_training(raw_sidecar or b""),
    }


def described_roster(roster: Roster, name: str) -> dict[str, Any]:
    """As the page needs it to complete names, and to see when it has changed."""
    entries = [{"code": entry.code, "name": entry.name, "role": entry.role} for entry in roster.entries]
    return {"name": name, "entries": entries, "digest": digest(entries)}


def opened(form: Form) -> dict[str, Any]:
    """A photo comes with a preview that any browser can show."""
    content = form.file("file")
    name = form.files("file")[0].filename or ""
    match _kind(name, content, form.text("wanted")):
        case "photo":
            sidecars = form.optional_file("sidecar"), form.optional_file("raw_sidecar")
            return _photo(content, *sidecars, form.text("raw_orders"))
        case "sidecar":
            return {"forbids_training": forbids_training(content)}
        case "roster":
            return {"roster": described_roster(Roster.read(content), name)}
        case _:
            return {"story": asdict(read_story(content))}
