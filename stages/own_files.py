"""Watch the user's own files that the settings name, such as weights, word vectors or a model to start from.

They cannot be deps in dvc.yaml, as the same settings may name no file at all. A stage that always runs could watch
them, but then no project would ever be up to date. So `validate` switches that stage on only where it is needed.
"""

import os
from contextlib import suppress
from pathlib import Path

from pipeline.core.files import remove, write_json, write_text
from pipeline.core.tables import Row
from stages.common import Params, run
from stages.fingerprints import content_digest, entries, is_own_file, named_paths, stages_with_fingerprints
from stages.folders import DATA, project_root

# Both lie in a folder that `validate` depends on. Git keeps the switch, and ignores the digests.
SWITCH, DIGESTS = Path("stages", "own_files.yaml"), Path("stages", "own_files.json")
_SWITCH_TEXT = "# dvc.yaml reads this file, and own_files.py writes it.\nown_file_checks: [{}]\n"


def _watched_by_dvc(params: Row) -> list[str]:
    outside = [entry.get("file") for entry in entries(params, "outside").values() if isinstance(entry, dict)]
    paths = [entries(params, "corpus").get("path"), *outside]
    return [path for path in paths if isinstance(path, str) and not Path(path).is_relative_to(DATA / "demo")]


def _link_into_experiment(text: str) -> None:
    """A queued experiment runs in a copy of what git tracks, which lacks the corpus and the weights."""
    link, original = Path(os.path.normpath(Path.cwd() / text)), project_root().resolve() / text
    if link.is_relative_to(project_root().resolve() / ".dvc" / "tmp") and os.path.exists(original):  # noqa: PTH110
        link.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            link.symlink_to(original.resolve(), target_is_directory=original.is_dir())


def watch(params: Row) -> None:
    named = {text for stage in stages_with_fingerprints(params) for text in named_paths(params, *stage)}
    for text in sorted([*named, *_watched_by_dvc(params)]):
        _link_into_experiment(text)
    digests = {text: content_digest(Path(text)) for text in sorted(filter(is_own_file, named))}
    write_text(SWITCH, _SWITCH_TEXT.format("check" if digests else ""))
    # An experiment's copy lacks this file too. So `validate` always runs there, and makes the links.
    if listed := dict.fromkeys(_watched_by_dvc(params)) | digests:
        write_json(DIGESTS, listed)
    else:
        remove(DIGESTS)


def main(params: Params) -> None:
    watch(params.values)
    DIGESTS.touch()  # DVC expects it, even when the last such setting has just been removed


if __name__ == "__main__":
    run(main)
