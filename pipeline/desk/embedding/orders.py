"""What goes into a file's Special Instructions, which everyone who is sent the file can read."""

import re
from collections.abc import Sequence

from ...core.story import Facts
from ...language.notes import has_contact_detail, heed, mentions, part_note
from ...reading.metadata.authorship import captions
from ...reading.metadata.file_fields import instructions, joined_instructions
from ...reading.metadata.tags import Tags, plain_line
from ...reading.metadata.twin_fields import INSTRUCTIONS
from ..named_people import named_people
from .editing import holds_iim

DO_NOT_NAME = "Do not name."  # bare, since the order's own words may give the person away

_SENTENCE_BREAK = re.compile(r"(?<=\w{3}[.!?])\s+")  # not after "p.m." or "Mr."


def _forbids_a_name(text: str) -> bool:
    return heed(Facts(instructions=text)).forbids_a_name


def lasting_order(tags: Tags, replaced: Sequence[str]) -> dict[str, list[str]]:
    """The tags that keep a "do not name" in the file once the description that held it is replaced."""
    own = joined_instructions(*instructions(tags))
    if DO_NOT_NAME in own or not any(heed(Facts(note=text)).forbids_a_name for text in replaced):
        return {}
    text = joined_instructions(own, DO_NOT_NAME)
    fits_iim = holds_iim(tags) and text.isascii() and len(text) <= INSTRUCTIONS.iim_bytes
    return {INSTRUCTIONS.xmp: [text], **({INSTRUCTIONS.iim: [text]} if fits_iim else {})}


def _without_people(sentences: list[str], names: list[str]) -> list[str]:
    return [
        sentence
        for sentence in sentences
        if not (_forbids_a_name(sentence) or any(mentions(sentence, name) for name in names) or named_people(sentence))
    ]


def public_instructions(facts: Facts, files: Sequence[Tags], first_shown: str) -> str:
    """Those of the shown instructions that the file's own field had, or that an editor typed.

    The others came out of a description, and were for the desk alone. `first_shown` are those before any typing.
    """
    descriptions = [text for tags in files for text in captions(tags)]
    own = " ".join(text for tags in files for text in instructions(tags))
    private = " ".join([first_shown, *(part_note(text)[1] for text in descriptions)])
    sentences = [
        sentence
        for sentence in _SENTENCE_BREAK.split(plain_line(facts.instructions))
        if (words := sentence.rstrip(".")) and (words in own or words not in private)
    ]
    if (discretion := heed(facts)).forbids_a_name:
        described = (name for text in descriptions for name in named_people(text)) if sentences else ()
        sentences = [*_without_people(sentences, [*discretion.withheld, *described]), DO_NOT_NAME]
    text = joined_instructions(*sentences)
    return heed(Facts(instructions=text)).instructions[0] if has_contact_detail(text) else text
