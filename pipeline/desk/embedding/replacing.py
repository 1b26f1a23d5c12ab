"""Replacing a file on a desk's shared disk: whole or not at all, one writer at a time, open to the same people."""

import hashlib
import os
import secrets
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock
from platformdirs import user_cache_path

from ...core.errors import NewscapError


@contextmanager
def turn_to_write(photo: Path) -> Iterator[None]:
    """Waits until no other newscap writes in the photo's folder. The lock is the system's, and leaves no file there."""
    if sys.platform == "win32":  # which cannot lock a folder
        with FileLock(user_cache_path("newscap", ensure_exists=True) / "writing.lock"):
            yield
        return
    import fcntl

    try:
        folder = os.open(photo.resolve().parent, os.O_RDONLY)
    except OSError as error:
        raise NewscapError(f"{photo} is left as it was: its folder cannot be opened ({error.strerror})") from None
    try:
        with suppress(OSError):  # a network disk may have no locks, and then `replace_file` notices the other writer
            fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)


def check_writable(path: Path) -> None:
    """Says so before any work is done, if a file cannot be replaced."""
    path = path.resolve()
    if path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise NewscapError("it is read-only")
    if not os.access(path.parent, os.W_OK):
        raise NewscapError("its folder is read-only")


@contextmanager
def _private_draft(name: Path) -> Iterator[tuple[BinaryIO, Path]]:
    """An open file and a path to it. On Linux it gets its name only once it is whole, so a kill leaves nothing."""
    nameless = None
    if sys.platform == "linux" and Path("/proc/self/fd").is_dir():
        with suppress(OSError):  # not every file system can
            nameless = os.open(name.parent, os.O_TMPFILE | os.O_WRONLY, 0o600)
    if nameless is None:
        with open(name, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            yield file, name
        return
    with os.fdopen(nameless, "wb") as file:
        yield file, Path(f"/proc/self/fd/{nameless}")
        # With a `src_dir_fd`, Python calls linkat, which follows that link.
        os.link(f"/proc/self/fd/{nameless}", name, src_dir_fd=nameless)


def _has_same_group(draft: Path, like: os.stat_result) -> bool:
    """Only an administrator may give a file away, but any member of a group may give it that group."""
    if sys.platform != "win32":
        for owner in (-1, like.st_uid):
            with suppress(OSError):
                os.chown(draft, owner, like.st_gid)
    return draft.stat().st_gid == like.st_gid


def _give_access(draft: Path, path: Path, photo: Path) -> None:
    """As the file had it. A new sidecar is open to no one who cannot open its photo."""
    like = (path if path.exists() else photo).stat()
    mode = stat.S_IMODE(like.st_mode)
    is_group_lost = not _has_same_group(draft, like) and mode >> 3 & 0o7 != mode & 0o7
    if not path.exists():
        with suppress(PermissionError):  # a memory card has no permissions
            draft.chmod(mode & (0o606 if is_group_lost else 0o666) | 0o600)
    elif is_group_lost:
        raise NewscapError("it would leave its group, as you are not a member of that")
    else:
        with suppress(PermissionError):
            shutil.copystat(path, draft)
        os.utime(draft)  # backups and catalogues notice a change by its time


def replace_file(path: Path, content: bytes, *, was: bytes | None, photo: Path) -> None:
    """Through any link. `was` is what the file held when it was read, or None if there was no such file."""
    path = path.resolve()
    check_writable(path)
    prefix = f".newscap-{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:8]}"
    for left_by_a_kill in path.parent.glob(f"{prefix}-*"):
        with suppress(OSError):
            left_by_a_kill.unlink()
    name = path.with_name(f"{prefix}-{secrets.token_hex(4)}")
    try:
        with _private_draft(name) as (file, draft):
            file.write(content)
            file.flush()
            _give_access(draft, path, photo)
            os.fsync(file.fileno())
            if (path.read_bytes() if path.exists() else None) != was:
                raise NewscapError("another program changed it at the same moment: try again")
        name.replace(path)
    finally:
        name.unlink(missing_ok=True)
