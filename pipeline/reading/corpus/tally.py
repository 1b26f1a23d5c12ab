"""Counting how a crawl's requests ended, and judging whether too many failed."""

import json
from collections import Counter
from pathlib import Path

from ...core.files import write_text
from ..crawler.permission import OPTED_OUT
from .completion import Completed, Failure

FAILURES_FILE, SKIPPED_FILE = "failures.jsonl", "skipped.jsonl"


class Tally:
    """Pages and photos are judged apart, or many photos on disk would hide that most pages are missing."""

    def __init__(self, photos_on_disk: int) -> None:
        self.failures: list[Failure] = []
        self.skipped: list[Failure] = []
        self.asked: Counter[str] = Counter()  # by kind
        self.local_articles = 0  # that needed no request at all
        # What needs no request counts as a success, or one dead link would stop a corpus that is otherwise whole.
        self._on_disk = Counter(photo=photos_on_disk)

    def add(self, done: Completed) -> None:
        self.failures += done.failures
        self.skipped += done.skipped
        self.asked += done.asked
        if not done.asked:
            self.local_articles += 1
        if not done.asked["page"]:
            self._on_disk["page"] += 1

    def tried(self) -> int:
        """The addresses that the sites allowed."""
        return self.asked.total() - len(self.skipped)

    def past_limit(self, max_share: float) -> list[str]:
        """A phrase for each kind of which more than `max_share` failed."""
        failed = Counter(failure.kind for failure in self.failures)
        wanted = self.asked + self._on_disk - Counter(skip.kind for skip in self.skipped)
        return [
            f"{failed[kind]:,} of {wanted[kind]:,} {kind}s"
            for kind in ("page", "photo")
            if failed[kind] > max_share * wanted[kind]
        ]

    def summary(self) -> dict[str, int]:
        return {"addresses": self.asked.total(), "failed": len(self.failures), "skipped": len(self.skipped)}

    def write(self, folder: Path) -> None:
        for name, entries in ((FAILURES_FILE, self.failures), (SKIPPED_FILE, self.skipped)):
            write_text(folder / name, "".join(json.dumps(entry._asdict()) + "\n" for entry in entries))

    def lines(self) -> list[str]:
        lines = []
        for outcome, entries in (("failed", self.failures), ("skipped", self.skipped)):
            counts = Counter((entry.kind, entry.reason) for entry in entries)
            lines += [f"  {kind}s {outcome}, {reason}: {count:,}" for (kind, reason), count in counts.most_common()]
        if any(skip.reason == OPTED_OUT for skip in self.skipped):
            lines.append("If a site that opts out is your own, name it in crawl.own_hosts.")
        return lines
