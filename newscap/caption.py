"""`newscap caption`."""

import json
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pipeline.core.errors import NewscapError

if TYPE_CHECKING:
    from pipeline.captioning.captioner import Caption, Captioner
    from pipeline.captioning.sources import Entry

_BATCH = 16
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]")  # an article must not steer the terminal

Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="A decoding setting, as in a system's entry: beam=3."),
]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="NAME=TITLE", help="A csv column with another title, as in body=Story."),
]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or mps.")]


def load_captioner(model: Path, settings: list[str] | None, device: str) -> "Captioner":
    from pipeline.captioning.captioner import Captioner

    values: dict[str, Any] = {}
    for key, equals, value in (setting.partition("=") for setting in settings or []):
        if not equals:
            raise NewscapError(f"--set {key}: write KEY=VALUE, as in --set beam=3")
        values[key] = value.lower()
        with suppress(ValueError):
            values[key] = json.loads(value.lower())
    return Captioner.load(model, settings=values, device=device.lower())


def _is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def _is_photo(name: str) -> bool:
    from PIL import Image

    return Path(name).suffix.lower() in Image.registered_extensions()


def _print(text: str, aside: bool = False) -> None:
    print(_CONTROL.sub(" ", text), file=sys.stderr if aside else sys.stdout, flush=True)


@cache
def _warn_once(warning: str) -> None:
    _print(f"Warning: {warning}", aside=True)


def _show(result: "Caption", about: dict[str, str], as_json: bool) -> None:
    for warning in result.warnings:
        _warn_once(warning)
    if as_json:
        print(json.dumps({**about, **asdict(result)}), flush=True)
        return
    _print("\t".join([*([about["photo"]] if about else []), result.caption]))
    for name in result.names:
        if not name.sentence or not about:
            _print(f"  {name.text}: {name.sentence or 'NOT IN THE ARTICLE'}", aside=True)


def _read_pair(photo: str, article: str, headline: str | None) -> tuple[Any, Any]:
    """Checks both before the model's seconds of loading."""
    from pipeline.captioning.inputs import read_limited, read_photo, read_story

    picture: Any = photo
    text: Any = read_limited(sys.stdin.buffer) if article == "-" else Path(article)
    if _is_url(photo) or _is_url(article):
        from pipeline.captioning.sources import fetch_article, fetch_photo

        picture, text = (
            fetch_photo(photo) if _is_url(photo) else photo,
            fetch_article(article) if _is_url(article) else text,
        )
    read_photo(picture, side=32, fast_jpeg=True)
    return picture, read_story(text, headline)


def _caption_all(captioner: "Captioner", batches: Iterable[list["Entry"]], as_json: bool) -> None:
    done = failed = 0
    for batch in batches:
        results = iter(captioner.caption_batch([entry.pair for entry in batch if entry.pair], return_errors=True))
        for entry in batch:
            result = next(results) if entry.pair else NewscapError(entry.error)
            if isinstance(result, NewscapError):
                failed += 1
                message = f"{entry.place}: {result}".removeprefix(": ")
                _print(json.dumps({**entry.about, "error": message}) if as_json else f"Skipped {message}", not as_json)
            else:
                done += 1
                _show(result, entry.about, as_json)
    if failed:
        raise NewscapError(f"{failed:,} failed, and {done:,} photos were captioned")


def caption(
    photo: Annotated[str, typer.Argument(help="A photo. Or alone: a saved page, a page's URL, or a manifest.")],
    model: Annotated[Path, typer.Option(help="An exported system's folder, or a model's.")],
    article: Annotated[str | None, typer.Argument(help="A text or HTML file, a URL, or - for standard input.")] = None,
    headline: Annotated[str | None, typer.Option(help="By default, the article's first line if it is one.")] = None,
    settings: Settings = None,
    columns: Columns = None,
    device: Device = "auto",
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON line for each photo.")] = False,
) -> None:
    """Caption a photo, or each photo of a page or a manifest."""
    from itertools import chain

    if article and _is_photo(article) and Path(photo).suffix.lower() in (".txt", ".md", ".htm", ".html"):
        raise NewscapError(f"give the photo first: newscap caption {article} {photo}")
    if article is not None or (_is_photo(photo) and not sys.stdin.isatty()):
        pair = _read_pair(photo, article or "-", headline)
        _show(load_captioner(model, settings, device).caption(*pair), {}, as_json)
        return

    from pipeline.captioning.sources import source_entries
    from pipeline.core.tables import chunks

    if headline is not None:
        _print("--headline is not used: it needs a photo and its article.", aside=True)
    batches = chunks(source_entries(photo, columns or []), _BATCH)
    if not (first := next(batches, None)):
        raise NewscapError(f"{photo} names no photo")
    _caption_all(load_captioner(model, settings, device), chain([first], batches), as_json)
