"""A camera's RAW file, seen through the JPEG that the camera put inside it."""

import io
import struct
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from PIL import ExifTags
from PIL.ImageFile import ImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.TiffImagePlugin import ImageFileDirectory_v2, TiffImageFile

from ..metadata.exiftool import tags_of
from ..metadata.sidecars import has_raw_name
from ..metadata.tags import as_bytes

_TIFF_STARTS = (b"II*\0", b"MM\0*")
# Canon's CR3, CR2 and CRW, Fujifilm, Olympus, Panasonic, Minolta, Sigma and Phase One: where the mark is, and the mark.
_MARKS = (
    *((4, b"ftypcrx "), (8, b"CR\2\0"), (6, b"HEAPCCDR"), (0, b"FUJIFILM"), (0, b"IIRO"), (0, b"IIRS"), (0, b"MMOR")),
    *((0, b"IIU\0"), (0, b"\0MRM"), (0, b"FOVb"), (8, b"IIII")),
)
_SENSOR_COLOURS = (32803, 34892)  # as TIFF's PhotometricInterpretation: a colour filter array, and linear RAW
_PREVIEWS = (
    "JpgFromRaw",
    "JpgFromRaw2",
    "PreviewImage",
    "OtherImage",
    "ThumbnailImage",
    "PreviewTIFF",
    "ThumbnailTIFF",
)


def is_raw(source: Path | bytes | BinaryIO) -> bool:
    """By its content, since an upload has no name; or for a path also by its name."""
    if isinstance(source, Path):
        with source.open("rb") as file:
            return has_raw_name(source) or is_raw(file)
    stream = io.BytesIO(source) if isinstance(source, bytes) else source
    stream.seek(0)
    start = stream.read(16)
    if any(start.startswith(mark, position) for position, mark in _MARKS):
        return True
    return start.startswith(_TIFF_STARTS) and _is_raw_tiff(stream, start)


def _is_raw_tiff(file: BinaryIO, start: bytes) -> bool:
    """A NEF, ARW or DNG is a TIFF whose first picture is a thumbnail, which Pillow would take for the photo."""
    with suppress(OSError, ValueError, SyntaxError, struct.error):
        first = ImageFileDirectory_v2(start[:8])
        file.seek(first.next)
        first.load(file)
        tag = ExifTags.Base
        is_thumbnail = first.get(tag.NewSubfileType) == 1 and (tag.SubIFDs in first or tag.JpegIFOffset in first)
        return tag.DNGVersion in first or is_thumbnail or first.get(tag.PhotometricInterpretation) in _SENSOR_COLOURS
    return False


def raw_preview(source: Path | bytes) -> ImageFile:
    """The largest picture in the file, with the RAW's own orientation. Raises OSError if it has none."""
    tags = tags_of(source, ["-IFD0:Orientation", *(f"-{name}" for name in _PREVIEWS)])
    pictures: list[ImageFile] = []
    for name, value in tags.values.items():
        for content in map(as_bytes, [value, *tags.duplicates.get(name, [])]):
            reader = TiffImageFile if content.startswith(_TIFF_STARTS) else JpegImageFile
            with suppress(Exception):  # each reader has its own errors for what is no picture
                pictures.append(reader(io.BytesIO(content)))
    if not pictures:
        raise OSError("the RAW file holds no preview")
    largest = max(pictures, key=lambda picture: picture.width * picture.height)
    if (orientation := tags.text("IFD0:Orientation")).isdigit():
        largest.getexif()[ExifTags.Base.Orientation] = int(orientation)
    return largest
