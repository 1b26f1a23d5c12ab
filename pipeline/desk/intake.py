"""An article and a photo as people hand them over, checked before anything slow starts."""

import io
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from ..core.errors import NewscapError
from ..core.story import Facts, Story
from ..reading.metadata.exiftool import NOT_INSTALLED, is_installed, tags_of
from ..reading.metadata.faces import ORDER_WARNINGS
from ..reading.metadata.file_facts import FACT_NAMES, metadata_from, read_metadata
from ..reading.metadata.file_people import with_people_apart
from ..reading.metadata.sidecars import find_sidecar
from ..reading.photos.photo_files import open_photo
from ..reading.photos.scaling import FORMATS, UnusablePhotoError, store_photo
from ..reading.stories.story_files import checked, story_in_bytes, story_in_file, story_in_text

PhotoSource = str | os.PathLike[str] | bytes | BinaryIO | Image.Image


class PhotoWithKnownFacts(bytes):
    """A photo whose file has been read already. A name that an editor then deleted must not come back from it."""


def read_story(article: Any, headline: str | None = None) -> Story:
    """From text, Markdown or HTML, a file of those or of Word, or anything that has a `headline` and a `body`."""
    if isinstance(article, os.PathLike):
        return story_in_file(Path(article), headline)
    if isinstance(article, bytes):
        return story_in_bytes(article, headline)
    if isinstance(article, str):
        return story_in_text(article, headline)
    get = article.get if isinstance(article, Mapping) else lambda key: getattr(article, key, None)
    headline, body = get("headline") or "" if headline is None else headline, get("body")
    if not isinstance(body, str) or not isinstance(headline, str):
        raise NewscapError("an article is text, a Path, or something that has a `headline` and a `body` of text")
    return checked(Story(headline, body, str(get("date") or "")))


def read_photo(photo: PhotoSource, side: int, fast_jpeg: bool) -> bytes:
    """As a corpus would have stored it."""
    source = (
        Path(photo)
        if isinstance(photo, str | os.PathLike)
        else io.BytesIO(photo)
        if isinstance(photo, bytes)
        else photo
    )
    try:
        return store_photo(source, side, fast_jpeg).jpeg
    except UnusablePhotoError as error:
        where = f"{source}: " if isinstance(source, Path) else ""
        advice = "check the path" if "missing" in str(error) else "scale it down" if "pixels" in str(error) else None
        raise NewscapError(f"{where}the {error}; {advice or 'give a whole photo as ' + ', '.join(FORMATS)}") from None


def _is_bare_jpeg(file: BinaryIO) -> bool:
    """Exif and XMP lie in a JPEG's APP1 segments, and IPTC in APP13. Without them, ExifTool need not be started."""
    with suppress(OSError):
        picture = open_photo(file)
        return isinstance(picture, JpegImageFile) and not {"APP1", "APP13"} & set(picture.app)
    return False


def _facts_on_disk(path: Path) -> Facts:
    if not path.is_file():
        return Facts()  # `read_photo` says what is wrong
    with path.open("rb") as file:
        if _is_bare_jpeg(file) and not find_sidecar(path):
            return Facts()
    return next(read_metadata([path])).facts


def _facts_in_file(photo: PhotoSource) -> Facts:
    if not is_installed():
        raise NewscapError(NOT_INSTALLED)
    if isinstance(photo, Image.Image):
        opened_from = getattr(photo, "filename", "")
        return _facts_in_file(opened_from) if opened_from else Facts()
    if isinstance(photo, str | os.PathLike):
        return _facts_on_disk(Path(photo))
    if isinstance(photo, bytes):
        return Facts() if _is_bare_jpeg(io.BytesIO(photo)) else metadata_from(tags_of(photo)).facts
    if not photo.seekable():
        raise NewscapError("a stream can be read only once")
    photo.seek(0)
    content = photo.read()
    photo.seek(0)
    return _facts_in_file(content)


def read_facts(photo: PhotoSource, given: Facts) -> Facts:
    """What the photo's file and its sidecar say, each fact replaced by the given one if there is one."""
    if isinstance(photo, PhotoWithKnownFacts):
        return given
    try:
        found = with_people_apart(_facts_in_file(photo))
    except (NewscapError, OSError) as error:
        found = Facts(warnings=(f"The facts in the photo's file were not read: {error}.",))
    taken = {name: getattr(found, name) for name in FACT_NAMES if getattr(found, name) and not getattr(given, name)}
    warnings = [warning for warning in found.warnings if "people" in taken or warning not in ORDER_WARNINGS]
    return replace(
        given,
        **taken,
        is_order_known=(found if "people" in taken else given).is_order_known,
        from_metadata=given.from_metadata | set(taken),
        warnings=(*given.warnings, *warnings),
    )
