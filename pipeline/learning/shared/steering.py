"""Steering a search by the phrase model: what a text earns, and what it may not do to earn it."""

import math
import re

from ...language.text.normalise import WORD, uncased
from ..decoding.search import Reward
from .phrases import ORDERS, Rarity, phrases

PATIENCE = 3  # a reward may come late, so the search waits for this many times as many outputs
_LENGTH_SPREAD = 10  # words
_COMPLETED_WORDS = 40  # a half-written word earns in advance if it begins one of this many likeliest
_MIDDLING_WEIGHT = 4.5  # of a phrase that is neither common nor rare
_STUTTER = re.compile(r"[^\w\s]\s*[^\w\s]\s*[^\w\s]\s*[^\w\s]|[^\w\s]\s+[.,]| s\W")
_DANGLING = re.compile(r"(?:[,;:—-]| (?:s|a|an|the|of|in|at|on|to|and|with|by|for|from)\W*)\s*$")


def closeness(words: int, usual: int) -> float:
    """1 for a text of the usual length, and less the further it is from that."""
    return math.exp(-((words - usual) ** 2) / (2 * _LENGTH_SPREAD**2))


def is_malformed(text: str, is_finished: bool) -> bool:
    """What a search that is paid for phrases would otherwise write to reach them, or to stop at once."""
    if _STUTTER.search(text):
        return True
    is_open = text.count("(") != text.count(")") or text.count("“") != text.count("”") or text.count('"') % 2
    return is_finished and bool(is_open or _DANGLING.search(text))


class Gain:
    """How much of one photo's true caption a text can be expected to match."""

    def __init__(self, expected: dict[str, float], rarity: Rarity, usual_words: int) -> None:
        self._expected, self._weight, self._usual_words = expected, rarity.weight, usual_words
        likeliest = sorted((word for word in expected if " " not in word), key=expected.__getitem__)[-_COMPLETED_WORDS:]
        self._completions = {word[:length]: word for word in likeliest for length in range(1, len(word))}
        self._sums: dict[tuple[str, ...], list[tuple[float, float]]] = {(): [(0.0, 0.0)] * len(ORDERS)}

    def _summed(self, text: tuple[str, ...]) -> list[tuple[float, float]]:
        """For each order, the expected match and the squared norm. A search asks for many texts that share a start."""
        if text not in self._sums:
            sums, may_repeat = list(self._summed(text[:-1])), text[-1] in text[:-1]
            for order in ORDERS[: len(text)]:
                phrase = " ".join(text[-order:])
                weight = self._weight(phrase)
                before = phrases(list(text[:-1]), order).count(phrase) if may_repeat else 0
                matched, squared = sums[order - 1]
                gained = 0 if before else weight * self._expected.get(phrase, 0)
                sums[order - 1] = (matched + gained, squared + weight**2 * (2 * before + 1))
            self._sums[text] = sums
        return self._sums[text]

    def _of_words(self, text: tuple[str, ...], least_words: int) -> float:
        """A text shorter than `least_words` is taken to go on with phrases of middling weight."""
        to_come = _MIDDLING_WEIGHT**2 * max(0, least_words - len(text))
        gain = sum(matched / math.sqrt(squared + to_come) for matched, squared in self._summed(text) if matched)
        return gain * closeness(max(len(text), least_words), self._usual_words)

    def __call__(self, text: str, is_finished: bool) -> float:
        words = tuple(uncased(text).split())
        if is_finished:
            return self._of_words(words, 0)
        gain = self._of_words(words, self._usual_words)
        # A name is spelt in several tokens, and its first ones must not fall out of the beam.
        if words and WORD.match(text[-1]) and (whole := self._completions.get(words[-1])):
            completed = self._of_words((*words[:-1], whole), self._usual_words)
            gain += max(0, completed - gain) * (len(words[-1]) / len(whole)) ** 0.5
        return gain


def phrase_reward(gain: Gain, weight: float, text: str, is_finished: bool) -> Reward:
    if is_malformed(text, is_finished):
        return Reward(-math.inf)
    amount = weight * gain(text, is_finished)
    # Texts that earn exactly the same have the same words, in other case or punctuation, and would fill the beam.
    return Reward(amount, gist=(amount, is_finished) if amount else None)
