"""Hiding people's names from a model that compares text with a photo, so that it cannot match a face to a name."""

from collections.abc import Iterable

from ...language.text.annotate import Passage, entity_texts
from ...language.text.normalise import WORD, uncased

_ANYONE = "a person"
_WITHIN_A_NAME = " .-'’"


def people_in(passages: Iterable[Passage]) -> list[str]:
    return [
        name
        for passage in passages
        for name, entity in zip(entity_texts(passage), passage["entities"], strict=True)
        if entity["label"] == "PERSON"
    ]


def without_people(texts: Iterable[str], people: Iterable[str]) -> list[str]:
    """Any part of a name counts, as the tagger may find "Ann Lee" in one sentence and miss "Lee" in the next."""
    parts = {part for name in people for part in uncased(name).split()}
    return [_masked(text, parts) for text in texts]


def _masked(text: str, parts: set[str]) -> str:
    kept, end = "", 0  # `end` is where the last name stopped
    for word in WORD.finditer(text):
        if uncased(word[0]) not in parts:
            continue
        gap = text[end : word.start()]
        if end and not gap.strip(_WITHIN_A_NAME):
            end = word.end()
        elif not word[0].islower() or text.islower():  # "brown" is not Tom Brown, where capitals tell
            kept, end = kept + gap + _ANYONE, word.end()
    return kept + text[end:]
