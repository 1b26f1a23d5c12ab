"""What a manifest says about a photo: who is shown, and whether a note gives the caption away."""

import ast
import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from ...language.text.normalise import uncased

_LETTER = re.compile(r"[^\W\d_]")
_CLEAR_SEPARATOR = re.compile(r"[;|\n]")
# The comma of "Martin Luther King, Jr." is part of the name.
_DOUBTFUL_SEPARATOR = re.compile(r",? (?:and|&) |,(?! *(?:Jr|Sr|II|III|IV)\b) *")
_NAME_LINKS = frozenset({"al", "bin", "da", "de", "del", "den", "der", "di", "el", "la", "le", "van", "von"})
_JOB = re.compile(r"\b(?:Chair\w*|Chief|Coach|Director|General|Manager|Mayor|Minister|Officer|President|Secretary)$")

_MOST_COMPARED_WORDS = 500
_REPEATED_SHARE = 0.8  # of the caption's words, in their order
_REPEATED_RUN = 8  # words in a row: a note may hold only the caption's first sentence


def _is_full_name(text: str) -> bool:
    words = [word for word in text.split() if word not in _NAME_LINKS]
    return 2 <= len(words) <= 4 and all(word[0].isupper() for word in words) and not _JOB.search(text)


def clean_names(names: Iterable[object]) -> tuple[str, ...]:
    """The entries of a list that can be names. A count or an id is none."""
    return tuple(" ".join(name.split()) for name in names if isinstance(name, str) and _LETTER.search(name))


def split_people(text: str) -> tuple[tuple[str, ...], bool]:
    """The names in a line of text, and whether it could be read in another way.

    Semicolons, bars and line breaks always separate people. A comma or "and" does so only between full names,
    because "Lee, Ann" and "Ann Lee, the mayor" are one person each.
    """
    if text.startswith("[") and text.endswith("]"):  # a list, as pandas and databases write it into a cell
        try:
            return clean_names(ast.literal_eval(text)), False
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            text = text[1:-1]
    if _CLEAR_SEPARATOR.search(text):
        return clean_names(_CLEAR_SEPARATOR.split(text)), False
    parts = clean_names(_DOUBTFUL_SEPARATOR.split(text))
    if len(parts) < 2:
        return parts, False
    return (parts if all(map(_is_full_name, parts)) else clean_names([text])), True


def repeats_caption(note: str, caption: str) -> bool:
    """Whether a model that read the note could copy the reference caption from it."""
    if not note or not caption:
        return False
    note_text, caption_text = uncased(note), uncased(caption)
    if f" {caption_text} " in f" {note_text} ":
        return True
    note_words, caption_words = note_text.split()[:_MOST_COMPARED_WORDS], caption_text.split()[:_MOST_COMPARED_WORDS]
    runs = [run.size for run in SequenceMatcher(None, note_words, caption_words, autojunk=False).get_matching_blocks()]
    return max(runs) >= _REPEATED_RUN or sum(runs) >= _REPEATED_SHARE * len(caption_words) > 0
