"""Writing files whole or not at all, and JSON documents that carry their format's version."""

import hashlib
import json
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .errors import NewscapError


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        for child in path.iterdir():
            remove(child)
        path.rmdir()
        return
    try:
        path.unlink(missing_ok=True)
    except PermissionError:  # DVC makes its outputs read-only, which on Windows forbids deleting them
        path.chmod(stat.S_IWRITE)
        path.unlink()


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    draft = path.with_name(f"{path.name}.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    remove(draft)
    try:
        yield draft
    finally:
        remove(draft)


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which replaces `path` once the block succeeds."""
    with _draft_of(path) as draft:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield an empty folder, which replaces `path` once the block succeeds."""
    with _draft_of(path) as draft:
        draft.mkdir()
        yield draft
        remove(path)
        draft.rename(path)


def copy(source: Path, target: Path) -> None:
    """Copy a file or a folder, without the read-only mark that DVC gave it."""
    if source.is_dir():
        for child in source.iterdir():
            copy(child, target / child.name)
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(*parts: Any) -> str:
    """SHA-256 of JSON-like values: the same in every process and on every machine."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def write_text(path: Path, text: str) -> None:
    with new_file(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


@dataclass(frozen=True)
class Format:
    """A stored format. Raise `version` when its layout changes, and keep reading the older ones."""

    name: str
    version: int

    def write(self, path: Path, content: dict[str, Any]) -> None:
        write_json(path, {"format": self.name, "version": self.version, **content})

    def read(self, path: Path) -> dict[str, Any]:
        try:
            content = json.loads(path.read_bytes())
        except FileNotFoundError:
            raise NewscapError(f"{path} is missing: run `dvc repro` or `dvc pull`") from None
        except ValueError as error:
            raise NewscapError(f"{path} is damaged: {error}") from None
        match content:
            case {"format": self.name, "version": int(version)} if version <= self.version:
                return content
            case {"format": self.name, "version": int(version)}:
                raise NewscapError(
                    f"{path} has {self.name} format {version}, and this newscap reads up to "
                    f"{self.version}: upgrade newscap"
                )
        raise NewscapError(f"{path} is not a newscap {self.name} file")
