"""Putting a caption and its alt text into a photo or its sidecar, and taking them out again.

The standard's properties AI System Used and Digital Source Type describe how the *picture* was made. Setting them
for a caption would label a true photograph as generated, so the use of AI goes into Description Writer.
"""

import os
import shutil
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from ...core.errors import NewscapError
from ...core.files import new_file
from ...reading.metadata.exiftool import Tags, tags_of, with_tags
from ...reading.metadata.file_facts import description
from ...reading.metadata.history import HISTORY, Step, history_values, read_history
from ...reading.metadata.sidecars import sidecar_for

MAX_CAPTION_BYTES = 2000  # IIM's limit
WRITER = "newscap (AI)"
REVIEWED_WRITER = "newscap (AI), reviewed"  # IIM allows 32 bytes

_WITH_IIM = ("JPEG", "TIFF", "PNG")
_XMP_ONLY = ("WEBP", "Extended WEBP", "GIF", "AVIF", "HEIC", "HEIF", "XMP")
_IN_LANGUAGES = ("XMP-dc:Description", "XMP-iptcCore:AltTextAccessibility")
_OTHER_COPIES = ("IFD0:ImageDescription", "XMP-tiff:ImageDescription")
_UTF8_MARK = "\x1b%G"
_EMPTY_SIDECAR = (
    b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    b"</rdf:RDF></x:xmpmeta>"
)


class Wording(NamedTuple):
    """What is to be written."""

    caption: str
    alt_text: str
    is_reviewed: bool = False  # a person edited or approved it


def _line(text: str) -> str:
    """XML cannot hold control characters."""
    spaced = "".join(" " if unicodedata.category(letter) in ("Cc", "Cs") else letter for letter in text)
    return unicodedata.normalize("NFC", " ".join(spaced.split()))


def _new_values(tags: Tags, wording: Wording) -> dict[str, list[str]]:
    """Every copy of the caption that the file has is replaced, so that no program shows an old one."""
    kind = tags.text("File:FileType").removesuffix(" (lossless)")
    if kind not in (*_WITH_IIM, *_XMP_ONLY):
        raise NewscapError(f"a caption cannot be put into {f'a {kind}' if kind else 'such a'} file")
    writer = REVIEWED_WRITER if wording.is_reviewed else WRITER
    values = {"XMP-dc:Description": [wording.caption], "XMP-photoshop:CaptionWriter": [writer]}
    if wording.alt_text:
        values["XMP-iptcCore:AltTextAccessibility"] = [wording.alt_text]
    if kind in _WITH_IIM:
        values |= {"IPTC:Caption-Abstract": [wording.caption], "IPTC:Writer-Editor": [writer]}
    for name in tags.values:
        if (name in _OTHER_COPIES and tags.text(name)) or name.startswith("XMP-dc:Description-en"):
            values[name] = [wording.caption]
    return values


def _changed(content: bytes, tags: Tags, values: Mapping[str, list[str]]) -> bytes:
    """The file with those values, once they have been read back from it."""
    # Without "x-default", ExifTool would delete the translations.
    changes = {f"{name}-x-default" if name in _IN_LANGUAGES else name: texts for name, texts in values.items()}
    options = []
    expected = dict(values)
    if values.get("IPTC:Caption-Abstract") and tags.text("IPTC:CodedCharacterSet") != _UTF8_MARK:
        # One mark covers all IIM text, so the older text is put into UTF-8 too.
        older = [name for name in tags.values if name.startswith("IPTC:") and not tags.is_utf8(name)]
        recoded = {name: tags.texts(name) for name in older if name not in values and "Preview" not in name}
        changes |= {**recoded, "IPTC:CodedCharacterSet": ["UTF8"]}
        expected |= recoded
        if recoded:
            options.append("-ignoreMinorErrors")  # or ExifTool would cut a name that has grown past IIM's limit
    if tags.text("Photoshop:IPTCDigest") and tags.text("Photoshop:IPTCDigest") == tags.text("File:CurrentIPTCDigest"):
        changes["Photoshop:IPTCDigest"] = ["new"]  # it tells Adobe's programs that XMP and IIM agree
    result = with_tags(content, changes, options)
    written = tags_of(result)
    for name, texts in expected.items():
        if written.text(name) != Tags({name: texts}).text(name):
            raise NewscapError(f"ExifTool could not write {name}")
    return result


def with_caption(content: bytes, wording: Wording, when: str = "") -> bytes:
    """A photo's or a sidecar's bytes, with the caption in them and the earlier one on record."""
    wording = wording._replace(caption=_line(wording.caption), alt_text=_line(wording.alt_text))
    if not wording.caption:
        raise NewscapError("the caption is empty")
    if max(len(wording.caption.encode()), len(wording.alt_text.encode())) > MAX_CAPTION_BYTES:
        raise NewscapError(f"the caption or its alt text is over the {MAX_CAPTION_BYTES:,} bytes that IPTC allows")
    tags = tags_of(content)
    values = _new_values(tags, wording)
    earlier = {name: tags.texts(name) for name in values}
    if earlier == values:
        return content
    step = Step(
        when=when or _now(),
        caption=wording.caption,
        is_reviewed=wording.is_reviewed,
        earlier_caption=description(tags),
        earlier_tags=earlier,
    )
    return _changed(content, tags, {**values, HISTORY: history_values([*read_history(tags), step])})


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


@contextmanager
def _about(path: Path) -> Iterator[None]:
    try:
        yield
    except (NewscapError, OSError) as error:
        raise NewscapError(f"{path} is left as it was: {getattr(error, 'strerror', None) or error}") from None


def _replace(path: Path, content: bytes) -> None:
    """All at once or not at all, with the file's owner and permissions, and through any link."""
    path = path.resolve()
    if path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise NewscapError("it is read-only")
    with new_file(path) as draft:
        draft.write_bytes(content)
        if path.exists():
            shutil.copystat(path, draft)
            os.utime(draft)  # backups and catalogues notice a change by its time
            with suppress(OSError, AttributeError):  # only an administrator may, and Windows has no owners
                os.chown(draft, path.stat().st_uid, path.stat().st_gid)


def write_caption(photo: Path, wording: Wording, *, inside: bool, beside: bool) -> list[Path]:
    """Write into the photo, its sidecar or both, and return the files that were written."""
    sidecar, when = sidecar_for(photo), _now()
    with _about(sidecar):
        # A sidecar's caption hides the photo's, so it must not be left behind.
        hides_photo = inside and sidecar.is_file() and bool(description(tags_of(sidecar.read_bytes())))
    targets = [path for path, is_wanted in ((photo, inside), (sidecar, beside or hides_photo)) if is_wanted]
    contents = {}
    for path in targets:
        with _about(path):
            content = _EMPTY_SIDECAR if path == sidecar and not path.exists() else path.read_bytes()
            contents[path] = with_caption(content, wording, when)
    for path, content in contents.items():
        with _about(path):
            _replace(path, content)
    return targets


def _is_ours(name: str) -> bool:
    """The record comes from a file, so it must not be able to name any other tag or option."""
    writers = ("XMP-photoshop:CaptionWriter", "IPTC:Writer-Editor", "IPTC:Caption-Abstract")
    language = name.removeprefix("XMP-dc:Description-")
    is_translation = language.startswith("en") and all(part.isalnum() for part in language.split("-"))
    return name in (*_IN_LANGUAGES, *_OTHER_COPIES, *writers) or (is_translation and language != name)


def restore_caption(photo: Path) -> str:
    """Undo the last write to the photo or its sidecar, and return the caption that is back in place."""
    sidecar = sidecar_for(photo)
    files = {}
    for path in [photo, sidecar] if sidecar.is_file() else [photo]:
        with _about(path):
            content = path.read_bytes()
            tags = tags_of(content)
            if steps := read_history(tags):
                files[path] = content, tags, steps
    if not files:
        raise NewscapError(f"{photo} has no caption that newscap wrote")
    last = max((steps[-1] for _, _, steps in files.values()), key=lambda step: step.when)
    contents = {}
    for path, (content, tags, steps) in files.items():
        if steps[-1].when == last.when:
            with _about(path):
                if description(tags) not in (steps[-1].caption, ""):
                    raise NewscapError("another program has changed its caption since newscap wrote one")
                earlier = {name: texts for name, texts in steps[-1].earlier_tags.items() if _is_ours(name)}
                contents[path] = _changed(content, tags, {**earlier, HISTORY: history_values(steps[:-1])})
    for path, content in contents.items():
        with _about(path):
            _replace(path, content)
    # The sidecar's caption is the one that counts, and the photo's shows where the sidecar has none.
    return next(filter(None, (files[path][2][-1].earlier_caption for path in reversed(contents))), "")
