"""A file's caption and alt text, and who wrote them.

A model's unreviewed text is a *draft*. It may be replaced, and it is no evidence: taken as a note or a reference, its
guesses would come back as facts. The writer field cannot tell a draft, as other programs leave it alone when a person
edits the text. So a draft is marked with its own fingerprint, which any edit makes untrue.
"""

import hashlib
from enum import Enum, auto

from .embedded_history import EmbeddedStep, embedded_steps, last_human_caption
from .placeholders import is_default_description, is_placeholder
from .tags import Tags, plain_line
from .twin_fields import CAPTION, WRITER

ALT_TEXT = "XMP-iptcCore:AltTextAccessibility"
EXIF_CAPTIONS = ("IFD0:ImageDescription", "XMP-tiff:ImageDescription")
CAPTION_MARK, ALT_TEXT_MARK = "XMP-newscapMark:CaptionDraft", "XMP-newscapMark:AltTextDraft"
LAST_WRITE = "XMP-newscapMark:LastWrite"  # a random number, under which the private history keeps what was replaced

DRAFT_WRITER = "newscap (AI)"
REVIEWED_WRITER = "newscap (AI), reviewed"


class Author(Enum):
    NOBODY = auto()
    MODEL = auto()
    PERSON = auto()
    UNSURE = auto()  # so the text is neither replaced nor trusted


def fingerprint(text: str) -> str:
    return hashlib.sha256(plain_line(text).encode()).hexdigest()[:16]


def marks_after(step: EmbeddedStep, alt_text: str) -> dict[str, list[str]]:
    """The marks that a write of e12ed3b would have made, had it made any."""
    wrote_alt_text = alt_text and ALT_TEXT in step.earlier_tags
    return {
        CAPTION_MARK: [] if step.is_reviewed else [fingerprint(step.caption)],
        ALT_TEXT_MARK: [fingerprint(alt_text)] if wrote_alt_text and not step.is_reviewed else [],
    }


def _mark(tags: Tags, name: str) -> str:
    if steps := embedded_steps(tags):
        return "".join(marks_after(steps[-1], tags.text(ALT_TEXT))[name])
    return tags.text(name)


def _languages(tags: Tags, name: str) -> list[str]:
    return [other for other in tags.values if other.startswith(f"{name}-")]


def same_text_tags(tags: Tags, name: str) -> list[str]:
    """A field in its default language, and those of its languages that are no translation: English, or its equal."""
    languages = _languages(tags, name)
    return [name, *(each for each in languages if each.startswith(f"{name}-en") or tags.text(each) == tags.text(name))]


def captions(tags: Tags) -> list[str]:
    """Each copy of the caption, with the one that counts first. What a camera puts in every file is none."""
    languages = same_text_tags(tags, CAPTION.xmp) if tags.text(CAPTION.xmp) else _languages(tags, CAPTION.xmp)
    texts = tags.every_text(*CAPTION.preferred(tags), *languages, *EXIF_CAPTIONS)
    # A draft is known to be no default, however short.
    return [text for text in dict.fromkeys(texts) if _is_draft(text, tags) or not is_default_description(text, tags)]


def alt_texts(tags: Tags) -> list[str]:
    """Each copy of the alt text."""
    names = same_text_tags(tags, ALT_TEXT) if tags.text(ALT_TEXT) else _languages(tags, ALT_TEXT)
    return [text for text in tags.every_text(*names) if not is_placeholder(text)]


def writers(tags: Tags) -> list[str]:
    """Each copy of the Description Writer field."""
    return tags.every_text(*WRITER.preferred(tags))


def _is_draft(caption: str, tags: Tags) -> bool:
    return fingerprint(caption) == _mark(tags, CAPTION_MARK)


def caption_author(tags: Tags) -> Author:
    texts, signed = captions(tags), writers(tags)
    if not texts:
        return Author.NOBODY
    if not _mark(tags, CAPTION_MARK):  # a program that knows only the standard's fields may have dropped it
        return Author.UNSURE if any(name.endswith(DRAFT_WRITER) for name in signed) else Author.PERSON
    if REVIEWED_WRITER in signed or not all(_is_draft(text, tags) for text in texts):
        return Author.PERSON
    # A person's name there may mean that they vouch for the draft, or only that a template was applied.
    return Author.MODEL if all(name.endswith(DRAFT_WRITER) for name in signed) else Author.UNSURE


def alt_text_author(tags: Tags) -> Author:
    marks = set(map(fingerprint, alt_texts(tags)))
    return Author.NOBODY if not marks else Author.MODEL if marks == {_mark(tags, ALT_TEXT_MARK)} else Author.PERSON


def human_caption(tags: Tags) -> str:
    """The description that a person wrote or reviewed, if the file holds one."""
    author, texts = caption_author(tags), captions(tags)
    if author is Author.PERSON:
        return next((text for text in texts if not _is_draft(text, tags)), texts[0])
    return last_human_caption(embedded_steps(tags)) if texts else ""
