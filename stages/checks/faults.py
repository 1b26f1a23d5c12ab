"""Collecting the faults of the settings, and checking the names by which entries refer to each other."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from pipeline.core.errors import NewscapError
from pipeline.core.settings import suggestion

_ENTRY_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")  # it becomes a folder and part of a command
_BREAK_RUN_CACHE = ("size", "nfiles")  # DVC leaves keys so named out of a run's identity


class Faults(list[str]):
    """Every fault at once, each starting with its setting's name."""

    @contextmanager
    def noting(self, prefix: str = "") -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            self.extend(prefix + line for line in str(error).splitlines())


def check_name(section: str, name: Any, names: list[Any]) -> None:
    if not isinstance(name, str) or not _ENTRY_NAME.fullmatch(name):
        raise NewscapError(f"{section}.{name}: a name is a letter, then letters, digits, _ or -")
    if name in _BREAK_RUN_CACHE:
        raise NewscapError(f"{section}.{name}: DVC's run cache ignores a key with this name; choose another")
    if sum(name.lower() == str(other).lower() for other in names) > 1:
        raise NewscapError(f"{section}.{name}: names must differ in more than letter case")


def check_exists(name: str, known: Collection[str], where: str) -> None:
    if name not in known:
        raise NewscapError(f"{where}: there is no {name}; {suggestion(name, list(known))}")
