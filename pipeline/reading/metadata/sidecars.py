"""Which .xmp file belongs to a photo. Adobe's programs call it `a.xmp`, and darktable and digiKam `a.jpg.xmp`."""

from pathlib import Path

PHOTO_ENDINGS = (
    ".jpg",
    ".jpeg",
    ".jpe",
    ".jfif",
    ".png",
    ".webp",
    ".tif",
    ".tiff",
    ".gif",
    ".bmp",
    ".avif",
    ".heic",
    ".heif",
)


def find_sidecar(photo: Path) -> Path | None:
    """The sidecar that exists, if any."""
    names = [f"{stem}.{ending}" for stem in (photo.name, photo.stem) for ending in ("xmp", "XMP")]
    return next((photo.with_name(name) for name in names if photo.with_name(name).is_file()), None)


def namesakes(photo: Path) -> list[Path]:
    """Other photos that `a.xmp` could be about, such as `a.png` beside `a.jpg`."""
    others = [photo.with_suffix(form) for ending in PHOTO_ENDINGS for form in (ending, ending.upper())]
    return [other for other in others if other.is_file() and not other.samefile(photo)]


def sidecar_for(photo: Path) -> Path:
    """Where to write: a name that no other photo could claim."""
    existing = find_sidecar(photo)
    if existing and existing.stem == photo.name:
        return existing
    if namesakes(photo):
        return photo.with_name(f"{photo.name}.xmp")
    return existing or photo.with_suffix(".xmp")
