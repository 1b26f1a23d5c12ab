"""Keeping a search from writing the same phrase twice."""

from collections.abc import Callable

from ...language.text.normalise import WORD
from ..decoding.search import Guard

_REPEATED_WORDS = 3


def repeats_itself(text: str, is_finished: bool) -> bool:
    """Whether three words in a row come twice. An unfinished text's last word may be half written."""
    words = WORD.findall(text.lower())
    if not is_finished:
        words = words[:-1]
    runs = [tuple(words[start : start + _REPEATED_WORDS]) for start in range(len(words) - _REPEATED_WORDS + 1)]
    return len(set(runs)) < len(runs)


def without_repeats(guard: Guard | None, decode: Callable[[list[int]], str]) -> Guard:
    """That guard, if any, and no phrase twice."""

    def allows(example: int, tokens: list[int], is_finished: bool) -> bool:
        return not repeats_itself(decode(tokens), is_finished) and (not guard or guard(example, tokens, is_finished))

    return allows
