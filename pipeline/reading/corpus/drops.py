"""Counting, by reason, the records that a stage leaves out."""

import json
from collections import Counter
from typing import TextIO

Counts = dict[str, dict[str, int]]


class Drops:
    def __init__(self, log: TextIO | None = None, earlier: Counts | None = None) -> None:
        self.counts = {kind: Counter((earlier or {}).get(kind, {})) for kind in ("articles", "photos")}
        self._log = log
        self._first: dict[tuple[str, str], str] = {}

    def add(self, kind: str, record_id: str, reason: str, place: str) -> None:
        self.counts[kind][reason] += 1
        self._first.setdefault((kind, reason), place)
        if self._log:
            print(json.dumps({"kind": kind, "id": record_id, "reason": reason}), file=self._log)

    def lines(self) -> list[str]:
        return [
            f"  {kind} dropped, {reason}: {count:,}"
            + (f" (first at {self._first[kind, reason]})" if (kind, reason) in self._first else "")
            for kind, reasons in self.counts.items()
            for reason, count in reasons.most_common()
        ]
