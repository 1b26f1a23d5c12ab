"""Reducing text to its words."""

import re
import unicodedata

# Latin letters whose accent Unicode does not decompose.
_PLAIN_LETTERS = str.maketrans(
    dict(zip("øØłŁđĐðÐħĦı", "oOlLdDdDhHi", strict=True))
    | {"ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "þ": "th", "Þ": "Th"}
)
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
WORD = re.compile(r"[^\W_]+")


def fold_accents(text: str) -> str:
    return _NON_ASCII.sub(_fold, text)


def _fold(match: re.Match[str]) -> str:
    decomposed = unicodedata.normalize("NFKD", match[0])
    return "".join(char for char in decomposed if not unicodedata.combining(char)).translate(_PLAIN_LETTERS)


def words(text: str) -> list[str]:
    """Runs of letters and digits, accents folded and case kept."""
    return WORD.findall(fold_accents(text))


def cased(text: str) -> str:
    return " ".join(words(text))


def uncased(text: str) -> str:
    return cased(text).lower()


def has_text(headline: str, body: str) -> bool:
    return bool(WORD.search(headline) or WORD.search(body))


def paragraphs(text: str) -> list[str]:
    """Split at blank lines. A single line break may only be wrapping, so it becomes a space."""
    return [" ".join(part.split()) for part in re.split(r"\n\s*\n", text) if part.strip()]
