"""Putting a caption and its alt text into a photo or its sidecar, in the place of nothing that a person wrote."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from ...core.errors import NewscapError
from ...reading.metadata.authorship import LAST_WRITE, Author, alt_text_author, caption_author, captions, human_caption
from ...reading.metadata.embedded_history import EMBEDDED_HISTORY
from ...reading.metadata.exiftool import tags_of
from ...reading.metadata.sidecars import sidecar_for
from ...reading.metadata.tags import Tags
from ...reading.metadata.twin_fields import CAPTION
from ...reading.photos.raw import is_raw
from .caption_tags import Wording, alt_text_values, caption_values
from .editing import (
    EMPTY_SIDECAR,
    NeedsSidecarError,
    check_editable,
    edited,
    file_type,
    in_iim_encoding,
    with_standard_xmp_header,
)
from .history import Step, Values, keep, moved_out_of_photo, replaced_note
from .orders import lasting_order
from .replacing import check_writable, replace_file, turn_to_write

__all__ = ["FIELDS", "Outcome", "Wording", "check_write", "write_caption"]

FIELDS = ("caption", "alt-text")

_AUTHOR_OF = {"caption": caption_author, "alt-text": alt_text_author}
_VALUES_OF = {"caption": caption_values, "alt-text": alt_text_values}
_REASONS = {Author.PERSON: "a person wrote it", Author.UNSURE: "a person may have edited or approved it"}


@dataclass
class Outcome:
    """What a write did."""

    written: list[Path] = field(default_factory=list)
    left: dict[str, str] = field(default_factory=dict)  # each field that stays as it was, and why

    def lines(self) -> list[str]:
        left = (
            f"Left the {name.replace('alt-text', 'alt text')}, as {why}. --overwrite replaces it."
            for name, why in self.left.items()
        )
        return [*(f"Written to {path}" for path in self.written), *left]


class OpenFile(NamedTuple):
    """A photo or a sidecar, as it was read."""

    path: Path
    content: bytes | None  # None for a sidecar that is yet to be made
    tags: Tags


@contextmanager
def about(path: Path) -> Iterator[None]:
    """Names the file in any error."""
    try:
        yield
    except (NewscapError, OSError) as error:
        advice = ": use --sidecar" if isinstance(error, NeedsSidecarError) else ""
        raise NewscapError(f"{path} is left as it was: {getattr(error, 'strerror', None) or error}{advice}") from None


def open_file(path: Path) -> OpenFile:
    with about(path):
        content = path.read_bytes()
        return OpenFile(path, content, tags_of(with_standard_xmp_header(content)))


def open_sidecar(photo: Path) -> OpenFile:
    """The photo's own, which need not exist. An empty file, as some programs leave, is an empty sidecar."""
    with about(photo):
        path = sidecar_for(photo)
    if not path.exists() or not path.stat().st_size:
        return OpenFile(path, b"" if path.exists() else None, Tags({"File:FileType": "XMP"}))
    return open_file(path)


def _targets(photo: Path, inside: bool, beside: bool) -> tuple[list[OpenFile], list[Tags]]:
    """The files to write, and the tags of both files, since a person's words count in either."""
    with about(photo):
        if is_raw(photo):
            inside, beside = False, True
        own_tags = Tags({}) if inside else tags_of(photo)
    targets, sidecar = [open_file(photo)] if inside else [], open_sidecar(photo)
    both = [targets[0].tags if inside else own_tags, sidecar.tags]
    # A sidecar's text hides the photo's, so it must not be left behind.
    if beside or any(author_of(sidecar.tags) is not Author.NOBODY for author_of in _AUTHOR_OF.values()):
        targets.append(sidecar)
    return targets, both


def _fields_left(targets: list[OpenFile], both: list[Tags], overwrite: bool, fields: Sequence[str]) -> dict[str, str]:
    """Each field that a person's words keep as it is, and why. Raises if a file that would change cannot."""
    left = {}
    for name in [] if overwrite else fields:
        if reason := next((_REASONS[author] for author in map(_AUTHOR_OF[name], both) if author in _REASONS), ""):
            left[name] = reason
    # Any write takes an embedded history out.
    would_change = set(fields) - set(left) or any(EMBEDDED_HISTORY in file.tags.values for file in targets)
    for file in targets if would_change else []:
        with about(file.path):
            if file.path.suffix.lower() == ".xmp" and file_type(file.tags) != "XMP":
                raise NewscapError("it is not XMP")
            check_editable(file.content or b"", file.tags)
            check_writable(file.path)
    return left


def check_write(
    photo: Path, *, inside: bool, beside: bool, overwrite: bool = False, fields: Sequence[str] = FIELDS
) -> dict[str, str]:
    """The fields that a write would leave. Raises what it would, as for a photo that is signed or read-only."""
    return _fields_left(*_targets(photo, inside, beside), overwrite, fields)


def _with_wording(file: OpenFile, wording: Wording, fields: Sequence[str], when: str) -> bytes | None:
    """The file's new bytes, with what they replace on record; or None if it holds just that already."""
    tags, path = file.tags, file.path.absolute()
    values = in_iim_encoding(
        tags, {tag: text for name in fields for tag, text in _VALUES_OF[name](tags, wording).items()}
    )
    changes = moved_out_of_photo(tags, path)
    if CAPTION.xmp in values:
        replaced = [] if caption_author(tags) is Author.MODEL else captions(tags)
        values |= lasting_order(tags, [*replaced, human_caption(tags)])
    elif changes and human_caption(tags) not in captions(tags):  # it was in the embedded history alone
        values |= lasting_order(tags, [human_caption(tags)])
    if any(set(tags.every_text(name)) != set(Tags(values).every_text(name)) for name in values):
        before: Values = {name: changes.get(name, tags.first_stored(name)) for name in (*values, LAST_WRITE)}
        note = human_caption(tags) or replaced_note(tags.text(LAST_WRITE))
        dropped = {name: tags.every_text(name) for name in tags.duplicates}
        number = keep(Step(when=when, file=str(path), before=before, after=values, note=note, dropped=dropped))
        changes |= {**values, LAST_WRITE: [number]}
    return edited(file.content or EMPTY_SIDECAR, tags, changes) if changes else None


def save_all(contents: list[tuple[OpenFile, bytes]], photo: Path) -> list[Path]:
    """The last step, once every file's new bytes are ready."""
    for file, content in contents:
        with about(file.path):
            replace_file(file.path, content, was=file.content, photo=photo)
    return [file.path for file, _ in contents]


def write_caption(
    photo: Path,
    wording: Wording,
    *,
    inside: bool,
    beside: bool,
    overwrite: bool = False,
    fields: Sequence[str] = FIELDS,
) -> Outcome:
    """Write into the photo, its sidecar or both. A RAW file is never changed, so its sidecar is written instead."""
    with turn_to_write(photo):
        targets, both = _targets(photo, inside, beside)
        left = _fields_left(targets, both, overwrite, fields)
        when = datetime.now(UTC).isoformat(timespec="microseconds")
        contents = []
        for file in targets:
            with about(file.path):
                if content := _with_wording(file, wording, [name for name in fields if name not in left], when):
                    contents.append((file, content))
        return Outcome(save_all(contents, photo), left)
