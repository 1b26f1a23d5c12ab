"""A small model that says whether a sentence bears out, or contradicts, another. It is loaded when first asked."""

import os
import threading
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from ...core.errors import NewscapError

MODEL = "hf:MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
_SETTING = "NEWSCAP_ENTAILMENT_MODEL"  # another model or its folder; empty for none
_LONGEST = 192  # tokens of a pair
_busy = threading.Lock()


class Odds(NamedTuple):
    entailment: float
    contradiction: float


@cache
def _loaded(name: str) -> tuple[Any, Any] | str:
    """The tokeniser and the network, or why they cannot be had. A failure is kept too, so it is tried only once."""
    from ...core.hub_models import HubModel

    if not name:
        return f"{_SETTING} is empty"
    try:
        model = HubModel(name, "an entailment model")
        if not set(Odds._fields) <= {label.lower() for label in model.config.label2id}:
            return f"{name} is not an entailment model"
        return model.tokeniser(), model.network("AutoModelForSequenceClassification")
    except NewscapError as error:
        return str(error)


@lru_cache(maxsize=1024)
def _weigh(name: str, premises: tuple[str, ...], statement: str) -> list[Odds]:
    loaded = _loaded(name)
    if isinstance(loaded, str):
        raise NewscapError(loaded)
    import torch

    tokeniser, network = loaded
    pairs = tokeniser(
        list(premises),
        [statement] * len(premises),
        padding=True,
        truncation=True,
        max_length=_LONGEST,
        return_tensors="pt",
    )
    with torch.inference_mode():
        odds = network(**pairs).logits.softmax(dim=1)  # (premises, labels)
    columns = {label.lower(): column for label, column in network.config.label2id.items()}
    return [Odds(*(float(row[columns[label]]) for label in Odds._fields)) for row in odds]


def weigh(premises: Sequence[str], statement: str) -> list[Odds]:
    """What each premise makes of the statement. It raises NewscapError on a machine without the model."""
    with _busy:
        return _weigh(os.environ.get(_SETTING, MODEL), tuple(premises), statement)
