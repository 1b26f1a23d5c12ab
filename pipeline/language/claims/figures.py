"""A caption's numbers against the story's numbers for the same thing."""

import itertools
import re
from collections.abc import Iterator

from ..brief import Sentence
from ..brief.quantities import Quantity, find_quantities
from .claim import Claim
from .clauses import is_past, topic_words, verb_of
from .parsed_caption import ParsedCaption

_SCORE = re.compile(r"(?<![\w./-])(\d{1,3}) ?(?:[-–]|-to-) ?(\d{1,3})(?![\w/-]|\.\d)")
_IS_FINAL = re.compile(
    r"\b(?:w[io]n|wins|victory|beat|defeat|los[set]|final|dr[ae]w|vot|pass|approv|reject|triumph|rout|upset)"
)
_IS_INTERIM = re.compile(r"\b(?:make it|lead|ahead|up|level|equali[sz]|half-?time|first set|second set|trail)")
_TIME = ("second", "minute", "hour", "day", "night", "week", "month", "year", "decade")
_IN_VIEW = 12  # a caption may count up to so many things that are in the photo
_NEAR = 7  # tokens on each side of a number
_SAME_MEANING = 0.6  # the likeness of two words' vectors


def _near(quantity: Quantity) -> set[str]:
    span = quantity.span
    words = span.doc[max(span.sent.start, span.start - _NEAR) : min(span.sent.end, span.end + _NEAR)]
    verb = verb_of(span.root)
    return topic_words(words) | (topic_words(span.doc[verb.i : verb.i + 1]) if verb is not None else set())


def _likeness(said: Quantity, told: Quantity) -> float:
    """How many words the two have in common around them. Words further off in their sentences count for less."""
    unit = {stem for stem in _near(said) if said.unit.removeprefix("nth ").startswith(stem)}
    # A name or a "month" stands beside all sorts of numbers.
    unit |= {
        stem
        for token in said.span.sent
        if token.ent_type_ == "PERSON" or token.lemma_ in _TIME
        for stem in topic_words(token.doc[token.i : token.i + 1])
    }
    near = _near(said) & _near(told) - unit
    return len(near) + len(topic_words(said.span.sent) & topic_words(told.span.sent) - near - unit) / 2


def _is_same_unit(said: Quantity, told: Quantity) -> bool:
    if said.unit == told.unit:
        return bool(said.unit)
    if said.counts_people and told.counts_people:
        return True
    one, other = (said.span.vocab[each.unit] for each in (said, told))
    are_things = (
        one.is_alpha
        and other.is_alpha
        and said.unit not in _TIME
        and told.unit not in _TIME
        and "meter" not in said.unit
    )
    return (
        are_things
        and one.has_vector
        and other.has_vector
        and one.similarity(other) > _SAME_MEANING
        and said.span.root.ent_type_ != "QUANTITY"
    )


def _has_same_verb(said: Quantity, told: Quantity) -> bool:
    """As "25 people were injured" and "injuring 52", where the story leaves the noun unsaid."""
    verbs = [verb_of(each.span.root) for each in (said, told)]
    return (
        all(verb is not None and not verb.is_stop for verb in verbs)
        and len({verb.lemma_ for verb in verbs if verb is not None}) == 1
    )


def _agree(said: Quantity, told: Quantity) -> bool:
    is_within = (told.hedge == "about" and told.is_true_of(said.value)) or (
        told.hedge == said.hedge == "over" and said.value <= told.value
    )
    return (
        said.is_true_of(told.value)
        or is_within
        or (
            told.hedge in ("over", "under")
            and told.is_true_of(said.value)
            and abs(said.value - told.value) <= 0.15 * told.value
            and told.value >= 100
        )
    )


def _counts_the_scene(said: Quantity) -> bool:
    """ "Three firefighters rest" says nothing of how many came. "The three firefighters" does."""
    doc, verb = said.span.doc, verb_of(said.span.root)
    before, after = doc.text[: said.start], doc.text[said.end :]
    is_all = re.search(r"\b(?:[Tt]he|its|his|her|their|[Aa]ll|\w+['’]s) $", before) or after.startswith("-")
    is_part = after.startswith(" of ") or re.match(
        r"[ -]\w+ (?:before|after|ago|earlier|later|since|into|from|away)\b", after
    )
    is_now = verb is None or (not is_past(verb) and verb.dep_ != "relcl" and verb.tag_ != "VBN")
    is_measure = said.unit in _TIME or not said.unit.isalpha()
    return bool(is_part) or (
        said.value <= (40 if said.hedge or "dozen" in said.span.text else _IN_VIEW)
        and is_now
        and not is_all
        and not is_measure
    )


def _is_worked_out(said: Quantity, told: list[Quantity], caption: ParsedCaption) -> bool:
    """A sum or a difference of the story's numbers, or the years between two of its dates."""
    pairs = [(one.value, other.value) for one, other in itertools.pairwise(told) if one.span.sent == other.span.sent]
    story, years = caption.brief.story_date, set(re.findall(r"\b(?:1[89]|20)\d\d\b", caption.brief.story.body))
    spans = [story.year - int(year) for year in years] if story and said.unit == "year" and said.hedge else []
    return (
        any(said.value in (one + other, abs(one - other)) for one, other in pairs) and said.value > _IN_VIEW
    ) or any(map(said.is_true_of, spans))


def _check(said: Quantity, figures: list[tuple[Quantity, Sentence]], caption: ParsedCaption) -> Claim:
    words = caption.words((said.start, said.end), "number")
    comparable = [
        (
            told,
            sentence,
            _likeness(said, told)
            + (told.unit == said.unit != "" and told.unit not in (*_TIME, "$", "£", "€", "%", "person")),
        )
        for told, sentence in figures
        if _is_same_unit(said, told)
        or (not (said.unit and told.unit) and (said.unit + told.unit).isalpha())
        or said.unit == told.unit
    ]
    comparable.sort(key=lambda each: -each[2])
    agreeing = [(sentence, likeness) for told, sentence, likeness in comparable if _agree(said, told)]
    agreeing += [(sentence, _likeness(said, told)) for told, sentence in figures if told.value == said.value > _IN_VIEW]
    best = comparable[0] if comparable else None
    # The story has this number, but of something else, and another where it speaks of this.
    is_swapped = (
        best
        and agreeing
        and best[2] >= max(likeness for _, likeness in agreeing) + 2
        and _is_same_unit(said, best[0])
        and best[1] not in [sentence for sentence, _ in agreeing]
    )
    if agreeing and not is_swapped:
        return words.supported(agreeing[0][0].text)
    for told, sentence, likeness in comparable:
        if (
            _agree(said, told)
            or _counts_the_scene(said)
            or _is_worked_out(said, [each[0] for each in comparable], caption)
        ):
            break
        is_transposed = said.value > _IN_VIEW and sorted(said.span.text) == sorted(told.span.text)
        needed = 1 if _is_same_unit(said, told) or _has_same_verb(said, told) else 3
        needed += not told.value / 12 <= said.value <= told.value * 12
        if likeness >= needed or is_transposed:
            right = told.span.doc.text[told.start : told.end]
            return words.contradicted(f"The story says {right}.", sentence.text, right)
    return words.unverified("The story does not give this number.")


def _check_scores(caption: ParsedCaption) -> Iterator[Claim]:
    told = [(found, each) for each in caption.brief.passages for found in _SCORE.finditer(each.text)]
    for said in _SCORE.finditer(caption.doc.text):
        words = caption.words(said.span(), "number")
        around = caption.doc.text[max(0, said.start() - 50) : said.end() + 30]
        same = next((each for found, each in told if sorted(found.groups()) == sorted(said.groups())), None)
        finals = [(found, each) for found, each in told if _IS_FINAL.search(each.text)]
        if same:
            yield words.supported(same.text)
        elif (
            finals
            and _IS_FINAL.search(around)
            and not _IS_INTERIM.search(caption.doc.text[max(0, said.start() - 12) : said.end() + 10])
            and not caption.is_old_photo
        ):
            found, sentence = max(finals, key=lambda each: len(topic_words(each[1].span) & topic_words(caption.doc[:])))
            yield words.contradicted(f"The story says {found[0]}.", sentence.text, found[0])
        else:
            yield words.unverified("The story does not give this score.")


def check_numbers(caption: ParsedCaption, ages: list[Claim]) -> Iterator[Claim]:
    yield from _check_scores(caption)
    said = [quantity for sentence in caption.doc.sents for quantity in find_quantities(sentence)]
    figures = [(told, each) for each in caption.brief.passages for told in find_quantities(each.span)] if said else []
    for quantity in said:
        words = caption.words(quantity.span, "number")
        if not any(age.start <= words.start < age.end for age in ages):
            yield _check(quantity, figures, caption)
