"""`newscap init`."""

import getpass
import shutil
import subprocess
from pathlib import Path
from typing import Annotated

import typer

from ..core.code import ENGINE
from ..core.errors import NewscapError

# A wheel carries a project's other files inside the package; a clone or a project has them beside it.
_FILES = ENGINE / "project_files" if (ENGINE / "project_files").is_dir() else ENGINE.resolve().parent
_FOLDERS = ("stages", "presets", "docs")
_COPIED = ("dvc.yaml", ".gitignore", ".gitattributes", ".dvcignore", ".dvc/config", ".dvc/.gitignore")


def _git(folder: Path, *arguments: str) -> "subprocess.CompletedProcess[str]":
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True, check=False)


def _copy_files(folder: Path, preset: Path) -> None:
    skipped = shutil.ignore_patterns("__pycache__", "project_files")
    shutil.copytree(ENGINE, folder / "pipeline", ignore=skipped, copy_function=shutil.copyfile)
    for name in _FOLDERS:
        shutil.copytree(_FILES / name, folder / name, ignore=skipped, copy_function=shutil.copyfile)
    (folder / ".dvc").mkdir()
    for name in _COPIED:
        shutil.copyfile(_FILES / name, folder / name)
    shutil.copyfile(preset, folder / "params.yaml")
    shutil.copyfile(Path(__file__).with_name("project_readme.md"), folder / "README.md")


def _start_git(folder: Path) -> None:
    """`dvc exp run` needs a first commit, and a name to commit under."""
    _git(folder, "init", "--quiet")
    for key, value in (("user.name", getpass.getuser()), ("user.email", f"{getpass.getuser()}@localhost")):
        if not _git(folder, "config", key).stdout.strip():
            _git(folder, "config", key, value)
            print(f"git has no {key}, so this project's is {value}.")
    for command in (["add", "--all"], ["commit", "--quiet", "--message", "Start a newscap project"]):
        if (done := _git(folder, *command)).returncode:
            reason = done.stderr.strip().partition("\n")[0]
            raise NewscapError(f"the files are in {folder}, but git failed ({reason}): commit them yourself")


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    preset: Annotated[
        str, typer.Option(help="demo, finetune, vision, small, yang2020, icecap2020 or icecap2020_breakingnews.")
    ] = "demo",
) -> None:
    """Make a project that is ready for `dvc repro`."""
    presets = {path.stem: path for path in sorted((_FILES / "presets").glob("*.yaml"))}
    if (name := preset.lower().removesuffix(".yaml")) not in presets:
        raise NewscapError(f"there is no preset {preset}; choose from {', '.join(presets)}")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise NewscapError(f"{folder} is not an empty folder: name a new one")
    if not shutil.which("git"):
        raise NewscapError("a project needs git, which is not on PATH: install it")
    folder.mkdir(parents=True, exist_ok=True)
    _copy_files(folder, presets[name])
    _start_git(folder)
    if name != "demo":
        (folder / "corpus").mkdir()
    first = "" if name == "demo" else f"put your corpus in {folder / 'corpus'}, then "
    print(f"Made a project with the preset {name}. Next, {first}run `dvc repro` in {folder}.")
