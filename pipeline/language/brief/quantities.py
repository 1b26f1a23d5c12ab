"""The numbers of a sentence, each with what it counts and how exact it claims to be."""

import math
import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from .dictionaries import person_noun
from .numerals import NUMERAL, value_of
from .parsing import span_between
from .written_dates import find_dates

if TYPE_CHECKING:
    from spacy.tokens import Span

_SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 1e3,
    "k": 1e3,
    "million": 1e6,
    "m": 1e6,
    "billion": 1e9,
    "bn": 1e9,
    "b": 1e9,
    "trillion": 1e12,
    "lakh": 1e5,
    "crore": 1e7,
}
_FRACTIONS = {
    "half a": 1 / 2,
    "half an": 1 / 2,
    "a quarter of a": 1 / 4,
    "a quarter-": 1 / 4,
    "a third of a": 1 / 3,
    "a": 1.0,
}
_CURRENCIES = {
    "$": "$",
    "dollar": "$",
    "£": "£",
    "pound": "£",
    "€": "€",
    "euro": "€",
    "%": "%",
    "percent": "%",
    "per cent": "%",
    "Rs": "₹",
    "N": "₦",
}
_HEDGES = {
    "over": "more than|over|at least|upwards of|above",
    "under": "nearly|almost|just under|under|less than|fewer than|up to|close to|as many as",
    "about": "about|around|roughly|some|approximately|an estimated|estimated",
}
_HEDGE = "|".join(f"(?P<{name}>{words})" for name, words in _HEDGES.items())
_QUANTITY = re.compile(
    rf"(?<![\w.,:/#$£€–-])(?:(?i:{_HEDGE}) (?:the )?)?(?P<all>(?:[A-Z]{{0,2}}(?P<currency>[$£€¥₹₦]|Rs\.? ?|N(?=\d)))?"
    rf"(?:(?P<digits>\d{{1,12}}(?:,\d{{3}}){{0,4}}(?:\.\d{{1,9}})?)(?P<nth>st|nd|rd|th)?|(?P<word>{NUMERAL})"
    rf"|(?P<fraction>{'|'.join(_FRACTIONS)})(?= ?(?:dozen|hundred|thousand|[mb]illion)))"
    r"(?:[ -]?(?P<scale>dozen|hundred|thousand|[mb]illion|trillion|lakh|crore)\b|(?(currency)(?P<letter>(?i:k|m|bn"
    r"|b))\b|(?!)))?"
    r"(?: ?(?P<unit>%|percent\b|per cent\b|dollar(?=s?\b)|euro(?=s?\b))s?)?)(?![\d:]|[-–/.,]\d|s\b)"
)
_COUNTS_NOTHING = re.compile(
    r"(?:No\.|#|\b(?!In|On|At|The|By|About|Some|Nearly|Over|Around|Almost|Only|All)[A-Z]\w+|\baged?) ?$"
)
_SAME_UNITS = {
    "metre": "meter",
    "kilometre": "kilometer",
    "km": "kilometer",
    "tonne": "ton",
    "house": "home",
    "people": "person",
    "position": "job",
    "role": "job",
}
_PEOPLE = ("person", "staff", "crowd", "life", "dead")


class Quantity(NamedTuple):
    value: float
    hedge: str  # over, under, about, or empty
    unit: str  # "$", "%", a noun's lemma, "nth minute", or empty if the text leaves it unsaid
    span: "Span"  # the number, without its hedge or its noun
    start: int  # of its words with the hedge, in its document
    end: int

    @property
    def counts_people(self) -> bool:
        return self.unit in _PEOPLE or bool(self.unit.isalpha() and person_noun(self.unit))

    def is_true_of(self, exact: float) -> bool:
        """Whether this is a fair way to give that number: the same, rounded, or hedged."""
        if self.hedge == "over":
            return self.value <= exact <= self.value * 2
        if self.hedge == "under":
            return self.value * 0.75 <= exact <= self.value
        if self.hedge == "about":
            return abs(self.value - exact) <= 0.12 * exact
        step = (
            max(
                10**power
                for power in range(-2, 13)
                if math.isclose(self.value / 10**power, round(self.value / 10**power))
            )
            if self.value >= 0.01 and round(self.value, 2) == self.value
            else 0
        )
        is_rounded = (step > 1 and self.value >= 100) or exact != round(exact)
        return math.isclose(self.value, exact) or (is_rounded and abs(self.value - exact) <= min(step / 2, 0.1 * exact))


def _unit(number: "Span") -> str:
    """The noun that follows, past any words that describe it: the "frogs" of "43 adult moss frogs"."""
    doc, noun = number.doc, ""
    following = doc[number.end : min(number.end + 7, number.sent.end)]
    if len(following) > 1 and following[0].text == "-":
        following = following[1:2]  # "a six-year term"
    for token in following:
        if token.pos_ in ("NOUN", "PROPN") and (token.is_lower or token.tag_ == "NNPS"):
            noun = token.lemma_.lower()
            if token.tag_ in ("NNS", "NNPS"):
                break
        elif not (token.pos_ in ("ADJ", "PROPN") or token.dep_ in ("amod", "compound") or token.text == "-"):
            break
    return _SAME_UNITS.get(noun, noun)


@lru_cache(maxsize=8192)
def find_quantities(sentence: "Span") -> tuple[Quantity, ...]:
    """Without dates, times of day, ages, and numbers that are names, as in "Route 9"."""
    text, offset, quantities = sentence.text, sentence.start_char, []
    dates = find_dates(text)
    for found in _QUANTITY.finditer(text):
        start, after = found.start("all"), text[found.end() :]
        is_date = any(date.start <= start < date.end for date in dates) and not found["currency"]
        is_time_or_age = re.match(r" ?[ap]\.?m\b| o'clock|[- ]years?[- ]old", after) or (
            text[:start].endswith((", ", "(")) and after[:1] in ",)." and not found["currency"]
        )
        is_name = (
            _COUNTS_NOTHING.search(text[max(0, start - 20) : start])
            and found["digits"] == found["all"]
            and len(found["all"]) < 4
            and not re.match(r" [a-z]+s\b", after)
        )
        if is_date or is_time_or_age or is_name or found["all"].lower() == "one":
            continue
        number = span_between(sentence.doc, offset + start, offset + found.end())
        if found["word"] and found["word"].istitle() and number.end < sentence.end and number.doc[number.end].is_title:
            continue  # "Three Rivers"
        value = _FRACTIONS[found["fraction"]] if found["fraction"] else value_of(found["digits"] or found["word"])
        value *= _SCALES.get((found["scale"] or found["letter"] or "").lower(), 1)
        sign = (found["currency"] or found["unit"] or "").rstrip(". ")
        unit = _CURRENCIES.get(sign, sign) or _unit(number)
        hedge = next((name for name in _HEDGES if found[name]), "about" if found["fraction"] not in (None, "a") else "")
        quantities.append(
            Quantity(
                value,
                hedge,
                f"nth {unit}" if found["nth"] else unit,
                number,
                offset + found.start(),
                offset + found.end(),
            )
        )
    return tuple(quantities)
