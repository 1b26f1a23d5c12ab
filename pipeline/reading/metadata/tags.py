"""A file's tags, as ExifTool gives them in JSON: text that is not plain UTF-8 comes untouched, in base64."""

import base64
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

_BASE64 = re.compile(r"base64:(?:[\w+/]{4})*+(?:[\w+/]{2}[\w+/=]=)?", re.ASCII)


@dataclass(frozen=True)
class Tags:
    """One file's tags, under ExifTool's names, such as `XMP-dc:Description`."""

    values: Mapping[str, Any]
    duplicates: Mapping[str, list[Any]] = field(default_factory=dict)  # further values, as of a second XMP packet

    def stored(self, name: str) -> list[str]:
        """Each value of a tag that may be repeated, in the form that writes the same bytes back."""
        return [str(each) for each in as_list(self.values.get(name))]

    def first_stored(self, name: str) -> list[str]:
        """The same, failing which that of its first duplicate."""
        return self.stored(name) or [str(each) for each in as_list(self.duplicates.get(name, [None])[0])]

    def texts(self, name: str) -> list[str]:
        """Each value as one line of text."""
        return [readable(each) for each in self.stored(name)]

    def text(self, *names: str) -> str:
        """The first of these tags that holds any text."""
        return next((text for name in names for text in self.texts(name) if text), "")

    def every_text(self, *names: str) -> list[str]:
        """All the text of these tags and of their duplicates."""
        values = (value for name in names for value in [self.values.get(name), *self.duplicates.get(name, [])])
        return [text for value in values for each in as_list(value) if (text := readable(each))]

    def is_utf8(self, name: str) -> bool:
        """False for text in an older encoding, which IIM and Exif do not name."""
        return all(is_utf8(as_bytes(each)) for each in self.stored(name))


def as_list(value: Any) -> list[Any]:
    """ExifTool gives a list of one item as that item."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def structures(value: Any) -> list[Mapping[str, Any]]:
    """The structures in a tag's value, such as its locations."""
    return [each for each in as_list(value) if isinstance(each, Mapping)]


def as_bytes(value: Any) -> bytes:
    """A value as the file holds it."""
    text = str(value)
    return base64.b64decode(text.removeprefix("base64:")) if _BASE64.fullmatch(text) else text.encode(errors="replace")


def is_utf8(content: bytes) -> bool:
    return content.decode(errors="ignore").encode() == content


def readable(value: Any) -> str:
    """As one line. What is not UTF-8 is shown as Windows-1252, the commonest of the older encodings."""
    content = as_bytes(value)
    return plain_line(content.decode("utf-8" if is_utf8(content) else "windows-1252", errors="replace"))


def plain_line(text: str) -> str:
    """Without line breaks, nor the characters that XML cannot hold."""
    spaced = re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", " ", text)
    return unicodedata.normalize("NFC", " ".join(spaced.split()))
