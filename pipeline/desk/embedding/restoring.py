"""Undoing newscap's last write to a photo, and nothing that anyone has done since."""

from pathlib import Path

from ...core.errors import NewscapError
from ...reading.metadata.authorship import ALT_TEXT, LAST_WRITE, alt_texts, captions, writers
from ...reading.metadata.exiftool import tags_of
from ...reading.metadata.tags import Tags, is_utf8
from ...reading.metadata.twin_fields import CAPTION, INSTRUCTIONS, WRITER
from ...reading.photos.raw import is_raw
from .caption_tags import caption_copies
from .editing import IIM_ENCODING, check_editable, edited, iim_texts, other_iim_texts
from .history import Step, Values, find_step, history_folder, moved_out_of_photo
from .replacing import turn_to_write
from .writing import OpenFile, about, open_file, open_sidecar, save_all


class NothingToRestoreError(NewscapError):
    """newscap has not written to the photo, or all its writes are undone."""


def _check_caption_is_ours(tags: Tags, step: Step) -> None:
    written = Tags(step.after)
    has_new_text = set(captions(tags)) - {written.text(CAPTION.xmp)}
    if has_new_text or set(writers(tags)) - set(written.every_text(WRITER.xmp, WRITER.iim)):
        earlier = "".join(f". Before that it was “{text}”" for text in captions(Tags(step.before))[:1])
        what = "its caption" if has_new_text else "its caption's writer"
        raise NewscapError(f"another program has changed {what} since newscap wrote one{earlier}")


def _earlier_values(tags: Tags, step: Step) -> Values:
    values = dict(step.before)
    if CAPTION.xmp in values:
        _check_caption_is_ours(tags, step)
        # Another program may have copied newscap's caption into further tags.
        values = {name: [] for name in caption_copies(tags) if tags.text(name) in captions(tags)} | values
    if set(alt_texts(tags)) - set(Tags(step.after).texts(ALT_TEXT)):
        values = {name: texts for name, texts in values.items() if not name.startswith(ALT_TEXT)}
    orders = [name for name in (INSTRUCTIONS.xmp, INSTRUCTIONS.iim) if name in values]
    if any(tags.texts(name) != Tags(step.after).texts(name) for name in orders):  # someone has edited them since
        values = {name: texts for name, texts in values.items() if name not in orders}
    if IIM_ENCODING in values and not all(text.isascii() for text in other_iim_texts(tags, values)):
        if not all(map(is_utf8, iim_texts(values).values())):
            raise NewscapError("its earlier caption is in an older encoding than the IIM text that it now has")
        del values[IIM_ENCODING]  # that other text needs the mark
    return values


def _last_writes(photo: Path) -> list[tuple[OpenFile, Step, Values]]:
    """The files of the last write, each with its step and the changes that take an embedded history out of it."""
    with about(photo):
        has_own = not is_raw(photo)
    found, is_anothers = [], False
    for file in [open_file(photo), open_sidecar(photo)] if has_own else [open_sidecar(photo)]:
        with about(file.path):
            moved = moved_out_of_photo(file.tags, file.path.absolute())
            number = "".join(moved.get(LAST_WRITE, file.tags.texts(LAST_WRITE)))
            if step := find_step(number):
                found.append((file, step, moved))
            is_anothers = is_anothers or bool(number and not step)
    if is_anothers:
        raise NewscapError(
            f"{photo} was last written by another user, or on another machine: {history_folder()} lacks it"
        )
    if not found:
        raise NothingToRestoreError(f"{photo} has no caption that newscap wrote")
    return [each for each in found if each[1].when == max(step.when for _, step, _ in found)]


def restore_caption(photo: Path) -> str:
    """Undo the last write to the photo or its sidecar, and return the caption that is back in place."""
    with turn_to_write(photo):
        contents = []
        for file, step, moved in _last_writes(photo):
            with about(file.path):
                check_editable(file.content or b"", file.tags)
                changes = moved | _earlier_values(file.tags, step)
                contents.append((file, edited(file.content or b"", file.tags, changes)))
        save_all(contents, photo)
    # The sidecar's caption is the one that counts, and the photo's shows where the sidecar has none.
    return next((text for _, content in reversed(contents) for text in captions(tags_of(content))), "")
