"""Reading a large model's reply, as JSON or as plain text. Its English is never changed."""

import json
import re
from typing import NamedTuple

from ...core.errors import NewscapError

_LONGEST = 1500  # characters of a caption
_LABEL = re.compile(r"^[\W\d]*(caption|alt[ _-]?text|context)\W*?:[*_\s]*", re.IGNORECASE | re.MULTILINE)
# A caption speaks of the world. A reply that speaks of the model, the request or the upload is none.
_NO_CAPTION = re.compile(
    r"\bI(?:['’](?:m|d|ll|ve)| (?:am|can|cannot|could|do|don|will|won|have|need|must|see|apologi[sz]e))\b"
    r"|^\W*(?:sorry|unfortunately|apolog|unable to|cannot|error\b|n/?a\b|none\W*$|null\W*$|as an ai)"
    r"|\b(?:this|your|the) (?:request|prompt|content|image|input) (?:violat|goes against|is against"
    r"|was (?:flagged|blocked|rejected|filtered)|has been (?:flagged|blocked)|cannot|could not|can['’]t|may violate)"
    r"|\bno (?:photo|image|picture)\w* (?:\w+ ){0,3}(?:attached|provided|uploaded|included|visible|available|received)"
    r"|\bplease (?:upload|attach|provide|share|try)\b",
    re.IGNORECASE,
)
_BREAKS_OFF = re.compile(r"(?:\b(?:a|an|the|of|and|with|to|at|by|from|his|her|their)|[,:;(—–-]|\.\.\.|…)$")


class Reply(NamedTuple):
    caption: str
    alt_text: str = ""
    context: str = ""


def _from_json(text: str) -> dict[str, str] | None:
    start = re.search(r'\{\s*"', text)
    if not start:
        return None
    try:
        values, _ = json.JSONDecoder(strict=False).raw_decode(text, start.start())
    except (ValueError, RecursionError):
        raise NewscapError("the model's reply breaks off, or is not valid JSON") from None
    return {key: value for key, value in values.items() if isinstance(value, str)}


def _from_text(text: str) -> dict[str, str]:
    """Its parts may have labels. A line that ends in a colon only announces the caption."""
    opening, *labelled = _LABEL.split(text.strip("`\n "))
    values = {label: words.strip().split("\n\n")[0] for label, words in zip(labelled[::2], labelled[1::2], strict=True)}
    lines = [line for line in opening.splitlines() if not line.rstrip("* ").endswith(":")]
    return {"caption": "\n".join(lines).strip().split("\n\n")[0], **values}


def _unwrapped(text: str) -> str:
    """Without the marks of Markdown, or quotation marks round the whole."""
    text = " ".join(text.replace("**", "").split()).strip("*_> ")
    whole = re.fullmatch(r'["“]([^"“”]*)["”]', text)
    return whole[1] if whole else text


def read_reply(text: str) -> Reply:
    """A reply that holds no caption is a NewscapError."""
    found = _from_json(text)
    values = _from_text(text) if found is None else found
    parts = {re.sub(r"[\W_]", "", key.lower()): _unwrapped(value) for key, value in values.items()}
    caption = parts.get("caption", "")
    if not re.search(r"\w\w", caption):
        raise NewscapError("the model wrote no caption: check that it can see photos")
    if _NO_CAPTION.search(re.sub(r'["“][^"“”]*["”]', "", caption)) or len(caption) > _LONGEST:
        raise NewscapError("the model's reply is a refusal or a remark, and no caption of the photo")
    if _BREAKS_OFF.search(caption):
        raise NewscapError("the model's reply breaks off")
    return Reply(caption, parts.get("alttext", ""), parts.get("context", ""))
