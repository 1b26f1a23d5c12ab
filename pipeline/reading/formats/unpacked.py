"""Finding the photos of a published corpus, wherever its archives were unpacked."""

import os
import re
from pathlib import Path


def fullest_folder(root: Path, name: re.Pattern[str]) -> Path | None:
    """The folder at or below `root` that holds the most files so named."""
    counts: dict[str, int] = {}
    for folder, subfolders, files in os.walk(root, followlinks=True):
        depth = len(Path(folder).relative_to(root).parts)
        subfolders[:] = sorted(child for child in subfolders if not child.startswith(".") and depth < 3)
        counts[folder] = sum(bool(name.fullmatch(file)) for file in files)
    fullest = max(counts, key=counts.__getitem__)
    return Path(fullest) if counts[fullest] else None
