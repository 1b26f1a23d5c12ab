"""Having the model write several different captions, and choosing among them.

Its own probability favours the vague, so the photo and the article also have a say. They judge only finished captions:
a search that is paid for phrases while it writes joins them into broken English.
"""

from collections.abc import Callable, Hashable

import numpy as np

from ...language.text.normalise import uncased
from ...learning.decoding.search import Bonus, Hypothesis, Reward
from ...learning.shared.endings import whole_sentences
from ...learning.shared.steering import is_malformed

PATIENCE = 2  # a short caption ends early, so the search waits for this many times `beam` of them
_MOST_CANDIDATES = 12
_OPENING_TOKENS = 8
_SMALL_WORDS = frozenset("the a an and of in on at to for from with by near is are was s".split())  # noqa: SIM905

Decode = Callable[[list[int]], str]
Merit = Callable[[list[str]], np.ndarray]  # what is added to each text's score


def _opening(text: str) -> str | None:
    return next((word for word in uncased(text).split() if word not in _SMALL_WORDS), None)


def different_openings(decode: Decode) -> Bonus:
    """Keeps one beam for each first word that means something. Plain beams differ only in their last words."""

    def bonus(example: int, tokens: list[int], is_finished: bool) -> Reward:
        opening = _opening(decode(tokens[:_OPENING_TOKENS]))
        gist: Hashable = (opening, is_finished) if opening else None
        return Reward(0, gist)

    return bonus


def rescored(outputs: list[Hypothesis], decode: Decode, limit: int, merit: Merit) -> list[Hypothesis]:
    """The best few that differ in their words, in a new order. `outputs` come with the best first."""

    def text(output: Hypothesis) -> str:
        return whole_sentences(decode(output.tokens), output.tokens, limit)

    # A fragment such as "Lee at the gate of the" fits the photo as well as the sentence does.
    well_formed = [output for output in outputs if not is_malformed(text(output), is_finished=True)]
    distinct: dict[str, Hypothesis] = {}
    for output in well_formed or outputs:
        distinct.setdefault(uncased(text(output)), output)
    kept = list(distinct.values())[:_MOST_CANDIDATES]
    if len(kept) < 2:
        return kept
    merits = merit([text(each) for each in kept]).tolist()
    changed = [Hypothesis(each.tokens, each.score + more) for each, more in zip(kept, merits, strict=True)]
    return sorted(changed, key=lambda each: each.score, reverse=True)
