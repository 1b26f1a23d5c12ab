"""`newscap serve`."""

import importlib.util
from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import NewscapError
from .caption import Device, Endpoint, Settings, load_captioner, read_style

READY = "ready"


def _labelled(models: list[str], endpoint: str | None) -> dict[str, str | None]:
    """Each model under the name that the page and the route know it by. None is the ready captioner."""
    if not models:
        return {READY: None}
    if endpoint:
        return {model: model for model in models}
    names = [Path(model).resolve().name if Path(model).is_dir() else model for model in models]
    labels = names if len(set(names)) == len(names) else models
    chosen = [None if model == READY and not Path(model).is_dir() else model for model in models]
    return dict(zip(labels, chosen, strict=True))


def serve(
    models: Annotated[
        list[str] | None,
        typer.Option("--model", help="As for `caption`, or `ready`, which is the default. Repeat it to compare."),
    ] = None,
    endpoint: Endpoint = None,
    style: Annotated[str, typer.Option(help="The style to start with: plain, wire, a template or its file.")] = "plain",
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
    from ..language.style import STYLES

    # These two fail at once, and not after the models have loaded.
    style = style.lower() if style.lower() in STYLES else read_style(style)
    corrections = Corrections(save) if save else None
    captioners = {
        label: load_captioner(model, settings, device, endpoint)
        for label, model in _labelled(models or [], endpoint).items()
    }

    from ..desk.web.server import run
    from ..desk.web.workroom import Desk

    run(Desk(captioners, style, corrections), host, port)
