"""A project's files as newscap gave them, before any edit: those of this version, and those that it started from."""

import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path

from ... import __version__
from ...core.code import ENGINE
from ...core.errors import NewscapError, first_line
from .repository import blob_id, stored_blob

Files = dict[str, bytes]  # by their paths within a project

# A wheel carries a project's other files inside the package; a clone or a project has them beside it.
SOURCE = ENGINE / "project_files" if (ENGINE / "project_files").is_dir() else ENGINE.resolve().parent
# The next upgrade merges against this copy, so it needs nothing of the project's history.
RECORD = ".newscap/originals.zip"
_RECORD_VERSION = 1
_FOLDERS = ("stages", "presets", "docs")
_SINGLE = ("dvc.yaml", "CHANGELOG.md", ".gitignore", ".gitattributes", ".dvcignore", ".dvc/config", ".dvc/.gitignore")
_NOT_COPIED = {"__pycache__", "project_files", "own_files.json"}
# 0.1 and 0.2 kept no such copy. This holds the start of each of their files' git ids, by which to find it in history.
_RELEASED = Path(__file__).with_name("released_files.json")


@dataclass(frozen=True)
class Originals:
    version: str
    files: dict[str, bytes | None]  # None for an edited file whose first state is no longer in git


def _in_folder(folder: Path, name: str) -> Files:
    found = (path.relative_to(folder) for path in folder.rglob("[!.]*") if path.is_file())
    return {
        f"{name}/{path.as_posix()}": (folder / path).read_bytes() for path in found if not _NOT_COPIED & {*path.parts}
    }


def installed_files() -> Files:
    """All that a new project gets, but its params.yaml."""
    files = _in_folder(ENGINE, "pipeline")
    for name in _FOLDERS:
        files |= _in_folder(SOURCE / name, name)
    files |= {name: (SOURCE / name).read_bytes() for name in _SINGLE if (SOURCE / name).exists()}
    return files | {"README.md": files["pipeline/cli/project_readme.md"]}


def record(files: Files) -> bytes:
    """The content of RECORD. It holds no time, so the same files give the same bytes."""
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.comment = json.dumps({"version": _RECORD_VERSION, "newscap": __version__}).encode()
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED)
    return content.getvalue()


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdigit()]


def _recorded(path: Path) -> Originals:
    try:
        with zipfile.ZipFile(path) as archive:
            about = json.loads(archive.comment)
            files: dict[str, bytes | None] = {name: archive.read(name) for name in archive.namelist()}
    except (zipfile.BadZipFile, ValueError) as error:
        raise NewscapError(f"{path} is damaged ({first_line(error)}): get it back from git's history") from None
    if about["version"] > _RECORD_VERSION or _numbers(about["newscap"]) > _numbers(__version__):
        raise NewscapError(f"this project is of newscap {about['newscap']}, and {__version__} is installed: upgrade it")
    return Originals(about["newscap"], files)


def _from_history(project: Path) -> Originals:
    """No commit is trusted to be unedited, as the first one may have been amended, squashed or cut off."""
    releases: dict[str, dict[str, str]] = json.loads(_RELEASED.read_bytes())
    present = {name for ids in releases.values() for name in ids if (project / name).is_file()}
    contents = {name: (project / name).read_bytes() for name in present}

    def unedited(version: str) -> set[str]:
        ids = releases[version]
        return {name for name in present & ids.keys() if blob_id(contents[name]).startswith(ids[name])}

    version = max(releases, key=lambda each: len(unedited(each)))
    same = unedited(version)
    if len(same) < len(releases[version]) / 4:
        raise NewscapError(f"cannot tell which release made this project: it has no {RECORD}, and is not of 0.1 or 0.2")
    ids = releases[version]
    return Originals(
        version, {name: contents[name] if name in same else stored_blob(project, ids[name]) for name in ids}
    )


def originals_of(project: Path) -> Originals:
    return _recorded(project / RECORD) if (project / RECORD).exists() else _from_history(project)
