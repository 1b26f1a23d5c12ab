"""Which of the engine's files a module rests on, and a digest of them. DVC does not follow imports; this does."""

import ast
from collections.abc import Iterator
from pathlib import Path

from .files import digest

ENGINE = Path(__file__).parents[1]
INSTALLED_NAME = __name__.partition(".")[0]  # `pipeline` in a clone or a project, and `newscap` once installed
_NAME = "pipeline"  # by which a project's own family may import the rest


def _source(file: Path) -> str:
    return file.read_text(encoding="utf-8")


def _imported_paths(file: Path) -> Iterator[Path]:
    """Where each thing that the file imports from the engine would be, if it were a module or a package."""
    for node in ast.walk(ast.parse(_source(file))):
        if isinstance(node, ast.Import):
            names = [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            package = node.module.split(".") if node.module else []
            names = [[*package, alias.name] for alias in node.names]
        else:
            continue
        level = getattr(node, "level", 0)  # the dots of a relative import
        for parts in names:
            if level or parts[0] == _NAME:
                path, rest = (file.parents[level - 1], parts) if level else (ENGINE, parts[1:])
                for part in rest:
                    path /= part
                    yield path


def imported_files(*starts: Path) -> set[Path]:
    """Those files, and all that they import from the engine, directly or not."""
    found: set[Path] = set()
    waiting = list(starts)
    while waiting:
        file = waiting.pop()
        if file.is_file() and file not in found:
            found.add(file)
            for path in _imported_paths(file):
                waiting += [path / "__init__.py", path.with_suffix(".py")]
    return found


def code_digest(*starts: Path) -> str:
    """Changes when one of those files does, or anything that they import from the engine."""
    return digest(sorted(map(_source, imported_files(*starts))))
