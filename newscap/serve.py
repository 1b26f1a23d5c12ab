"""`newscap serve`."""

from pathlib import Path
from typing import Annotated

import typer

from newscap.caption import Device, Settings, load_captioner
from pipeline.core.errors import NewscapError


def serve(
    models: Annotated[list[Path], typer.Option("--model", help="A trained model's folder; repeat it to compare.")],
    host: Annotated[str, typer.Option(help="The page has no login: another address opens it to others.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 7860,
    settings: Settings = None,
    device: Device = "auto",
) -> None:
    """Caption photos on a web page, and over HTTP."""
    import importlib.util

    if not importlib.util.find_spec("gradio"):
        raise NewscapError('`serve` needs the `web` extra: run `pip install "gradio>=6.30,<7"`')
    names = [model.resolve().name for model in models]
    labels = names if len(set(names)) == len(names) else list(map(str, models))
    captioners = {label: load_captioner(model, settings, device) for label, model in zip(labels, models, strict=True)}

    from newscap.web.server import run

    run(captioners, host, port)
