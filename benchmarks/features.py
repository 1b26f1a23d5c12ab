"""From full-size JPEGs to stored features, against a plain torchvision loop. The weights are random."""

import shutil
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
import torchvision
from PIL import Image
from safetensors.torch import save_file
from torchvision import transforms

from benchmarks.generated import photo
from benchmarks.measuring import arguments, device_named, finish, require, timed
from pipeline.core.parallel import in_threads, worker_count
from pipeline.core.records import IMAGES
from pipeline.core.settings import Runtime
from pipeline.core.tables import chunks, write_table
from pipeline.learning.features.computing import extract_features
from pipeline.learning.features.store import FeatureStore
from pipeline.reading.backbones.backbone import DEVIATION, MEAN
from pipeline.reading.backbones.settings import FeatureSettings
from pipeline.reading.photos.scaling import store_photo

SIZE = (2048, 1365)  # the Times's largest
DIFFERENT_PHOTOS = 32


@torch.inference_mode()
def _plain(files: list[Path], resnet: torch.nn.Module, device: str) -> np.ndarray:
    steps = [transforms.Resize(256), transforms.CenterCrop(224), transforms.ToTensor()]
    transform = transforms.Compose([*steps, transforms.Normalize(MEAN, DEVIATION)])
    batches = (torch.stack([transform(Image.open(file).convert("RGB")) for file in part]) for part in chunks(files, 32))
    return torch.cat([resnet(batch.to(device)).cpu() for batch in batches]).numpy()


def _ours(files: list[Path], settings: FeatureSettings, folder: Path, device: str) -> None:
    """What `ingest` and `features` do to a photo, with their tables and the start of their workers."""
    stored = in_threads(partial(store_photo, side=256, fast_jpeg=True), files, worker_count(None))
    rows = ({"photo_id": file.stem, "jpeg": each.jpeg} for file, each in zip(files, stored, strict=True))
    write_table(folder / "images", IMAGES, rows)
    extract_features(folder / "images", folder / "features", settings, Runtime(device=device))  # type: ignore[arg-type]


def main(argv: list[str] | None = None) -> None:
    options = arguments(__doc__, argv, device="auto", photos=1024, backbone="resnet18")
    device = device_named(options.device)
    torch.manual_seed(0)
    resnet = torchvision.models.get_model(options.backbone, zero_init_residual=options.backbone != "resnet18").eval()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        save_file(resnet.state_dict(), folder / "weights")
        resnet.fc = torch.nn.Identity()
        files = [folder / f"{number}.jpg" for number in range(options.photos)]
        for number, file in enumerate(files):
            if number < DIFFERENT_PHOTOS:
                photo(number, SIZE).save(file, quality=90)
            else:
                shutil.copyfile(files[number % DIFFERENT_PHOTOS], file)
        _plain(files[:8], resnet.to(device), device)
        plain_seconds, expected = timed(lambda: _plain(files, resnet, device), device)
        settings = FeatureSettings(backbone=options.backbone, weights=str(folder / "weights"))
        seconds, _ = timed(lambda: _ours(files, settings, folder, device), device)
        store = FeatureStore(folder / "features")
        found = np.concatenate([store[file.stem] for file in files])
        kilobytes = files[0].stat().st_size // 1000

    # Reduced decoding changes the pixels a little. Each photo's vector must still be nearest to its own.
    distances = np.linalg.norm(found[:DIFFERENT_PHOTOS, None] - expected[None, :DIFFERENT_PHOTOS], axis=2)
    require((distances.argmin(axis=1) == np.arange(len(distances))).all(), "a vector is nearer to another photo's")
    finish(
        device,
        ratio=plain_seconds / seconds,
        photos_per_second=len(files) / seconds,
        plain_photos_per_second=len(files) / plain_seconds,
        largest_relative_difference=float(
            (np.linalg.norm(found - expected, axis=1) / np.linalg.norm(expected, axis=1)).max()
        ),
        backbone=options.backbone,
        jpeg_kilobytes=kilobytes,
    )


if __name__ == "__main__":
    main()
