"""Fields that a file may hold twice: in XMP, and in the older IPTC IIM, which is short and has no set encoding."""

import re
from typing import NamedTuple

from .tags import Tags, as_bytes, is_utf8, readable


class Twin(NamedTuple):
    """A field's two tags."""

    xmp: str
    iim: str
    iim_bytes: int  # IIM's limit

    def preferred(self, tags: Tags) -> list[str]:
        """The tags to read, the better one first.

        XMP counts first, unless Photoshop's checksum shows that a program has since changed IIM alone. That checksum
        covers all IIM fields at once, so this one may still be no more than a poor copy.
        """
        if self.is_poor_copy(tags):
            return [self.xmp]
        recorded, current = tags.text("Photoshop:IPTCDigest"), tags.text("File:CurrentIPTCDigest")
        return [self.iim, self.xmp] if recorded and current and recorded != current else [self.xmp, self.iim]

    def source(self, tags: Tags) -> str:
        """The tag that counts."""
        return next((name for name in self.preferred(tags) if tags.text(name)), self.xmp)

    def is_poor_copy(self, tags: Tags) -> bool:
        """Whether IIM has just what XMP has, but cut at its limit or with its letters spoilt."""
        whole, older = tags.texts(self.xmp), tags.stored(self.iim)
        if not (whole and older):
            return False
        if len(older) == 1 < len(whole):
            whole = ["; ".join(whole)]
        return len(older) == len(whole) and all(map(self._is_copy, older, whole))

    def _is_copy(self, stored: str, whole: str) -> bool:
        content, text = as_bytes(stored), readable(stored)
        is_cut = len(content) >= self.iim_bytes - 3  # a letter has up to four bytes
        if "?" in text or not is_utf8(content):
            text, whole = (re.sub(r"[^!->@-~]", "", each) for each in (text, whole))  # ASCII but "?" and spaces
        return whole.startswith(text) if is_cut else whole == text


CAPTION = Twin("XMP-dc:Description", "IPTC:Caption-Abstract", 2000)
WRITER = Twin("XMP-photoshop:CaptionWriter", "IPTC:Writer-Editor", 32)
HEADLINE = Twin("XMP-photoshop:Headline", "IPTC:Headline", 256)
INSTRUCTIONS = Twin("XMP-photoshop:Instructions", "IPTC:SpecialInstructions", 256)
CREATOR = Twin("XMP-dc:Creator", "IPTC:By-line", 32)
CREDIT_LINE = Twin("XMP-photoshop:Credit", "IPTC:Credit", 32)
DATE = Twin("XMP-photoshop:DateCreated", "IPTC:DateCreated", 64)
PLACE_PARTS = (
    Twin("XMP-iptcCore:Location", "IPTC:Sub-location", 32),
    Twin("XMP-photoshop:City", "IPTC:City", 32),
    Twin("XMP-photoshop:State", "IPTC:Province-State", 32),
    Twin("XMP-photoshop:Country", "IPTC:Country-PrimaryLocationName", 64),
)
