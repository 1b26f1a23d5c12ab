"""How outputs and references are normalised before they are compared."""

import re
from typing import Literal

from ..language.text.normalise import cased, fold_accents, uncased
from .java import JavaTool, JavaToolError

Protocol = Literal["uncased", "cased", "icecap", "coco", "tell"]

_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_NEITHER_WORD_NOR_SPACE = re.compile(r"[^\w\s]")
# An abbreviation with dots, a number with separators, a possessive, or a word.
_WHOLE_TOKEN = re.compile(r"[A-Za-z](?:\.[A-Za-z])+\b|\d+(?:[.,:]\d+)+|(?<=[\w.])'s\b|[^\W_]+")


def _as_icecap(text: str) -> str:
    """Without bracketed text and punctuation, but with "U.S." and "1,000" as one word each."""
    return " ".join(_WHOLE_TOKEN.findall(_BRACKETED.sub(" ", fold_accents(text).replace("’", "'"))))


def _as_tell(text: str) -> str:
    """Transform and Tell's scoring deletes punctuation and leaves the spaces around it, which ROUGE-L then counts."""
    return _NEITHER_WORD_NOR_SPACE.sub("", text)


def normalise(texts: list[str], protocol: Protocol, java_minutes: float) -> list[str]:
    if protocol != "coco":
        return list(map({"uncased": uncased, "cased": cased, "icecap": _as_icecap, "tell": _as_tell}[protocol], texts))
    # The tokeniser starts a new row at any kind of line break, and METEOR a new field at "|||".
    lines = [" ".join(text.replace("|", " ").split()) for text in texts]
    with JavaTool("ptb", java_minutes) as tokeniser:
        try:
            # It also loses empty rows at the end.
            return [" ".join(line.split()) for line in tokeniser.ask([*lines, "end"])[:-1]]
        except JavaToolError as error:
            raise JavaToolError(f"the coco protocol's tokeniser {error}") from None
