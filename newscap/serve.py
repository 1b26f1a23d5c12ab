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
    style: Annotated[str, typer.Option(help="The default style: plain, wire, or a template.")] = "plain",
    save: Annotated[Path | None, typer.Option(help="A folder that keeps approved captions, as a corpus.")] = None,
) -> None:
    """Caption photos on a web page, and over HTTP."""
    import importlib.util

    if not all(map(importlib.util.find_spec, ["fastapi", "uvicorn", "python_multipart"])):
        raise NewscapError("`serve` needs the `web` extra: run `pip install fastapi uvicorn python-multipart`")

    from pipeline.corpus.corrections import Corrections
    from pipeline.wording.style import Style

    # These two fail at once, and not after the models have loaded.
    Style.parse(style)
    corrections = Corrections(save) if save else None
    names = [model.resolve().name for model in models]
    labels = names if len(set(names)) == len(names) else list(map(str, models))
    captioners = {label: load_captioner(model, settings, device) for label, model in zip(labels, models, strict=True)}

    from newscap.web.desk import Desk
    from newscap.web.server import run

    run(Desk(captioners, style, corrections), host, port)
