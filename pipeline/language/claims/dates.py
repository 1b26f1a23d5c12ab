"""A caption's dates and weekdays: against the calendar, the photo's date, and the day that the story gives an event."""

import datetime
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from babel.dates import format_date

from ..brief import Sentence
from ..brief.days import When, days_called
from ..brief.written_dates import WrittenDate, find_dates, weekday_name
from .claim import Claim, Words
from .clauses import follows_another_event, is_of_the_scene, is_past, is_planned, parties, topic_words, verb_of
from .parsed_caption import ParsedCaption

if TYPE_CHECKING:
    from spacy.tokens import Span

_NOT_ITS_DAY = re.compile(
    r"\b(?:since|until|till|from|by|before|after|for|of|to|between|and|next|every|each|through) $"
)
_LIGHT_VERBS = ("be", "have", "say", "do", "make", "take", "get", "go", "come", "tell")


def _in_words(when: When) -> str:
    date = datetime.date(when.year or 2000, when.month or 1, when.day or 1) if when.date or not when.day else None
    pattern = "MMMM d, y" if when.date else "MMMM y" if when.month and when.year else "y" if when.year else "MMMM"
    return format_date(date, pattern, locale="en") if date else ""


def _nearest_day(when: When, caption: ParsedCaption) -> datetime.date | None:
    """A date without a year is of the photo's year, or else is the one nearest to the story."""
    story = caption.brief.story_date
    if when.year or not when.day:
        return when.date
    if caption.photo_when.year:
        return when._replace(year=caption.photo_when.year).date if caption.photo_when.agrees_with(when) else None
    if not story or caption.is_old_photo:
        return None
    days = [day for year in (-1, 0, 1) if (day := when._replace(year=story.year + year).date)]
    return min(days, key=lambda day: abs(day - story), default=None)


def _agree(said: WrittenDate, told: WrittenDate, story_date: datetime.date | None) -> bool | None:
    """None if the two have no part in common, as a weekday and a year have not."""
    are_weekdays = said.weekday is not None and told.weekday is not None and not told.when.day
    if are_weekdays and (said.weekday != told.weekday or not (said.when.day and story_date)):
        return said.weekday == told.weekday
    for one, other in ((said, told), (told, said)):
        if one.weekday is not None and not one.when.day and other.when.day and story_date:
            if other is told and (day := other.when._replace(year=other.when.year or story_date.year).date):
                return day.weekday() == one.weekday
            return any(When.of(day).agrees_with(other.when) for day in days_called(one.weekday, story_date))
    shares_a_part = any(one and other for one, other in zip(said.when, told.when, strict=True))
    return said.when.agrees_with(told.when) if shares_a_part else None


def _span(date: WrittenDate, within: "Span") -> "Span":
    return within.doc.char_span(within.start_char + date.start, within.start_char + date.end, alignment_mode="expand")


def _story_dates(caption: ParsedCaption) -> list[tuple[WrittenDate, Sentence]]:
    brief = caption.brief
    return [(date, sentence) for sentence in brief.passages for date in find_dates(sentence.text, brief.language)]


def _other_day_of_event(said: WrittenDate, span: "Span", caption: ParsedCaption) -> tuple[WrittenDate, Sentence] | None:
    """Where the story gives another date to the same verb, said of the same thing."""
    verb = verb_of(span.root)
    if verb is None or verb.lemma_ in _LIGHT_VERBS or not (is_past(verb) or is_planned(verb) or verb.tag_ == "VBN"):
        return None
    if re.search(r"\b(?:to|until|and|through) $", span.doc.text[: span.start_char]):
        return None  # the end of a span of time
    event, others = topic_words(verb.doc[verb.i : verb.i + 1]), []
    for told, sentence in _story_dates(caption):
        agrees = _agree(said, told, caption.brief.story_date)
        if agrees and event <= topic_words(sentence.span):
            return None
        told_verb = verb_of(_span(told, sentence.span).root)
        if (
            agrees is False
            and told_verb is not None
            and topic_words(told_verb.doc[told_verb.i : told_verb.i + 1]) == event
        ):
            mine, theirs = parties(verb, caption.referent), parties(told_verb, caption.brief.referent)
            pairs = [(one, other) for one, other in zip(mine, theirs, strict=True) if one and other]
            # "The plant opened" and "they opened the plant" are one event.
            is_same = all(one & other for one, other in pairs) if pairs else set().union(*mine) & set().union(*theirs)
            others += [(told, sentence)] if is_same else []
    return others[0] if others and event else None


def _against_the_photo(said: WrittenDate, caption: ParsedCaption) -> bool | None:
    photo = caption.photo_when
    if any(one and other for one, other in zip(said.when, photo, strict=True)):
        return said.when.agrees_with(photo)
    return (
        said.weekday == photo.date.weekday() if photo.date and said.weekday is not None and not any(said.when) else None
    )


def _corrected(said: WrittenDate, words: Words, caption: ParsedCaption) -> str | None:
    """The photo's date, with the parts that the caption's has, and in their order."""
    day = caption.photo_when.date
    if not day or (any(said.when) and said.weekday is not None) or caption.language != "en":
        return None
    if not any(said.when):
        return weekday_name(day.weekday(), "en")
    pattern = (
        "y"
        if not said.when.month
        else "MMMM"
        if not said.when.day
        else "d MMMM"
        if words.text[0].isdigit()
        else "MMMM d"
    )
    year = "" if not (said.when.year and said.when.month) else ", y" if pattern == "MMMM d" else " y"
    return format_date(day, pattern + year, locale="en")


def _check(said: WrittenDate, is_dated: bool, caption: ParsedCaption) -> Claim:
    """`is_dated` says that the caption has the photo's own date, so that any other is of another event."""
    brief, span, text = caption.brief, _span(said, caption.doc[:]), caption.doc.text
    words = caption.words((said.start, said.end), "date" if any(said.when) else "weekday")
    day = _nearest_day(said.when, caption)
    if said.when.year and said.when.day and not said.when.date:
        return words.contradicted("There is no such day.", "")
    is_photos = _against_the_photo(said, caption)
    if said.weekday is not None and day and day.weekday() != said.weekday and is_photos is not False:
        right = weekday_name(day.weekday(), caption.language)
        reason = f"{_in_words(When.of(day))} is a {weekday_name(day.weekday(), 'en')}."
        return caption.words(said.weekday_at, "weekday").contradicted(
            reason, brief.facts.date or _in_words(When.of(day)), right
        )
    told = next((each for date, each in _story_dates(caption) if _agree(said, date, brief.story_date)), None)
    is_loose = _NOT_ITS_DAY.search(text[: said.start]) or text[said.end :].startswith(("'s", "’s"))
    is_modifier = (
        span.end < len(span.doc)
        and span.root.dep_ in ("compound", "nummod", "nmod")
        and span.root.head.i >= span.end
        and span.root.head.lower_
        not in ("photo", "photograph", "image", "picture", "night", "morning", "afternoon", "evening")
    )
    is_of_scene = is_of_the_scene(span.root, caption)
    if (
        not is_of_scene
        and caption.language == brief.language == "en"
        and (other := _other_day_of_event(said, span, caption))
    ):
        right = other[1].text[other[0].start : other[0].end]
        return words.contradicted(f"The story says {right}.", other[1].text, right)
    if is_photos:
        return words.given(brief.facts.date)
    if is_photos is False and not (is_dated or is_loose or is_modifier):
        verb = verb_of(span.root)
        is_only_of_photo = is_of_scene and not (told and follows_another_event(span.root))
        is_unheard_of = (
            not told
            and span.sent.start == 0
            and (said.when.day or not any(said.when))
            and not caption.is_old_photo
            and not (verb and is_planned(verb))
        )
        if is_only_of_photo or is_unheard_of:
            photo = caption.photo_when
            weekday = f"{weekday_name(photo.date.weekday(), 'en')}, " if photo.date else ""
            reason = f"The photo's facts date it {weekday}{_in_words(photo) or brief.facts.date}."
            return words.contradicted(reason, brief.facts.date, _corrected(said, words, caption))
    if said.weekday is not None and day and day.weekday() != said.weekday:
        reason = f"{_in_words(When.of(day))} is a {weekday_name(day.weekday(), 'en')}."
        return words.contradicted(reason, _in_words(When.of(day)))
    return words.supported(told.text, "The story has this date.") if told else words.unverified()


def check_dates(caption: ParsedCaption) -> Iterator[Claim]:
    people = [named.mention.span for named in caption.names if named.person]
    dates = find_dates(caption.doc.text, caption.language)
    dates = [date for date in dates if not any(name.start_char <= date.start < name.end_char for name in people)]
    is_dated = any(
        _against_the_photo(date, caption) and (date.when.day or not caption.photo_when.day or date.weekday is not None)
        for date in dates
    )
    return (_check(date, is_dated, caption) for date in dates)
