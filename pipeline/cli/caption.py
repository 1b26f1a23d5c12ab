"""`newscap caption`."""

from typing import Annotated

import typer

from . import options
from .options import Device, Endpoint, Settings, load_captioner, read_settings
from .write_back import Only, Overwrite, Sidecar, Write, WriteBack

_REQUESTS_AT_ONCE = 4


def caption(
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="PHOTO... STORY",
            help="Photos or folders of them, then their story: a file, a URL, or - for standard input. "
            "Or alone: a saved page, a page's URL, or a manifest.",
        ),
    ],
    people: options.People = None,
    place: options.Place = None,
    date: options.Date = None,
    credit: options.Credit = None,
    note: options.Note = None,
    rosters: options.Rosters = None,
    headline: options.Headline = None,
    style: options.StyleName = None,
    language: options.Language = None,
    write: Write = False,
    sidecar: Sidecar = False,
    overwrite: Overwrite = False,
    only: Only = None,
    again: Annotated[bool, typer.Option("--again", help="Ask the model anew about photos that are done.")] = False,
    model: options.Model = None,
    endpoint: Endpoint = None,
    settings: Settings = None,
    device: Device = "auto",
    columns: options.Columns = None,
    own_sites: options.OwnSites = None,
    as_json: options.AsJson = False,
) -> None:
    """Caption the photos of a story, of a page or of a manifest.

    Your config file can set the style, credit, roster, language, model and endpoint: see `newscap config`.
    """
    from ..desk.done import setup_digest
    from ..desk.pages import open_web
    from ..language.style import Style
    from .arguments import assignment_named, flag_facts
    from .batch import Batch, Order
    from .choices import choose
    from .showing import show

    choices = choose(model=model, endpoint=endpoint, style=style, language=language, rosters=rosters)
    flags = flag_facts(people=people, place=place, date=date, credit=credit, note=note)
    choices.roster.apply(flags)  # an unknown code in a flag would fail every photo
    if credit and "{credit}" not in Style.read(choices.style).template:
        show("--credit is not printed in this style: add --style wire.", aside=True)
    write_back = WriteBack(write, sidecar, overwrite, only)
    write_back.check()

    values = read_settings(settings)
    at_once = values.pop("requests_at_once", _REQUESTS_AT_ONCE)  # which changes no caption
    wording = (choices.model, choices.endpoint, choices.style, choices.language, choices.examples, values, device)
    order = Order(
        choices,
        flags,
        write_back,
        load=lambda: load_captioner(choices.model, settings, device, choices.endpoint),
        setup=setup_digest(wording, [choices.model, values.get("describer")]),
        requests_at_once=at_once if choices.endpoint and isinstance(at_once, int) else None,
        again=again,
        as_json=as_json,
    )
    with open_web(own_sites or []) as web:
        assignment = assignment_named("caption", paths, headline, columns, web)
        if flags.people and not assignment.is_one_photo:
            show("--person is used for each photo that names no people of its own.", aside=True)
        Batch(assignment, order).run()
