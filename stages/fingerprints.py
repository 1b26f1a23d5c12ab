"""A stage's fingerprint: digests of what its code does, and of the user's own files that its settings name.

dvc.yaml makes each costly stage depend on its fingerprint, so it reruns when one of those changes and only then.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pipeline.core.code import stage_digest
from pipeline.core.errors import NewscapError
from pipeline.core.files import Format, digest, file_digest
from pipeline.core.parts import Parts
from pipeline.core.tables import Row
from stages.folders import FINGERPRINTS, resumable_state

FINGERPRINT = Format("fingerprint", 1)
_PROJECT_FOLDERS = ("data", "plans", "models", "results", "reports", "stages", "pipeline")
# These stages run once for each entry of a section.
ENTRIES_OF = {
    **{stage: stage for stage in ("demo", "features", "retrieve", "outside")},
    "train": "models",
    "evaluate": "systems",
}
# The sections, beside its entry, that may name a file that the stage reads. DVC itself watches the corpus.
SECTIONS_OF: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(["demo", "ingest", "crawl", "split", "preprocess", "features", "retrieve"], ()),
    **dict.fromkeys(["annotate", "casing", "train"], ("annotate",)),
    **dict.fromkeys(["evaluate", "outside"], ("annotate", "evaluate")),
    "bpe": ("bpe",),
    "vocab": ("annotate", "vocab"),
}


def entries(params: Row, section: str) -> Row:
    return params[section] if isinstance(params.get(section), dict) else {}


def stages_with_fingerprints(params: Row) -> list[tuple[str, str | None]]:
    """Each with the name of its entry, if it has one."""
    return [
        (stage, name)
        for stage in SECTIONS_OF
        for name in (entries(params, ENTRIES_OF[stage]) if stage in ENTRIES_OF else [None])
    ]


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)


def _entry_texts(params: Row, section: str, name: str) -> Iterator[str]:
    """Those of the entries that it uses too: a system's model may run on the weights that made its features."""
    entry = entries(params, section).get(name)
    if not isinstance(entry, dict) or section == "outside":
        return
    if section == "systems":
        yield from _entry_texts(params, "models", str(entry.get("model")))
    for text in _texts({key: value for key, value in entry.items() if key not in ("model", "family")}):
        used, _, used_name = text.partition("/")
        if (section, used) in (("models", "features"), ("models", "retrieve"), ("retrieve", "features")):
            yield from _entry_texts(params, used, used_name)
        yield text


def named_paths(params: Row, stage: str, name: str | None) -> set[str]:
    """Every setting of the stage that could be a path. So a user's own family needs to declare none."""
    texts = {text for section in SECTIONS_OF[stage] for text in _texts(params.get(section))}
    return texts | set(_entry_texts(params, ENTRIES_OF[stage], name) if name else ())


def is_own_file(text: str) -> bool:
    """A setting such as "." or "data" is punctuation or a word, and not one of the project's folders."""
    if not os.path.exists(text):  # noqa: PTH110 - Path's `exists` raises for a long text
        return False
    return text not in _PROJECT_FOLDERS and not Path.cwd().is_relative_to(Path(text).resolve())


def content_digest(path: Path) -> str:
    """Of a file or a folder. Gigabytes of weights are read again only once the file has been touched."""
    if path.is_dir():
        return digest({child.name: content_digest(child) for child in path.glob("[!.]*") if child.exists()})
    state = path.stat()
    key = (str(path.resolve()), state.st_ino, state.st_size, state.st_mtime_ns, state.st_ctime_ns)
    return str(Parts(resumable_state() / "digests").value(key, lambda: file_digest(path)))


def fingerprint(params: Row, stage: str, name: str | None = None) -> Row:
    own_files = sorted(filter(is_own_file, named_paths(params, stage, name)))
    return {"code": stage_digest(stage), "files": {text: content_digest(Path(text)) for text in own_files}}


def fingerprint_file(stage: str, name: str | None = None, folder: Path = FINGERPRINTS) -> Path:
    return folder / stage / f"{name}.json" if name else folder / f"{stage}.json"


def check_fingerprint(params: Row, stage: str, name: str | None = None) -> None:
    """DVC files a result under its fingerprint, so an outdated one would later bring back the wrong result."""
    if (file := fingerprint_file(stage, name)).exists():
        saved = FINGERPRINT.read(file)
        if any(saved[key] != value for key, value in fingerprint(params, stage, name).items()):
            raise NewscapError(f"the code or a file of {stage} has changed since `validate` ran: run `dvc repro` again")
