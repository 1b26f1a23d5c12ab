"""The tags that a caption and its alt text go into.

The standard's properties AI System Used and Digital Source Type describe how the *picture* was made. Setting them
for a caption would label a true photograph as generated, so the use of AI goes into Description Writer.
"""

import re
import textwrap
from typing import NamedTuple

from ...core.errors import NewscapError
from ...reading.metadata import authorship
from ...reading.metadata.authorship import ALT_TEXT, DRAFT_WRITER, Author, fingerprint, same_text_tags
from ...reading.metadata.placeholders import is_no_credit
from ...reading.metadata.tags import Tags, plain_line
from ...reading.metadata.twin_fields import CAPTION, WRITER
from .editing import holds_iim

MAX_ALT_TEXT = 250  # characters, which is IPTC's limit


class Wording(NamedTuple):
    """What is to be written."""

    caption: str
    alt_text: str
    is_reviewed: bool = False  # a person edited or approved the caption
    is_by_hand: bool = False  # a person typed it, and no model had a part in it
    is_alt_text_reviewed: bool = False


def caption_copies(tags: Tags) -> list[str]:
    """Every tag that holds the caption or should. All are replaced together, so that no program shows an old one."""
    in_exif = [name for name in authorship.EXIF_CAPTIONS if tags.text(name)]
    return [*same_text_tags(tags, CAPTION.xmp), *([CAPTION.iim] if holds_iim(tags) else []), *in_exif]


def _writer(tags: Tags, is_reviewed: bool) -> str:
    """A name that a template put in the field of a photo with no caption stays, before newscap's."""
    ours = authorship.REVIEWED_WRITER if is_reviewed else DRAFT_WRITER
    name = "".join(authorship.writers(tags)[:1]).partition(DRAFT_WRITER)[0].rstrip("; ")
    is_of_another_caption = authorship.caption_author(tags) in (Author.PERSON, Author.UNSURE)
    return ours if is_of_another_caption or is_no_credit(name) else f"{name}; {ours}"


def caption_values(tags: Tags, wording: Wording) -> dict[str, list[str]]:
    caption, writer = plain_line(wording.caption), _writer(tags, wording.is_reviewed)
    if not caption:
        raise NewscapError("the caption is empty")
    if len(caption.encode()) > CAPTION.iim_bytes:
        raise NewscapError(f"the caption is over the {CAPTION.iim_bytes:,} bytes that IPTC allows")
    if authorship.captions(tags) == [caption] and authorship.caption_author(tags) in (Author.PERSON, Author.UNSURE):
        return {}  # a person's words do not become a draft by being repeated
    values = {name: [caption] for name in caption_copies(tags)} | {WRITER.xmp: [writer]}
    if holds_iim(tags):
        values[WRITER.iim] = [writer if len(writer.encode()) <= WRITER.iim_bytes else writer.rpartition("; ")[2]]
    if wording.is_by_hand:
        values |= {name: [] for name in (WRITER.xmp, WRITER.iim) if name in values}
    return values | {authorship.CAPTION_MARK: _mark(caption, wording.is_reviewed or wording.is_by_hand)}


def _mark(text: str, is_a_persons: bool) -> list[str]:
    return [] if is_a_persons else [fingerprint(text)]


def short_alt_text(text: str) -> str:
    """Within IPTC's limit: cut after its last whole sentence, or else at a word."""
    text = plain_line(text)
    if len(text) <= MAX_ALT_TEXT:
        return text
    # The full stop of "Dr." or "U.S." ends no sentence.
    if sentences := re.match(r"(.{100,}\b[a-z]{3,}[.!?]) (?![a-z])", text[: MAX_ALT_TEXT + 1]):
        return sentences[1]
    return textwrap.wrap(text, MAX_ALT_TEXT - 1)[0].rstrip(",;: ") + "…"


def alt_text_values(tags: Tags, wording: Wording) -> dict[str, list[str]]:
    alt_text = short_alt_text(wording.alt_text)
    if not alt_text or (authorship.alt_texts(tags) == [alt_text] and authorship.alt_text_author(tags) is Author.PERSON):
        return {}
    values = {name: [alt_text] for name in same_text_tags(tags, ALT_TEXT)}
    return values | {authorship.ALT_TEXT_MARK: _mark(alt_text, wording.is_alt_text_reviewed or wording.is_by_hand)}
