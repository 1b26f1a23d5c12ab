"""How well a text fits a photo, by SigLIP. It is never shown a person's name, so it can match no face to one."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
from PIL import Image
from torch import Tensor

from ...core.errors import NewscapError
from ...core.hub_models import HubModel
from ...core.tables import chunks

_TEXTS_AT_ONCE = 8
_REMEMBERED_TEXTS = 4096


class Matcher:
    def __init__(self, network: Any, model: HubModel) -> None:
        self._network, self._model, self._photos = network, model, model.image_processor()
        self._texts: dict[str, Tensor] = {}  # a story's terms are the same for all its photos

    @cached_property
    def _tokeniser(self) -> Any:
        """AutoTokenizer would rebuild SigLIP 2's from its parts, which takes seconds."""
        is_whole = (self._model.folder / "tokenizer.json").exists()
        return self._model.tokeniser("TokenizersBackend" if is_whole else "AutoTokenizer")

    @torch.inference_mode()
    def see(self, photo: Image.Image) -> Tensor:
        inputs = self._photos(images=[photo], return_tensors="pt")
        features = self._network.get_image_features(**inputs.to(self._network.device, dtype=self._network.dtype))
        return torch.nn.functional.normalize(features.pooler_output[0], dim=0)

    @torch.inference_mode()
    def fits(self, seen: Tensor, texts: Sequence[str]) -> dict[str, float]:
        """For each text, the log odds that it is the caption of the photo that `see` gave."""
        if len(self._texts) > _REMEMBERED_TEXTS:
            self._texts.clear()
        for batch in chunks([text for text in dict.fromkeys(texts) if text not in self._texts], _TEXTS_AT_ONCE):
            self._texts.update(zip(batch, self._read(batch), strict=True))
        scale, bias = self._network.logit_scale.exp(), self._network.logit_bias
        return {text: float(self._texts[text] @ seen * scale + bias) for text in texts}

    def _read(self, texts: list[str]) -> Tensor:
        """In lower case and padded to full length, as it was trained: shorter padding gives other vectors."""
        length = self._network.config.text_config.max_position_embeddings
        tokens = self._tokeniser(
            [text.lower() for text in texts], padding="max_length", max_length=length, truncation=True
        ).input_ids
        features = self._network.get_text_features(input_ids=torch.tensor(tokens, device=self._network.device))
        return torch.nn.functional.normalize(features.pooler_output, dim=1)


def load_matcher(name: str, device: torch.device, precision: str) -> Matcher:
    model = HubModel(name, "a SigLIP model")
    network = model.quick_network("AutoModel", device, precision)
    if not hasattr(network, "logit_bias"):
        raise NewscapError(f"matcher: {name} is not a SigLIP model")
    return Matcher(network, model)
