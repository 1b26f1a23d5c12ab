"""Captioning many photos, where a bad one costs only itself."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from ..core.errors import NewscapError
from .showing import say_written, show, show_among_many
from .write_back import WriteBack

if TYPE_CHECKING:
    from ..core.story import Facts
    from ..desk.assignments import Entry
    from ..desk.captioner import Captioner


def _with_flags(facts: "Facts", flags: "Facts") -> "Facts":
    """A manifest's row knows its own photo best, so the flags only fill its gaps."""
    return replace(facts, **{name: value for name, value in vars(flags).items() if not getattr(facts, name)})


def caption_all(
    captioner: "Captioner",
    batches: Iterable[list["Entry"]],
    flags: "Facts",
    style: str,
    as_json: bool,
    write_back: WriteBack,
) -> None:
    for warning in captioner.warnings:
        show(f"Warning: {warning}", aside=True)
    done = failed = 0
    for batch in batches:
        requests = [(*entry.pair, _with_flags(entry.facts, flags)) for entry in batch if entry.pair]
        results = iter(captioner.caption_batch(requests, return_errors=True, style=style))
        for entry in batch:
            result = next(results) if entry.pair else NewscapError(entry.error)
            if isinstance(result, NewscapError):
                failed += 1
                message = f"{entry.place}: {result}".removeprefix(": ")
                show(json.dumps({**entry.about, "error": message}) if as_json else f"Skipped {message}", not as_json)
                continue
            show_among_many(result, entry.about, as_json, captioner.warnings)
            try:
                say_written(write_back.save(entry.pair and entry.pair[0], result))
                done += 1
            except NewscapError as error:
                failed += 1
                show(f"  Not written: {error}", aside=True)
    if failed:
        raise NewscapError(f"{failed:,} failed, and {done:,} photos were captioned")
