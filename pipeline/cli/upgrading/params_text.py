"""Migrating a params.yaml as text, so that its owner's values and comments stay."""

import difflib
import io
import re
from copy import deepcopy

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.representer import RoundTripRepresenter, SafeRepresenter

from ...core.errors import NewscapError
from ...core.migrations import migrate_params

_COMMENT = re.compile(r"(?:^|\s)(#.*)")


class _NullWrittenOut(RoundTripRepresenter):
    """By default, a null is written as nothing."""


_NullWrittenOut.add_representer(type(None), SafeRepresenter.represent_none)


def faithful_yaml() -> YAML:
    """It writes a file back as the presets are laid out."""
    yaml = YAML()
    yaml.width, yaml.preserve_quotes, yaml.Representer = 1000, True, _NullWrittenOut
    return yaml


def _with_lost_comments(old: list[str], new: list[str]) -> list[str]:
    """ruamel.yaml drops a removed key together with the comments beside and below it."""
    lines = []
    for _, start, end, new_start, new_end in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        for line in old[start:end]:
            if (comment := _COMMENT.search(line)) and not any(comment[1].strip() in kept for kept in new):
                lines.append(line[: len(line) - len(line.lstrip())] + comment[1])
        lines += new[new_start:new_end]
    return lines


def migrated_params(path: str, content: bytes) -> bytes:
    try:
        values = faithful_yaml().load(old := content.decode("utf-8-sig").replace("\r\n", "\n"))
    except (YAMLError, UnicodeDecodeError) as error:
        raise NewscapError(f"{path} is not valid YAML in UTF-8: {error}") from None
    if not isinstance(values, dict):
        return content
    before = deepcopy(values)
    migrate_params(values)
    if values == before:
        return content
    faithful_yaml().dump(values, text := io.StringIO())
    return "\n".join(_with_lost_comments(old.split("\n"), text.getvalue().split("\n"))).encode()
