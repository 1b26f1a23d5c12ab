"""What every stage shares: params.yaml, resuming, and errors without tracebacks."""

import errno
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError
from ruamel.yaml import YAML, YAMLError

from pipeline.core.errors import NewscapError
from pipeline.core.files import digest, new_folder
from pipeline.core.migrations import migrate_params
from pipeline.core.parts import keeping_parts
from pipeline.core.settings import Runtime, Section, Seed, suggestion
from pipeline.core.tables import Row, folder_digest
from stages.fingerprints import check_fingerprint, fingerprint
from stages.folders import PARAMS, resumable_state

SectionT = TypeVar("SectionT", bound=Section)


@contextmanager
def resumable_output(out: Path, fingerprint: Row, settings: object, *inputs: Path) -> Iterator[Path]:
    """As `new_folder`. A killed run's finished parts serve the next one with the same code, settings and inputs."""
    identity = [fingerprint, repr(settings), *map(folder_digest, inputs)]
    with keeping_parts(resumable_state() / "parts", out.name, identity), new_folder(out) as draft:
        yield draft


def checkpoints_folder(fingerprint: Row) -> Path:
    """A checkpoint is named for its settings, tables and code. Its folder is named for the user's files, if any."""
    folder = resumable_state() / "checkpoints"
    return folder / digest(fingerprint["files"])[:16] if fingerprint["files"] else folder


class Params:
    """A stage parses only the sections that dvc.yaml declares for it, and `runtime`."""

    def __init__(self, path: Path = PARAMS) -> None:
        try:
            self.values = YAML(typ="safe", pure=True).load(path.read_bytes())
        except YAMLError as error:
            raise NewscapError(f"{path} is not valid YAML: {error}") from None
        if not isinstance(self.values, dict):
            raise NewscapError(f"{path} holds no settings: copy one of presets/ over it")
        migrate_params(self.values)

    def fingerprint(self, stage: str, name: str | None = None) -> Row:
        return fingerprint(self.values, stage, name)

    def _value(self, name: str) -> Any:
        if name not in self.values:
            raise NewscapError(f"{name}: this setting is required")
        return self.values[name]

    def section(self, name: str, kind: type[SectionT]) -> SectionT:
        return kind.parse(self._value(name), name)

    def entries(self, name: str) -> dict[str, Any]:
        """A section of named entries, each of which is a stage."""
        if not isinstance(entries := self._value(name), dict):
            raise NewscapError(f"{name}: expected named entries, or {{}} for none")
        return entries

    def entry(self, name: str, key: str) -> Any:
        entries = self.entries(name)
        if key not in entries:
            raise NewscapError(f"{name} has no entry {key}; {suggestion(key, list(map(str, entries)))}")
        return entries[key]

    @property
    def seed(self) -> int:
        try:
            return TypeAdapter(Seed).validate_python(self._value("seed"), strict=True)
        except ValidationError:
            raise NewscapError(f"seed: should be a whole number from 0 to {2**32 - 1}") from None

    @property
    def runtime(self) -> Runtime:
        return Runtime.parse(self.values.get("runtime") or {}, "runtime")


def run(stage: Callable[..., None]) -> None:
    """Call `stage` with the settings, and with the name of its entry if it has one."""
    try:
        if len(sys.argv) != stage.__code__.co_argcount:
            raise NewscapError("run this stage as its `cmd` in dvc.yaml does")
        params = Params()
        check_fingerprint(params.values, Path(stage.__code__.co_filename).stem, *sys.argv[1:])
        stage(params, *sys.argv[1:])
    except (NewscapError, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        # torch and safetensors wrap a full disk in errors of their own.
        if os.strerror(errno.ENOSPC) not in f"{error} {error.__context__}":
            raise
        sys.exit("Error: the disk is full. Free some space and run it again: finished work is kept.")
