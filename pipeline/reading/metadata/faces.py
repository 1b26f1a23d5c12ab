"""Who a file says is shown, from left to right where it says so."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from statistics import fmean
from typing import Any, NamedTuple

from .exiftool import Tags, as_list

ORDER_UNKNOWN = "The photo's file does not say who stands where: check the order of the names."
ORDER_TURNED = "The photo is stored turned, and programs differ on where faces then lie: check the order of the names."
ORDER_WARNINGS = (ORDER_UNKNOWN, ORDER_TURNED)


class Face(NamedTuple):
    """A named region's centre, in the picture as it is stored."""

    name: str
    x: float
    y: float


def _structures(value: Any) -> list[Mapping[str, Any]]:
    return [each for each in as_list(value) if isinstance(each, Mapping)]


def _inside(value: Any, key: str) -> list[Mapping[str, Any]]:
    return [inner for outer in _structures(value) for inner in _structures(outer.get(key))]


def _working_group_faces(tags: Tags) -> Iterator[Face]:
    """As Lightroom, digiKam and Apple write them. A region may also be a pet or the point of focus."""
    for region in _inside(tags.values.get("XMP-mwg-rs:RegionInfo"), "RegionList"):
        if region.get("Type", "Face") == "Face":
            with suppress(KeyError, TypeError, ValueError):
                yield Face(str(region["Name"]), float(region["Area"]["X"]), float(region["Area"]["Y"]))


def _microsoft_faces(tags: Tags) -> Iterator[Face]:
    for region in _inside(tags.values.get("XMP-MP:RegionInfoMP"), "Regions"):
        with suppress(KeyError, ValueError):
            left, top, width, height = map(float, str(region["Rectangle"]).split(","))
            yield Face(str(region["PersonDisplayName"]), left + width / 2, top + height / 2)


def _iptc_faces(tags: Tags) -> Iterator[Face]:
    """An IPTC region's own name may be that of a crop, so only its Person Shown counts."""
    for region in _structures(tags.values.get("XMP-iptcExt:ImageRegion")):
        names = as_list(region.get("PersonInImage") or region.get("XMP-iptcExt:PersonInImage"))
        with suppress(KeyError, TypeError, ValueError):
            (name,), boundary = names, region["RegionBoundary"]
            points = _structures(boundary.get("RbVertices")) or [boundary]
            x = fmean(float(point["RbX"]) for point in points) + float(boundary.get("RbW", 0)) / 2
            y = fmean(float(point["RbY"]) for point in points) + float(boundary.get("RbH", 0)) / 2
            yield Face(str(name), x, y)


def _from_left(face: Face, orientation: str) -> float:
    """Grows to the right in the picture as it is seen, for each value of Exif's Orientation."""
    turned = {"2": -face.x, "3": -face.x, "5": face.y, "6": -face.y, "7": -face.y, "8": face.y}
    return turned.get(orientation, face.x)


def _distinct(names: list[str]) -> list[str]:
    spellings: dict[str, str] = {}
    for name in (" ".join(name.split()) for name in names):
        spellings.setdefault(name.casefold(), name)
    return [name for name in spellings.values() if name]


def people_shown(tags: Tags, orientation: str) -> tuple[list[str], list[str]]:
    """The names, and any warning about their order. Person Shown is by the standard a list in no order."""
    faces = max((list(read(tags)) for read in (_working_group_faces, _iptc_faces, _microsoft_faces)), key=len)
    placed = _distinct([face.name for face in sorted(faces, key=lambda face: _from_left(face, orientation))])
    detailed = _structures(tags.values.get("XMP-iptcExt:PersonInImageWDetails"))
    listed = [*tags.texts("XMP-iptcExt:PersonInImage"), *(str(person.get("PersonName", "")) for person in detailed)]
    # Some programs let several names be typed into one item.
    names = _distinct([*placed, *(name for item in listed for name in item.split(";"))])
    if len(names) < 2:
        return names, []
    if len(placed) < len(names):
        return names, [ORDER_UNKNOWN]
    return names, [] if orientation in ("", "1") else [ORDER_TURNED]
