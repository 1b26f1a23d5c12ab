"""Running a backbone over every photo of the corpus."""

import io
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from pipeline.core.devices import choose_device
from pipeline.core.errors import NewscapError
from pipeline.core.files import copy
from pipeline.core.parallel import Conversion, convert_tables, in_worker
from pipeline.core.records import IMAGES
from pipeline.core.settings import Runtime
from pipeline.core.tables import Row, Table, chunks
from pipeline.vision.backbone import Backbone
from pipeline.vision.settings import FeatureSettings
from pipeline.vision.store import DTYPE, OWN_WEIGHTS, feature_spec
from pipeline.vision.weights import fetch_weights, is_own_file


@cache
def _backbone(settings: FeatureSettings, weights: Path, device: torch.device) -> Backbone:
    if in_worker():
        torch.set_num_threads(1)
    return Backbone(settings, weights, device)


def _extract(rows: list[Row], settings: FeatureSettings, weights: Path, device: torch.device) -> list[Row]:
    backbone = _backbone(settings, weights, device)
    extracted = []
    for batch in chunks(rows, 8 if device.type == "cpu" else 64):
        features = backbone([Image.open(io.BytesIO(row["jpeg"])) for row in batch]).half().numpy()
        if not np.isfinite(features).all():
            raise NewscapError(f"{settings.weights} gives features that are not finite in float16")
        extracted += [
            {"photo_id": row["photo_id"], "features": vectors.astype(DTYPE).tobytes()}
            for row, vectors in zip(batch, features, strict=True)
        ]
    return extracted


def extract_features(images: Path, out: Path, settings: FeatureSettings, runtime: Runtime) -> None:
    weights, sha256 = fetch_weights(settings)
    device = choose_device(runtime.device)
    # With its checksum, so that a replaced file is never served from `_backbone`'s cache.
    settings = settings.model_copy(update={"sha256": sha256})
    backbone = _backbone(settings, weights, device)
    details = {**settings.model_dump(), "width": settings.width, "squeezed": backbone.squeezes}
    if is_own_file(settings):
        copy(weights, out / OWN_WEIGHTS)
        details["weights"] = OWN_WEIGHTS
    extract = partial(_extract, settings=settings, weights=weights, device=device)
    spec = feature_spec(settings.grid**2, settings.width)
    workers = runtime.workers if device.type == "cpu" else 1
    convert_tables([Conversion(Table(images, IMAGES), extract, out, spec, details)], "Features", workers)
