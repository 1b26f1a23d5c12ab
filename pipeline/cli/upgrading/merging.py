"""Carrying the user's edits of one file over to its new version."""

import ast
from itertools import dropwhile, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

from .import_lines import absolute, parse
from .repository import run_git


def _is_import(node: ast.stmt) -> bool:
    return isinstance(node, ast.Import | ast.ImportFrom)


def _opening_imports(content: bytes) -> list[ast.stmt]:
    body = module.body if (module := parse(content)) else []
    return list(takewhile(_is_import, dropwhile(lambda node: isinstance(node, ast.Expr), body)))


def _around_imports(content: bytes) -> tuple[bytes, bytes, bytes]:
    """What stands before the opening imports, they themselves, and what follows."""
    lines, imports = content.splitlines(keepends=True), _opening_imports(content)
    if not imports:
        return b"", b"", content
    start, end = imports[0].lineno - 1, imports[-1].end_lineno
    return b"".join(lines[:start]), b"".join(lines[start:end]), b"".join(lines[end:])


def _single_imports(content: bytes, path: str) -> list[bytes]:
    """The opening imports, with a line for each name."""
    lines = []
    for node in _opening_imports(content):
        start = f"from {absolute(node, path)} " if isinstance(node, ast.ImportFrom) else ""
        lines += [f"{start}import {ast.unparse(alias)}\n".encode() for alias in getattr(node, "names", [])]
    return lines


def _without_added_imports(path: str, original: bytes, edited: bytes, new: bytes) -> tuple[bytes, bytes]:
    """A release rewrites many import lines, so the user's own would often clash. They go straight into `new`."""
    before, theirs, after = _around_imports(edited)
    ours = _around_imports(original)[1]
    new_before, new_imports, new_after = _around_imports(new)
    has_comment = any(b"#" in line for line in set(theirs.splitlines()) - set(ours.splitlines()))
    if not (theirs and ours and new_imports) or has_comment:
        return edited, new
    had = _single_imports(original, path)
    added = [line for line in _single_imports(edited, path) if line not in had]
    return before + ours + after, b"".join([new_before, new_imports, *added, new_after])


def _merge_lines(original: bytes, edited: bytes, new: bytes) -> tuple[bytes, int] | None:
    with TemporaryDirectory() as folder:
        names = ("yours", "as it was released", "the new version")
        for name, content in zip(names, (edited, original, new), strict=True):
            Path(folder, name).write_bytes(content)
        done = run_git(Path(folder), "merge-file", "--stdout", "--diff3", *names)
    return (done.stdout, done.returncode) if 0 <= done.returncode < 128 else None  # git counts the conflicts


def merge(path: str, original: bytes, edited: bytes, new: bytes) -> tuple[bytes, int] | None:
    """The merged file, and the number of conflicts marked in it. None if it is not text."""
    if new in (original, edited):
        return edited, 0
    # Lines added at the end stay at the end, though git sees a conflict if the last lines have changed too.
    added = edited.removeprefix(original)
    if edited.startswith(original) and not added.lstrip(b"\n").startswith((b" ", b"\t")):
        return new + added, 0
    if path.endswith(".py"):
        edited, new = _without_added_imports(path, original, edited, new)
    return _merge_lines(original, edited, new)
