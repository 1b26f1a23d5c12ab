"""Any photo that a desk may hold, as an upright 8-bit RGB picture of a set size."""

import hashlib
import io
import warnings
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from PIL import Image, ImageOps

from pipeline.core.errors import NewscapError

FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP", "AVIF")
MAX_PIXELS = 175_000_000
MAX_ASPECT = 50

# MAX_PIXELS is the limit here; Pillow would warn at half of it.
warnings.simplefilter("ignore", Image.DecompressionBombWarning)


class UnusablePhotoError(NewscapError):
    """Its message is the reason under which the photo is counted."""


class StoredPhoto(NamedTuple):
    jpeg: bytes
    digest: str  # of the pixels, so that a copy with other metadata is still the same photo


def store_photo(file: Path | BinaryIO | Image.Image, side: int, fast_jpeg: bool = False) -> StoredPhoto:
    picture = _scale_down(_open(file, side if fast_jpeg else None), side)
    jpeg = io.BytesIO()
    picture.info.clear()
    picture.save(jpeg, "JPEG", quality=95, subsampling=0)
    return StoredPhoto(jpeg.getvalue(), hashlib.sha256(picture.tobytes()).hexdigest())


def _open(file: Path | BinaryIO | Image.Image, least_side: int | None) -> Image.Image:
    try:
        if isinstance(file, Path) and not file.is_file():
            raise UnusablePhotoError("photo file is missing")
        with nullcontext(file) if isinstance(file, Image.Image) else Image.open(file, formats=FORMATS) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            if max(picture.size) > MAX_ASPECT * min(picture.size):
                raise UnusablePhotoError(f"photo is over {MAX_ASPECT} times as long as it is wide")
            if least_side and picture is not file:
                picture.draft(None, (least_side, least_side))  # a JPEG decodes at up to an eighth of its size
            return _to_rgb(ImageOps.exif_transpose(picture))
    except UnusablePhotoError:
        raise
    except Image.DecompressionBombError:
        raise UnusablePhotoError(f"photo has over {MAX_PIXELS // 10**6} million pixels") from None
    except Exception as error:  # Pillow's decoders raise many types on damaged data
        raise UnusablePhotoError("photo is corrupt or unreadable") from error


def _to_rgb(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith(("I", "F")):
        # Pillow would clip deep grey to white rather than scale it.
        grey = np.nan_to_num(np.asarray(picture, dtype=np.float32))
        whites = [65535] if picture.mode.startswith("I;16") else [1, 255, 65535]
        white = next((level for level in whites if grey.max() <= level), grey.max())
        picture = Image.fromarray((grey.clip(0) * (255 / white)).round().astype(np.uint8))
    if picture.has_transparency_data:
        paper = Image.new("RGBA", picture.size, "white")
        picture = Image.alpha_composite(paper, picture.convert("RGBA"))
    return picture.convert("RGB")


def _scale_down(picture: Image.Image, side: int) -> Image.Image:
    scale = side / min(picture.size)
    if scale >= 1:
        return picture
    return picture.resize((round(picture.width * scale), round(picture.height * scale)), Image.Resampling.LANCZOS)
