"""The photos of a folder, with a RAW and its JPEG as one, and what else the folder held."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ...core.errors import NewscapError
from ..metadata.exiftool import tags_of
from ..metadata.sidecars import HEIF_ENDINGS, JPEG_ENDINGS, PHOTO_ENDINGS, RAW_ENDINGS, has_raw_name

_SYSTEM_FILES = ("thumbs.db", "desktop.ini")
_KINDS = {
    "a video": (".mp4", ".mov", ".m4v", ".avi", ".mts", ".mxf", ".mkv", ".webm", ".crm"),
    "a sound recording": (".wav", ".mp3", ".m4a"),
    "a picture in a format that is not read": (".psd", ".psb", ".svg", ".eps", ".jxl", ".jp2", ".xcf", ".raw"),
}


@dataclass
class Listing:
    """Photos in the order of their names."""

    photos: list[Path] = field(default_factory=list)
    raws: dict[Path, Path] = field(default_factory=dict)  # for a JPEG among the photos, the RAW of the same shot
    passed_over: list[tuple[Path, str]] = field(default_factory=list)  # each with what it is, such as "a video"


def _moment(photo: Path) -> str:
    with suppress(NewscapError, OSError):
        return tags_of(photo, ["-fast2", "-ExifIFD:DateTimeOriginal"]).text("ExifIFD:DateTimeOriginal")
    return ""


def _is_same_shot(first: Path, second: Path) -> bool:
    """Two cameras give their photos the same names."""
    return len({_moment(first), _moment(second)} - {""}) < 2


def one_per_shot(paths: Iterable[Path]) -> Listing:
    """Each photo once. The JPEG stands for a pair, as it is the one that may have been cropped and is sent on."""
    listing, distinct = Listing(), list({path.absolute(): path for path in paths}.values())
    finished: defaultdict[Path, list[Path]] = defaultdict(list)
    for path in distinct:
        if path.suffix.lower() in (*JPEG_ENDINGS, *HEIF_ENDINGS):
            finished[path.absolute().with_suffix("")].append(path)
    for path in distinct:
        namesakes = finished[path.absolute().with_suffix("")] if has_raw_name(path) else []
        if twin := next((each for each in namesakes if each not in listing.raws and _is_same_shot(each, path)), None):
            listing.raws[twin] = path
        else:
            listing.photos.append(path)
    return listing


def _what_it_is(path: Path) -> str:
    if not path.is_file():
        return "a folder" if path.is_dir() else "a link to nothing"
    return next((kind for kind, endings in _KINDS.items() if path.suffix.lower() in endings), "not a photo")


def list_photos(folder: Path) -> Listing:
    """What lies directly in a folder, with `2.jpg` before `10.jpg`. Hidden files and sidecars go unmentioned."""
    visible = (path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    photos, others = [], []
    for path in sorted(visible, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name)):
        if path.suffix.lower() in (*PHOTO_ENDINGS, *RAW_ENDINGS) and path.is_file():
            photos.append(path)
        elif path.suffix.lower() != ".xmp" and path.name.lower() not in _SYSTEM_FILES:
            others.append((path, _what_it_is(path)))
    listing = one_per_shot(photos)
    listing.passed_over = others
    return listing
