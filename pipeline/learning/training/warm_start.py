"""Starting a model's training from another model's weights."""

import re
from pathlib import Path
from typing import Any

import torch

from ...core.errors import NewscapError
from ...core.progress import say
from ...core.settings import Runtime
from ..family.folder import MODEL_FILE, read_description
from ..features.feature_sets import backbone_details

_ROW_PER_WORD = re.compile(r"(^|\.)(embedding(\.tokens)?|logits)\.(weight|bias)$")
# These change what the weights mean, and no tensor's shape.
_SAME_SETTINGS = ("variant", "heads", "norm")


def _backbones(settings: Any, folder: Path) -> list[tuple[Any, ...]]:
    found = [backbone_details(folder / name) for name in settings.features]
    return sorted((details["backbone"], details["sha256"] or details["revision"]) for details in found)


def _load_alike(model: Any, folder: Path, where: str) -> Any:
    saved = read_description(folder)["settings"]
    for key in ("family", *_SAME_SETTINGS):
        if (theirs := saved.get(key)) != (ours := getattr(model.settings, key, None)):
            raise NewscapError(f"{where}: that model has `{key}: {theirs}`, and this one {ours}")
    settings = model.Settings.parse(saved, str(folder / MODEL_FILE))
    if _backbones(settings, folder) != _backbones(model.settings, model.folder):
        raise NewscapError(f"{where}: that model saw other features; use the backbone named in {folder / 'features'}")
    source = type(model)(settings, folder)
    source.restore(Runtime(device="cpu"))
    return source


@torch.no_grad()
def warm_start(model: Any, name: str) -> None:
    """A word's rows go to the same word in the new vocabulary. New words keep their fresh rows."""
    folder, where = Path(model.settings.start_from), f"{name}.start_from"
    source = _load_alike(model, folder, where)
    theirs, ours = source.network.state_dict(), model.network.state_dict()
    old_rows, words = {word: row for row, word in enumerate(source.vocabulary)}, model.vocabulary
    for key in sorted({*theirs, *ours}):
        by_word = bool(words and _ROW_PER_WORD.search(key))
        compared = slice(1 if by_word else 0, None)  # the vocabularies may differ in length
        if key not in theirs or key not in ours or theirs[key].shape[compared] != ours[key].shape[compared]:
            raise NewscapError(f"{where}: the layer {key} differs; use the sizes in {folder / MODEL_FILE}")
        if by_word:
            known = len(theirs[key])
            rows = [row for row, word in enumerate(words[: len(ours[key])]) if old_rows.get(word, known) < known]
            ours[key][rows] = theirs[key][[old_rows[words[row]] for row in rows]]
        else:
            ours[key].copy_(theirs[key])
    known_words = sum(word in old_rows for word in words)
    shared = f", which knows {known_words:,} of its {len(words):,} words" if words else ""
    say(f"{name} starts from {folder}{shared}.")
