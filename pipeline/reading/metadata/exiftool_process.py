"""One ExifTool that stays open, as starting it takes ten times as long as reading or writing a photo."""

import atexit
import os
import secrets
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ...core.errors import NewscapError

NOT_INSTALLED = "ExifTool is not installed (get it from exiftool.org, or as the package libimage-exiftool-perl)"
SECONDS = 300

_CONFIG = Path(__file__).with_name("exiftool.config")


class Answer(NamedTuple):
    output: bytes
    complaints: str


class ExifTool:
    """A running process. Its input carries the commands, so bytes reach it as the files `photo` and `values`."""

    def __init__(self, program: str) -> None:
        self.program = program
        self._scratch = Path(tempfile.mkdtemp(prefix="newscap-"))  # for this user alone
        self.photo, self.values = self._scratch / "photo", self._scratch / "values.json"
        self._complaints = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115 (`close` closes it)
        self._process = subprocess.Popen(
            [program, "-config", str(_CONFIG), "-stay_open", "True", "-@", "-"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._complaints,
            env={**os.environ, "NEWSCAP_EXIFTOOL_SCRATCH": str(self._scratch)},
        )

    def is_usable(self) -> bool:
        """A system's cleaner may have deleted the scratch folder of a server that ran for weeks."""
        return self._process.poll() is None and self._scratch.is_dir()

    def run(self, arguments: Sequence[str]) -> Answer:
        """One command. Each argument travels as a line, so none may hold a line break."""
        assert not any("\n" in argument for argument in arguments)
        number = secrets.randbelow(10**9)
        names_in_utf8 = ["-charset", "filename=UTF8"] if os.name == "nt" else []
        self._complaints.truncate(0)
        watchdog = threading.Timer(SECONDS, self._process.kill)
        watchdog.start()
        try:
            output = self._exchange([*names_in_utf8, *arguments, f"-execute{number}"], b"{ready%d}" % number)
        except BaseException:
            self._process.kill()  # or its late answer would be taken for that of the next command
            self._process.wait()
            raise
        finally:
            watchdog.cancel()
        self._complaints.seek(0)
        return Answer(output, self._complaints.read().decode(errors="replace"))

    def _exchange(self, arguments: Sequence[str], last_line: bytes) -> bytes:
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):
            self._process.stdin.write(b"".join(os.fsencode(argument) + b"\n" for argument in arguments))
            self._process.stdin.flush()
        lines: list[bytes] = []
        for line in self._process.stdout:
            if line.rstrip() == last_line:
                return b"".join(lines)
            lines.append(line)
        raise NewscapError(f"ExifTool stopped, or gave no answer in {SECONDS} seconds")

    def close(self) -> None:
        with suppress(OSError):
            self._process.communicate(b"-stay_open\nFalse\n")
        self._complaints.close()
        shutil.rmtree(self._scratch, ignore_errors=True)


_running: dict[int, ExifTool] = {}  # by process id, as a forked worker must not talk to its parent's
_turns: dict[int, threading.Lock] = {}


def is_installed() -> bool:
    """Whether there is an `exiftool` on PATH."""
    return shutil.which("exiftool") is not None


@contextmanager
def exiftool() -> Iterator[ExifTool]:
    """This process's ExifTool, for one thread at a time. It is started when it is first needed, or has died."""
    program, process_id = shutil.which("exiftool"), os.getpid()
    if program is None:
        raise NewscapError(NOT_INSTALLED)
    with _turns.setdefault(process_id, threading.Lock()):
        tool = _running.get(process_id)
        if tool is None or tool.program != program or not tool.is_usable():
            stop()
            tool = _running[process_id] = ExifTool(program)
        try:
            yield tool
        finally:
            tool.photo.unlink(missing_ok=True)
            tool.values.unlink(missing_ok=True)


@atexit.register
def stop() -> None:
    """Ends this process's ExifTool, if one is running."""
    if tool := _running.pop(os.getpid(), None):
        tool.close()
