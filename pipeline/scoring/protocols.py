"""How outputs and references are normalised before they are compared."""

import re
from typing import Literal

from ..language.text.normalise import cased, fold_accents, uncased
from .java import JavaTool, JavaToolError

Protocol = Literal["uncased", "cased", "icecap", "coco"]

_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
# An abbreviation with dots, a number with separators, a possessive, or a word.
_WHOLE_TOKEN = re.compile(r"[A-Za-z](?:\.[A-Za-z])+\b|\d+(?:[.,:]\d+)+|(?<=[\w.])'s\b|[^\W_]+")


def _as_icecap(text: str) -> str:
    """Without bracketed text and punctuation, but with "U.S." and "1,000" as one word each."""
    return " ".join(_WHOLE_TOKEN.findall(_BRACKETED.sub(" ", fold_accents(text).replace("’", "'"))))


def normalise(texts: list[str], protocol: Protocol, java_minutes: float) -> list[str]:
    """Each result is one line of single-spaced words, safe for METEOR's pipe."""
    if protocol != "coco":
        return list(map({"uncased": uncased, "cased": cased, "icecap": _as_icecap}[protocol], texts))
    # The tokeniser starts a new row at any kind of line break, and METEOR a new field at "|||".
    lines = [" ".join(text.replace("|", " ").split()) for text in texts]
    with JavaTool("ptb", java_minutes) as tokeniser:
        try:
            # It also loses empty rows at the end.
            return [" ".join(line.split()) for line in tokeniser.ask([*lines, "end"])[:-1]]
        except JavaToolError as error:
            raise JavaToolError(f"the coco protocol's tokeniser {error}") from None
