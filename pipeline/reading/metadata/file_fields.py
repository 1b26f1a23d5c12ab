"""A photo's place, date, credit and instructions, each out of the several tags that may hold it."""

import datetime
import re
from contextlib import suppress

from ...language.credits import split_credit
from .authorship import human_caption
from .placeholders import is_no_credit, is_placeholder
from .tags import Tags, readable, structures
from .twin_fields import CREATOR, CREDIT_LINE, DATE, INSTRUCTIONS, PLACE_PARTS

LOCATION_SHOWN, LOCATION_CREATED = "XMP-iptcExt:LocationShown", "XMP-iptcExt:LocationCreated"
LOCATION_PARTS = ("LocationName", "Sublocation", "City", "ProvinceState", "CountryName")
ARTIST, DATA_MINING = "IFD0:Artist", "XMP-plus:DataMining"

_CLOCK_DATES = ("ExifIFD:DateTimeOriginal", "XMP-exif:DateTimeOriginal")
_UNSET_CLOCK = re.compile(r"(1904|1970|1980):01:01 |20\d\d:01:01 00:00:00")
_TRANSFER_CODE = re.compile(r"FBMD[\da-f]+")  # Facebook puts it in the instructions of every photo that it serves


def _said(parts: list[str]) -> list[str]:
    return [part for part in parts if not is_placeholder(part)]


def _location(tags: Tags, name: str) -> list[str]:
    for location in structures(tags.values.get(name)):
        return _said([readable(location.get(part, "")) for part in LOCATION_PARTS])
    return []


def place(tags: Tags) -> str:
    """The place that is shown, failing which the place where the camera stood."""
    older = _said([tags.text(part.source(tags)) for part in PLACE_PARTS])
    parts = _location(tags, LOCATION_SHOWN) or older or _location(tags, LOCATION_CREATED)
    return ", ".join(dict.fromkeys(parts))


def date(tags: Tags) -> str:
    """The day on the camera's own clock, as 2024-05-31. A day or a month that is not known is left off."""
    for name in (*DATE.preferred(tags), *_CLOCK_DATES):
        found = re.match(r"([12]\d{3})(?:[:-](\d\d)(?:[:-](\d\d))?)?(?!\d)", tags.text(name))
        if found and not (name in _CLOCK_DATES and _UNSET_CLOCK.match(tags.text(name))):
            parts = re.sub(r"-00.*", "", "-".join(filter(None, found.groups()))).split("-")
            year, month, day = map(int, [*parts, "1", "1"][:3])
            with suppress(ValueError):
                datetime.date(year, month, day)
                return "-".join(parts)
    return ""


def holds_words(text: str, words: str) -> bool:
    """Whether the words stand in the text whole, in any letter case."""
    return bool(re.search(rf"(?<![^\W_]){re.escape(words.casefold())}(?![^\W_])", text.casefold()))


def _credit_parts(text: str) -> list[str]:
    return [] if is_no_credit(text) else [part.strip() for part in text.split("/") if not is_no_credit(part.strip())]


def credit(tags: Tags) -> str:
    """As "Creator/Credit line", which is how agencies print them, with no one named twice."""
    given = [tags.texts(name) for name in (*CREATOR.preferred(tags), ARTIST)]
    creators = next((names for names in given if any(map(_credit_parts, names))), [])
    line = tags.text(CREDIT_LINE.source(tags))
    if "see caption" in line.lower() and (in_caption := split_credit(human_caption(tags))[1]):
        line = in_caption
    line = "" if is_no_credit(line) else line
    unsaid = ("/".join(part for part in _credit_parts(name) if not holds_words(line, part)) for name in creators)
    others = ", ".join(dict.fromkeys(filter(None, unsaid)))
    return others if holds_words(others, line) and line else "/".join(filter(None, [others, line]))


def instructions(tags: Tags) -> list[str]:
    """Every copy of Special Instructions, since an embargo holds wherever it was typed."""
    languages = [name for name in tags.values if name.startswith(f"{INSTRUCTIONS.xmp}-")]
    texts = tags.every_text(*INSTRUCTIONS.preferred(tags), *languages)
    return [text for text in texts if not (_TRANSFER_CODE.fullmatch(text) or (is_placeholder(text) and len(text) < 9))]


def training_bans(*files: Tags) -> list[str]:
    return [text for tags in files for text in tags.every_text(DATA_MINING) if "PROHIBITED" in text]


def joined_instructions(*texts: str) -> str:
    """Each of them once."""
    kept: list[str] = []
    for text in filter(None, texts):
        if not any(text in earlier for earlier in kept):
            kept = [*(earlier for earlier in kept if earlier not in text), text]
    return " ".join([*(text if text[-1] in ".!?" else f"{text}." for text in kept[:-1]), *kept[-1:]])
