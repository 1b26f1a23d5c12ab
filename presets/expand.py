"""`python -m presets.expand` writes each preset as a whole params.yaml, from the short file in differences/.

DVC needs the whole file: it reads params.yaml before any code runs, and `-S` changes only what is written out.
A short file, or one of its entries, says `like: NAME` and then only the keys that differ from that file or entry.
"""

import io
from copy import deepcopy
from itertools import takewhile
from pathlib import Path
from typing import Any

from ruamel.yaml.comments import CommentedMap

from pipeline.cli.upgrading.params_text import faithful_yaml

PRESETS = Path(__file__).parent
DIFFERENCES = PRESETS / "differences"
COMMON = "common"  # what the presets share; it is no preset itself


def _changed(start: CommentedMap, changes: Any) -> CommentedMap:
    result = deepcopy(start)
    place = len(result)  # a new key follows the one that stands before it in the short file
    for key, value in changes.items():
        if key == "like":
            continue
        if key not in result:
            result.insert(place, key, None)
        place = list(result).index(key) + 1
        if isinstance(value, CommentedMap) and "like" in value:
            result[key] = _changed(result[value["like"]], value)
        elif isinstance(value, CommentedMap) and result.get(key):
            result[key] = _changed(result[key], value)
        elif isinstance(value, CommentedMap) and not value.fa.flow_style():
            result[key] = _changed(CommentedMap(), value)
        else:
            result[key] = deepcopy(value)
    return result


def _values(name: str) -> CommentedMap:
    lines = (DIFFERENCES / f"{name}.yaml").read_text(encoding="utf-8").splitlines()
    changes = faithful_yaml().load("\n".join(line for line in lines if line and not line.lstrip().startswith("#")))
    return _changed(_values(changes["like"]) if "like" in changes else CommentedMap(), changes)


def whole_file(name: str) -> str:
    """The short file's opening comment, and then every section."""
    lines = (DIFFERENCES / f"{name}.yaml").read_text(encoding="utf-8").splitlines()
    opening = [
        *takewhile(lambda line: line.startswith("#"), lines),
        "# docs/research/change-settings.md explains every key. They are written out so that `-S` can change them.",
        f"# The preset is made from presets/differences/{name}.yaml, which holds only what is its own.",
    ]
    parts = ["\n".join(opening) + "\n"]
    for key, value in _values(name).items():
        faithful_yaml().dump({key: value}, section := io.StringIO())
        parts.append(section.getvalue())
    return "\n".join(parts)


def names() -> list[str]:
    return sorted(path.stem for path in DIFFERENCES.glob("*.yaml") if path.stem != COMMON)


if __name__ == "__main__":
    for preset in names():
        (PRESETS / f"{preset}.yaml").write_text(whole_file(preset), encoding="utf-8", newline="\n")
