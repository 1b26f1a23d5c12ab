"""The pretrained models that some scores can use. Evaluation imports this only if one is asked for."""

import io
from collections.abc import Callable
from pathlib import Path

import torch
from PIL import Image
from safetensors.torch import load, save
from torch import Tensor, nn

from ..core.devices import choose_device
from ..core.files import digest
from ..core.hub_files import model_folder
from ..core.hub_models import HubModel
from ..core.parts import Parts
from ..core.records import IMAGES
from ..core.tables import Row, Table, chunks, folder_digest
from ..reading.backbones.encoder import Encoder
from ..reading.backbones.settings import FeatureSettings
from .scores import Scores

_BATCH = 32
_CLIPSCORE_SCALE = 2.5  # Hessel et al. (2021), who chose it to stretch CLIP's cosines over 0 to 1


@torch.inference_mode()
def same_meaning(name: str, captions: list[str], references: list[str]) -> Callable[[int, int], float]:
    """With a model's name bound, a Likeness: the cosine of a sentence encoder's mean vectors."""
    model = HubModel(name, "a sentence encoder")
    tokeniser, network = model.tokeniser(), model.network("AutoModel", dtype="float32", unused="pooler.")

    def embed(texts: list[str]) -> Tensor:
        sums = []
        for batch in chunks(texts, _BATCH):
            tokens = tokeniser(batch, padding=True, truncation=True, return_tensors="pt")
            sums.append((network(**tokens).last_hidden_state * tokens["attention_mask"][..., None]).sum(dim=1))
        return nn.functional.normalize(torch.cat(sums))

    written, wanted = embed(captions), embed(references)
    return lambda row, other: float(written[row] @ wanted[other])


def image_text_score(name: str, rows: list[Row], images: Path, cache: Path, device: str) -> Scores:
    """As CLIPScore. The photos' vectors are kept in `cache`, as every system needs the same ones."""
    folder = model_folder(name)
    encoder = Encoder(FeatureSettings(backbone="encoder", weights=name, int8=True), folder, choose_device(device))
    made_from = digest(folder_digest(folder), folder_digest(images), encoder.device.type)
    table, kept = Table(images, IMAGES), Parts(cache / made_from[:16])

    def embed(photo_ids: list[str]) -> Tensor:
        def compute() -> bytes:
            pictures: list[Image.Image] = [Image.open(io.BytesIO(table[key]["jpeg"])) for key in photo_ids]
            return save({"photos": encoder(pictures)[:, 0].contiguous()})

        return load(kept.content(photo_ids, compute))["photos"]

    photos = torch.cat([embed(batch) for batch in chunks((row["photo_id"] for row in rows), _BATCH)])
    cosines = (nn.functional.normalize(photos) * encoder.embed_texts([row["caption"] for row in rows])).sum(dim=1)
    cosines[torch.tensor([not row["caption"] for row in rows])] = 0  # a photo that failed
    return Scores({"image_text_score": 100 * _CLIPSCORE_SCALE * cosines.clamp(min=0).mean().item()})
