"""Opening a photo's file, also one that Pillow refuses for a flaw that costs none of the picture.

Pillow's own switches for such files hold for the whole process, so none of them is touched.
"""

import io
import re
import zlib
from contextlib import suppress
from random import Random
from typing import BinaryIO

from pi_heif import HeifImageFile
from PIL import ImageChops
from PIL.AvifImagePlugin import AvifImageFile
from PIL.BmpImagePlugin import BmpImageFile
from PIL.GifImagePlugin import GifImageFile
from PIL.ImageFile import ImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import ChunkStream, PngImageFile
from PIL.TiffImagePlugin import TiffImageFile
from PIL.WebPImagePlugin import WebPImageFile

from .raw import is_raw, raw_preview

READERS: dict[str, type[ImageFile]] = {
    "JPEG": JpegImageFile,
    "PNG": PngImageFile,
    "WEBP": WebPImageFile,
    "TIFF": TiffImageFile,
    "GIF": GifImageFile,
    "BMP": BmpImageFile,
    "AVIF": AvifImageFile,
    "HEIC": HeifImageFile,
}

_PNG_START, _JPEG_START, _JPEG_END = b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff", b"\xff\xd9"
_PNG_TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
_MOST_PROFILE_BYTES = 64 * 2**20
# A JPEG is stored in blocks of up to 16 pixels a side, and each tints one more pixel around it.
_CORNER_WIDTH, _CORNER_HEIGHT = 3 * 16 + 2, 16 + 2
_MOST_LOST_SHARE = 0.1  # of a picture so small that its corner matters
# The header of the scan that holds the finest detail of the first channel, the brightness.
_FINEST_SCAN = rb"\xff\xda\x00\x08\x01%b..\x3f[\x00\x10]"


def open_photo(file: BinaryIO) -> ImageFile:
    """Reads the header alone, or a RAW's preview. The content tells the format, as a file's name may be wrong."""
    if is_raw(file):
        file.seek(0)
        return raw_preview(file.read())
    for reader in READERS.values():
        file.seek(0)
        with suppress(Exception):  # each reader has its own errors for a file that is not of its kind
            return reader(file)
    file.seek(0)
    if file.read(len(_PNG_START)) == _PNG_START:
        with suppress(Exception):
            return _plain_png(_PNG_START + file.read())
    raise OSError("not a photo")


def mended(content: bytes) -> ImageFile:
    """The picture of a file that Pillow opens but cannot load. Raises OSError if part of the picture is lost."""
    if content.startswith(_PNG_START):
        return _plain_png(content)
    content = content.removesuffix(b"\xff")  # half of a marker
    if content.startswith(_JPEG_START) and _lacks_only_last_corner(content):
        return JpegImageFile(io.BytesIO(content + _JPEG_END))
    raise OSError("damaged")


def _plain_png(content: bytes) -> PngImageFile:
    """Pillow refuses a megabyte of text or of colour profile, and an editor's history or a printer's can be longer."""
    stream = io.BytesIO(content)
    kept, profile = [stream.read(len(_PNG_START))], b""
    chunks = ChunkStream(stream)
    while stream.tell() + 8 <= len(content):
        kind, start, length = chunks.read()
        stream.seek(start + length + 4)  # a chunk has 8 bytes before its data, and a checksum of 4 after it
        if kind == b"iCCP":
            packed = content[start : start + length].partition(b"\0")[2][1:]  # after its name and its method
            with suppress(zlib.error):
                profile = zlib.decompressobj().decompress(packed, _MOST_PROFILE_BYTES)
        elif kind not in _PNG_TEXT_CHUNKS:
            kept.append(content[start - 8 : stream.tell()])
        if kind == b"IEND":
            break
    picture = PngImageFile(io.BytesIO(b"".join(kept)))
    picture.info["icc_profile"] = profile
    return picture


def _lacks_only_last_corner(content: bytes) -> bool:
    """Decodes a cut JPEG with two different endings. Where the pictures differ, the file has no data."""
    noise = Random(0).randbytes(64).replace(b"\xff", b"")
    # A file that is cut just before a restart marker is read on only after that marker.
    other_ending = b"".join(noise + bytes([0xFF, marker]) for marker in range(0xD0, 0xD8)) + noise
    plain, noisy = (JpegImageFile(io.BytesIO(content + ending + _JPEG_END)) for ending in (b"", other_ending))
    for picture in (plain, noisy):
        picture.draft("L", None)  # a third of the memory
    if plain.info.get("progressive") and not _reaches_finest_scan(content, plain):
        return False
    lost = ImageChops.difference(plain, noisy).getbbox()
    if lost is None:
        return True
    width, height = plain.width - lost[0], plain.height - lost[1]
    is_corner = width <= _CORNER_WIDTH and height <= _CORNER_HEIGHT
    return is_corner and width * height <= _MOST_LOST_SHARE * plain.width * plain.height


def _reaches_finest_scan(content: bytes, picture: JpegImageFile) -> bool:
    """A progressive JPEG that is cut between two of its scans has every pixel, but is blurred."""
    first_channel = re.escape(bytes([picture.layer[0][0]]))
    return re.search(_FINEST_SCAN % first_channel, content, re.DOTALL) is not None
