"""Running ExifTool: the tags of a file, and a file's bytes with some tags changed."""

import base64
import json
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.errors import NewscapError

NOT_INSTALLED = "ExifTool is not installed (get it from exiftool.org, or as the package libimage-exiftool-perl)"
SECONDS = 300

_CONFIG = Path(__file__).with_name("exiftool.config")
_BASE64 = re.compile(r"base64:(?:[\w+/]{4})*+(?:[\w+/]{2}[\w+/=]=)?", re.ASCII)
_GROUPS = ["-XMP:all", "-IPTC:all", "-IFD0:ImageDescription", "-IFD0:Artist", "-IFD0:Orientation"]
_DETAILS = ["-ExifIFD:DateTimeOriginal", "-IPTCDigest", "-CurrentIPTCDigest", "-FileType", "-Error", "-Warning"]
# Old IPTC text does not say how it is encoded. With these, what is not UTF-8 comes back untouched, in base64.
_AS_JSON = ["-json", "-G1", "-struct", "-n", "-b", "-charset", "iptc=UTF8"]


@dataclass(frozen=True)
class Tags:
    """One file's tags, under ExifTool's names, such as `XMP-dc:Description`."""

    values: Mapping[str, Any]

    def texts(self, name: str) -> list[str]:
        """Each value of a tag that may be repeated, exactly as it is stored."""
        return [_decoded(each) for each in as_list(self.values.get(name))]

    def text(self, *names: str) -> str:
        """The first of these tags that holds any text."""
        return next((text.strip() for name in names for text in self.texts(name) if text.strip()), "")

    def is_utf8(self, name: str) -> bool:
        """False for text in the older Western encoding, Windows-1252."""
        return self.texts(name) == [str(each) for each in as_list(self.values.get(name))]


def as_list(value: Any) -> list[Any]:
    """ExifTool gives a list of one item as that item."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def _decoded(value: Any) -> str:
    text = str(value)
    if not _BASE64.fullmatch(text):
        return text
    content = base64.b64decode(text.removeprefix("base64:"))
    try:
        return content.decode("utf-8")  # a control character also leads to base64
    except UnicodeDecodeError:
        return content.decode("windows-1252", errors="replace")


def is_installed() -> bool:
    """Whether there is an `exiftool` on PATH."""
    return shutil.which("exiftool") is not None


def _run(arguments: Sequence[str], content: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    program = shutil.which("exiftool")
    if program is None:
        raise NewscapError(NOT_INSTALLED)
    try:
        command = [program, "-config", str(_CONFIG), *arguments]
        return subprocess.run(command, input=content, capture_output=True, timeout=SECONDS, check=False)
    except subprocess.TimeoutExpired:
        raise NewscapError(f"ExifTool gave no answer in {SECONDS} seconds") from None


def _complaint(result: subprocess.CompletedProcess[bytes]) -> NewscapError:
    lines = result.stderr.decode(errors="replace").splitlines()
    reason = next((line for line in lines if line.startswith("Error")), lines[0] if lines else "no answer")
    return NewscapError(f"ExifTool: {reason.removeprefix('Error: ').removesuffix(' - -')[:200]}")


def _listed(result: subprocess.CompletedProcess[bytes], count: int) -> list[Tags]:
    # ExifTool writes text that looks like a number as one, and "1.10" must not become 1.1.
    files = json.loads(result.stdout.decode(errors="replace") or "[]", parse_int=str, parse_float=str, strict=False)
    if len(files) != count:
        raise _complaint(result)
    return [Tags(values) for values in files]


def tags_of_files(paths: Sequence[Path]) -> list[Tags]:
    """One process reads them all, as starting it takes longer than reading a file."""
    if not paths:
        return []
    names = [str(path.absolute()) for path in paths]  # so that none can be taken for an option
    return _listed(_run([*_AS_JSON, *_GROUPS, *_DETAILS, *names]), len(paths))


def tags_of(content: bytes) -> Tags:
    """The tags in a photo's or a sidecar's bytes."""
    return _listed(_run([*_AS_JSON, *_GROUPS, *_DETAILS, "-"], content), 1)[0]


def _escaped(text: str) -> str:
    """As HTML character references, which no system's command line can change."""
    return "".join(letter if letter.isascii() and letter.isalnum() else f"&#{ord(letter)};" for letter in text)


def with_tags(content: bytes, changes: Mapping[str, Sequence[str]], options: Sequence[str] = ()) -> bytes:
    """The file with each tag set to its values, or removed if it has none. The pixels are copied as they are."""
    assignments = [f"-{name}={_escaped(value)}" for name, values in changes.items() for value in values or [""]]
    result = _run(["-escapeHTML", "-charset", "iptc=UTF8", *options, *assignments, "-"], content)
    if result.returncode != 0 or not result.stdout:
        raise _complaint(result)
    return result.stdout
