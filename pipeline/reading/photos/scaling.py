"""Any photo that a desk may hold, as an upright 8-bit RGB picture of a set size."""

import hashlib
import io
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageChops, ImageCms, ImageOps

from ...core.errors import NewscapError
from ..metadata.exiftool import is_installed
from ..metadata.jpeg_segments import JPEG_START
from .photo_files import READERS, mended, open_photo
from .raw import is_raw, raw_preview

FORMATS = tuple(READERS)
MAX_PIXELS = 175_000_000
MAX_ASPECT = 50

_BAND_PIXELS = 2**22  # converted at one time
_ROUNDING = 2  # levels of 255, by which a conversion from sRGB to sRGB may move a colour


class UnusablePhotoError(NewscapError):
    """Its message is the reason under which the photo is counted."""


class StoredPhoto(NamedTuple):
    jpeg: bytes
    digest: str  # of the pixels, so that a copy with other metadata is still the same photo


def store_photo(file: Path | BinaryIO | Image.Image, side: int, fast_jpeg: bool = False) -> StoredPhoto:
    """As a JPEG whose shorter side is at most `side`. Raises UnusablePhotoError with the reason."""
    try:
        picture = _read(file, side, fast_jpeg)
    except UnusablePhotoError:
        raise
    except Image.DecompressionBombError:
        raise UnusablePhotoError(f"photo has over {MAX_PIXELS // 10**6} million pixels") from None
    except Exception as error:  # Pillow's decoders raise many types on damaged data
        raise UnusablePhotoError("photo is corrupt or unreadable") from error
    jpeg = io.BytesIO()
    picture.info.clear()
    picture.save(jpeg, "JPEG", quality=95, subsampling=0)
    return StoredPhoto(jpeg.getvalue(), hashlib.sha256(picture.tobytes()).hexdigest())


def _read(file: Path | BinaryIO | Image.Image, side: int, fast_jpeg: bool) -> Image.Image:
    if isinstance(file, Image.Image):
        _check_size(file)
        return _as_shown(file, side)
    if isinstance(file, Path):
        if not file.is_file():
            raise UnusablePhotoError("photo file is missing")
        with file.open("rb") as opened:
            # A JPEG is itself under any name, but only its name tells some RAW files from a TIFF.
            if opened.read(len(JPEG_START)) != JPEG_START and is_raw(file):
                return _as_shown(_decoded(_preview(file), side, fast_jpeg), side)
            return _read(opened, side, fast_jpeg)
    if not file.seekable():
        file = io.BytesIO(file.read())
    if is_raw(file):
        file.seek(0)
        return _as_shown(_decoded(_preview(file.read()), side, fast_jpeg), side)
    with suppress(OSError):
        return _as_shown(_decoded(open_photo(file), side, fast_jpeg), side)
    file.seek(0)
    return _as_shown(_decoded(mended(file.read()), side, fast_jpeg), side)


def _preview(raw: Path | bytes) -> Image.Image:
    if not is_installed():
        raise UnusablePhotoError("photo is a RAW file, which cannot be read without ExifTool")
    try:
        return raw_preview(raw)
    except OSError:
        raise UnusablePhotoError("photo is a RAW file that is damaged or holds no preview") from None


def _check_size(picture: Image.Image) -> None:
    if picture.width * picture.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    if max(picture.size) > MAX_ASPECT * min(picture.size):
        raise UnusablePhotoError(f"photo is over {MAX_ASPECT} times as long as it is wide")


def _decoded(picture: Image.Image, side: int, fast_jpeg: bool) -> Image.Image:
    _check_size(picture)
    if fast_jpeg:
        picture.draft(None, (side, side))  # a JPEG decodes at down to an eighth of its size
    try:
        picture.load()
    except (SyntaxError, ValueError) as error:  # from what follows a PNG's pixels
        raise OSError from error
    return picture


def _as_shown(picture: Image.Image, side: int) -> Image.Image:
    """Scaled down first, so that turning it and correcting its colours cost little."""
    picture.load()  # it turns a TIFF, and reads metadata that follow the pixels
    to_srgb = _colour_transform(picture)
    small = _scaled_down(picture, side, "CMYK" if to_srgb and picture.mode == "CMYK" else "RGB")
    if to_srgb:
        small = _in_srgb(small, to_srgb)
    # A new Exif with this one field, because Pillow cannot write back some that cameras write.
    small.info.clear()
    small.getexif()[ExifTags.Base.Orientation] = _orientation(picture)
    return ImageOps.exif_transpose(small)


def _orientation(picture: Image.Image) -> int:
    with suppress(Exception):  # damaged Exif data raises many types, and costs no pixel
        return int(picture.getexif()[ExifTags.Base.Orientation])
    return 1


def _colour_transform(picture: Image.Image) -> ImageCms.ImageCmsTransform | None:
    """From the embedded colour profile. One that is damaged, or is for another kind of picture, is ignored."""
    if not (profile := picture.info.get("icc_profile")) or picture.mode == "LAB":
        return None
    is_grey = picture.mode != "P" and Image.getmodebase(picture.mode) == "L"
    mode = "CMYK" if picture.mode == "CMYK" else "L" if is_grey else "RGB"
    with suppress(ImageCms.PyCMSError):
        return ImageCms.buildTransform(io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
    return None


def _in_srgb(picture: Image.Image, to_srgb: ImageCms.ImageCmsTransform) -> Image.Image:
    """A photo that was in sRGB keeps its pixels, and so the digest of a copy that has no profile."""
    corrected, plain = to_srgb.apply(picture.convert(to_srgb.input_mode)), picture.convert("RGB")
    return corrected if np.asarray(ImageChops.difference(corrected, plain)).max() > _ROUNDING else plain


def _scaled_down(picture: Image.Image, side: int, mode: str) -> Image.Image:
    """Converts and narrows a band of rows at a time, so that a huge picture is never held twice."""
    scale = min(1, side / min(picture.size))
    width, height = round(picture.width * scale), round(picture.height * scale)
    is_deep_grey = picture.mode.startswith(("I", "F"))
    rows = max(1, _BAND_PIXELS // picture.width)
    boxes = [(0, top, picture.width, min(top + rows, picture.height)) for top in range(0, picture.height, rows)]
    white = _white_level(picture, boxes) if is_deep_grey else 255
    narrow = Image.new(mode, (width, picture.height))
    for box in boxes:
        band = picture.crop(box)
        if is_deep_grey:  # Pillow would clip it to white rather than scale it
            band = Image.fromarray((_grey_levels(band) * (255 / white)).round().astype(np.uint8))
        if band.has_transparency_data:
            band = Image.alpha_composite(Image.new("RGBA", band.size, "white"), band.convert("RGBA"))
        narrow.paste(band.convert(mode).resize((width, band.height), Image.Resampling.LANCZOS), box[:2])
    return narrow.resize((width, height), Image.Resampling.LANCZOS)


def _grey_levels(picture: Image.Image) -> np.ndarray:
    return np.nan_to_num(np.asarray(picture, dtype=np.float32)).clip(0)


def _white_level(picture: Image.Image, boxes: list[tuple[int, int, int, int]]) -> float:
    """A picture of 32-bit numbers does not say which is white, so it is the least usual level that fits."""
    if picture.mode.startswith("I;16"):
        return 65535
    brightest = max(float(_grey_levels(picture.crop(box)).max()) for box in boxes)
    return next((level for level in (1, 255, 65535) if brightest <= level), brightest)
