"""Runs one of pycocoevalcap's Java tools, in a process that `java.py` can end.

Usage: java_worker.py TOOL ANSWER_FILE, with the question as JSON on standard input.
"""

import json
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any


def _scorer(scorer: Any) -> Callable[[Any], Any]:
    def score(pairs: list[list[Any]]) -> float:
        captions = {row: [caption] for row, (caption, _) in enumerate(pairs)}
        references = {row: each for row, (_, each) in enumerate(pairs)}
        return float(scorer.compute_score(references, captions)[0])

    return lambda runs: [score(pairs) for pairs in runs]


def meteor() -> Callable[[Any], Any]:
    from pycocoevalcap.meteor.meteor import Meteor

    return _scorer(Meteor())


def spice() -> Callable[[Any], Any]:
    from pycocoevalcap.spice.spice import Spice

    return _scorer(Spice())


def ptb() -> Callable[[Any], Any]:
    from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

    def tokenise(texts: list[str]) -> list[str]:
        tokenised = PTBTokenizer().tokenize({row: [{"caption": text}] for row, text in enumerate(texts)})
        return [tokenised[row][0] for row in range(len(texts))]

    return tokenise


if __name__ == "__main__":
    try:
        tool = {"meteor": meteor, "spice": spice, "ptb": ptb}[sys.argv[1]]()
        Path(sys.argv[2]).write_text(json.dumps(tool(json.load(sys.stdin))), encoding="utf-8")
    except Exception:
        traceback.print_exc()
        sys.stderr.flush()
        os._exit(1)  # after an error, Meteor's destructor waits for ever on its own lock
