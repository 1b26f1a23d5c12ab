"""`newscap caption`."""

import json
import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..core.errors import NewscapError
from .write_back import Sidecar, Write, WriteBack

if TYPE_CHECKING:
    from ..core.story import Facts, Story
    from ..desk.assignments import Entry
    from ..desk.captioner import Caption, Captioner

_BATCH = 16
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]")  # an article must not steer the terminal
_SOURCES = {"given": "given", "metadata": "from the photo's file", "photo": "read in the photo"}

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


def load_captioner(
    model: str | Path | None, settings: list[str] | None, device: str, endpoint: str | None = None
) -> "Captioner":
    from ..desk.captioner import Captioner

    values: dict[str, Any] = {}
    for key, equals, value in (setting.partition("=") for setting in settings or []):
        if not equals:
            raise NewscapError(f"--set {key}: write KEY=VALUE, as in --set beam=3")
        values[key] = value if key in ("describer", "matcher") else value.lower()
        with suppress(ValueError):
            values[key] = json.loads(value.lower())
    return Captioner.load(model, settings=values, device=device.lower(), endpoint=endpoint)


def _is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def _print(text: str, aside: bool = False) -> None:
    print(_CONTROL.sub(" ", text), file=sys.stderr if aside else sys.stdout, flush=True)


def read_style(style: str) -> str:
    """A style's name or a template, which may be in a file. It is checked before the model's seconds of loading."""
    from ..language.wording.style import STYLES, Style

    if style.lower() not in STYLES and "{" not in style and os.path.isfile(style):  # noqa: PTH113 (Path raises on a long text)
        try:
            template = Path(style).read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise NewscapError(f"{style}: save the template as UTF-8 text") from None
        if not template.strip():
            raise NewscapError(f"{style} is empty: write a template in it, such as {{scene}}[ {{where}}].")
        style = template
    return Style.parse(style).template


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


def _show_one(result: "Caption", as_json: bool) -> None:
    for warning in result.warnings:
        _print(f"Warning: {warning}", aside=True)
    if as_json:
        print(json.dumps(asdict(result)), flush=True)
        return
    _print(result.caption)
    _print(f"  Alt text: {result.alt_text}", aside=True)
    for name in result.names:
        evidence = _SOURCES.get(name.source or "") or name.sentence or "NOT IN THE ARTICLE"
        _print(f"  {name.text}: {evidence}", aside=True)


def _show_among_many(result: "Caption", about: dict[str, str], as_json: bool, already_said: list[str]) -> None:
    if as_json:
        print(json.dumps({**about, **asdict(result)}), flush=True)
        return
    _print(f"{about['photo']}\t{result.caption}")
    for name in result.names:
        if not name.source:
            _print(f"  {name.text}: NOT IN THE ARTICLE", aside=True)
    for warning in result.warnings:
        if warning not in already_said:
            _print(f"  Warning: {warning}", aside=True)


def _say_written(files: list[Path]) -> None:
    for file in files:
        _print(f"  Written to {file}", aside=True)


def _with_flags(facts: "Facts", flags: "Facts") -> "Facts":
    """A manifest's row knows its own photo best, so the flags only fill its gaps."""
    return replace(facts, **{name: value for name, value in vars(flags).items() if not getattr(facts, name)})


def _caption_all(
    captioner: "Captioner",
    batches: Iterable[list["Entry"]],
    flags: "Facts",
    style: str,
    as_json: bool,
    write_back: WriteBack,
) -> None:
    for warning in captioner.warnings:
        _print(f"Warning: {warning}", aside=True)
    done = failed = 0
    for batch in batches:
        requests = [(*entry.pair, _with_flags(entry.facts, flags)) for entry in batch if entry.pair]
        results = iter(captioner.caption_batch(requests, return_errors=True, style=style))
        for entry in batch:
            result = next(results) if entry.pair else NewscapError(entry.error)
            if isinstance(result, NewscapError):
                failed += 1
                message = f"{entry.place}: {result}".removeprefix(": ")
                _print(json.dumps({**entry.about, "error": message}) if as_json else f"Skipped {message}", not as_json)
                continue
            _show_among_many(result, entry.about, as_json, captioner.warnings)
            try:
                _say_written(write_back.save(entry.pair and entry.pair[0], result))
                done += 1
            except NewscapError as error:
                failed += 1
                _print(f"  Not written: {error}", aside=True)
    if failed:
        raise NewscapError(f"{failed:,} failed, and {done:,} photos were captioned")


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
    if credit and "{credit}" not in style:
        _print("--credit is not printed in this style: add --style wire.", aside=True)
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
        _show_one(result, as_json)
        _say_written(write_back.save(photo, result))
        return

    if headline is not None and not article:
        _print("--headline is not used: it needs a photo and its article.", aside=True)
    if flags.people:
        _print("Warning: --person holds for each of these photos. Check that they all show the same people.", True)
    if article:
        entries = story_entries(photos, _read_story(article, headline, own_sites), own_sites)
    else:
        entries = source_entries(photos[0], columns or [], own_sites)
    batches = chunks(entries, _BATCH)
    if not (first := next(batches, None)):
        raise NewscapError(f"{photos[0]} names no photo")
    _caption_all(
        load_captioner(model, settings, device, endpoint), chain([first], batches), flags, style, as_json, write_back
    )
