"""From the paths and the fact flags of `caption` and `verify` to photos, their story and their facts."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..core.errors import NewscapError
from ..core.story import Facts, Story
from ..desk.assignments import Assignment, Entry, is_photo_name, source_assignment, story_assignment
from ..desk.given_facts import given_facts
from ..desk.intake import read_facts, read_photo, read_story
from ..desk.named_people import named_people
from ..desk.pages import Web, fetched_page, is_url
from ..desk.roster import Roster
from ..language.brief.name_forms import is_same_name
from ..language.notes import part_note
from ..reading.metadata.file_facts import FACT_NAMES
from ..reading.metadata.file_fields import joined_instructions
from ..reading.stories.story_files import STORY_ENDINGS, read_limited
from .showing import show, show_passed_over


def story_named(name: str, headline: str | None, web: Web) -> Story:
    """`name` is a file, an address, or - for standard input."""
    if is_url(name):
        return read_story(fetched_page(name, web).article, headline)
    return read_story(read_limited(sys.stdin.buffer) if name == "-" else Path(name), headline)


def _photos_and_story(command: str, paths: list[str]) -> tuple[list[str], str | None]:
    """The last path is the story. Photos alone take it from a pipe; any other path alone brings its own."""
    *photos, last = paths
    if photos and photos[0].lower().endswith(STORY_ENDINGS) and (is_photo_name(last) or Path(last).is_dir()):
        raise NewscapError(f"give the photo first: newscap {command} {' '.join(paths[1:])} {photos[0]}")
    if not is_photo_name(last):
        return (photos, last) if photos else (paths, None)
    if sys.stdin.isatty():
        raise NewscapError(
            f"give the article too: newscap {command} {' '.join(paths)} ARTICLE, or - for standard input"
        )
    return paths, "-"


def assignment_named(
    command: str, paths: list[str], headline: str | None, columns: Sequence[str] | None, web: Web
) -> Assignment:
    photos, story = _photos_and_story(command, paths)
    if story:
        assignment = story_assignment(photos, story_named(story, headline, web), web)
    else:
        if headline is not None:
            show("--headline is not used: it needs a photo and its article.", aside=True)
        assignment = source_assignment(photos[0], columns or [], web, for_checking=command == "verify")
    is_story = {Path(story).absolute()} if story else set()
    show_passed_over([each for each in assignment.passed_over if each[0].absolute() not in is_story])
    return assignment


def typed_caption_assignment(caption: str, paths: list[str], headline: str | None, web: Web) -> Assignment:
    """A caption that was typed, with its story, and perhaps with its photo, whose file gives the facts."""
    *photos, story = paths
    if not caption.strip():
        raise NewscapError("--caption is empty: give the caption's text")
    if len(photos) > 1 or is_photo_name(story):
        raise NewscapError("with --caption, give the story alone, or one photo and then the story")
    file = Path(photos[0]) if photos else None
    if file:
        read_photo(file, side=32, fast_jpeg=True)
    about = {"photo": str(file)} if file else {}
    entry = Entry(about, "", story_named(story, headline, web), file, caption=" ".join(caption.split()))
    return Assignment(iter([entry]), lambda: 1, is_one_photo=True)


def flag_facts(**flags: list[str] | str | None) -> Facts:
    """None is a flag that was left out. An empty flag clears its fact, so that nothing else can fill it."""
    facts = given_facts(flags)
    cleared = {name for name, value in flags.items() if value is not None and not getattr(facts, name)}
    return replace(facts, cleared=frozenset(cleared))


def _names_others(own: Facts, row: Facts, flags: Facts, roster: Roster) -> bool:
    """Whether the file's people, or else its description or its row's note, has someone whom --person does not."""
    given = roster.apply(Facts(flags.people)).people
    if own.people:
        return roster.apply(Facts(own.people)).people != given
    named = [name for note in (own.note, row.note) for name in named_people(roster.apply(Facts(note=note)).note)]
    return not all(any(is_same_name(name, person) for person in given) for name in named)


def entry_facts(entry: Entry, photo: Path | bytes | None, flags: Facts, is_one_photo: bool, roster: Roster) -> Facts:
    """A manifest's row comes before the flags, and they come before the photo's file.

    But one --person cannot be known to fit each of many photos, so a file that names its people keeps them.
    """
    values = {name: getattr(entry.facts, name) or getattr(flags, name) for name in FACT_NAMES}
    values |= {name: getattr(flags, name) for name in flags.cleared}
    held_back = part_note(entry.facts.note)[1] if "note" in flags.cleared else ""  # "do not name" outlives its note
    instructions = joined_instructions(entry.facts.instructions, held_back)
    given = replace(entry.facts, **values, instructions=instructions, cleared=flags.cleared)
    if photo is None:
        return given
    if flags.people and not entry.facts.people and not is_one_photo:
        own = read_facts(photo, Facts())
        if _names_others(own, entry.facts, flags, roster):
            doubt = (
                "This photo's file names its people, so --person was not used. To overrule it, give the photo alone."
            )
            given = replace(given, people=(), warnings=(*given.warnings, doubt))
        elif own.people:
            given = replace(given, people=())
    return read_facts(photo, given)
