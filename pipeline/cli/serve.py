"""`newscap serve`."""

import importlib.util
from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import NewscapError
from .options import READY, Device, Endpoint, Language, Rosters, Settings, StyleName, load_captioner


def _labels(models: list[str | None]) -> list[str]:
    """The names that the page and the route know the models by. None is the ready captioner."""
    given = [model or READY for model in models]
    short = [Path(model).resolve().name if Path(model).is_dir() else model for model in given]
    return short if len(set(short)) == len(short) else given


def serve(
    models: Annotated[
        list[str] | None,
        typer.Option("--model", help="As for `caption`, or `ready`, which is the default. Repeat it to compare."),
    ] = None,
    endpoint: Endpoint = None,
    style: StyleName = None,
    language: Language = None,
    rosters: Rosters = None,
    save: Annotated[Path | None, typer.Option(help="A folder that keeps approved captions, as a corpus.")] = None,
    host: Annotated[str, typer.Option(help="The page has no login: another address opens it to others.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 7860,
    settings: Settings = None,
    device: Device = "auto",
) -> None:
    """Caption photos on a web page, and over HTTP."""
    if not all(map(importlib.util.find_spec, ["fastapi", "uvicorn", "python_multipart"])):
        raise NewscapError("`serve` needs the `web` extra: run `pip install fastapi uvicorn python-multipart`")

    from ..desk.corrections import Corrections
    from .choices import choose

    # These two fail at once, and not after the models have loaded.
    named: list[str | None] = [*models] if models else [None]
    choices = [choose(model=name, endpoint=endpoint, style=style, language=language, rosters=rosters) for name in named]
    corrections = Corrections(save) if save else None
    captioners = {
        label: load_captioner(choice.model, settings, device, choice.endpoint)
        for label, choice in zip(_labels([choice.model for choice in choices]), choices, strict=True)
    }

    from ..desk.web.server import run
    from ..desk.web.workroom import Desk

    first = choices[0]
    run(
        Desk(captioners, first.style, first.language, first.roster, first.credit, first.examples, corrections),
        host,
        port,
    )
