"""Running a backbone over every photo of the corpus."""

import importlib
import io
from functools import cache, partial
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from PIL import Image

from ...core.conversion import Conversion, convert_tables
from ...core.devices import choose_device, keep_freed_memory
from ...core.errors import NewscapError
from ...core.files import copy
from ...core.hub_files import model_folder
from ...core.parallel import in_worker
from ...core.records import IMAGES
from ...core.settings import Runtime
from ...core.tables import Row, Table, chunks, folder_digest
from ...reading.backbones.backbone import Backbone
from ...reading.backbones.resnet_weights import fetch_weights, is_own_file
from ...reading.backbones.settings import FeatureSettings
from .store import DTYPE, OWN_WEIGHTS, feature_spec

_HUGGING_FACE_BACKBONES = {"encoder": ("encoder", "Encoder"), "vlm": ("tower", "Tower")}


class AnyBackbone(Protocol):
    device: torch.device

    def __call__(self, pictures: list[Image.Image]) -> torch.Tensor:
        """[photos, cells, width]"""


@cache
def load_backbone(settings: FeatureSettings, device: str) -> AnyBackbone:
    """`settings` hold the weights' checksum or revision, so a replaced file is never served from this cache."""
    if in_worker():
        torch.set_num_threads(1)
        keep_freed_memory()
    if settings.is_resnet:
        return Backbone(settings, fetch_weights(settings)[0], choose_device(device))
    # By name, so that a model's plan does not count a backbone that it never uses. Its features stand for its own.
    module, name = _HUGGING_FACE_BACKBONES[settings.backbone]
    kind = getattr(importlib.import_module(f"...reading.backbones.{module}", __package__), name)
    return kind(settings, model_folder(settings.weights, settings.revision), choose_device(device))


def photo_features(rows: list[Row], settings: FeatureSettings, device: str) -> list[Row]:
    """From rows of IMAGES to rows of the feature store."""
    backbone = load_backbone(settings, device)
    extracted = []
    for batch in chunks(rows, 4 if backbone.device.type == "cpu" else 64):
        features = backbone([Image.open(io.BytesIO(row["jpeg"])) for row in batch]).half().numpy()
        if not np.isfinite(features).all():
            raise NewscapError(f"{settings.weights} gives features that are not finite in float16")
        extracted += [
            {"photo_id": row["photo_id"], "features": vectors.astype(DTYPE).tobytes()}
            for row, vectors in zip(batch, features, strict=True)
        ]
    return extracted


def _pinned(settings: FeatureSettings) -> tuple[Path, FeatureSettings]:
    """The weights, and settings that will only ever give those."""
    if settings.is_resnet:
        weights, sha256 = fetch_weights(settings)
        return weights, settings.model_copy(update={"sha256": sha256})
    folder = model_folder(settings.weights, settings.revision)
    revision = folder_digest(folder) if is_own_file(settings) else folder.name
    return folder, settings.model_copy(update={"revision": revision})


def extract_features(images: Path, out: Path, settings: FeatureSettings, runtime: Runtime) -> None:
    weights, settings = _pinned(settings)
    source, backbone = Table(images, IMAGES), load_backbone(settings, "cpu")
    _, cells, width = backbone([Image.new("RGB", (settings.crop, settings.crop), "grey")]).shape
    squeezed = isinstance(backbone, Backbone) and backbone.squeezes
    details = {**settings.model_dump(), "width": width, "squeezed": squeezed, **source.details}
    if is_own_file(settings):
        copy(weights, out / OWN_WEIGHTS)
        details["weights"] = OWN_WEIGHTS
    cluster = runtime.cluster(gpus=int(runtime.device == "cuda"))
    if cluster and is_own_file(settings):  # its workers start in another folder
        settings = settings.model_copy(update={"weights": str(weights.resolve())})
    workers = runtime.workers if cluster or choose_device(runtime.device).type == "cpu" else 1
    extract = partial(photo_features, settings=settings, device=runtime.device)
    spec = feature_spec(cells, width)
    convert_tables([Conversion(source, extract, out, spec, details)], "Features", workers, cluster)
