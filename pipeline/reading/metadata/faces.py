"""Who a file says is shown, from left to right where it says so."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from statistics import fmean
from typing import Any, NamedTuple

from ..photos.listed_facts import split_people
from .placeholders import is_no_name
from .tags import Tags, as_list, readable, structures

ORDER_UNKNOWN = "The photo's file does not say who stands where: check the order of the names."
ORDER_TURNED = "The photo is stored turned, and programs differ on where faces then lie: check the order of the names."
ORDER_HAS_GAP = "The photo's file also marks a face with no name: check who is who, and the order of the names."
ORDER_WARNINGS = (ORDER_UNKNOWN, ORDER_TURNED, ORDER_HAS_GAP)

PERSON_SHOWN, PERSON_IN_DETAIL = "XMP-iptcExt:PersonInImage", "XMP-iptcExt:PersonInImageWDetails"


class Face(NamedTuple):
    """A region's centre, in the picture as it is stored."""

    name: str  # empty if no one has named it
    x: float
    y: float


def _inside(value: Any, key: str) -> list[Mapping[str, Any]]:
    return [inner for outer in structures(value) for inner in structures(outer.get(key))]


def _working_group_faces(value: Any) -> Iterator[Face]:
    """As Lightroom, digiKam and Apple write them. A region may also be a pet or the point of focus."""
    for region in _inside(value, "RegionList"):
        if region.get("Type", "Face" if region.get("Name") else "") == "Face":
            with suppress(KeyError, TypeError, ValueError):
                yield Face(readable(region.get("Name", "")), float(region["Area"]["X"]), float(region["Area"]["Y"]))


def _microsoft_faces(value: Any) -> Iterator[Face]:
    for region in _inside(value, "Regions"):
        with suppress(KeyError, ValueError):
            left, top, width, height = map(float, str(region["Rectangle"]).split(","))
            yield Face(readable(region.get("PersonDisplayName", "")), left + width / 2, top + height / 2)


def _iptc_faces(value: Any) -> Iterator[Face]:
    """An IPTC region's own name may be that of a crop, so only its Person Shown counts, or its type "human"."""
    for region in structures(value):
        names = as_list(region.get("PersonInImage") or region.get(PERSON_SHOWN))
        if not names and "imageregiontype/human" in str(region.get("RCtype")):
            names = [""]
        with suppress(KeyError, TypeError, ValueError):
            (name,), boundary = names, region["RegionBoundary"]
            points = structures(boundary.get("RbVertices")) or [boundary]
            x = fmean(float(point["RbX"]) for point in points) + float(boundary.get("RbW", 0)) / 2
            y = fmean(float(point["RbY"]) for point in points) + float(boundary.get("RbH", 0)) / 2
            yield Face(readable(name), x, y)


FACE_READERS = {
    "XMP-mwg-rs:RegionInfo": _working_group_faces,
    "XMP-iptcExt:ImageRegion": _iptc_faces,
    "XMP-MP:RegionInfoMP": _microsoft_faces,
}


def _from_left(face: Face, orientation: str) -> float:
    """Grows to the right in the picture as it is seen, for each value of Exif's Orientation."""
    turned = {"2": -face.x, "3": -face.x, "5": face.y, "6": -face.y, "7": -face.y, "8": face.y}
    return turned.get(orientation, face.x)


def _distinct(names: list[str]) -> list[str]:
    spellings: dict[str, str] = {}
    for name in names:
        spellings.setdefault(name.casefold(), name)
    return [name for name in spellings.values() if not is_no_name(name)]


def _apart(items: list[str]) -> list[str]:
    """Some programs let several names be typed into one item, which is then read as a sheet's cell is."""
    return [name for item in items for name in split_people(item)[0] or [item]]


def people_shown(tags: Tags, orientation: str) -> tuple[list[str], list[str]]:
    """The names, and any warning about their order. Person Shown is by the standard a list in no order."""
    by_standard = [list(read(tags.values.get(name))) for name, read in FACE_READERS.items()]
    faces = max(by_standard, key=lambda faces: (len(_distinct([face.name for face in faces])), len(faces)))
    placed = [face.name for face in sorted(faces, key=lambda face: _from_left(face, orientation))]
    detailed = [readable(person.get("PersonName", "")) for person in structures(tags.values.get(PERSON_IN_DETAIL))]
    everyone = _apart([*placed, *filter(None, [*tags.texts(PERSON_SHOWN), *detailed])])
    names = _distinct(everyone)
    if len(names) > max(1, len(_distinct(placed))):
        return names, [ORDER_UNKNOWN]
    # One name that no region bears belongs to the one face that there is.
    if names and any(map(is_no_name, everyone)) and (len(faces) != 1 or len(everyone) > 2 or _distinct(placed)):
        return names, [ORDER_HAS_GAP]
    return names, [ORDER_TURNED] if len(names) > 1 and orientation not in ("", "1") else []
