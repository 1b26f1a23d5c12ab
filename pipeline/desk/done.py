"""The captions that the command has finished, so that a rerun asks no model about a photo that is unchanged.

They may hold what is not yet published, so they lie in a folder that only the user can read, and not for ever.
"""

import hashlib
import json
import os
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import platformdirs
from pydantic import TypeAdapter

from ..core.code import ENGINE
from ..core.files import digest, file_digest
from ..core.progress import say
from ..core.story import Facts, Story
from .captioner import Caption

FOLDER_VARIABLE = "NEWSCAP_DONE"
MOST_CAPTIONS = 10_000
MOST_DAYS = 30

_ENDING = ".done-1"  # the number is the format's version. A record of another version is never read, and expires


@dataclass(frozen=True)
class Finished:
    caption: Caption
    model_warnings: list[str]  # those of its warnings that hold for every caption of that model


def _folder_state(name: object) -> list[tuple[str, int, int]]:
    """A model that is trained again keeps its folder's name. Its weights are too large to read for a digest."""
    if not isinstance(name, str) or not os.path.isdir(name) or not any(Path(name).glob("*.json")):  # noqa: PTH112
        return []
    files = (path for path in Path(name).resolve().rglob("*") if path.is_file())
    return sorted((str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files)


def setup_digest(choices: Iterable[object], model_names: Iterable[object]) -> str:
    """All that shapes a caption apart from its photo, story and facts. A project may have edited its code."""
    code = (path for path in ENGINE.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return digest(list(choices), list(map(_folder_state, model_names)), sorted(map(file_digest, code)))


def photo_key(setup: str, name: str, pixels: bytes, story: Story, facts: Facts) -> str:
    """It takes the pixels and not the file, which changes when a caption is written into it."""
    return digest(
        setup, name, hashlib.sha256(pixels).hexdigest(), asdict(story), json.dumps(asdict(facts), default=sorted)
    )


class Done:
    """A file for each caption. Losing one costs only a question to the model, so no fault here stops a batch."""

    def __init__(self) -> None:
        named = os.environ.get(FOLDER_VARIABLE)
        self._folder = Path(named) if named else platformdirs.user_state_path("newscap") / "done"
        self._adapter = TypeAdapter(Finished)
        self._has_failed = False

    def get(self, key: str) -> Finished | None:
        with suppress(OSError, ValueError):
            return self._adapter.validate_json((self._folder / f"{key}{_ENDING}").read_bytes())
        return None

    def put(self, key: str, finished: Finished) -> None:
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            handle, draft = tempfile.mkstemp(_ENDING, dir=self._folder)  # which only its owner can read
            with os.fdopen(handle, "w", encoding="ascii") as file:
                json.dump(asdict(finished), file)
            Path(draft).replace(self._folder / f"{key}{_ENDING}")
        except OSError as error:
            if not self._has_failed:
                say(f"Warning: finished captions cannot be recorded ({error}), so a rerun will start afresh.")
            self._has_failed = True

    def forget_old(self) -> None:
        """It deletes only its own files, since the user may have named a folder that holds others."""
        with suppress(OSError):
            newest_first = sorted(
                ((path.stat().st_mtime, path) for path in self._folder.glob("*.done-*")), reverse=True
            )
            for rank, (modified, path) in enumerate(newest_first):
                if rank >= MOST_CAPTIONS or modified < time.time() - MOST_DAYS * 24 * 3600:
                    path.unlink(missing_ok=True)
