"""Where a backbone's pretrained weights come from."""

from pathlib import Path

from ...core.errors import NewscapError
from ...core.files import file_digest
from ...core.hub_files import check_model_name, hub_file
from ...core.resources import download
from .settings import FeatureSettings

PLACES_URL = "http://places2.csail.mit.edu/models_places365/{backbone}_places365.pth.tar"
_PLACES_BACKBONES = ("resnet18", "resnet50")


def _public_url(settings: FeatureSettings) -> str | None:
    name = settings.weights.upper()
    if name == "PLACES365":
        if settings.backbone not in _PLACES_BACKBONES:
            raise NewscapError(f"places365 is published for {' and '.join(_PLACES_BACKBONES)} only; give a file")
        return PLACES_URL.format(backbone=settings.backbone)
    if name.startswith("IMAGENET1K_") and "." not in name:
        from torchvision.models import get_model_weights  # slow to import

        published = {weights.name: weights.url for weights in get_model_weights(settings.backbone)}
        if name not in published:
            raise NewscapError(f"torchvision's weights for {settings.backbone} are {', '.join(published)}")
        return published[name]
    return None


def is_own_file(settings: FeatureSettings) -> bool:
    return not settings.weights.startswith("hf:") and not (settings.is_resnet and _public_url(settings))


def check_weights(settings: FeatureSettings) -> None:
    """What can be known without a download."""
    if not settings.is_resnet:
        check_model_name(settings.weights)
    elif is_own_file(settings) and not Path(settings.weights).is_file():
        raise NewscapError(
            f"there is no file {settings.weights}; give IMAGENET1K_V1, places365, hf:OWNER/NAME or a file's path"
        )


def fetch_weights(settings: FeatureSettings) -> tuple[Path, str]:
    """The weights' file and its SHA-256."""
    check_weights(settings)
    if settings.weights.startswith("hf:"):
        path = hub_file(settings.weights.removeprefix("hf:"), "model.safetensors")
    else:
        url = _public_url(settings)
        path = download(url) if url else Path(settings.weights)
    found = file_digest(path)
    if settings.sha256 and found != settings.sha256:
        raise NewscapError(f"{path} has SHA-256 {found}, not the {settings.sha256} that `sha256` asks for")
    return path, found
