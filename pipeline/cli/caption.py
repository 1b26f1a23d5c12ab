"""`newscap caption`."""

import sys
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import NewscapError
from .batch import caption_all
from .options import Columns, Device, Endpoint, Settings, load_captioner, read_style
from .showing import say_written, show, show_one
from .write_back import Sidecar, Write, WriteBack

if TYPE_CHECKING:
    from ..core.story import Story

_BATCH = 16


def _is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def _read_story(article: str, headline: str | None, own_sites: list[str]) -> "Story":
    from ..desk.intake import read_story
    from ..reading.stories.story_files import read_limited

    if _is_url(article):
        from ..desk.assignments import fetch_article

        return read_story(fetch_article(article, own_sites), headline)
    return read_story(read_limited(sys.stdin.buffer) if article == "-" else Path(article), headline)


def _read_photo(photo: str, own_sites: list[str]) -> str | bytes:
    """Checks it before the model's seconds of loading."""
    from ..desk.assignments import fetch_photo
    from ..desk.intake import read_photo

    picture = fetch_photo(photo, own_sites) if _is_url(photo) else photo
    read_photo(picture, side=32, fast_jpeg=True)
    return picture


def _photos_and_story(paths: list[str]) -> tuple[list[str], str | None]:
    """The last path is the story. Photos alone take it from a pipe; any other path alone brings its own."""
    from ..desk.assignments import is_photo_name
    from ..reading.stories.story_files import STORY_ENDINGS

    *photos, last = paths
    if photos and photos[0].lower().endswith(STORY_ENDINGS) and (is_photo_name(last) or Path(last).is_dir()):
        raise NewscapError(f"give the photo first: newscap caption {' '.join(paths[1:])} {photos[0]}")
    if not is_photo_name(last):
        return (photos, last) if photos else (paths, None)
    if sys.stdin.isatty():
        raise NewscapError(f"give the article too: newscap caption {' '.join(paths)} ARTICLE, or - for standard input")
    return paths, "-"


def caption(
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="PHOTO... STORY",
            help="Photos or folders of them, then their story: a file, a URL, or - for standard input. "
            "Or alone: a saved page, a page's URL, or a manifest.",
        ),
    ],
    model: Annotated[
        str | None,
        typer.Option(
            help="An exported system's folder, a model's folder, hf:OWNER/NAME, or a model of --endpoint. "
            "By default, the ready captioner, whose models (2.6 GB) are downloaded once."
        ),
    ] = None,
    endpoint: Endpoint = None,
    headline: Annotated[str | None, typer.Option(help="By default, the article's first line if it is one.")] = None,
    people: Annotated[
        list[str] | None, typer.Option("--person", help="Someone who is shown. Repeat it, from left to right.")
    ] = None,
    place: Annotated[str, typer.Option(help="Where the photo was taken.")] = "",
    date: Annotated[str, typer.Option(help="When it was taken, as it should be printed.")] = "",
    credit: Annotated[str, typer.Option(help="The photographer or the agency.")] = "",
    note: Annotated[str, typer.Option(help="The photographer's rough words on what is happening.")] = "",
    style: Annotated[str, typer.Option(help="plain, wire, a template such as '{scene}.', or its file.")] = "plain",
    write: Write = False,
    sidecar: Sidecar = False,
    own_sites: Annotated[
        list[str] | None,
        typer.Option("--own-site", metavar="HOST", help="Your own site, to be fetched though it opts out of AI use."),
    ] = None,
    settings: Settings = None,
    columns: Columns = None,
    device: Device = "auto",
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON line for each photo.")] = False,
) -> None:
    """Caption the photos of a story, of a page or of a manifest."""
    from ..core.tables import chunks
    from ..desk.assignments import source_entries, story_entries
    from ..desk.given_facts import given_facts

    known = {"people": people, "place": place, "date": date, "credit": credit, "note": note}
    flags, style = given_facts(known), read_style(style)
    if credit and style not in ("wire", "british") and "{credit}" not in style:
        show("--credit is not printed in this style: add --style wire.", aside=True)
    write_back, own_sites = WriteBack(inside=write, beside=sidecar), own_sites or []
    write_back.check()
    photos, article = _photos_and_story(paths)
    if article and len(photos) == 1 and (_is_url(photos[0]) or not Path(photos[0]).is_dir()):
        story, photo = _read_story(article, headline, own_sites), _read_photo(photos[0], own_sites)
        (result,) = load_captioner(model, settings, device, endpoint).caption_batch(
            [(photo, story, flags)], return_errors=True, style=style
        )
        if isinstance(result, NewscapError):
            raise result
        show_one(result, as_json)
        say_written(write_back.save(photo, result))
        return

    if headline is not None and not article:
        show("--headline is not used: it needs a photo and its article.", aside=True)
    if flags.people:
        show("Warning: --person holds for each of these photos. Check that they all show the same people.", True)
    if article:
        entries = story_entries(photos, _read_story(article, headline, own_sites), own_sites)
    else:
        entries = source_entries(photos[0], columns or [], own_sites)
    batches = chunks(entries, _BATCH)
    if not (first := next(batches, None)):
        raise NewscapError(f"{photos[0]} names no photo")
    caption_all(
        load_captioner(model, settings, device, endpoint), chain([first], batches), flags, style, as_json, write_back
    )
