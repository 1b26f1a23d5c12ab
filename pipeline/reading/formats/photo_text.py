"""A photo's caption, credit and people, from the text in which a manifest holds them."""

import re
from dataclasses import replace
from pathlib import Path

from ...core.progress import say
from ...language.credits import split_credit
from ...language.notes import part_note
from ..corpus.source import SourcePhoto, one_line, tidy
from ..extraction.fragments import caption_to_text, html_to_text
from ..photos.listed_facts import clean_names, split_people

_ENDS_AS_SENTENCE = re.compile(r"[a-z]{2}(?<!Inc)(?<!Ltd)(?<!Corp)\.\Z")
_TOLD_OF_PEOPLE: set[Path] = set()


def people_in(value: object, manifest: Path) -> tuple[str, ...]:
    """From a list or a cell. The user is told how a file's first doubtful cell was read."""
    if isinstance(value, list):
        return tuple(map(tidy, clean_names(value)))
    people, is_doubtful = split_people(tidy(value) if isinstance(value, str) else "")
    if is_doubtful and manifest not in _TOLD_OF_PEOPLE:
        _TOLD_OF_PEOPLE.add(manifest)
        reading = "one person" if len(people) == 1 else f"{len(people)} people"
        say(
            f"{manifest}: `people` has {str(value)[:80]!r}, which is read as {reading}. "
            "To leave no doubt, put a semicolon after each person."
        )
    return people


def plain_line(markup: str) -> str:
    return one_line(tidy(html_to_text(markup)))


def caption_and_credit(text: str) -> tuple[str, str]:
    """Brackets with a full stop of their own, as in "(Later an Admiral.)", are a remark unless they name a source."""
    caption, credit = split_credit(text)
    is_sentence = text.endswith(f"({credit})") and _ENDS_AS_SENTENCE.search(credit)
    return (text, "") if is_sentence and not split_credit(f"A caption ({credit})")[1] else (caption, credit)


def published(photo: SourcePhoto) -> SourcePhoto:
    """With its caption freed of markup, of its credit and of notes to editors."""
    caption, credit = caption_and_credit(tidy(caption_to_text(photo.caption)))
    return replace(photo, caption=caption, credit=photo.credit or credit)


def described(photo: SourcePhoto) -> SourcePhoto:
    """For a caption that is a file's description, in which a photographer may also have written to the desk."""
    photo = published(photo)
    printable, private = part_note(photo.caption)
    return published(replace(photo, caption=printable)) if private else photo
