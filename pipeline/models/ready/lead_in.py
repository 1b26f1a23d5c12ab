"""The words before the dash, which say what the story is about and claim nothing of the photo."""

import re
import unicodedata
from collections.abc import Sequence

from pipeline.models.ready.naming import GRAVE
from pipeline.text.annotate import AnnotatedArticle
from pipeline.wording.context import names_others
from pipeline.wording.grammar import human_subject, means_people, tagged, without_full_stop

_MOST_WORDS = 20
_SECTIONS = re.compile(r"\s*\|\s*| [—–-] ")
_EMOJI_CODE = re.compile(r"(?<!\S):[a-z_]+:")


def _tidied(headline: str) -> str:
    """Without emoji, and with only as many of its sections as are short enough."""
    text = "".join(char for char in _EMOJI_CODE.sub("", headline) if unicodedata.category(char) not in ("So", "Cf"))
    kept = ""
    for section in filter(None, map(str.strip, _SECTIONS.split(text.replace("\ufe0f", "")))):
        longer = f"{kept}{', ' if ':' in kept + section else ': '}{section}" if kept else section
        if len(longer.split()) > _MOST_WORDS:
            break
        kept = longer
    return without_full_stop(" ".join(kept.split()))


def lead_in(article: AnnotatedArticle, scene: str, shown: Sequence[str]) -> str:
    """The headline, unless a reader would take someone in the photo for the person whom it speaks of."""
    headline = _tidied(article["headline"]["text"])
    if not headline:
        return ""
    names_someone_else = names_others(headline, article, shown)
    if shown:
        return "" if names_someone_else or GRAVE.search(headline) else headline
    if GRAVE.search(headline) and any(map(means_people, tagged(scene))):
        return ""
    subject = human_subject(scene)
    return "" if names_someone_else and subject and subject.size == 1 else headline
