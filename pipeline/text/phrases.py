"""An article's phrases of one to four words, with the signs that its caption will use them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from pipeline.core.tables import Row
from pipeline.text.annotate import entity_texts
from pipeline.text.normalise import uncased, words

ORDERS = range(1, 5)
_KINDS = ("PERSON", "GPE", "LOC", "FAC", "ORG", "DATE", "NORP", "CARDINAL")
KINDS = len(_KINDS) + 1  # the first columns of the signs: how often the phrase is part of each kind of name
SIGNS = KINDS + len(ORDERS) + 23
_RAREST = 5.8  # the weight of a phrase in one caption of 330; rarer ones weigh no more


def phrases(text: list[str], order: int) -> list[str]:
    return [" ".join(text[start : start + order]) for start in range(len(text) - order + 1)]


def _all_phrases(text: list[str]) -> Iterator[str]:
    return (phrase for order in ORDERS for phrase in phrases(text, order))


@dataclass(frozen=True)
class Rarity:
    """In how many training captions each phrase stands, and in how many of their articles each word."""

    photos: int
    in_captions: dict[str, int]
    in_articles: dict[str, int]

    @classmethod
    def count(cls, cases: Iterable[tuple[str, Row]]) -> Self:
        photos, in_captions, in_articles = 0, Counter[str](), Counter[str]()
        for caption, article in cases:
            photos += 1
            in_captions.update(set(_all_phrases(uncased(caption).split())))
            in_articles.update({word for each in article["sentences"] for word in uncased(each["text"]).split()})
        common = ({key: count for key, count in sorted(own.items()) if count > 1} for own in (in_captions, in_articles))
        return cls(photos, *common)

    def weight(self, phrase: str) -> float:
        return min(math.log((self.photos + 1) / self.in_captions.get(phrase, 1)), _RAREST)

    def of_word(self, word: str) -> float:
        return math.log((self.photos + 5) / (self.in_articles.get(word, 0) + 5))


class _Word(NamedTuple):
    log_count: float
    capitalised: float
    rarity: float
    in_headline: float

    @property
    def salience(self) -> float:
        return self.log_count * self.rarity


class _Counts:
    def __init__(self, article: Row) -> None:
        self.times, self.capitalised, self.as_name = Counter[str](), Counter[str](), Counter[str]()
        self.first: dict[str, int] = {}  # the headline is sentence 0
        self.last: dict[str, int] = {}
        self.kinds: dict[str, list[int]] = defaultdict(lambda: [0] * KINDS)
        for place, passage in enumerate([article["headline"], *article["sentences"]]):
            written = words(passage["text"])
            self.capitalised.update(word.lower() for word in written[1:] if place and not word.islower())
            for phrase in _all_phrases([word.lower() for word in written]):
                self.times[phrase] += 1
                self.first.setdefault(phrase, place)
                self.last[phrase] = place
            for name, entity in zip(map(uncased, entity_texts(passage)), passage["entities"], strict=True):
                self.as_name[name] += 1
                for phrase in set(_all_phrases(name.split())):
                    self.kinds[phrase][_KINDS.index(entity["label"]) if entity["label"] in _KINDS else -1] += 1


def phrase_signs(article: Row, rarity: Rarity) -> tuple[list[str], np.ndarray]:
    """The phrases worth weighing, and [phrases, SIGNS], each scaled to be near 1."""
    counts, length = _Counts(article), len(article["sentences"]) + 1
    known = {
        word: _Word(math.log(times), counts.capitalised[word] / times, rarity.of_word(word) / 4, not counts.first[word])
        for word, times in counts.times.items()
        if " " not in word
    }
    most_salient = max([0.1, *(word.salience for word in known.values())])
    kept, signs = [], []
    for phrase, times in counts.times.items():
        own, first = [known[word] for word in phrase.split()], counts.first[phrase]
        has_capital_end = len(own) < 4 and max(own[0].capitalised, own[-1].capitalised) > 0.5
        if times > 1 or not first or phrase in counts.kinds or len(own) == 1 or has_capital_end:
            saliences = [word.salience for word in own]
            kept.append(phrase)
            signs.append(
                [
                    *(min(1, count / times) for count in counts.kinds.get(phrase, [0] * KINDS)),
                    *(len(own) == order for order in ORDERS),
                    *(math.log(times), math.log1p(counts.as_name[phrase]), rarity.weight(phrase) / 4),
                    *(first == 0, first == 1, (1 + first) ** -0.5, first / length, counts.last[phrase] / length),
                    *(*own[0], *own[-1], max(saliences), min(saliences), max(saliences) / most_salient),
                    sum(word.capitalised for word in own) / len(own),
                    sum(word.in_headline for word in own) / len(own),
                    *(phrase.rpartition(" ")[2].isdigit(), math.log(length) - 3),
                ]
            )
    return kept, np.array(signs, np.float32).reshape(-1, SIGNS)
