"""Finding a photo's near-duplicates: copies that were resized or compressed again."""

import io
from collections.abc import Iterable, Iterator

import numpy as np
from PIL import Image

_CELLS = 8  # a side
# The root mean square by which two copies' cells may differ, in levels of 255.
_TOLERANCE = 2.5
_SHARE_OF_CONTRAST = 0.1  # a faint picture gets less, as all blank pages look alike at this size
_BLOCK = 512


def thumbnail(jpeg: bytes) -> bytes:
    """The mean colour of each cell, which resizing and compression hardly change."""
    picture = Image.open(io.BytesIO(jpeg))
    reduced = picture.draft("RGB", (8 * _CELLS, 8 * _CELLS))  # quicker to decode
    box = reduced[1] if reduced else None
    return picture.convert("RGB").resize((_CELLS, _CELLS), Image.Resampling.BICUBIC, box).tobytes()


def _close_pairs(thumbnails: np.ndarray) -> Iterator[tuple[int, int]]:
    """Rows of [photos, cells, colours], which is sorted by brightness. Only those of like brightness can be close."""
    brightness, flat = thumbnails.mean(axis=(1, 2)), thumbnails.reshape(len(thumbnails), -1)
    for start in range(0, len(flat), _BLOCK):
        block = flat[start : start + _BLOCK].astype(np.float32)
        end = np.searchsorted(brightness, brightness[start + len(block) - 1] + _TOLERANCE, side="right")
        others = flat[start:end].astype(np.float32)
        squares = (others**2).sum(axis=1)
        distances = squares[: len(block), None] + squares - 2 * block @ others.T  # squared: [block, others]
        contrast = thumbnails[start : start + _BLOCK].std(axis=1).mean(axis=1)
        limits = flat.shape[1] * np.minimum(_TOLERANCE, _SHARE_OF_CONTRAST * contrast) ** 2
        for row, column in zip(*np.nonzero(distances <= limits[:, None]), strict=True):
            if row < column:
                yield start + row, start + column


def near_duplicates(photos: Iterable[tuple[str, bytes]]) -> Iterator[tuple[str, str]]:
    """From each photo's id and JPEG, enough pairs of ids to link all the copies of a picture."""
    first_with: dict[bytes, str] = {}
    for photo, jpeg in photos:
        cells = thumbnail(jpeg)
        if cells == cells[:3] * _CELLS**2:  # one plain colour tells nothing
            continue
        if first_with.setdefault(cells, photo) != photo:
            yield first_with[cells], photo
    ordered = sorted(first_with, key=sum)
    thumbnails = np.frombuffer(b"".join(ordered), np.uint8).reshape(len(ordered), _CELLS**2, 3)
    for first, second in _close_pairs(thumbnails) if ordered else ():
        yield first_with[ordered[first]], first_with[ordered[second]]
