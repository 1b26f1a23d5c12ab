"""Asking git about a project."""

import hashlib
import os
import shutil
import subprocess
from pathlib import Path

from ...core.errors import NewscapError


def run_git(folder: Path, *arguments: str | Path, given: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
    if not shutil.which("git"):
        raise NewscapError("a project needs git, which is not on PATH: install it")
    return subprocess.run(["git", *arguments], cwd=folder, input=given, capture_output=True, check=False)


def git(folder: Path, *arguments: str | Path, given: bytes = b"") -> bytes:
    """Its output. A failure is an error."""
    done = run_git(folder, *arguments, given=given)
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise NewscapError(f"git failed in {folder.resolve()} ({reason})")
    return done.stdout


def listed(folder: Path, command: str, *arguments: str) -> list[str]:
    """The paths that a command of git prints."""
    return [os.fsdecode(path) for path in git(folder, command, "-z", *arguments).split(b"\0") if path]


def blob_id(content: bytes) -> str:
    """The name under which git stores a file, in whichever commit."""
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()


def stored_blob(folder: Path, start_of_id: str) -> bytes | None:
    done = run_git(folder, "cat-file", "blob", start_of_id)
    return None if done.returncode else done.stdout
