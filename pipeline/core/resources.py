"""Pretrained resources, fetched once into the user's cache."""

import os
from contextlib import suppress
from pathlib import Path

import platformdirs
import requests

from .errors import NewscapError, first_line
from .files import new_file
from .progress import say


def cache_folder() -> Path:
    return Path(os.environ.get("NEWSCAP_CACHE") or platformdirs.user_cache_dir("newscap"))


def download(url: str) -> Path:
    path = cache_folder() / "weights" / url.rsplit("/", 1)[-1]
    if not path.exists():
        say(f"Downloading {url}")
        try:
            with requests.get(url, stream=True, timeout=60) as response, new_file(path) as draft:
                response.raise_for_status()
                with draft.open("wb") as file:
                    file.writelines(response.iter_content(2**20))
        except requests.RequestException as error:
            raise NewscapError(
                f"cannot download {url} ({type(error).__name__}): get the file another way and save it as {path}"
            ) from None
    return path


def hub_folder(repository: str, files: list[str], refresh: bool = False, revision: str | None = None) -> Path:
    """A cached copy is used without asking the hub, so that weights cannot change between runs."""
    from huggingface_hub import snapshot_download  # slow to import

    try:
        with suppress(FileNotFoundError):
            cached = Path(snapshot_download(repository, revision=revision, allow_patterns=files, local_files_only=True))
            if any(cached.glob(files[-1])) or not refresh:
                return cached
        say(f"Downloading {repository} from huggingface.co")
        return Path(snapshot_download(repository, revision=revision, allow_patterns=files))
    except Exception as error:  # the client's errors share no base class
        raise NewscapError(
            f"cannot get {repository} from huggingface.co ({first_line(error)}): "
            "check the name and the network, or give the path of a downloaded copy"
        ) from None


def hub_file(repository: str, filename: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache  # slow to import

    try:
        # A cached copy is used without asking the hub, so that weights cannot change between runs.
        cached = try_to_load_from_cache(repository, filename)
        if isinstance(cached, str):
            return Path(cached)
        say(f"Downloading {repository} from huggingface.co")
        return Path(hf_hub_download(repository, filename))
    except Exception as error:  # the client's errors share no base class
        raise NewscapError(
            f"cannot get {filename} of {repository} from huggingface.co ({first_line(error)}): "
            "check the name and the network, or give the path of a downloaded copy"
        ) from None
