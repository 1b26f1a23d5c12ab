"""A caption's numbers against the story's numbers for the same thing."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..brief import Sentence
from ..brief.numerals import NUMERAL, value_of
from ..brief.quantities import Quantity, find_quantities
from .claim import Claim
from .clauses import is_past, stems, topic_words, verb_of
from .parsed_caption import ParsedCaption

# "3-2", "21 to 12" and "by seven votes to four"
_SCORE = re.compile(
    rf"(?<![\w./-])(?<!from )(\d{{1,3}}|(?<=by ){NUMERAL})(?: ?[-–] ?(?=\d)|-to-|(?: votes)? to )({NUMERAL})"
    r"(?![/-]|[.,]\d| (?:years|percent)|%)"
)
_IS_FINAL = re.compile(
    r"\b(?:w[io]n|victory|beat|defeat|los[set]|final|dr[ae]w|vot|pass|approv|reject|triumph|rout|upset|rul|deci)"
)
_IS_INTERIM = re.compile(r"\b(?:mak\w+ it|lead|ahead|up|level|equali[sz]|half-?time|(?:first|second) set|trail)")
_TERM_FOLLOWS = re.compile(r"\b(?:jailed|imprisoned|sentenced)(?: \w+){0,3} (?:for|to) $")
_TERM_PRECEDES = re.compile(r"[- ](?:year|month)s?['’]? (?:in )?(?:prison|jail|sentence)\b")
_MONTHS = {"month": 1, "year": 12}
_TIME = ("second", "minute", "hour", "day", "night", "week", "month", "year", "decade")
_IN_VIEW = 12  # a caption may count up to so many things that are in the photo
_IN_VIEW_ROUGHLY = 40
_NEAR = 7  # tokens on each side of a number
_SAME_MEANING = 0.6  # the likeness of two words' vectors
_SAME_SCALE = 12  # times. Numbers further apart are more likely of different things


class _Rival(NamedTuple):
    """A number of the story that may be for the same thing."""

    told: Quantity
    sentence: Sentence
    likeness: float


def _near(quantity: Quantity) -> set[str]:
    span, verb = quantity.span, verb_of(quantity.span.root)
    words = span.doc[max(span.sent.start, span.start - _NEAR) : min(span.sent.end, span.end + _NEAR)]
    return stems(words) | (stems([verb]) if verb is not None else set())


def _likeness(said: Quantity, told: Quantity) -> float:
    """How many words the two have in common around them. Words further off in their sentences count half."""
    names = [token for token in said.span.sent if token.ent_type_ == "PERSON"]
    # A name or a "month" stands beside all sorts of numbers.
    idle = stems([*names, *(token for token in said.span.sent if token.lemma_ in (*_TIME, said.unit.split(" ")[-1]))])
    near = (_near(said) & _near(told)) - idle
    far = (topic_words(said.span.sent) & topic_words(told.span.sent)) - near - idle
    is_same_noun = said.unit == told.unit and said.unit.removeprefix("nth ").isalpha()
    is_telling = is_same_noun and (
        said.unit not in (*_TIME, "person") or bool(stems(names) & topic_words(told.span.sent))
    )
    return len(near) + len(far) / 2 + is_telling


def _is_same_unit(said: Quantity, told: Quantity) -> bool:
    if said.unit == told.unit or (said.counts_people and told.counts_people):
        return bool(said.unit)
    one, other = (said.span.vocab[each.unit] for each in (said, told))
    are_measures = {said.unit, told.unit} & set(_TIME) or said.span.root.ent_type_ == "QUANTITY"
    are_things = all(word.is_alpha and word.has_vector for word in (one, other)) and not are_measures
    return are_things and one.similarity(other) > _SAME_MEANING


def _may_be_same_unit(said: Quantity, told: Quantity) -> bool:
    """One of them may leave its noun unsaid: "injuring 52"."""
    is_unsaid = not (said.unit and told.unit) and re.fullmatch("[a-z]*", said.unit + told.unit)
    return bool(is_unsaid) or _is_same_unit(said, told)


def _has_same_verb(said: Quantity, told: Quantity) -> bool:
    one, other = (verb_of(each.span.root) for each in (said, told))
    return one is not None and other is not None and bool(stems([one]) & stems([other]))


def _agree(said: Quantity, told: Quantity) -> bool:
    """The story's number may be the rough one, and the caption's exact."""
    is_close = told.hedge == "about" or (told.value >= 100 and abs(said.value - told.value) <= 0.15 * told.value)
    is_within = bool(told.hedge) and is_close and told.is_true_of(said.value)
    return said.is_true_of(told.value) or is_within or (said.hedge == told.hedge == "over" and said.value < told.value)


def _counts_the_scene(said: Quantity, caption: ParsedCaption) -> bool:
    """ "Three firefighters rest" says nothing of how many came. "The three firefighters" does."""
    text, verb = said.span.doc.text, verb_of(said.span.root)
    before, after = text[: said.start], text[said.end :]
    is_reckoned = re.match(r"[ -](?:\w+) (?:before|after|ago|earlier|later|since|into|from|away)\b", after)
    if after.startswith(" of ") or (is_reckoned and said.unit in (*_TIME, "mile", "kilometer")):
        return True
    is_now = verb is None or not (is_past(verb) or verb.dep_ == "relcl" or verb.tag_ == "VBN")
    if is_now and caption.is_old_photo and said.span.sent.start == 0:
        return True
    is_all = re.search(r"\b(?:[Tt]he|its|his|her|their|[Aa]ll|\w+['’]s) $", before) or after.startswith("-")
    most = _IN_VIEW_ROUGHLY if said.hedge or "dozen" in said.span.text else _IN_VIEW
    return (
        is_now
        and said.value <= most
        and not is_all
        and (said.unit.isalpha() or not said.unit)
        and said.unit not in _TIME
    )


def _is_worked_out(said: Quantity, rivals: list[_Rival], caption: ParsedCaption) -> bool:
    """A sum or a difference of two numbers of one sentence, or roughly the years since one that the story names."""
    in_order = sorted(rivals, key=lambda each: (each.sentence.index, each.told.start))
    pairs = [
        (one.told.value, other.told.value)
        for one, other in itertools.pairwise(in_order)
        if one.sentence is other.sentence
    ]
    if said.value > _IN_VIEW and any(said.value in (one + other, abs(one - other)) for one, other in pairs):
        return True
    today = caption.brief.story_date
    years = set(re.findall(r"\b(?:1[89]|20)\d\d\b", caption.brief.story.body)) if said.unit == "year" else set()
    return bool(today and said.hedge) and any(said.is_true_of(today.year - int(year)) for year in years if today)


def _is_convincing(said: Quantity, rival: _Rival) -> bool:
    told = rival.told
    needed = 1 if _is_same_unit(said, told) or _has_same_verb(said, told) else 3
    needed += not told.value / _SAME_SCALE <= said.value <= told.value * _SAME_SCALE
    is_transposed = said.value > _IN_VIEW and sorted(said.span.text) == sorted(told.span.text)
    return rival.likeness >= needed or is_transposed


def _months_in_prison(quantity: Quantity) -> float | None:
    text = quantity.span.doc.text
    is_term = _TERM_FOLLOWS.search(text[: quantity.start]) or _TERM_PRECEDES.match(text, quantity.end)
    return quantity.value * _MONTHS[quantity.unit] if is_term and quantity.unit in _MONTHS else None


def _other_term(said: Quantity, figures: list[tuple[Quantity, Sentence]]) -> Sentence | None:
    """The story's only prison term, if it is another even in other units: "two years" and "16 months"."""
    months = _months_in_prison(said)
    terms = {term: sentence for told, sentence in figures if (term := _months_in_prison(told))} if months else {}
    if not months or len(terms) != 1:
        return None
    ((term, sentence),) = terms.items()
    is_in_parts = sum(told.unit in _MONTHS for told, each in figures if each is sentence) > 1
    return None if is_in_parts or said._replace(value=months).is_true_of(term) else sentence


def _check(said: Quantity, figures: list[tuple[Quantity, Sentence]], caption: ParsedCaption) -> Claim:
    words = caption.words((said.start, said.end), "number")
    rivals = [
        _Rival(told, sentence, _likeness(said, told))
        for told, sentence in figures
        if _may_be_same_unit(said, told)
        or (told.value == said.value and (said.value > _IN_VIEW or _likeness(said, told) >= 1))
    ]
    rivals.sort(key=lambda each: -each.likeness)
    agreeing = [each for each in rivals if _agree(said, each.told)]
    against = [each for each in rivals if each not in agreeing and _is_convincing(said, each)]
    if agreeing:
        # The story may have this number of something else, and another where it speaks of this.
        against = [
            each for each in against if each.likeness >= agreeing[0].likeness + 2 and _is_same_unit(said, each.told)
        ]
        against = [each for each in against if each.told.unit == said.unit or agreeing[0].likeness < 1]
        against = [each for each in against if 1 / _SAME_SCALE <= each.told.value / (said.value or 1) <= _SAME_SCALE]
        against = [each for each in against if all(each.sentence is not other.sentence for other in agreeing)]
    # What is left over, or the new total. A small or round number would be one by chance.
    others = {told.value for told, _ in figures if told.value > _IN_VIEW}
    is_telling = said.value > _IN_VIEW_ROUGHLY * 2 and said.value % 10 and not agreeing
    if is_telling and any(abs(said.value - each.told.value) in others - {each.told.value} for each in against):
        against = []
    if against and not _counts_the_scene(said, caption) and not _is_worked_out(said, rivals, caption):
        told = against[0].told
        right = told.span.doc.text[told.start : told.end]
        return words.contradicted(f"The story says {right}.", against[0].sentence.text, right)
    if not agreeing and (sentence := _other_term(said, figures)):
        return words.contradicted("The story gives another term.", sentence.text)
    return (
        words.supported(agreeing[0].sentence.text)
        if agreeing
        else words.unverified("The story does not give this number.")
    )


def _check_scores(caption: ParsedCaption) -> Iterator[Claim]:
    text = caption.doc.text
    for said in _SCORE.finditer(text):
        words, score = caption.words(said.span(), "number"), sorted(map(value_of, said.groups()))
        told = [(found, each) for each in caption.brief.passages for found in _SCORE.finditer(each.text)]
        same = [each for found, each in told if sorted(map(value_of, found.groups())) == score]
        finals = [(found, each) for found, each in told if _IS_FINAL.search(each.text)]
        is_final = _IS_FINAL.search(text, max(0, said.start() - 50), said.end() + 30) and not caption.is_old_photo
        if same:
            yield words.supported(same[0].text)
        elif finals and is_final and not _IS_INTERIM.search(text, max(0, said.start() - 12), said.end() + 10):
            found, sentence = max(finals, key=lambda each: len(topic_words(each[1].span) & topic_words(caption.doc[:])))
            yield words.contradicted(f"The story says {found[0]}.", sentence.text, found[0])
        else:
            yield words.unverified("The story does not give this score.")


def check_numbers(caption: ParsedCaption, ages: list[Claim]) -> Iterator[Claim]:
    scores = list(_check_scores(caption))
    yield from scores
    said = [quantity for sentence in caption.doc.sents for quantity in find_quantities(sentence)]
    figures = [(told, each) for each in caption.brief.passages for told in find_quantities(each.span)] if said else []
    for quantity in said:
        start = caption.words(quantity.span, "number").start
        if not any(each.start <= start < each.end for each in [*ages, *scores]):
            yield _check(quantity, figures, caption)
