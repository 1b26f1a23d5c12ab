"""From a photo's tags, and its sidecar's, to what a desk knows of it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.errors import NewscapError
from ...core.story import Facts
from ...language.notes import part_note
from . import file_fields
from .authorship import LAST_WRITE, Author, alt_text_author, alt_texts, caption_author, captions, human_caption
from .exiftool import tags_of
from .faces import people_shown
from .sidecars import find_sidecar, same_shot, shared_sidecar
from .tags import Tags
from .training_bans import forbids_training
from .twin_fields import HEADLINE

FACT_NAMES = ("people", "place", "date", "credit", "note")
MADE_BY_AI = "The photo's file says that the picture was made or altered by generative AI."


@dataclass(frozen=True)
class Metadata:
    """What a photo's file says. `facts.note` is its description, if a person wrote that."""

    facts: Facts
    headline: str = ""
    keywords: tuple[str, ...] = ()
    forbids_training: bool = False  # by the standard's Data Mining property
    caption: str = ""  # the description, whoever wrote it
    alt_text: str = ""
    is_alt_text_draft: bool = False  # a model wrote it, and no person has edited it
    has_gps: bool = False
    draft_writes: tuple[str, ...] = ()  # the writes that left a model's caption, as the private history knows them


def _facts(tags: Tags, orientation: str) -> Facts:
    """Of one file, with the warnings that concern its people."""
    people, doubts = people_shown(tags, orientation)
    place, date, credit = file_fields.place(tags), file_fields.date(tags), file_fields.credit(tags)
    return Facts(tuple(people), place, date, credit, human_caption(tags), warnings=tuple(doubts))


def _warnings(tags: Tags, whose: str) -> Iterator[str]:
    if "trainedalgorithmicmedia" in tags.text("XMP-iptcExt:DigitalSourceType").lower():
        yield MADE_BY_AI
    complaint = tags.text("ExifTool:Error", "ExifTool:Warning")
    is_about_facts = re.search(r"XMP|IPTC (data|record)|[Ff]ormat error|file type|empty", complaint)
    if is_about_facts and not complaint.startswith(("[minor]", "IPTCDigest", "Non-standard header")):
        yield f"Some facts may be missing, as {whose} metadata is damaged ({complaint[:100]})."


def _encoding_warnings(photo: Tags, facts: Mapping[str, object]) -> Iterator[str]:
    older = [name for name in photo.values if name.startswith(("IPTC:", "IFD0:")) and not photo.is_utf8(name)]
    guessed = [text for name in older for text in photo.texts(name) if not text.isascii()]
    doubted = [name for name, value in facts.items() if any(text in str(value) for text in guessed)]
    if doubted:
        yield f"The photo's file does not name its text's encoding: check the letters of its {' and '.join(doubted)}."


def _instructions(files: list[Tags], note: str) -> str:
    """Special Instructions, and any "do not name" in a description that another copy now hides."""
    hidden = [
        text for tags in files if caption_author(tags) is Author.PERSON for text in captions(tags) if text != note
    ]
    special = [text for tags in files for text in file_fields.instructions(tags)]
    return file_fields.joined_instructions(*special, *(part_note(text)[1] for text in hidden))


def _has_gps(tags: Tags) -> bool:
    return any("GPSLatitude" in name or "'GPSLatitude'" in str(value) for name, value in tags.values.items())


def _first(texts: Iterable[str]) -> str:
    return next(filter(None, texts), "")


def metadata_from(photo: Tags, sidecar: Tags | None = None) -> Metadata:
    """Each fact comes from the sidecar if that has it, and else from the photo."""
    files = [sidecar or Tags({}), photo]
    orientation = photo.text("IFD0:Orientation", "XMP-tiff:Orientation")
    beside, inside = (_facts(tags, orientation) for tags in files)
    values = {name: getattr(beside, name) or getattr(inside, name) for name in FACT_NAMES}
    order_doubts = (beside if beside.people else inside).warnings
    warnings = [*order_doubts, *_warnings(photo, "the photo's"), *_warnings(files[0], "the sidecar's")]
    facts = Facts(
        **values,
        from_metadata=frozenset(name for name, value in values.items() if value),
        warnings=tuple(dict.fromkeys([*warnings, *_encoding_warnings(photo, values)])),
        is_order_known=not order_doubts,
        instructions=_instructions(files, values["note"]),
    )
    keywords = (tags.texts(name) for tags in files for name in ("XMP-dc:Subject", "IPTC:Keywords"))
    with_alt_text = next(filter(alt_texts, files), photo)
    drafted = [tags for tags in files if caption_author(tags) in (Author.MODEL, Author.UNSURE)]
    return Metadata(
        facts,
        headline=_first(tags.text(HEADLINE.source(tags)) for tags in files),
        keywords=tuple(next(filter(None, keywords), [])),
        forbids_training=bool(file_fields.training_bans(*files)),
        caption=_first(text for tags in files for text in captions(tags)),
        alt_text=_first(alt_texts(with_alt_text)),
        is_alt_text_draft=alt_text_author(with_alt_text) is Author.MODEL,
        has_gps=any(map(_has_gps, files)),
        draft_writes=tuple(tags.text(LAST_WRITE) for tags in drafted),
    )


def _with_sidecar(photo: Path, sidecar: Path | None) -> Metadata:
    try:
        return metadata_from(tags_of(photo), tags_of(sidecar) if sidecar else None)
    except NewscapError as error:
        raise NewscapError(f"{photo}: {error}") from None


def _orders_for_shot(photo: Path) -> list[str]:
    """A RAW gives its JPEG no facts. But it is the same shot, so a "do not name" in either holds for both."""
    others = [_with_sidecar(other, find_sidecar(other)).facts for other in same_shot(photo)]
    return [text for facts in others for text in (facts.instructions, part_note(facts.note)[1])]


def metadata_on_disk(photo: Path) -> Metadata:
    """Of a photo, with its sidecar if it has one."""
    sidecar = find_sidecar(photo)
    found = _with_sidecar(photo, sidecar)
    orders = file_fields.joined_instructions(found.facts.instructions, *_orders_for_shot(photo))
    warnings = found.facts.warnings
    if not sidecar and (shared := shared_sidecar(photo)):
        warnings += (f"{shared.name} was not read, as two photos have that name: call it {photo.name}.xmp.",)
    is_banned = found.forbids_training or forbids_training(photo)
    return replace(
        found, facts=replace(found.facts, warnings=warnings, instructions=orders), forbids_training=is_banned
    )


def read_metadata(photos: Iterable[Path]) -> Iterator[Metadata]:
    """Of each photo on disk."""
    return map(metadata_on_disk, photos)
