"""`newscap inputs`."""

from pathlib import Path
from typing import Annotated

import typer


def inputs(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.", file_okay=False)],
    splits: Annotated[
        list[str] | None, typer.Option("--split", help="train, val or test; repeat it for several. Default: test.")
    ] = None,
) -> None:
    """Write a split's photos and articles, without references, for an outside system to caption."""
    from ..scoring.outside import INPUTS_FILE, write_inputs

    count = write_inputs(Path("data"), [split.lower() for split in splits or ["test"]], folder)
    print(
        f"Wrote {count:,} photos, listed in {folder / INPUTS_FILE}. Save your system's `photo_id` and `caption` for "
        "each as CSV or JSON Lines, and add to params.yaml:\n\noutside:\n  my_system: {file: captions.csv}"
    )
