"""The `newscap` command. Each command imports what it needs, so that `--help` is quick."""

import io
import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import NewscapError
from . import caption, compare, export, options, outside_inputs, project, rate, serve, write_back

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(project.init)
app.command()(export.export)
app.command()(caption.caption)
app.command()(write_back.restore)
app.command()(serve.serve)
app.command()(compare.compare)
app.command()(outside_inputs.inputs)
app.add_typer(rate.app, name="rate")


@app.callback()
def about() -> None:
    """Captions for news photos. Training and evaluation run through `dvc repro`."""


@app.command()
def check(
    path: Annotated[Path, typer.Argument(help="A corpus's folder, or its manifest.", exists=True)],
    format_name: Annotated[
        str,
        typer.Option(
            "--format",
            help="Such as jsonl or csv. By default it is told from the files.",
        ),
    ] = "auto",
    columns: options.Columns = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the audit as JSON.")] = False,
) -> None:
    """Read a corpus, with no network and no training, and say what it holds."""
    from ..reading.corpus.audit import audit_lines, check_corpus
    from ..reading.corpus.settings import CorpusSettings, naming_flags

    with naming_flags():
        summary, drops = check_corpus(CorpusSettings.at(path, columns or [], format_name))
    if as_json:
        print(json.dumps(summary, indent=2))
    else:
        print("\n".join([f"{summary['manifest']}, read as {summary['format']}", *audit_lines(summary), *drops.lines()]))


@app.command()
def score(
    file: Annotated[
        Path,
        typer.Argument(
            help="JSON Lines or CSV with `caption` and `reference`, or COCO results.", exists=True, dir_okay=False
        ),
    ],
    annotations: Annotated[Path | None, typer.Option(help="COCO annotations.", exists=True, dir_okay=False)] = None,
    against: Annotated[
        Path | None,
        typer.Option(
            help="Another system's file, for the paired test. It may supply the references.",
            exists=True,
            dir_okay=False,
        ),
    ] = None,
    protocol: Annotated[str, typer.Option(help="uncased, cased, icecap or coco.")] = "uncased",
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
) -> None:
    """Score anyone's captions, with intervals."""
    from ..results.terminal import format_scores
    from ..scoring.outputs import read_outputs, read_pair
    from ..scoring.standalone import score_outputs

    outputs, others = read_pair(file, against, annotations) if against else (read_outputs(file, annotations), None)
    result = {**score_outputs(outputs, protocol.lower(), others), "file": str(file)}
    print(json.dumps(result, indent=2) if as_json else format_scores(result))


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a pipe on Windows could not take "Wałęsa"
    try:
        app(prog_name="newscap")
    except (NewscapError, OSError) as error:
        sys.exit(f"Error: {error}")
