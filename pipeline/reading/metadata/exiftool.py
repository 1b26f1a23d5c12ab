"""What ExifTool is asked for: the tags of a file, and a file's bytes with some tags changed."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ...core.errors import NewscapError
from .exiftool_process import NOT_INSTALLED, Answer, ExifTool, exiftool, is_installed
from .tags import Tags

__all__ = ["NOT_INSTALLED", "is_installed", "tags_of", "with_tags"]

_GROUPS = ("-XMP:all", "-IPTC:all", "-IPTCDigest", "-CurrentIPTCDigest", "-FileType", "-Error", "-Warning")
_EXIF = ("ImageDescription", "Artist", "Orientation", "Make", "Model", "Software", "DateTimeOriginal", "GPSLatitude")
FOR_FACTS = (*_GROUPS, *(f"-EXIF:{name}" for name in _EXIF))
# Values are not converted, and IIM's bytes are not recoded, in either direction.
_AS_STORED = ["-n", "-charset", "iptc=UTF8"]
_AS_JSON = ["-json", "-duplicates", "-G1:4", "-struct", "-b"]
# ExifTool merges the packets of two programs only when it is told to go on.
_MINOR_XMP_FAULT = re.compile(r"\[minor\].*(XMP|rdf:)", re.IGNORECASE)


def _complaint(answer: Answer, tool: ExifTool) -> NewscapError:
    lines = answer.complaints.replace(f" - {tool.photo}", "").splitlines()
    reason = next((line for line in lines if line.startswith("Error")), lines[0] if lines else "no answer")
    return NewscapError(f"ExifTool: {reason.removeprefix('Error: ')[:200]}")


def _parsed(output: bytes) -> Tags:
    # ExifTool writes text that looks like a number as one, and "1.10" must not become 1.1.
    (found,) = json.loads(output.decode(errors="replace"), parse_int=str, parse_float=str, strict=False)
    del found["SourceFile"]
    values: dict[str, Any] = {}
    duplicates: defaultdict[str, list[Any]] = defaultdict(list)
    # A name may come as "XMP-dc:Copy1:Description". The one with no number is the one that ExifTool prefers.
    for key in sorted(found, key=lambda key: bool(re.search(r":Copy\d+:", key))):
        group, tag = key.partition(":")[0], key.rpartition(":")[2]
        if re.fullmatch(r"IPTC\d+", group):  # a further IIM record, such as FotoStation puts after the pixels
            duplicates[f"IPTC:{tag}"].append(found[key])
        elif f"{group}:{tag}" in values:
            duplicates[f"{group}:{tag}"].append(found[key])
        else:
            values[f"{group}:{tag}"] = found[key]
    return Tags(values, dict(duplicates))


def tags_of(file: Path | bytes, wanted: Sequence[str] = FOR_FACTS) -> Tags:
    """The tags of a photo or a sidecar, on disk or as bytes."""
    if isinstance(file, Path) and re.search(r"[\r\n]", str(file.absolute())):
        file = file.read_bytes()
    with exiftool() as tool:
        if isinstance(file, bytes):
            tool.photo.write_bytes(file)
            file = tool.photo
        answer = tool.run([*_AS_JSON, *_AS_STORED, *wanted, str(file.absolute())])
        if not answer.output.startswith(b"["):
            raise _complaint(answer, tool)
    return _parsed(answer.output)


def with_tags(content: bytes, changes: Mapping[str, Any], options: Sequence[str] = ()) -> bytes:
    """The file with each tag set to its value, or removed if that is empty. The pixels are copied as they are."""
    values = {name: value for name, value in changes.items() if value}
    removals = [f"-{name}=" for name in changes if name not in values]
    with exiftool() as tool:
        tool.values.write_text(json.dumps([{"SourceFile": "*", **values}], ensure_ascii=False), encoding="utf-8")
        assignments = [*removals, f"-json={tool.values}"] if values else removals
        command = [*_AS_STORED, "-overwrite_original", *options, *assignments, str(tool.photo)]
        tool.photo.write_bytes(content)
        answer = tool.run(command)
        if _MINOR_XMP_FAULT.search(answer.complaints):
            tool.photo.write_bytes(content)
            answer = tool.run(["-ignoreMinorErrors", *command])
        if re.search(r"^Error", answer.complaints, re.MULTILINE):
            raise _complaint(answer, tool)
        return tool.photo.read_bytes()
