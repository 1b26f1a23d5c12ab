"""Putting a caption and its alt text into a photo or its sidecar, in the place of nothing that a person wrote."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple

from ...core.errors import NewscapError
from ...reading.metadata.authorship import LAST_WRITE, Author, alt_text_author, caption_author, human_caption
from ...reading.metadata.embedded_history import EMBEDDED_HISTORY
from ...reading.metadata.exiftool import tags_of
from ...reading.metadata.sidecars import sidecar_for
from ...reading.metadata.tags import Tags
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
from .replacing import check_writable, replace_file, turn_to_write

__all__ = ["FIELDS", "Outcome", "Preview", "Wording", "preview_write", "write_caption"]

FIELDS = ("caption", "alt-text")

_AUTHOR_OF = {"caption": caption_author, "alt-text": alt_text_author}
_VALUES_OF = {"caption": caption_values, "alt-text": alt_text_values}
_REASONS = {Author.PERSON: "a person wrote it", Author.UNSURE: "a person may have edited or approved it"}


def _left_lines(left: dict[str, str]) -> list[str]:
    return [
        f"Left the {name.replace('alt-text', 'alt text')}, as {why}. --overwrite replaces it."
        for name, why in left.items()
    ]


@dataclass
class Outcome:
    """What a write did."""

    written: list[Path] = field(default_factory=list)
    left: dict[str, str] = field(default_factory=dict)  # each field that stays as it was, and why

    def lines(self) -> list[str]:
        return [*(f"Written to {path}" for path in self.written), *_left_lines(self.left)]


@dataclass
class Preview:
    """What a write would do, whatever the model's words."""

    fills: dict[str, Literal["empty", "draft", "person"]] = field(default_factory=dict)  # what each field holds now
    left: dict[str, str] = field(default_factory=dict)
    has_embedded_history: bool = False  # which any write takes out

    @property
    def would_change(self) -> bool:
        return bool(self.fills) or self.has_embedded_history

    @property
    def is_done(self) -> bool:
        """Whether a write could do no more than put new drafts in the place of newscap's own."""
        return set(self.fills.values()) <= {"draft"} and not self.has_embedded_history

    def lines(self) -> list[str]:
        return _left_lines(self.left)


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


def _plan(targets: list[OpenFile], both: list[Tags], overwrite: bool, fields: Sequence[str]) -> Preview:
    plan = Preview(has_embedded_history=any(EMBEDDED_HISTORY in file.tags.values for file in targets))
    for name in fields:
        author_of = _AUTHOR_OF[name]
        reason = next((_REASONS[author] for author in map(author_of, both) if author in _REASONS), "")
        now = {author_of(file.tags) for file in targets}
        if reason and not overwrite:
            plan.left[name] = reason
        else:
            plan.fills[name] = "draft" if now == {Author.MODEL} else "person" if now & set(_REASONS) else "empty"
    for file in targets if plan.would_change else []:
        with about(file.path):
            if file.path.suffix.lower() == ".xmp" and file_type(file.tags) != "XMP":
                raise NewscapError("it is not XMP")
            check_editable(file.content or b"", file.tags)
            check_writable(file.path)
    return plan


def preview_write(
    photo: Path, *, inside: bool, beside: bool, overwrite: bool = False, fields: Sequence[str] = FIELDS
) -> Preview:
    """Raises what the write would, such as for a photo that is signed or read-only."""
    return _plan(*_targets(photo, inside, beside), overwrite, fields)


def _with_wording(file: OpenFile, wording: Wording, fields: Sequence[str], when: str) -> bytes | None:
    """The file's new bytes, with what they replace on record; or None if it holds just that already."""
    tags, path = file.tags, file.path.absolute()
    values = in_iim_encoding(
        tags, {tag: text for name in fields for tag, text in _VALUES_OF[name](tags, wording).items()}
    )
    changes = moved_out_of_photo(tags, path)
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
        plan, when = _plan(targets, both, overwrite, fields), datetime.now(UTC).isoformat(timespec="microseconds")
        contents = []
        for file in targets:
            with about(file.path):
                if content := _with_wording(file, wording, list(plan.fills), when):
                    contents.append((file, content))
        return Outcome(save_all(contents, photo), plan.left)
