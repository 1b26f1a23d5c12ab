"""`newscap score`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer


def _file_option(meaning: str) -> Any:
    return typer.Option(help=meaning, exists=True, dir_okay=False)


def score(
    file: Annotated[
        Path,
        typer.Argument(
            help="JSON Lines or CSV with `caption` and `reference`, or COCO results.", exists=True, dir_okay=False
        ),
    ],
    annotations: Annotated[Path | None, _file_option("COCO annotations.")] = None,
    against: Annotated[
        Path | None, _file_option("Another system's file, for the paired test. It may supply the references.")
    ] = None,
    protocol: Annotated[str, typer.Option(help="uncased, cased, icecap, coco or tell.")] = "uncased",
    training: Annotated[
        Path | None, _file_option("For tell's rare proper nouns: the training captions, each as a `caption`.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
) -> None:
    """Score anyone's captions, with intervals."""
    from ..results.terminal import format_scores
    from ..scoring.outputs import read_outputs, read_pair
    from ..scoring.standalone import score_outputs

    outputs, others = read_pair(file, against, annotations) if against else (read_outputs(file, annotations), None)
    trained_on = read_outputs(training, needs_references=False) if training else None
    result = {**score_outputs(outputs, protocol.lower(), others, trained_on), "file": str(file)}
    print(json.dumps(result, indent=2) if as_json else format_scores(result))
