"""Captions on the terminal: the text on standard output, and all else on standard error."""

import json
import re
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..desk.captioner import Caption

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]")  # an article must not steer the terminal
_SOURCES = {"given": "given", "metadata": "from the photo's file", "photo": "read in the photo"}


def show(text: str, aside: bool = False) -> None:
    print(_CONTROL.sub(" ", text), file=sys.stderr if aside else sys.stdout, flush=True)


def show_one(result: "Caption", as_json: bool) -> None:
    for warning in result.warnings:
        show(f"Warning: {warning}", aside=True)
    if as_json:
        print(json.dumps(asdict(result)), flush=True)
        return
    show(result.caption)
    show(f"  Alt text: {result.alt_text}", aside=True)
    for name in result.names:
        evidence = _SOURCES.get(name.source or "") or name.sentence or "NOT IN THE ARTICLE"
        show(f"  {name.text}: {evidence}", aside=True)


def show_among_many(result: "Caption", about: dict[str, str], as_json: bool, already_said: list[str]) -> None:
    if as_json:
        print(json.dumps({**about, **asdict(result)}), flush=True)
        return
    show(f"{about['photo']}\t{result.caption}")
    for name in result.names:
        if not name.source:
            show(f"  {name.text}: NOT IN THE ARTICLE", aside=True)
    for warning in result.warnings:
        if warning not in already_said:
            show(f"  Warning: {warning}", aside=True)


def say_written(files: list[Path]) -> None:
    for file in files:
        show(f"  Written to {file}", aside=True)
