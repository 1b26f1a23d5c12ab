"""`newscap verify`."""

from typing import Annotated

import typer

from ..core.errors import NewscapError
from . import options

CONTRADICTED, NOT_CHECKED = 1, 2  # exit statuses


def verify(
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="PHOTO... STORY",
            help="Photos with captions in their files, or folders of them, then their story. "
            "Or alone: a saved page, a page's URL, a manifest or a corpus.",
        ),
    ],
    caption: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Check this caption. Give the story, or one photo and the story.")
    ] = None,
    people: options.People = None,
    place: options.Place = None,
    date: options.Date = None,
    credit: options.Credit = None,
    note: options.Note = None,
    rosters: options.Rosters = None,
    headline: options.Headline = None,
    shows_all: Annotated[bool, typer.Option("--all", help="List every claim of every caption.")] = False,
    endpoint: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="An OpenAI-compatible server that judges what is left. It is sent no photo. Key: NEWSCAP_API_KEY.",
        ),
    ] = None,
    model: Annotated[str | None, typer.Option(help="The model of --endpoint that judges.")] = None,
    columns: options.Columns = None,
    own_sites: options.OwnSites = None,
    as_json: options.AsJson = False,
) -> None:
    """Check captions against their story and their photo's facts.

    The status is 1 if a claim is contradicted, or else 2 if something could not be checked.
    """
    from ..desk.pages import open_web
    from ..desk.verifying import Verifier
    from .arguments import assignment_named, flag_facts, typed_caption_assignment
    from .choices import choose
    from .proofreading import Proofreading
    from .showing import show

    proofreading = None
    try:
        choices = choose(model=model, endpoint=endpoint, style="plain", rosters=rosters)
        if model and not choices.endpoint:
            raise NewscapError("--model names the judge on a server: give --endpoint too, or leave both out")
        flags = flag_facts(people=people, place=place, date=date, credit=credit, note=note)
        choices.roster.apply(flags)  # an unknown code in a flag would fail every caption
        verifier = Verifier(choices.endpoint, choices.model) if choices.endpoint else Verifier()
        proofreading = Proofreading(verifier, flags, choices.roster, shows_all, as_json)
        with open_web(own_sites or []) as web:
            if caption is None:
                proofreading.run(assignment_named("verify", paths, headline, columns, web))
            else:
                proofreading.run(typed_caption_assignment(caption, paths, headline, web))
        is_whole = not proofreading.failed
    except (NewscapError, OSError) as error:
        show(f"Error: {error}", aside=True)
        is_whole = False
    if proofreading and proofreading.contradicted:
        raise typer.Exit(CONTRADICTED)
    if not is_whole:
        raise typer.Exit(NOT_CHECKED)
