"""An article's phrases of one to four words, with the signs that its caption will use them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ...language.text.annotate import AnnotatedArticle, entity_texts
from ...language.text.normalise import uncased, words

ORDERS = range(1, 5)
_KINDS = ("PERSON", "GPE", "LOC", "FAC", "ORG", "DATE", "NORP", "CARDINAL")
KINDS = len(_KINDS) + 1  # the first columns of the signs: how often the phrase is part of each kind of name
_RAREST = 5.8  # the weight of a phrase in one caption of 330; rarer ones weigh no more


def phrases(text: list[str], order: int) -> list[str]:
    return [" ".join(text[start : start + order]) for start in range(len(text) - order + 1)]


def _all_phrases(text: list[str]) -> Iterator[str]:
    return (phrase for order in ORDERS for phrase in phrases(text, order))


def _repeated(counts: Counter[str]) -> dict[str, int]:
    return {key: count for key, count in sorted(counts.items()) if count > 1}


@dataclass(frozen=True)
class Rarity:
    """In how many training captions each phrase stands, and in how many of their articles each word."""

    photos: int
    in_captions: dict[str, int]
    in_articles: dict[str, int]

    @classmethod
    def count(cls, cases: Iterable[tuple[str, AnnotatedArticle]]) -> Self:
        photos, in_captions, in_articles = 0, Counter[str](), Counter[str]()
        for caption, article in cases:
            photos += 1
            in_captions.update(set(_all_phrases(uncased(caption).split())))
            in_articles.update({word for each in article["sentences"] for word in uncased(each["text"]).split()})
        return cls(photos, _repeated(in_captions), _repeated(in_articles))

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


class _Signs(NamedTuple):
    """What the phrase model knows of a phrase, beside its kinds and its length. Stored weights rest on this order."""

    log_count: float
    log_count_as_name: float
    rarity_in_captions: float
    in_headline: float
    first_in_lead: float
    earliness: float
    first_place: float  # as a share of the article
    last_place: float
    first_word_log_count: float
    first_word_capitalised: float
    first_word_rarity: float
    first_word_in_headline: float
    last_word_log_count: float
    last_word_capitalised: float
    last_word_rarity: float
    last_word_in_headline: float
    highest_salience: float  # of its words
    lowest_salience: float
    share_of_top_salience: float  # against the article's most salient word
    share_capitalised: float  # of its words
    share_in_headline: float
    ends_in_a_number: float
    log_article_length: float


SIGNS = KINDS + len(ORDERS) + len(_Signs._fields)


class _Counts:
    """How often, where and as what each phrase stands in an article."""

    def __init__(self, article: AnnotatedArticle) -> None:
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


def _is_worth_weighing(phrase: str, its_words: list[_Word], counts: _Counts) -> bool:
    """Any word, name or part of the headline; else only a phrase that recurs, or has a capital at one end."""
    is_short = len(its_words) < max(ORDERS)
    has_capital_end = max(its_words[0].capitalised, its_words[-1].capitalised) > 0.5
    return (
        len(its_words) == 1
        or phrase in counts.kinds
        or counts.first[phrase] == 0
        or counts.times[phrase] > 1
        or (is_short and has_capital_end)
    )


def phrase_signs(article: AnnotatedArticle, rarity: Rarity) -> tuple[list[str], np.ndarray]:
    """The phrases worth weighing, and [phrases, SIGNS], each scaled to be near 1."""
    counts, length = _Counts(article), len(article["sentences"]) + 1
    known = {
        word: _Word(
            log_count=math.log(times),
            capitalised=counts.capitalised[word] / times,
            rarity=rarity.of_word(word) / 4,
            in_headline=counts.first[word] == 0,
        )
        for word, times in counts.times.items()
        if " " not in word
    }
    top_salience = max([0.1, *(word.salience for word in known.values())])
    kept, rows = [], []
    for phrase, times in counts.times.items():
        its_words = [known[word] for word in phrase.split()]
        if not _is_worth_weighing(phrase, its_words, counts):
            continue
        first, saliences = counts.first[phrase], [word.salience for word in its_words]
        first_word, last_word = its_words[0], its_words[-1]
        signs = _Signs(
            log_count=math.log(times),
            log_count_as_name=math.log1p(counts.as_name[phrase]),
            rarity_in_captions=rarity.weight(phrase) / 4,
            in_headline=first == 0,
            first_in_lead=first == 1,
            earliness=(1 + first) ** -0.5,
            first_place=first / length,
            last_place=counts.last[phrase] / length,
            first_word_log_count=first_word.log_count,
            first_word_capitalised=first_word.capitalised,
            first_word_rarity=first_word.rarity,
            first_word_in_headline=first_word.in_headline,
            last_word_log_count=last_word.log_count,
            last_word_capitalised=last_word.capitalised,
            last_word_rarity=last_word.rarity,
            last_word_in_headline=last_word.in_headline,
            highest_salience=max(saliences),
            lowest_salience=min(saliences),
            share_of_top_salience=max(saliences) / top_salience,
            share_capitalised=sum(word.capitalised for word in its_words) / len(its_words),
            share_in_headline=sum(word.in_headline for word in its_words) / len(its_words),
            ends_in_a_number=phrase.split()[-1].isdigit(),
            log_article_length=math.log(length) - 3,
        )
        kinds = [min(1, count / times) for count in counts.kinds.get(phrase, [0] * KINDS)]
        lengths = [len(its_words) == order for order in ORDERS]
        kept.append(phrase)
        rows.append([*kinds, *lengths, *signs])
    return kept, np.array(rows, np.float32).reshape(-1, SIGNS)
