"""An article and a photo as people hand them over, checked before anything slow starts."""

import io
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from PIL import Image

from ..core.errors import NewscapError
from ..core.story import Facts, Story
from ..language.credits import split_credit
from ..language.notes import part_note
from ..reading.metadata.exiftool import NOT_INSTALLED, is_installed, tags_of
from ..reading.metadata.faces import ORDER_WARNINGS
from ..reading.metadata.file_facts import FACT_NAMES, Metadata, metadata_from, metadata_on_disk
from ..reading.metadata.file_fields import joined_instructions
from ..reading.metadata.jpeg_segments import APP1, APP13, JPEG_START, segments
from ..reading.metadata.sidecars import possible_sidecars, same_shot
from ..reading.metadata.training_bans import forbids_training
from ..reading.photos.scaling import FORMATS, UnusablePhotoError, store_photo
from ..reading.stories.story_files import checked, story_in_bytes, story_in_file, story_in_text
from .embedding.history import replaced_note

PhotoSource = str | os.PathLike[str] | bytes | BinaryIO | Image.Image

# By a word of the reason why a photo cannot be used.
_ADVICE = {"missing": "check the path", "pixels": "scale it down", "ExifTool": "install it", "RAW": "give its JPEG"}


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
        usual = f"give a whole photo as {', '.join(FORMATS)} or RAW"
        advice = next((advice for word, advice in _ADVICE.items() if word in str(error)), usual)
        raise NewscapError(f"{where}the {error}; {advice}") from None


def _is_bare_jpeg(file: BinaryIO) -> bool:
    """Exif and XMP lie in a JPEG's APP1 segments, and IPTC in APP13. Without them, ExifTool need not be started."""
    return file.read(len(JPEG_START)) == JPEG_START and not any(each.kind in (APP1, APP13) for each in segments(file))


def read_upload(content: bytes, sidecar: bytes | None = None) -> Metadata:
    """What a photo's bytes say, with its sidecar's. If they cannot be read, its facts carry a warning."""
    try:
        return _in_bytes(content, sidecar)
    except (NewscapError, OSError) as error:
        return Metadata(_unread(error), forbids_training=forbids_training(content, sidecar))


def _unread(error: Exception) -> Facts:
    return Facts(warnings=(f"The facts in the photo's file were not read: {error}.",))


def _in_bytes(content: bytes, sidecar: bytes | None) -> Metadata:
    """The private history is not asked, as these bytes may come from anyone who can reach the page."""
    if not is_installed():
        raise NewscapError(NOT_INSTALLED)
    if not sidecar and _is_bare_jpeg(io.BytesIO(content)):
        return Metadata(Facts())
    return metadata_from(tags_of(content), tags_of(sidecar) if sidecar else None)


def _facts_on_disk(path: Path) -> Facts:
    if not path.is_file():
        return Facts()  # `read_photo` says what is wrong
    with path.open("rb") as file:
        if _is_bare_jpeg(file) and not possible_sidecars(path) and not same_shot(path):
            return Facts()
    found = metadata_on_disk(path)
    facts = found.facts
    if not facts.note and (note := next(filter(None, map(replaced_note, found.draft_writes)), "")):
        facts = replace(facts, note=note, from_metadata=facts.from_metadata | {"note"})
    return facts


def _facts_in_file(photo: PhotoSource) -> Facts:
    if not is_installed():
        raise NewscapError(NOT_INSTALLED)
    if isinstance(photo, Image.Image):
        opened_from = getattr(photo, "filename", "")
        return _facts_in_file(opened_from) if opened_from else Facts()
    if isinstance(photo, str | os.PathLike):
        return _facts_on_disk(Path(photo))
    if isinstance(photo, bytes):
        return _in_bytes(photo, None).facts
    if not photo.seekable():
        raise NewscapError("a stream can be read only once")
    photo.seek(0)
    content = photo.read()
    photo.seek(0)
    return _facts_in_file(content)


def read_facts(photo: PhotoSource, given: Facts) -> Facts:
    """What the photo's file and its sidecar say, but for each fact that is given or was cleared."""
    if isinstance(photo, PhotoWithKnownFacts):
        return given
    try:
        found = _facts_in_file(photo)
    except (NewscapError, OSError) as error:
        found = _unread(error)
    wanted = [name for name in FACT_NAMES if not getattr(given, name) and name not in given.cleared]
    taken = {name: getattr(found, name) for name in wanted if getattr(found, name)}
    warnings = [warning for warning in found.warnings if "people" in taken or warning not in ORDER_WARNINGS]
    # Other words for what is happening do not lift the photographer's "DO NOT NAME".
    held_back = part_note(found.note)[1] if found.note and "note" not in taken else ""
    return replace(
        given,
        **taken,
        is_order_known=(found if "people" in taken else given).is_order_known,
        instructions=joined_instructions(given.instructions, found.instructions, held_back),
        from_metadata=given.from_metadata | set(taken),
        warnings=(*given.warnings, *warnings),
    )


def is_credited(facts: Facts) -> bool:
    """Whether the photo has a credit, be it only the "(AP Photo/Bo Wu)" that ends its description."""
    return bool(facts.credit) or any(split_credit(note)[1] for note in (facts.note, part_note(facts.note)[0]))


def with_default_credit(facts: Facts, photo: PhotoSource, credit: str) -> Facts:
    """The desk's own credit must never go on someone else's photo."""
    if not credit or is_credited(facts) or "credit" in facts.cleared:
        return facts
    has_other_note = "note" in facts.cleared or (facts.note and "note" not in facts.from_metadata)
    return facts if has_other_note and is_credited(read_facts(photo, Facts())) else replace(facts, credit=credit)
