"""Checking caption after caption for `newscap verify`, where one that cannot be read costs only itself."""

from dataclasses import asdict, replace
from pathlib import Path

from ..core.errors import NewscapError, StopBatch
from ..core.story import Facts
from ..desk.assignments import NO_PHOTO, Assignment, Entry
from ..desk.intake import read_photo, read_upload
from ..desk.roster import Roster
from ..desk.verifying import Verified, Verifier
from ..language.notes import part_note
from ..reading.metadata.exiftool import NOT_INSTALLED, is_installed
from ..reading.metadata.file_facts import metadata_on_disk
from ..reading.photos.listed_facts import repeats_caption
from .arguments import entry_facts
from .showing import Bar, claim_lines, counted, failure, show, show_json


def _caption_and_photo(entry: Entry) -> tuple[str, Path | bytes | None]:
    """The caption that a manifest or a page gives, or else the one in the photo's file."""
    if entry.error == NO_PHOTO:
        return "", None
    if entry.caption or entry.is_published:
        return entry.caption, entry.file if entry.file and entry.file.is_file() else None
    photo = entry.photo()
    read_photo(photo, side=32, fast_jpeg=True)  # a file that is missing or broken must not pass as uncaptioned
    if not is_installed():
        raise NewscapError(f"its caption cannot be read, as {NOT_INSTALLED}")
    return (metadata_on_disk(photo) if isinstance(photo, Path) else read_upload(photo)).caption, photo


class Proofreading:
    """It counts what it found, for the exit status."""

    def __init__(self, verifier: Verifier, flags: Facts, roster: Roster, shows_all: bool, as_json: bool) -> None:
        self._verifier, self._flags, self._roster = verifier, flags, roster
        self._shows_all, self._as_json = shows_all, as_json
        self.checked = self.contradicted = self.failed = 0

    def run(self, assignment: Assignment) -> None:
        with Bar("Checking", assignment.count, is_wanted=not assignment.is_one_photo) as bar:
            for entry in assignment.entries:
                try:
                    caption, verified = self._check(entry, assignment.is_one_photo)
                except StopBatch:
                    raise
                except (NewscapError, OSError) as error:
                    with bar.paused(advance=1):
                        self._fail(entry, error)
                    continue
                with bar.paused(advance=1):
                    self._show(entry, caption, verified, assignment.is_one_photo)
        if not self.checked and not self.failed:
            raise NewscapError("found no caption to check; to check one that is in no file, give --caption TEXT")
        found = f"{self.contradicted:,} contradicted" if self.contradicted else "none contradicted"
        unread = f" {self.failed:,} could not be checked." if self.failed else ""
        show(f"Checked {counted(self.checked, 'caption')}: {found}.{unread}", aside=True)

    def _check(self, entry: Entry, is_one_photo: bool) -> tuple[str, Verified]:
        caption, photo = _caption_and_photo(entry)
        if not caption:
            return "", Verified([], [])
        facts = entry_facts(entry, photo, self._flags, is_one_photo, self._roster)
        if "note" in facts.from_metadata and repeats_caption(facts.note, caption):
            # A caption is no evidence for itself. An order in it, such as "do not name", still holds.
            facts = replace(facts, note=part_note(facts.note)[1])
        facts = self._roster.apply(facts)
        claims, warnings = self._verifier.check(caption, entry.article, facts)
        return caption, Verified(claims, [*facts.warnings, *warnings])

    def _fail(self, entry: Entry, error: Exception) -> None:
        self.failed += 1
        if self._as_json:
            show_json({**entry.about, "error": failure(entry, error)})
        show(f"Failed: {failure(entry, error)}", aside=True)

    def _show(self, entry: Entry, caption: str, verified: Verified, is_one_photo: bool) -> None:
        name = entry.about.get("photo") or entry.place
        if not caption:
            show(f"No caption: {name}", aside=True)
            return
        wrong = [claim for claim in verified.claims if claim.verdict == "contradicted"]
        self.checked += 1
        self.contradicted += bool(wrong)
        shows_all = self._shows_all or is_one_photo
        if self._as_json:
            claims = list(map(asdict, verified.claims))
            show_json({**entry.about, "caption": caption, "claims": claims, "warnings": verified.warnings})
        elif wrong or shows_all or verified.warnings:
            show(f"{name}\t{caption}" if name else caption)
            lines = [line for claim in (verified.claims if shows_all else wrong) for line in claim_lines(claim)]
            for line in [*lines, *(f"Warning: {warning}" for warning in verified.warnings)]:
                show(f"  {line}")
