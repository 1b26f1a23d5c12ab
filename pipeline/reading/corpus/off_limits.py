"""Photos that no model may learn from: their owner forbids it, or their caption gives away what a note withholds."""

from pathlib import Path

from ...language.notes import has_contact_detail, heed, mentions, part_note
from ...language.text.normalise import uncased
from ..metadata.sidecars import possible_sidecars
from ..metadata.training_bans import forbids_training
from .source import SourcePhoto

BANNED = "its Data Mining field forbids training"
NOT_TO_BE_NAMED = "an instruction forbids naming someone in it"
REPEATS_INSTRUCTION = "its caption holds an instruction or a contact detail from its note"


def _is_banned(file: Path) -> bool:
    """A sidecar's ban also holds for a photo that is missing here, and would be fetched."""
    return any(map(forbids_training, [file] if file.is_file() else possible_sidecars(file)))


def why_off_limits(photo: SourcePhoto) -> str | None:
    """The reason under which the photo is dropped, if there is one."""
    if photo.file and _is_banned(photo.file):
        return BANNED
    if any(mentions(photo.caption, person) for person in heed(photo.given_facts).withheld):
        return NOT_TO_BE_NAMED
    private = part_note(photo.note)[1]
    is_repeated = uncased(private) and f" {uncased(private)} " in f" {uncased(photo.caption)} "
    return (
        REPEATS_INSTRUCTION
        if is_repeated or (has_contact_detail(private) and has_contact_detail(photo.caption))
        else None
    )
