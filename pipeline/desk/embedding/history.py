"""What each write replaced, kept where only its user can read it.

A write is one small file, named by a random number that also goes into the photo. So the photo may be moved, renamed or
copied. Among the tags that a write replaced is the number of the write before it, which chains them. Nothing here is
ever changed or deleted.
"""

import json
import os
import re
import secrets
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path
from pydantic import BaseModel, ValidationError

from ...core.errors import NewscapError
from ...core.files import Format
from ...reading.metadata import authorship
from ...reading.metadata.authorship import ALT_TEXT, ALT_TEXT_MARK, CAPTION_MARK, LAST_WRITE
from ...reading.metadata.embedded_history import EMBEDDED_HISTORY, EmbeddedStep, embedded_steps, last_human_caption
from ...reading.metadata.tags import Tags
from ...reading.metadata.twin_fields import CAPTION, WRITER

WRITE = Format("caption write", 1)

Values = dict[str, list[str]]  # by tag, with an empty list for one that the file lacks


class Step(BaseModel):
    """One write to one file."""

    when: str  # the same for a photo and its sidecar, if one command wrote both
    file: str  # where it was then, for a person who searches the history
    before: Values
    after: Values
    note: str = ""  # the last description that a person wrote, if this write or an earlier one replaced it
    dropped: Values = {}  # what cannot be put back, such as the caption of a second XMP packet


def history_folder() -> Path:
    return Path(os.environ.get("NEWSCAP_HISTORY") or user_data_path("newscap") / "history")


def keep(step: Step) -> str:
    """Returns its number. It is on disk before the photo changes, so a kill between the two loses nothing."""
    folder, number = history_folder(), secrets.token_hex(16)
    content = {"format": WRITE.name, "version": WRITE.version, **step.model_dump()}
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(folder / f"{number}.json", "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(json.dumps(content, indent=2, ensure_ascii=False).encode(errors="replace"))
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise NewscapError(f"what it holds now cannot be kept in {folder} ({error.strerror})") from None
    return number


def find_step(number: str) -> Step | None:
    """None for a write that another user made."""
    path = history_folder() / f"{number}.json"
    if not (re.fullmatch(r"[\da-f]{32}", number) and path.is_file()):
        return None
    try:
        return Step.model_validate(WRITE.read(path))
    except ValidationError:
        raise NewscapError(f"{path} is damaged") from None


def replaced_note(number: str) -> str:
    """The person's description that a draft now stands in place of."""
    with suppress(NewscapError, OSError):
        return step.note if (step := find_step(number)) else ""
    return ""


def _is_caption_tag(name: str) -> bool:
    """An embedded history comes from a file, so it must not be able to name any other tag or option."""
    names = (CAPTION.xmp, CAPTION.iim, WRITER.xmp, WRITER.iim, ALT_TEXT, *authorship.EXIF_CAPTIONS)
    return name in names or bool(re.fullmatch(rf"{CAPTION.xmp}-en(-[A-Za-z\d]+)*", name))


def _written_by(step: EmbeddedStep, alt_text: str) -> Values:
    writer = authorship.REVIEWED_WRITER if step.is_reviewed else authorship.DRAFT_WRITER
    special = {WRITER.xmp: writer, WRITER.iim: writer, ALT_TEXT: alt_text}
    return {name: [special.get(name, step.caption)] for name in step.earlier_tags if _is_caption_tag(name)}


def moved_out_of_photo(tags: Tags, path: Path) -> Values:
    """Keeps the history that the release e12ed3b put in a file, and gives the changes that take it out of the file."""
    if EMBEDDED_HISTORY not in tags.values:
        return {}
    steps = embedded_steps(tags)
    if not steps:
        damaged = {EMBEDDED_HISTORY: tags.stored(EMBEDDED_HISTORY)}
        keep(Step(when="", file=str(path), before={}, after={}, dropped=damaged))
        return {EMBEDDED_HISTORY: []}
    marks: Values = {CAPTION_MARK: [], ALT_TEXT_MARK: [], LAST_WRITE: []}
    for index, step in enumerate(steps):
        # That release did not record the alt text that it wrote, but the next write to replace it did.
        later = (each.earlier_tags[ALT_TEXT] for each in steps[index + 1 :] if ALT_TEXT in each.earlier_tags)
        alt_text = "".join(next(later, tags.texts(ALT_TEXT)))
        before = {name: texts for name, texts in step.earlier_tags.items() if _is_caption_tag(name)}
        after, note = _written_by(step, alt_text), last_human_caption(steps[: index + 1])
        number = keep(Step(when=step.when, file=str(path), before=before | marks, after=after, note=note))
        marks = {**authorship.marks_after(step, alt_text), LAST_WRITE: [number]}
    return {**marks, EMBEDDED_HISTORY: []}
