"""Whether IPTC's Data Mining field forbids training on a photo.

Each of its bans is an address that ends in a word such as DMI-PROHIBITED-AIMLTRAINING. That word is looked for in the
file's own bytes, so a ban holds without ExifTool, in a second XMP packet, and in a sidecar that is damaged.
"""

import io
import zlib
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from PIL.PngImagePlugin import ChunkStream

from .jpeg_segments import JPEG_START, segments
from .sidecars import possible_sidecars, same_shot

_BAN = "DMI-PROHIBITED"
# XMP may be in UTF-16, and ImageMagick keeps it in a PNG as hexadecimal digits.
_FORMS = (_BAN.encode(), _BAN.encode("utf-16-le")[:-1], _BAN.encode().hex().encode())
_PNG_START = b"\x89PNG\r\n\x1a\n"
_MOST_UNPACKED_BYTES = 64 * 2**20


def _png_text(file: BinaryIO) -> bytes:
    """A PNG's text may be compressed, and may follow its pixels."""
    file.seek(len(_PNG_START))
    chunks, text = ChunkStream(file), b""
    with suppress(Exception):  # a file that ends early raises several types
        while len(text) < _MOST_UNPACKED_BYTES:
            kind, start, length = chunks.read()
            if kind in (b"tEXt", b"zTXt", b"iTXt"):
                text += _unpacked(kind, file.read(length))
            file.seek(start + length + 4)
    return text.replace(b"\n", b"")


def _unpacked(kind: bytes, chunk: bytes) -> bytes:
    rest = chunk.partition(b"\0")[2]
    if kind == b"tEXt" or (kind == b"iTXt" and not rest.startswith(b"\1")):
        return rest
    packed = rest[1:] if kind == b"zTXt" else rest[2:].split(b"\0", 2)[-1]
    try:
        return zlib.decompressobj().decompress(packed, _MOST_UNPACKED_BYTES)
    except zlib.error:
        return b""


def _holds_ban(source: Path | bytes) -> bool:
    with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file:
        start = file.read(len(_PNG_START))
        if start.startswith(JPEG_START):
            metadata = b"".join(segment.body for segment in segments(file))
        else:
            metadata = _png_text(file) if start == _PNG_START else start + file.read()
    return any(form in metadata for form in _FORMS)


def forbids_training(photo: Path | bytes, sidecar: bytes | None = None) -> bool:
    """By the photo, its RAW or its JPEG, the given sidecar, or any sidecar on disk that could be one of theirs."""
    if isinstance(photo, Path) and not photo.is_file():
        return False  # whoever opens the photo says that it is missing
    files = [photo, *same_shot(photo)] if isinstance(photo, Path) else []
    beside = [*files[1:], *(each for file in files for each in possible_sidecars(file))]
    return any(map(_holds_ban, [photo, sidecar or b"", *beside]))
