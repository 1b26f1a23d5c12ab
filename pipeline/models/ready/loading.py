"""Fetching a public model once, and loading it in the type that suits the device."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

from ...core.errors import NewscapError, first_line
from ...core.int8 import takes_int8, use_int8
from ...core.progress import say
from ...core.quiet import quiet_transformers
from ...core.resources import hub_folder

_WEIGHTS = "model*.safetensors"
_FILES = ["*.json", "*.txt", "*.jinja", "*.model", _WEIGHTS]
_LOCAL: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}


def fetch(name: str) -> Path:
    """From a folder's path, or hf:OWNER/NAME. A download's size is stated first."""
    from huggingface_hub import snapshot_download  # slow to import

    if not name.startswith("hf:"):
        if not Path(name).is_dir():
            raise NewscapError(f"there is no folder {name}: write a model of huggingface.co as hf:OWNER/NAME")
        return Path(name)
    repository = name.removeprefix("hf:")
    with suppress(FileNotFoundError, ValueError):
        cached = Path(snapshot_download(repository, allow_patterns=_FILES, local_files_only=True))
        if any(cached.glob(_WEIGHTS)):
            return cached
    with suppress(Exception), quiet_transformers():  # the download itself reports whatever is wrong
        files = snapshot_download(repository, allow_patterns=_FILES, dry_run=True)
        say(f"{repository} takes {sum(file.file_size or 0 for file in files) / 1e9:.1f} GB, and is downloaded once.")
    return hub_folder(repository, _FILES, refresh=True)


def load(name: str, auto_class: str, kind: str, device: torch.device, precision: str) -> tuple[Any, Any]:
    """A network and its processor. `auto_class` is the transformers class that reads a model of this `kind`."""
    import transformers  # takes seconds

    folder = fetch(name)

    def read(dtype: object) -> tuple[Any, Any]:
        reader = getattr(transformers, auto_class)
        with quiet_transformers():
            return reader.from_pretrained(folder, dtype=dtype, output_loading_info=True, **_LOCAL)

    try:
        with quiet_transformers():
            config = transformers.AutoConfig.from_pretrained(folder, **_LOCAL)
            processor = transformers.AutoProcessor.from_pretrained(folder, **_LOCAL)
        is_int8 = precision == "auto" and takes_int8(config.model_type, device)
        as_stored = is_int8 or (precision == "auto" and device.type != "cpu")
        network, report = read("auto" if as_stored else torch.float32)
    except Exception as error:  # its loaders share no error type
        raise NewscapError(f"{name} cannot be loaded as {kind} ({first_line(error)}); its files: {folder}") from None
    if report["missing_keys"]:
        raise NewscapError(f"{name} lacks weights that {kind} needs, such as {min(report['missing_keys'])}")
    if is_int8:
        is_mapped = network.dtype == torch.float32
        use_int8(network)
        if is_mapped:  # what is left still maps the file, and so holds in memory every weight that was read
            network.load_state_dict(read("auto")[0].state_dict(), strict=False, assign=True)
    return network.to(device).eval(), processor
