"""The words before the dash, which say what the story is about and claim nothing of the photo."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from ...language.text.annotate import AnnotatedArticle, entity_texts
from ...language.wording.context import names_others
from ...language.wording.grammar import human_subject, means_people, tagged, without_full_stop
from ...language.wording.people import holds, story_people
from .naming import GRAVE, is_one_person

_MOST_WORDS = 20
_TOPICS = ("ORG", "EVENT", "PRODUCT", "PERSON")  # the last, for what NER took for a person and is none
_LEAST_MENTIONS = 4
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


def _with_main_name(headline: str, article: AnnotatedArticle) -> str:
    """A headline such as "Election results" does not say whose. The name that fills the story does.

    A headline with a verb stays as it is, since a name before a statement would read as its source.
    """
    people = story_people(article)
    mentions = Counter(
        name
        for sentence in article["sentences"]
        for name, entity in zip(entity_texts(sentence), sentence["entities"], strict=True)
        if entity["label"] in _TOPICS and " " in name and not any(holds(person, name) for person in people)
    )
    (name, count), (_, next_count) = [*mentions.most_common(2), ("", 0), ("", 0)][:2]
    is_label = not any(word.tag_ in ("VBZ", "VBP", "VBD", "MD") for word in tagged(headline.capitalize()))
    has_a_name = any(entity["label"] in _TOPICS for entity in article["headline"]["entities"])
    is_new = not has_a_name and not any(holds(headline, word) for word in name.split())
    if count >= max(_LEAST_MENTIONS, 2 * next_count) and is_label and is_new:
        return f"{name}{', ' if ':' in headline else ': '}{headline}"
    return headline


def lead_in(article: AnnotatedArticle, scene: str, shown: Sequence[str]) -> str:
    """The headline, unless a reader would take someone in the photo for the person whom it speaks of."""
    headline = _tidied(article["headline"]["text"])
    if not headline:
        return ""
    names_someone_else = names_others(headline, article, shown)
    headline = _with_main_name(headline, article)
    if shown:
        return "" if names_someone_else or GRAVE.search(headline) else headline
    if GRAVE.search(headline) and any(map(means_people, tagged(scene))):
        return ""
    subject = human_subject(headline.lower())  # "Teacher wins award"
    speaks_of_someone = names_someone_else or (subject is not None and subject.size == 1)
    return "" if speaks_of_someone and is_one_person(scene) else headline
