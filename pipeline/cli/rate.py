"""`newscap rate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(
    no_args_is_help=True, help="Human evaluation: export a blind rating kit, and summarise what comes back."
)


@app.command()
def export(
    folder: Annotated[Path, typer.Argument(help="A new folder for the kit and its key.", file_okay=False)],
    systems: Annotated[list[str] | None, typer.Option("--system", help="One to rate; repeat it. Default: all.")] = None,
    photos: Annotated[int, typer.Option(min=1, max=5000, help="How many test photos to draw.")] = 136,
    seed: Annotated[int, typer.Option(help="For the draw and the order.")] = 1,
) -> None:
    """Write a page and a sheet for rating this project's test captions, with the systems' names kept apart."""
    from ..results.rating_kit import export_sheets

    count = export_sheets(Path("data"), Path("results"), folder, systems or [], photos, seed)
    print(
        f"{count:,} captions to rate. Send each rater {folder / 'for-raters' / 'photos.html'}, "
        f"and keep {folder / 'key.json'} to yourself."
    )


@app.command()
def summary(
    folder: Annotated[Path, typer.Argument(help="The export's folder.", exists=True, file_okay=False)],
    sheets: Annotated[
        list[Path], typer.Argument(help="The file that each rater sent back.", exists=True, dir_okay=False)
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print the summary as JSON.")] = False,
) -> None:
    """Each system's mean ratings with intervals, and how far the raters agree."""
    from ..results.rating import summarise_sheets
    from ..results.terminal import format_ratings

    result = summarise_sheets(folder, sheets)
    print(json.dumps(result, indent=2) if as_json else format_ratings(result))
