"""The options that several commands share, and what they name."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..core.errors import NewscapError

if TYPE_CHECKING:
    from ..desk.captioner import Captioner

READY = "ready"  # the name of the default model

Model = Annotated[
    str | None,
    typer.Option(
        help="An exported system's folder, a model's folder, hf:OWNER/NAME, or a model of --endpoint. "
        "By default, the ready captioner, whose models are downloaded once."
    ),
]
StyleName = Annotated[
    str | None,
    typer.Option("--style", help="plain (the default), wire, british, a template such as '{scene}.', or its file."),
]
Language = Annotated[
    str | None, typer.Option(help="The captions' language, for a large model. By default, that of the story.")
]
Rosters = Annotated[
    list[str] | None,
    typer.Option(
        "--roster", metavar="FILE", help="A sheet or Photo Mechanic's code replacements, to turn h23 into a name."
    ),
]
Headline = Annotated[str | None, typer.Option(help="By default, the article's first line if it is one.")]
People = Annotated[
    list[str] | None,
    typer.Option("--person", help="Someone who is shown, or their roster's code. Repeat it, from left to right."),
]
Place = Annotated[str | None, typer.Option(help="Where the photo was taken.")]
Date = Annotated[str | None, typer.Option(help="When it was taken.")]
Credit = Annotated[str | None, typer.Option(help="The photographer or the agency.")]
Note = Annotated[
    str | None,
    typer.Option(help="The photographer's rough words on what is happening. An empty fact keeps the file's own out."),
]
OwnSites = Annotated[
    list[str] | None,
    typer.Option("--own-site", metavar="HOST", help="Your own site, to be fetched though it opts out of AI use."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print a JSON line for each photo.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="A decoding setting, as in a system's entry: beam=3."),
]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="NAME=TITLE", help="A csv column with another title, as in body=Story."),
]
Endpoint = Annotated[
    str | None,
    typer.Option(metavar="URL", help="An OpenAI-compatible server to send photos and story to. Key: NEWSCAP_API_KEY."),
]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or mps.")]


def read_settings(settings: list[str] | None) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, equals, value in (setting.partition("=") for setting in settings or []):
        if not equals:
            raise NewscapError(f"--set {key}: write KEY=VALUE, as in --set beam=3")
        values[key] = value if key == "describer" else value.lower()
        with suppress(ValueError):
            values[key] = json.loads(value.lower())
    return values


def import_spacy_without_torch() -> None:
    """spaCy imports torch wherever it is installed, which takes seconds, though the models used here do not need it."""
    if "torch" not in sys.modules:
        sys.modules["torch"] = None  # type: ignore[assignment]  # it makes the import fail
        try:
            import spacy  # noqa: F401
        finally:
            del sys.modules["torch"]


def load_captioner(
    model: str | Path | None, settings: list[str] | None, device: str, endpoint: str | None = None
) -> "Captioner":
    from ..desk.captioner import Captioner

    if endpoint:
        import_spacy_without_torch()
    return Captioner.load(model, settings=read_settings(settings), device=device.lower(), endpoint=endpoint)


def read_style(style: str, folder: Path = Path()) -> str:
    """A style's name or a template, which may be in a file. It is checked before the model's seconds of loading."""
    from ..language.style import STYLES, Style

    if style.strip().lower() in STYLES:
        return style.strip().lower()
    file = folder / os.path.expanduser(style)  # noqa: PTH111 (Path raises on an unknown ~user)
    if "{" not in style and os.path.isfile(file):  # noqa: PTH113 (Path raises on a long text)
        try:
            style = file.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise NewscapError(f"{file}: save the template as UTF-8 text") from None
        if not style.strip():
            raise NewscapError(f"{file} is empty: write a template in it, such as {{scene}}[ {{where}}].")
    Style.read(style)
    return style.strip()
