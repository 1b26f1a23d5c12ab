"""How well a retriever pairs photos with their own captions."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from ...core.records import Item

RANKS = (1, 5, 10)
POOL = 1000  # as on COCO: recall falls as the pool grows, so a larger split is averaged over pools

Recall = dict[str, dict[str, float]]


def pair_recall(items: list[Item], compare: Callable[[list[Item]], tuple[Tensor, Tensor]]) -> Recall:
    """How often, in percent, a photo's caption is among the k nearest to it, and the reverse.

    `compare` gives a pool's similarities [photos, captions], and which of those captions count as the photo's own.
    """
    places: dict[str, list[Tensor]] = {"photo_to_caption": [], "caption_to_photo": []}
    pools = math.ceil(len(items) / POOL)
    for first in range(pools):
        similarity, same = compare(items[first::pools])
        for found, scores in zip(places.values(), (similarity, similarity.T), strict=True):
            best_true = scores.masked_fill(~same, -torch.inf).amax(dim=1, keepdim=True)
            found.append(((scores >= best_true) & ~same).sum(dim=1))  # a tie counts against
    return {
        direction: {str(k): 100 * (torch.cat(found) < k).double().mean().item() for k in RANKS}
        for direction, found in places.items()
    }
