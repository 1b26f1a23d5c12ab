"""Which .xmp file belongs to a photo. Adobe's programs call it `a.xmp`, and darktable and digiKam `a.jpg.xmp`."""

import re
from pathlib import Path

JPEG_ENDINGS = (".jpg", ".jpeg", ".jpe", ".jfif")
HEIF_ENDINGS = (".heic", ".heif", ".hif")
PHOTO_ENDINGS = (*JPEG_ENDINGS, ".png", ".webp", ".tif", ".tiff", ".gif", ".bmp", ".avif", *HEIF_ENDINGS)
RAW_ENDINGS = (
    *(".cr3", ".cr2", ".crw", ".nef", ".nrw", ".arw", ".sr2", ".srf", ".dng", ".raf", ".orf", ".rw2", ".rwl"),
    *(".pef", ".srw", ".3fr", ".fff", ".iiq", ".x3f", ".mrw", ".erf"),
)

_STATED_ENDING = re.compile(rb"""SidecarForExtension(?:=["']|>)(\w+)""")


def has_raw_name(photo: Path) -> bool:
    return photo.suffix.lower() in RAW_ENDINGS


def _existing(photo: Path, stem: str, endings: tuple[str, ...]) -> list[Path]:
    names = (photo.with_name(stem + form) for ending in endings for form in (ending, ending.upper()))
    return [path for path in names if len(path.name.encode(errors="replace")) < 256 and path.is_file()]


def possible_sidecars(photo: Path) -> list[Path]:
    """Every sidecar that could be about this photo, whatever else it could be about."""
    return [*_existing(photo, photo.name, (".xmp",)), *_existing(photo, photo.stem, (".xmp",))]


def same_shot(photo: Path) -> list[Path]:
    """The RAW of the same name, such as `a.CR3` beside `a.jpg`; or for a RAW, the JPEG."""
    return _namesakes(photo, JPEG_ENDINGS if has_raw_name(photo) else RAW_ENDINGS)


def _namesakes(photo: Path, endings: tuple[str, ...]) -> list[Path]:
    return [other for other in _existing(photo, photo.stem, endings) if not other.samefile(photo)]


def _claimants(photo: Path) -> set[Path]:
    """The photos that `a.xmp` could be about. It may say so itself, and else a RAW comes first."""
    for sidecar in _existing(photo, photo.stem, (".xmp",)):
        if stated := _STATED_ENDING.search(sidecar.read_bytes()):
            endings = {f".{stated[1].decode().lower()}", photo.suffix.lower()}
            return {photo} if len(endings) == 1 or endings <= set(JPEG_ENDINGS) else set()
    photos = {photo, *_namesakes(photo, (*PHOTO_ENDINGS, *RAW_ENDINGS))}
    return set(filter(has_raw_name, photos)) or photos


def find_sidecar(photo: Path) -> Path | None:
    """The sidecar that is this photo's and no other's, if there is one."""
    for sidecar in possible_sidecars(photo):
        if sidecar.stem == photo.name or _claimants(photo) == {photo}:
            return sidecar
    return None


def shared_sidecar(photo: Path) -> Path | None:
    """An `a.xmp` that may be this photo's, or that of another, such as `a.png` beside `a.jpg`."""
    short = _existing(photo, photo.stem, (".xmp",))
    return short[0] if short and _claimants(photo) > {photo} else None


def sidecar_for(photo: Path) -> Path:
    """Where to write: a name that no other photo could claim."""
    is_alone = _claimants(photo) == {photo}
    return find_sidecar(photo) or photo.with_name(f"{photo.stem if is_alone else photo.name}.xmp")
