"""The names that an article is most about."""

from collections import defaultdict

from ..text.annotate import AnnotatedArticle, entity_texts
from ..text.normalise import uncased

_NOT_NAMES = {"DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL", "NORP", "LANGUAGE"}
_LONGEST_NAME = 5  # words; a longer one is mostly a slip of NER
_FULL_NAME_BONUS = 1.5


def _parts(name: str) -> set[str]:
    words = name.split()
    return {" ".join(words[start:end]) for start in range(len(words)) for end in range(start + 1, len(words) + 1)}


def salient_names(article: AnnotatedArticle, count: int) -> list[str]:
    """The most mentioned first. Each "Merkel" counts for "Angela Merkel", and an early mention counts more."""
    mentions: dict[str, float] = defaultdict(float)
    written: dict[str, str] = {}
    for place, passage in enumerate([article["headline"], *article["sentences"]], start=1):
        for text, entity in zip(entity_texts(passage), passage["entities"], strict=True):
            name = uncased(text)
            if entity["label"] not in _NOT_NAMES and 0 < len(name.split()) <= _LONGEST_NAME:
                mentions[name] += 1 + place**-0.5
                if written.setdefault(name, text).isupper():
                    written[name] = text

    def weight(name: str) -> float:
        return sum(mentions.get(part, 0) for part in sorted(_parts(name))) * (_FULL_NAME_BONUS if " " in name else 1)

    chosen: list[str] = []
    for name in sorted(mentions, key=weight, reverse=True):
        if len(chosen) < count and not any(f" {name} " in f" {it} " or f" {it} " in f" {name} " for it in chosen):
            chosen.append(name)
    return [written[name] for name in chosen]
