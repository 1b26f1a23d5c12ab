"""A model in Hugging Face's format, named as hf:OWNER/NAME or by its folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .errors import NewscapError, first_line
from .quiet import quiet_transformers
from .resources import hub_folder

# Only what is on disk is read, and a repository's own code is never run.
LOCAL: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
_FILES = ["*.json", "*.jinja", "*.txt", "*.model", "model*.safetensors"]


def check_model_name(name: str) -> None:
    """What can be known without a download."""
    if not name.startswith("hf:") and not Path(name, "config.json").is_file():
        raise NewscapError(f"{name} is no model's folder; for one on the hub, write hf:{name}")


def model_folder(name: str, revision: str | None = None) -> Path:
    """Downloaded once, if it is on the hub. Its folder there is named for its revision."""
    check_model_name(name)
    if not name.startswith("hf:"):
        return Path(name)
    return hub_folder(name.removeprefix("hf:"), _FILES, refresh=True, revision=revision)


@contextmanager
def loading(name: object, kind: str) -> Iterator[None]:
    """Around calls of `from_pretrained`, whose errors share no type."""
    try:
        with quiet_transformers():
            yield
    except NewscapError:
        raise
    except Exception as error:
        raise NewscapError(f"{name} does not hold {kind}: {first_line(error)}") from error


def load_weights(auto_class: Any, folder: Path, dtype: object, unused: str | None = None) -> Any:
    """Transformers fills a layer that the files lack with random weights. Only an `unused` one may be so."""
    network, report = auto_class.from_pretrained(folder, dtype=dtype, output_loading_info=True, **LOCAL)
    if missing := sorted(key for key in report["missing_keys"] if not (unused and key.startswith(unused))):
        raise NewscapError(f"{folder} lacks the weights of {missing[0]}")
    return network.eval()
