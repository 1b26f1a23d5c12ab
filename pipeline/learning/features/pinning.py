"""Recording a backbone so exactly that the same one is found again on another machine."""

from pathlib import Path

from ...core.files import copy
from ...core.hub_files import model_folder
from ...core.needs import require_disk
from ...core.tables import Row, folder_digest
from ...reading.backbones.resnet_weights import fetch_weights, is_own_file
from ...reading.backbones.settings import FeatureSettings
from .store import OWN_WEIGHTS


def pinned(settings: FeatureSettings) -> tuple[Path, FeatureSettings]:
    """The weights, and settings that will only ever give those."""
    if settings.is_resnet:
        weights, sha256 = fetch_weights(settings)
        return weights, settings.model_copy(update={"sha256": sha256})
    folder = model_folder(settings.weights, settings.revision)
    revision = folder_digest(folder) if is_own_file(settings) else folder.name
    return folder, settings.model_copy(update={"revision": revision})


def record_backbone(settings: FeatureSettings, weights: Path, out: Path) -> Row:
    """Pinned settings as they are stored in `out`. Weights that cannot be downloaded again are copied there."""
    if not is_own_file(settings):
        return settings.model_dump()
    require_disk(f"A copy of {weights}", sum(path.stat().st_size for path in (weights, *weights.rglob("*"))), out)
    copy(weights, out / OWN_WEIGHTS)
    return {**settings.model_dump(), "weights": OWN_WEIGHTS}
