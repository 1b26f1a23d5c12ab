"""From a photo's tags, and its sidecar's, to what a desk knows of it."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.errors import NewscapError
from ...core.story import Facts
from .exiftool import Tags, as_list, tags_of_files
from .faces import people_shown
from .history import last_human_caption, read_history
from .sidecars import find_sidecar, namesakes

FACT_NAMES = ("people", "place", "date", "credit", "note")
MADE_BY_AI = "The photo's file says that the picture was made or altered by generative AI."

_FILES_AT_ONCE = 100
_CAMERA_DEFAULT = re.compile(
    r"([A-Z]+ )*DIGITAL CAMERA|SONY DSC|<[\w ,/.]+>|DCIM[\\/].*|(?i:default|untitled|picture|screenshot)|\w+_\w+"
)
_LOCATION_PARTS = ("Sublocation", "City", "ProvinceState", "CountryName")
# Each property's name in XMP, and then in the older IPTC IIM.
_OLDER_LOCATION = (
    ("XMP-iptcCore:Location", "IPTC:Sub-location"),
    ("XMP-photoshop:City", "IPTC:City"),
    ("XMP-photoshop:State", "IPTC:Province-State"),
    ("XMP-photoshop:Country", "IPTC:Country-PrimaryLocationName"),
)


@dataclass(frozen=True)
class Metadata:
    """What a photo's file says. `facts.note` is its description, if a person wrote that."""

    facts: Facts
    headline: str = ""
    keywords: tuple[str, ...] = ()
    forbids_training: bool = False  # by the standard's Data Mining property


def _line(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.replace("\0", " ").split()))


def _in_order(tags: Tags, xmp: str, iim: str) -> tuple[str, str]:
    """XMP counts first, unless Photoshop's checksum shows that a program has since changed IIM alone."""
    recorded, current = tags.text("Photoshop:IPTCDigest"), tags.text("File:CurrentIPTCDigest")
    return (iim, xmp) if recorded and current and recorded != current else (xmp, iim)


def description(tags: Tags) -> str:
    """The caption that the file has now. What a camera puts in every file is none."""
    names = _in_order(tags, "XMP-dc:Description", "IPTC:Caption-Abstract")
    in_a_language = [name for name in tags.values if name.startswith("XMP-dc:Description-en")]
    texts = (_line(tags.text(name)) for name in (*names, *in_a_language, "IFD0:ImageDescription"))
    return next((text for text in texts if text and not _CAMERA_DEFAULT.fullmatch(text)), "")


def _location(tags: Tags, name: str) -> list[str]:
    for location in as_list(tags.values.get(name)):
        if isinstance(location, Mapping):
            return [str(location[part]) for part in ("LocationName", *_LOCATION_PARTS) if location.get(part)]
    return []


def _place(tags: Tags) -> str:
    """The place that is shown, failing which the place where the camera stood."""
    older = [part for names in _OLDER_LOCATION if (part := tags.text(*_in_order(tags, *names)))]
    parts = _location(tags, "XMP-iptcExt:LocationShown") or older or _location(tags, "XMP-iptcExt:LocationCreated")
    return ", ".join(dict.fromkeys(map(_line, parts)))


def _date(tags: Tags) -> str:
    """The day on the camera's own clock, as 2024-05-31; XMP may give only a month or a year."""
    names = _in_order(tags, "XMP-photoshop:DateCreated", "IPTC:DateCreated")
    for name in (*names, "ExifIFD:DateTimeOriginal", "XMP-exif:DateTimeOriginal"):
        if found := re.match(r"([12]\d{3})(?:[:-](\d\d)(?:[:-](\d\d))?)?(?!\d)", tags.text(name)):
            return "-".join(part for part in found.groups() if part and part != "00")
    return ""


def _credit(tags: Tags) -> str:
    """As "Creator/Credit line", which is how agencies print them."""
    names = (*_in_order(tags, "XMP-dc:Creator", "IPTC:By-line"), "IFD0:Artist")
    creators = next((tags.texts(name) for name in names if tags.text(name)), [])
    line = _line(tags.text(*_in_order(tags, "XMP-photoshop:Credit", "IPTC:Credit")))
    others = [creator for creator in map(_line, creators) if creator.casefold() not in line.casefold()]
    return "/".join(part for part in (", ".join(others), line) if part)


def _one_file(tags: Tags, orientation: str) -> tuple[Metadata, list[str]]:
    """What it says, and the warnings that concern its people."""
    people, order_warnings = people_shown(tags, orientation)
    note = last_human_caption(description(tags), read_history(tags))
    facts = Facts(tuple(map(_line, people)), _place(tags), _date(tags), _credit(tags), note)
    headline = _line(tags.text(*_in_order(tags, "XMP-photoshop:Headline", "IPTC:Headline")))
    keywords = tuple(map(_line, tags.texts("XMP-dc:Subject") or tags.texts("IPTC:Keywords")))
    return Metadata(facts, headline, keywords, "PROHIBITED" in tags.text("XMP-plus:DataMining")), order_warnings


def _warnings(tags: Tags, whose: str) -> Iterator[str]:
    if "trainedalgorithmicmedia" in tags.text("XMP-iptcExt:DigitalSourceType").lower():
        yield MADE_BY_AI
    complaint = tags.text("ExifTool:Error", "ExifTool:Warning")
    is_about_facts = re.search(r"XMP|IPTC (data|record)|[Ff]ormat error|file type|empty", complaint)
    if is_about_facts and not complaint.startswith(("[minor]", "IPTCDigest")):
        yield f"Some facts may be missing, as {whose} metadata is damaged ({complaint[:100]})."


def metadata_from(photo: Tags, sidecar: Tags | None = None) -> Metadata:
    """Each fact comes from the sidecar if that has it, and else from the photo."""
    orientation = photo.text("IFD0:Orientation", "XMP-tiff:Orientation")
    inside, order_inside = _one_file(photo, orientation)
    beside, order_beside = _one_file(sidecar or Tags({}), orientation)
    values = {name: getattr(beside.facts, name) or getattr(inside.facts, name) for name in FACT_NAMES}
    order_doubts = order_beside if beside.facts.people else order_inside
    warnings = [*order_doubts, *_warnings(photo, "the photo's")]
    warnings += _warnings(sidecar or Tags({}), "the sidecar's")
    known = frozenset(name for name, value in values.items() if value)
    return Metadata(
        Facts(**values, from_metadata=known, warnings=tuple(dict.fromkeys(warnings)), is_order_known=not order_doubts),
        beside.headline or inside.headline,
        beside.keywords or inside.keywords,
        beside.forbids_training or inside.forbids_training,
    )


def read_metadata(photos: Sequence[Path]) -> Iterator[Metadata]:
    """Of each photo on disk, with its sidecar if it has one."""
    for start in range(0, len(photos), _FILES_AT_ONCE):
        sidecars = [(photo, find_sidecar(photo)) for photo in photos[start : start + _FILES_AT_ONCE]]
        files = list(dict.fromkeys(file for pair in sidecars for file in pair if file))
        tags = dict(zip(files, tags_of_files(files), strict=True))
        for photo, sidecar in sidecars:
            is_shared = sidecar is not None and sidecar.stem != photo.name and bool(namesakes(photo))
            try:
                found = metadata_from(tags[photo], tags[sidecar] if sidecar and not is_shared else None)
            except NewscapError as error:
                raise NewscapError(f"{photo}: {error}") from None
            if sidecar and is_shared:
                doubt = f"{sidecar.name} was not read, as two photos have that name: call it {photo.name}.xmp."
                found = replace(found, facts=replace(found.facts, warnings=(*found.facts.warnings, doubt)))
            yield found
