"""Working out all that an upgrade would change in a project, before anything is written."""

from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from .import_lines import ImportMover
from .merging import merge
from .moves import Moves
from .originals import RECORD, Files, Originals, record
from .params_text import migrated_params
from .repository import listed

YOURS = ".yours"  # ends the name of a file whose edits could not be carried over


@dataclass
class Upgrade:
    before: Files  # the project's files that the upgrade looks at
    after: Files
    kept: list[str] = field(default_factory=list)  # a line for each piece of the user's work that was carried over
    conflicts: list[str] = field(default_factory=list)  # a line for each that the user must see to

    @property
    def written(self) -> list[str]:
        return sorted(path for path, content in self.after.items() if self.before.get(path) != content)

    @property
    def removed(self) -> list[str]:
        return sorted(self.before.keys() - self.after.keys())

    def set_aside(self, path: str, reason: str) -> None:
        aside = path + YOURS
        while aside in self.after:  # from an earlier upgrade
            aside += YOURS
        self.after[aside] = self.before[path]
        self.conflicts.append(f"{path}: {reason}. Your version is kept as {aside}.")


def _is_settings(path: str) -> bool:
    return path == "params.yaml" or (PurePosixPath(path).parent.name == "presets" and path.endswith(".yaml"))


def _read(project: Path, released: list[str]) -> Files:
    """The released files, and the user's own code and settings. A file that git ignores is not taken for their code."""
    known = listed(project, "ls-files", "--cached", "--others", "--exclude-standard", "--exclude=site-packages")
    own = [
        path for path in known if path.endswith((".py", YOURS)) or _is_settings(path) or path.startswith("pipeline/")
    ]
    paths = {*released, *own, "params.yaml", RECORD}
    return {path: (project / path).read_bytes() for path in paths if (project / path).is_file()}


def _carry_edits(path: str, original: bytes | None, moves: Moves, upgrade: Upgrade) -> str | None:
    """Returns the file that the edits went into."""
    if original is None:
        upgrade.set_aside(path, "git no longer has it as it was released (in a shallow clone: `git fetch --unshallow`)")
        return None
    heirs = [heir for heir in moves.heirs(path) if heir in upgrade.after]
    merges = {heir: merge(path, original, upgrade.before[path], upgrade.after[heir]) for heir in heirs}
    # A file that was split takes the edit in whichever part it fits.
    successor = moves.successor(path)
    clean = (heir for heir, merged in merges.items() if merged and not merged[1])
    target = next(clean, successor) if successor else None
    if not target or not (merged := merges.get(target)):
        upgrade.set_aside(path, "your edits have no place in the new version")
        return None
    upgrade.after[target], conflicts = merged
    origin = f" (it was {path})" if target != path else ""
    if conflicts:
        upgrade.conflicts.append(f"{target}{origin}: both you and the new version changed the lines marked <<<<<<<.")
    else:
        upgrade.kept.append(f"your edits to {target}{origin}")
    return target


def _migrate_settings(paths: list[str], upgrade: Upgrade) -> None:
    for path in filter(_is_settings, paths):
        upgrade.after[path] = migrated_params(path, upgrade.before[path])
        if upgrade.after[path] != upgrade.before[path]:
            upgrade.kept.append(f"your values and comments in {path}, with its keys brought up to date")


def settings_upgrade(project: Path) -> Upgrade:
    """For a clone of newscap itself, whose code comes from `git pull`."""
    before = {"params.yaml": (project / "params.yaml").read_bytes()}
    _migrate_settings(list(before), upgrade := Upgrade(before, dict(before)))
    return upgrade


def plan_upgrade(project: Path, originals: Originals, new: Files) -> Upgrade:
    before = _read(project, [*originals.files, *new])
    own = sorted(before.keys() - originals.files.keys() - {RECORD})
    upgrade = Upgrade(before, {path: before[path] for path in own} | new | {RECORD: record(new)})
    moves = Moves({path: content or before.get(path, b"") for path, content in originals.files.items()}, new)

    for path in own:
        if path in new and before[path] != new[path] and path.startswith(("pipeline/", "stages/")):
            upgrade.set_aside(path, "the new version has a file of this name")
        else:
            upgrade.after[path] = before[path]
    with_users_code = [path for path in own if upgrade.after[path] == before[path]]
    for path, original in originals.files.items():
        if path not in before and path in new and not path.startswith(("pipeline/", "stages/")):
            del upgrade.after[path]  # the user deleted it, and no code needs it
        elif path == "README.md" and before[path] != original:
            upgrade.after[path] = before[path]  # it now describes the user's project
        elif path in before and before[path] != original and before[path] != new.get(path):
            with_users_code += filter(None, [_carry_edits(path, original, moves, upgrade)])

    mover = ImportMover(moves, dict(upgrade.after))
    for path in (path for path in dict.fromkeys(with_users_code) if path.endswith(".py")):
        content, lost = mover.moved(path, upgrade.after[path])
        if path in own and content != before[path]:
            upgrade.kept.append(f"your {path}, with its imports moved")
        if lost:
            upgrade.conflicts.append(f"{path}: it imports {', '.join(lost)}, which the new version does not have.")
        upgrade.after[path] = content
    _migrate_settings(own, upgrade)
    return upgrade
