"""`newscap init` and `newscap upgrade`."""

import getpass
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .. import __version__
from ..core.errors import NewscapError
from .upgrading.originals import RECORD, SOURCE, Files, installed_files, originals_of, record
from .upgrading.repository import git, listed, run_git

if TYPE_CHECKING:
    from .upgrading.changes import Upgrade

_PRESETS = sorted(path.stem for path in (SOURCE / "presets").glob("*.yaml"))


def _write(folder: Path, files: Files) -> None:
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


def _start_git(folder: Path) -> None:
    """`dvc exp run` needs a first commit, and a name to commit under."""
    git(folder, "init", "--quiet")
    for key, value in (("user.name", getpass.getuser()), ("user.email", f"{getpass.getuser()}@localhost")):
        if not run_git(folder, "config", key).stdout.strip():
            git(folder, "config", key, value)
            print(f"git has no {key}, so this project's is {value}.")
    try:
        git(folder, "add", "--all")
        git(folder, "commit", "--quiet", "--message", "Start a newscap project")
    except NewscapError as error:
        raise NewscapError(f"the files are written, but {error}: commit them yourself") from None


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    preset: Annotated[str, typer.Option(help=f"One of {', '.join(_PRESETS)}.")] = "demo",
) -> None:
    """Make a project that is ready for `dvc repro`."""
    if (name := preset.lower().removesuffix(".yaml")) not in _PRESETS:
        raise NewscapError(f"there is no preset {preset}; choose from {', '.join(_PRESETS)}")
    if (folder / "dvc.yaml").exists() and (folder / "pipeline").is_dir():
        raise NewscapError(f"{folder} is a project already: `newscap upgrade` brings it to this version")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise NewscapError(f"{folder} is not an empty folder: name a new one")
    git(Path(), "--version")
    files = installed_files()
    _write(folder, files | {"params.yaml": files[f"presets/{name}.yaml"], RECORD: record(files)})
    _start_git(folder)
    if name != "demo":
        (folder / "corpus").mkdir()
    first = "" if name == "demo" else f"put your corpus in {folder / 'corpus'}, then "
    print(f"Made a project with the preset {name}. Next, {first}run `dvc repro` in {folder}.")


def _is_clone(folder: Path) -> bool:
    """Of newscap's own repository."""
    return (folder / "pyproject.toml").exists() and b'\nname = "newscap"\n' in (folder / "pyproject.toml").read_bytes()


def _check_committed(folder: Path, changes: "Upgrade") -> None:
    """Then git can undo the upgrade, and undoing it loses nothing."""
    tracked = set(listed(folder, "ls-files"))
    touched = [path for path in (*changes.written, *changes.removed) if os.path.lexists(folder / path)]
    unsaved = {*listed(folder, "diff", "--name-only", "--relative", "HEAD"), *(set(touched) - tracked)}
    if unsaved:
        shown = ", ".join(sorted(unsaved)[:8]) + (", ..." if len(unsaved) > 8 else "")
        raise NewscapError(f"commit your work first, with `git add` and `git commit`. Not committed: {shown}")


def _apply(folder: Path, changes: "Upgrade") -> None:
    links = [path for path in changes.written if (folder / path).is_symlink()]  # what they point at is not in git
    for path in (*changes.removed, *links):
        (folder / path).unlink()
    # Python would import a folder that is left empty, in place of the module of that name.
    for emptied in sorted({parent for path in changes.removed for parent in Path(path).parents[:-1]}, reverse=True):
        shutil.rmtree(folder / emptied / "__pycache__", ignore_errors=True)
        with suppress(OSError):
            (folder / emptied).rmdir()
    _write(folder, {path: changes.after[path] for path in changes.written})
    paths = b"".join(os.fsencode(path) + b"\0" for path in (*changes.written, *changes.removed))
    git(folder, "--literal-pathspecs", "add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul", given=paths)


def _say_list(title: str, lines: list[str]) -> None:
    if lines:
        print("\n  ".join([title, *lines]))


def upgrade(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="The project's folder.")] = Path(),
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would happen, and change nothing.")] = False,
) -> None:
    """Bring a project's code and settings to the installed version, and keep your own edits."""
    from .upgrading.changes import plan_upgrade, settings_upgrade
    from .upgrading.reruns import stages_to_rerun

    if not all((folder / name).exists() for name in ("dvc.yaml", "params.yaml", "pipeline")):
        raise NewscapError(f"{folder.resolve()} is not a project: run this where dvc.yaml and params.yaml are")
    if not _is_clone(folder):
        originals = originals_of(folder)
        changes = plan_upgrade(folder, originals, installed_files())
        opening = f"From newscap {originals.version} to {__version__}"
    elif (folder / "pipeline" / "core" / "migrations.py").exists():
        changes, opening = (
            settings_upgrade(folder),
            "A clone gets its code from `git pull`, so only params.yaml changes",
        )
    else:
        raise NewscapError("this is a clone of newscap: run `git pull`, and then this again for its params.yaml")
    if not changes.written and not changes.removed:
        print(f"This project is already at newscap {__version__}.")
        return
    if not dry_run:
        _check_committed(folder, changes)

    print(f"{opening}: {len(changes.written)} files to write, {len(changes.removed)} to remove.")
    _say_list("Kept:", changes.kept)
    _say_list("For you to settle:", changes.conflicts)
    _say_list("The next `dvc repro` reruns:", stages_to_rerun(changes.before, changes.after))
    if dry_run:
        print("Nothing was changed. Run it without --dry-run to upgrade.")
        return
    _apply(folder, changes)
    first = "Settle the files above, then commit" if changes.conflicts else "Read CHANGELOG.md, commit"
    print(f"Upgraded. {first}, and run `dvc repro`. To undo it instead: git restore --staged --worktree .")
    if changes.conflicts:
        raise typer.Exit(1)
