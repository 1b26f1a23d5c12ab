"""Finding the files of a model in Hugging Face's format, named as hf:OWNER/NAME or by its folder."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import NewscapError, first_line
from .needs import require_disk
from .progress import say
from .quiet import quiet_transformers

_SMALL_FILES = ["*.json", "*.jinja", "*.txt", "*.model", "*.spm"]
# Only an older model lacks the first kind. The second is a pickle, which transformers loads restricted.
_WEIGHTS = ["model*.safetensors", "pytorch_model*.bin"]


def check_model_name(name: str, where: str = "") -> None:
    """What can be known without a download. `where` opens the message."""
    if not name.startswith("hf:") and not Path(name, "config.json").is_file():
        raise NewscapError(f"{where}{name} is no model's folder; for one on the hub, write hf:{name}")


def model_folder(name: str, revision: str | None = None) -> Path:
    """Downloaded once, if it is on the hub. Its folder there is named for its revision."""
    check_model_name(name)
    if not name.startswith("hf:"):
        return Path(name)
    repository = name.removeprefix("hf:")
    with _asking_the_hub(repository):
        return _cached_folder(repository, revision) or _download(repository, revision)


def hub_file(repository: str, filename: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache  # slow to import

    with _asking_the_hub(f"{filename} of {repository}"):
        if isinstance(cached := try_to_load_from_cache(repository, filename), str):
            return Path(cached)
        say(f"Downloading {repository} from huggingface.co")
        return Path(hf_hub_download(repository, filename))


@contextmanager
def _asking_the_hub(wanted: str) -> Iterator[None]:
    try:
        yield
    except NewscapError:
        raise
    except Exception as error:  # the client's errors share no base class
        raise NewscapError(
            f"cannot get {wanted} from huggingface.co ({first_line(error)}): "
            "check the name and the network, or give the path of a downloaded copy"
        ) from None


def _cached_folder(repository: str, revision: str | None) -> Path | None:
    """A cached copy is used without asking the hub, so that weights cannot change between runs."""
    from huggingface_hub import snapshot_download  # slow to import

    for weights in _WEIGHTS:
        files = [*_SMALL_FILES, weights]
        with suppress(FileNotFoundError):
            folder = Path(snapshot_download(repository, revision=revision, allow_patterns=files, local_files_only=True))
            if _has_every_shard(folder, weights):
                return folder
    return None


def _has_every_shard(folder: Path, weights: str) -> bool:
    """A download that was stopped may have left some out."""
    found = {path.name for path in folder.glob(weights)}
    for index in folder.glob(f"{weights}.index.json"):
        return found >= set(json.loads(index.read_bytes())["weight_map"].values())
    return weights.replace("*", "") in found


def _download(repository: str, revision: str | None) -> Path:
    """Its size is stated first."""
    from huggingface_hub import constants, snapshot_download

    for weights in _WEIGHTS:
        patterns = [*_SMALL_FILES, weights]
        with quiet_transformers():
            files = snapshot_download(repository, revision=revision, allow_patterns=patterns, dry_run=True)
        if any(Path(file.filename).match(weights) for file in files):
            size = sum(file.file_size or 0 for file in files if file.will_download)
            require_disk(repository, size, Path(constants.HF_HUB_CACHE), "free some space, or set HF_HOME")
            say(f"Downloading {repository} from huggingface.co, once: {size / 1e9:.1f} GB")
            return Path(snapshot_download(repository, revision=revision, allow_patterns=patterns))
    raise NewscapError(f"{repository} has no weights that transformers can read, such as model.safetensors")
