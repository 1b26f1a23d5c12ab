"""Batches of like length that fill a budget of tokens."""

from collections.abc import Iterable, Sequence
from random import Random

from ...core.tables import chunks

# Lengths are sorted within pools of about this many batches: little padding, and new company each epoch.
_POOL_BATCHES = 50


def _fill(order: Iterable[int], lengths: Sequence[int], budget: int) -> list[list[int]]:
    batches: list[list[int]] = []
    for index in sorted(order, key=lengths.__getitem__):
        if not batches or (len(batches[-1]) + 1) * lengths[index] > budget:
            batches.append([])
        batches[-1].append(index)
    return batches


def token_batches(lengths: Sequence[int], budget: int, random: Random | None = None) -> list[list[int]]:
    """Indices, batched so that rows times longest length fits the budget. A longer example goes alone."""
    if random is None:
        return _fill(range(len(lengths)), lengths, budget)
    pool = _POOL_BATCHES * max(1, budget * len(lengths) // sum(lengths))
    order = random.sample(range(len(lengths)), len(lengths))
    batches = [batch for part in chunks(order, pool) for batch in _fill(part, lengths, budget)]
    random.shuffle(batches)
    return batches
