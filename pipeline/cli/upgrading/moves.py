"""Where the lines of an earlier version's files are now. It is worked out from the text, so no list is kept up."""

from collections import Counter, defaultdict
from pathlib import PurePosixPath

from .originals import Files

_SHORTEST_LINE = 20  # shorter lines, such as `return None`, stand in any file
_LEAST_SHARE = 0.2  # of a file's lines that must be found in another for that one to be its successor


def _telling_lines(content: bytes) -> set[bytes]:
    lines = (line.strip() for line in content.splitlines())
    return {line for line in lines if len(line) >= _SHORTEST_LINE and not line.startswith((b"import ", b"from "))}


class Moves:
    def __init__(self, old: Files, new: Files) -> None:
        self.old, self.new = old, new
        self._holders: dict[bytes, list[str]] = defaultdict(list)
        for path in sorted(new):
            for line in _telling_lines(new[path]):
                self._holders[line].append(path)

    def shared_lines(self, old_path: str) -> Counter[str]:
        """How many of that file's lines each new file of its kind holds."""
        lines, suffix = sorted(_telling_lines(self.old[old_path])), PurePosixPath(old_path).suffix
        holders = (path for line in lines for path in self._holders.get(line, []))
        return Counter(path for path in holders if PurePosixPath(path).suffix == suffix)

    def successor(self, old_path: str) -> str | None:
        """The file that took its place, if there is one."""
        if old_path in self.new:
            return old_path
        shared = self.shared_lines(old_path)
        enough = _LEAST_SHARE * len(_telling_lines(self.old[old_path]))
        name = PurePosixPath(old_path).name
        alike = (path for path, count in shared.most_common() if count >= enough or PurePosixPath(path).name == name)
        return next(alike, None)

    def heirs(self, old_path: str) -> list[str]:
        """Its successor, and then the other files that it may have been split into."""
        parts = [path for path, count in self.shared_lines(old_path).most_common(4) if count > 2]
        return list(dict.fromkeys([successor, *parts])) if (successor := self.successor(old_path)) else parts
