"""What a manifest is read for, which decides what it must hold and what a bad row does."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from ...core.errors import NewscapError


class Purpose(Protocol):
    needs_references: bool  # whether each article needs an id, and each photo a caption
    reads_captions: bool  # if not, nothing in a row's caption can make it a bad row

    def report(self, fault: str) -> None:
        """Deals with a bad row. If this returns, the reader skips the row."""

    def skipped_rows(self) -> int:
        """How many faults were reported so far."""


class ForCorpus:
    """To train on or to score: the first bad row stops the reading."""

    needs_references = True
    reads_captions = True

    def report(self, fault: str) -> None:
        raise NewscapError(fault) from None

    def skipped_rows(self) -> int:
        return 0


class ForCaptioning:
    """To caption its photos: a bad row is listed in `faults`, and the other rows are still read."""

    needs_references = False
    reads_captions = False

    def __init__(self) -> None:
        self.faults: list[str] = []

    def report(self, fault: str) -> None:
        self.faults.append(fault)

    def skipped_rows(self) -> int:
        return len(self.faults)


class ForChecking(ForCaptioning):
    """To check the captions that it holds."""

    reads_captions = True


FOR_CORPUS = ForCorpus()


@contextmanager
def at(place: str, purpose: Purpose = FOR_CORPUS) -> Iterator[None]:
    """Reports a fault in the block as that of the row at `place`."""
    try:
        yield
    except NewscapError as error:
        purpose.report(f"{place}: {error}")
