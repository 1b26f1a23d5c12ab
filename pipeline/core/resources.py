"""Pretrained resources, fetched once into the user's cache."""

import os
from pathlib import Path

import platformdirs
import requests

from .errors import NewscapError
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
