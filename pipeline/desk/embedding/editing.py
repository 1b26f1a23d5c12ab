"""Changing some tags in a file's bytes, and making sure that nothing else came to harm."""

import io
import re
from collections.abc import Mapping
from typing import Any

from ...core.errors import NewscapError
from ...reading.metadata.authorship import ALT_TEXT
from ...reading.metadata.exiftool import tags_of, with_tags
from ...reading.metadata.jpeg_segments import APP1, JPEG_START, segments
from ...reading.metadata.tags import Tags, as_bytes, as_list, is_utf8
from ...reading.metadata.twin_fields import CAPTION

IIM_ENCODING, UTF8_MARK = "IPTC:CodedCharacterSet", "\x1b%G"
EMPTY_SIDECAR = (
    b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    b"</rdf:RDF></x:xmpmeta>"
)

_WITH_IIM = ("JPEG", "TIFF", "PNG")
_XMP_ONLY = ("WEBP", "Extended WEBP", "GIF", "AVIF", "HEIC", "HEIF", "XMP")
_IN_LANGUAGES = (CAPTION.xmp, ALT_TEXT)
_XMP_HEADER = b"http://ns.adobe.com/xap/1.0/\0"
_EXTENDED_XMP_HEADER = b"http://ns.adobe.com/xmp/extension/"
_XMP_START = re.compile(rb"<\?xpacket|<x:x[am][mp]meta|<rdf:RDF")
# The box that describes a C2PA manifest store, in every format that can hold one.
_C2PA_BOX = b"jumdc2pa\x00\x11\x00\x10"
# What ExifTool adds and removes by itself.
BOOKKEEPING = re.compile(r"(ExifTool|File|XMP-x|XMP-rdf|XMP-xmpNote):.*|.*(RecordVersion|VersionID)")


class NeedsSidecarError(NewscapError):
    """The photo's own file cannot take a caption."""


def file_type(tags: Tags) -> str:
    return tags.text("File:FileType").removesuffix(" (lossless)")


def holds_iim(tags: Tags) -> bool:
    return file_type(tags) in _WITH_IIM


def holds_xmp(tags: Tags) -> bool:
    return file_type(tags) in (*_WITH_IIM, *_XMP_ONLY)


def is_signed(content: bytes, tags: Tags) -> bool:
    """Whether it has Content Credentials, in the file or at an address that the file gives."""
    return file_type(tags) != "XMP" and (_C2PA_BOX in content or bool(tags.text("XMP-dcterms:Provenance")))


def check_editable(content: bytes, tags: Tags) -> None:
    if not holds_xmp(tags):
        kind = file_type(tags)
        raise NeedsSidecarError(f"a caption cannot be put into {f'a {kind}' if kind else 'such a'} file")
    if is_signed(content, tags):
        raise NeedsSidecarError("any change would break its Content Credentials (C2PA) signature")


def iim_texts(values: Mapping[str, Any]) -> dict[str, bytes]:
    """The bytes of each IIM field that holds text."""
    names = (name for name in values if name.startswith("IPTC:") and name != IIM_ENCODING and "Preview" not in name)
    return {name: b" ".join(map(as_bytes, as_list(values[name]))) for name in names}


def other_iim_texts(tags: Tags, changes: Mapping[str, Any]) -> list[bytes]:
    """The IIM text that the changes leave as it is, in all the file's records."""
    further = {name: [item for value in values for item in as_list(value)] for name, values in tags.duplicates.items()}
    return [text for each in (tags.values, further) for name, text in iim_texts(each).items() if name not in changes]


def in_iim_encoding(tags: Tags, changes: Mapping[str, Any]) -> dict[str, Any]:
    """The changes, made so that no IIM text is garbled.

    One mark names the encoding of all IIM text. If some of it is in an older encoding, which one is not known. Its
    bytes are then left as they are, and new text that is not ASCII goes into XMP alone.
    """
    mark = as_bytes(tags.values.get(IIM_ENCODING, "")).decode(errors="replace")
    beyond_ascii = [name for name, text in iim_texts(changes).items() if not text.isascii()]
    if mark == UTF8_MARK or not beyond_ascii:
        return dict(changes)
    if not mark and all(map(is_utf8, other_iim_texts(tags, changes))):
        return {**changes, IIM_ENCODING: [UTF8_MARK]}
    return {**changes, **{name: [] for name in beyond_ascii}}


def with_standard_xmp_header(content: bytes) -> bytes:
    """Some agencies' JPEGs open their XMP with other words. ExifTool reads such a packet, but will not change it."""
    if not content.startswith(JPEG_START):
        return content
    for segment in reversed(list(segments(io.BytesIO(content)))):
        if segment.kind != APP1 or segment.body.startswith((b"Exif", _XMP_HEADER, _EXTENDED_XMP_HEADER)):
            continue
        if (start := _XMP_START.search(segment.body, 0, 100)) and len(segment.body) < 65_500:
            body = _XMP_HEADER + segment.body[start.start() :]
            rest = content[segment.start + 4 + len(segment.body) :]
            content = content[: segment.start + 2] + (len(body) + 2).to_bytes(2) + body + rest
    return content


def _check_result(before: Tags, after: Tags, changes: Mapping[str, Any]) -> None:
    for name, value in changes.items():
        if set(after.every_text(name)) != set(Tags({name: value}).every_text(name)):
            raise NewscapError(f"ExifTool could not write {name}")
    for name in before.values:
        if name not in changes and not BOOKKEEPING.fullmatch(name) and before.text(name) and name not in after.values:
            raise NewscapError(f"a write would lose its {name}")


def edited(content: bytes, tags: Tags, changes: Mapping[str, list[str]]) -> bytes:
    """The file with those values, once they have been read back from it."""
    # Without "x-default", ExifTool would delete the translations.
    assignments = {f"{name}-x-default" if name in _IN_LANGUAGES else name: texts for name, texts in changes.items()}
    if tags.text("Photoshop:IPTCDigest") and tags.text("Photoshop:IPTCDigest") == tags.text("File:CurrentIPTCDigest"):
        assignments["Photoshop:IPTCDigest"] = ["new"]  # it tells Adobe's programs that XMP and IIM agree
    # A restore puts back text as it was, though it be longer than IIM allows.
    is_long = any(len(text) > 32 for name, text in iim_texts(changes).items() if name != CAPTION.iim)
    is_long = is_long or len(iim_texts(changes).get(CAPTION.iim, b"")) > CAPTION.iim_bytes
    result = with_tags(with_standard_xmp_header(content), assignments, ["-ignoreMinorErrors"] if is_long else [])
    _check_result(tags, tags_of(result), changes)
    return result
