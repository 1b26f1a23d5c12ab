"""Taking reference captions out of their article's body, from where a model could copy its answer."""

import re
from collections.abc import Iterable

from ...language.credits import split_credit
from ...language.text.normalise import WORD, uncased

TELLING_WORDS = 5  # a shorter caption is often just a name, which a sentence of the body rightly holds

_TOKEN = re.compile(r"[^\x00-/:-@\[-`{-\x7f\s\u2000-\u206f]+")  # between spaces and the usual punctuation
_LINE = re.compile(r"[^\n]+")
_END_MARKS = re.compile(r"""[.!?…"”’')\]]*+[ \t]*+""")
_ENDS_SENTENCE = re.compile(r"""[.!?…]["”’')\]]*\Z""")
_LABEL = re.compile(r"(?:photo|picture|image|caption|cutline)(?: caption)?(?: \d+)?|", re.IGNORECASE)


def _words_in_place(text: str) -> list[tuple[str, int, int]]:
    """Each word as `uncased` writes it, with its start and end in `text`."""
    return [(word, *token.span()) for token in _TOKEN.finditer(text) for word in uncased(token[0]).split()]


def _run_of(caption: str, body: str) -> tuple[int, int] | None:
    """Where the caption's words stand in a row, whatever their case, accents and punctuation."""
    if f" {caption} " not in f" {uncased(body)} ":
        return None
    words = _words_in_place(body)
    before, found, _ = f" {' '.join(word for word, _, _ in words)} ".partition(f" {caption} ")
    first = len(before.split())
    return (words[first][1], words[first + len(caption.split()) - 1][2]) if found else None


def _is_leftover(text: str) -> bool:
    """Only the label before a caption, or the credit after it."""
    rest, credit = split_credit(f"Caption. {text.strip()}")
    return bool(_LABEL.fullmatch(uncased(text))) or (bool(credit) and rest == "Caption.")


def _cut(body: str, start: int, end: int) -> str:
    """With the marks that close it, and with whatever else on its line only belongs to it."""
    head, line_break, before = body[:start].rpartition("\n")
    marks = _END_MARKS.match(body, end)
    after, next_break, tail = body[marks.end() if marks else end :].partition("\n")
    before = "" if _is_leftover(before) else before.rstrip('"“‘([')
    if before.strip() and not _ENDS_SENTENCE.search(before.rstrip()[-5:]):
        return body[:start].rstrip(" ") + body[end:]  # without its full stop, the sentence would run into the next
    line = (before + ("" if _is_leftover(after) else after)).strip()
    if line:
        return head + line_break + line + next_break + tail
    gap = "\n\n" if head.endswith("\n") or tail.startswith("\n") else "\n"
    return (head.rstrip() + gap + tail.lstrip()).strip()


def _find(caption: str, body: str) -> tuple[int, int] | None:
    if len(caption.split()) >= TELLING_WORDS:
        return _run_of(caption, body)
    lines = (line for line in _LINE.finditer(body) if len(line[0]) < len(caption) + 200)
    whole = (
        line for line in lines if uncased(line[0]).startswith(caption) and uncased(split_credit(line[0])[0]) == caption
    )
    return next((line.span() for line in whole), None)


def without_captions(body: str, captions: Iterable[str]) -> tuple[str, int]:
    """The body without them, and how many of them it held. A short one counts only as a line of its own."""
    wanted = [uncased(caption) for caption in captions if WORD.search(caption)]
    held = [caption for caption in wanted if _find(caption, body)]
    for caption in sorted(held, key=len, reverse=True):  # one may be part of another
        while span := _find(caption, body):
            body = _cut(body, *span)
    return body, len(held)
