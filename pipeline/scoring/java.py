"""pycocoevalcap's Java tools (METEOR, SPICE, the PTB tokeniser), which may be missing, crash or hang."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psutil
from pycocoevalcap.spice import get_stanford_models as corenlp

from ..core.errors import NewscapError
from . import java_worker


class JavaToolError(NewscapError):
    """Its message is the reason why there is no result."""


def obstacle(tool: str) -> str | None:
    """Why the tool cannot start, if it cannot."""
    if not shutil.which("java"):
        return "needs Java, and `java` is not on PATH"
    # Without this check, Spice() starts a download that has no time-out.
    if tool == "spice" and not Path(corenlp.SPICEDIR, corenlp.SPICELIB, f"{corenlp.JAR}.jar").exists():
        return "needs Stanford CoreNLP 3.6.0: run `python -m pycocoevalcap.spice.get_stanford_models`"
    return None


class JavaTool:
    """Answers one question. It starts on entry, as METEOR takes seconds to load and can do so meanwhile."""

    def __init__(self, tool: str, minutes: float) -> None:
        self._tool, self._minutes = tool, minutes
        self._obstacle = obstacle(tool)

    def __enter__(self) -> Self:
        if not self._obstacle:
            self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            self._answer = Path(self._scratch.name) / "answer.json"
            # pycocoevalcap speaks UTF-8 with decimal points, whatever the user's locale.
            options = f"-Dfile.encoding=UTF-8 -Duser.language=en {os.environ.get('JAVA_TOOL_OPTIONS', '')}"
            self._process = subprocess.Popen(
                [sys.executable, "-P", java_worker.__file__, self._tool, self._answer],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                env={**os.environ, "JAVA_TOOL_OPTIONS": options},
            )
        return self

    def ask(self, question: Any) -> Any:
        if self._obstacle:
            raise JavaToolError(self._obstacle)
        try:
            _, log = self._process.communicate(json.dumps(question).encode(), timeout=60 * self._minutes)
        except subprocess.TimeoutExpired:
            raise JavaToolError(f"gave no answer within runtime.java_minutes ({self._minutes:g})") from None
        if self._process.returncode:
            last_line = log.decode(errors="replace").strip().rpartition("\n")[2]
            hint = "; SPICE needs Java 14 or older" if self._tool == "spice" else "; does `java -version` work?"
            raise JavaToolError(f"failed in Java ({last_line.partition(':')[0][:80]}){hint}")
        return json.loads(self._answer.read_bytes())

    def __exit__(self, *_: object) -> None:
        if self._obstacle:
            return
        if self._process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                for child in psutil.Process(self._process.pid).children(recursive=True):
                    child.kill()
            self._process.kill()
        self._process.__exit__(None, None, None)  # closes the pipes and waits
        self._scratch.cleanup()
