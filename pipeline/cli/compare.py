"""`newscap compare`."""

import json
from pathlib import Path
from typing import Annotated

import typer


def compare(
    revisions: Annotated[
        list[str], typer.Argument(metavar="REVISION...", help="DVC experiments, git revisions, or `workspace`.")
    ],
    against: Annotated[
        str | None, typer.Option(help="The system that the others are tested against. Default: the best on val.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The folder for the files.", file_okay=False)] = Path("reports"),
    as_json: Annotated[bool, typer.Option("--json", help="Print the comparison as JSON.")] = False,
) -> None:
    """Make one table of several runs, with means and a test over their seeds."""
    from ..core.progress import say, track
    from ..results.comparison import compare_revisions, format_comparison, write_comparison
    from ..results.revisions import read_revision

    names = list(dict.fromkeys(revisions))
    result = compare_revisions([read_revision(Path(), name) for name in track(names, "Reading", len(names))], against)
    write_comparison(result, out)
    print(json.dumps(result, indent=2) if as_json else format_comparison(result))
    say(f"Wrote {out / 'comparison.html'}, and the same as .md, .tex and .json.")
