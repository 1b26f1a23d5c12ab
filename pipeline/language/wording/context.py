"""What a caption takes from its story: a sentence of context, in the story's own words."""

import re
from collections.abc import Sequence

from ..text.annotate import AnnotatedArticle
from .grammar import main_verb, tagged
from .people import is_same_person, people_named, story_people

_OPENING = 8  # sentences
_SHORTEST, _LONGEST = 6, 45  # words
_PERSONAL = re.compile(r"\b(?:I|[Ww]e|[Mm]y|me|[Oo]ur|us|[Yy]our?)\b|https?:|www\.")
_LEANS_BACK = re.compile(r"(?:He|She|It|They|His|Her|Its|Their|This|That|These|Those|But|And|So|However|Also|Then)\b")


def names_others(text: str, article: AnnotatedArticle, shown: Sequence[str]) -> bool:
    """Whether it names one of the story's people who is not among those shown."""
    named = people_named(text, story_people(article))
    return any(not any(is_same_person(person, known) for known in shown) for person in named)


def _stands_alone(sentence: str) -> bool:
    """A whole statement in the third person: no question, no command, and nothing that needs the sentence before."""
    if not (_SHORTEST <= len(sentence.split()) <= _LONGEST and sentence[0].isupper() and sentence.endswith(".")):
        return False
    if _PERSONAL.search(sentence) or _LEANS_BACK.match(sentence):
        return False
    words = tagged(sentence)
    clauses = sentence.split(",")  # the verb may follow "On Monday,"
    return words[0].tag_ != "VB" and any(main_verb(tagged(clause.strip())) for clause in clauses)


def context_sentence(article: AnnotatedArticle, shown: Sequence[str]) -> str:
    """The first that can stand alone, or else the headline. Beside known people, it names no others."""
    opening = (" ".join(sentence["text"].split()) for sentence in article["sentences"][:_OPENING])
    headline = article["headline"]["text"]
    candidates = [*filter(_stands_alone, opening), *([f"{headline}."] if headline else [])]
    return next((text for text in candidates if not (shown and names_others(text, article, shown))), "")
