"""The segments at the start of a JPEG, where all of its metadata lies."""

from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

JPEG_START = b"\xff\xd8\xff"
APP1, APP13 = 0xE1, 0xED  # for Exif and XMP, and for IPTC

_START_OF_SCAN = 0xDA


class Segment(NamedTuple):
    kind: int
    start: int  # where its marker is in the file
    body: bytes


def segments(file: BinaryIO) -> Iterator[Segment]:
    """Each segment before the pixels. Stray bytes between two of them are passed over, as decoders do."""
    file.seek(2)
    while byte := file.read(1):
        if byte != b"\xff":
            continue
        start, head = file.tell() - 1, file.read(3)
        if len(head) < 3 or head[0] == _START_OF_SCAN:
            return
        if head[0] in (0x00, 0xFF):
            file.seek(start + 1)
        else:
            yield Segment(head[0], start, file.read(max(0, int.from_bytes(head[1:]) - 2)))
