"""A caption's dates and weekdays: against the calendar, the photo's date, and the day that the story gives an event."""

import datetime
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from babel.dates import format_date

from ..brief import Sentence
from ..brief.days import When, days_called
from ..brief.dictionaries import word_set
from ..brief.parsing import span_between
from ..brief.written_dates import WrittenDate, find_dates, weekday_name
from .claim import Claim, Words
from .clauses import follows_another_event, is_of_the_scene, is_planned, stems, topic_words, verb_of
from .events import is_same_event
from .parsed_caption import ParsedCaption

if TYPE_CHECKING:
    from spacy.tokens import Span

_NOT_ITS_DAY = word_set("since until till from by before after for of to between and next every each through")
_ENDS = word_set("to until till and through")
_OF_THE_PHOTO = word_set("photo photograph image picture night morning afternoon evening")
_DAYS_OFF = {"yesterday": -1, "last night": -1, "today": 0, "tonight": 0, "tomorrow": 1}
_NEARBY_DAY = re.compile(rf"\b(?:{'|'.join(_DAYS_OFF)})\b", re.IGNORECASE)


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
    return span_between(within.doc, within.start_char + date.start, within.start_char + date.end)


def _story_dates(caption: ParsedCaption) -> Iterator[tuple[WrittenDate, Sentence]]:
    brief = caption.brief
    for sentence in brief.passages:
        yield from ((date, sentence) for date in find_dates(sentence.text, brief.language))
        if today := brief.story_date:
            for found in _NEARBY_DAY.finditer(sentence.text):
                yield WrittenDate(*found.span(), When(), (today.weekday() + _DAYS_OFF[found[0].lower()]) % 7), sentence


def _word_before(span: "Span") -> str:
    return span.doc[span.start - 1].lower_ if span.start else ""


def _is_same_matter(span: "Span", other: "Span", caption: ParsedCaption) -> bool:
    """Whether two dates are of one event: "Friday's final" and "Saturday's final", or "died" and "died"."""
    if span.root.dep_ == "poss" or other.root.dep_ == "poss":
        return span.root.dep_ == other.root.dep_ and span.root.head.lemma_ == other.root.head.lemma_
    are_both_ends = (_word_before(span) in _ENDS) == (_word_before(other) in _ENDS)
    return are_both_ends and is_same_event(verb_of(span.root), verb_of(other.root), caption)


def _against_the_story(said: WrittenDate, span: "Span", words: Words, caption: ParsedCaption) -> Claim | None:
    """Where the story gives the same event another date, and nowhere this one."""
    head = span.root.head if span.root.dep_ == "poss" else verb_of(span.root)
    event, fault = stems([head] if head is not None else []), None
    for told, sentence in _story_dates(caption):
        agrees = _agree(said, told, caption.brief.story_date)
        if agrees and event <= topic_words(sentence.span):
            return None
        if agrees is False and not fault and _is_same_matter(span, _span(told, sentence.span), caption):
            right = sentence.text[told.start : told.end]
            is_relative = right.lower() in _DAYS_OFF
            fault = words.contradicted(f"The story says {right}.", sentence.text, None if is_relative else right)
    return fault


def _is_the_photos(said: WrittenDate, caption: ParsedCaption) -> bool | None:
    """None if the facts cannot tell."""
    photo = caption.photo_when
    if any(one and other for one, other in zip(said.when, photo, strict=True)):
        return said.when.agrees_with(photo)
    is_weekday = photo.date and said.weekday is not None and not any(said.when)
    return said.weekday == photo.date.weekday() if is_weekday and photo.date else None


def _corrected(said: WrittenDate, words: Words, caption: ParsedCaption) -> str | None:
    """The photo's date, with the parts that the caption's has, and in their order."""
    day = caption.photo_when.date
    if not day or caption.language != "en":
        return None
    is_day_first = bool(re.search(r"\d\w* (?:of )?[A-Z]", words.text))
    parts = {
        "EEEE" + ("" if is_day_first or not any(said.when) else ","): said.weekday is not None,
        ("d MMMM" if is_day_first else "MMMM d" + "," * bool(said.when.year))
        if said.when.day
        else "MMMM": said.when.month,
        "y": said.when.year,
    }
    return format_date(day, " ".join(part for part, is_written in parts.items() if is_written), locale="en")


def _should_be_the_photos(said: WrittenDate, span: "Span", is_told: bool, caption: ParsedCaption) -> bool:
    """Whether the caption gives this as the day of its scene, and not that of something before or after it."""
    before, root, verb = caption.doc.text[: said.start], span.root, verb_of(span.root)
    if caption.doc.text[said.end :].startswith(("'s", "’s")):
        # "Friday's final" may be any event's day, so it is the photo's only if the story has nothing on that day.
        return not is_told and span.sent.start == 0 and not re.search(r"\b(?:ahead|before|for)\b", before)
    is_modifier = root.dep_ in ("compound", "nummod", "nmod") and root.head.i >= span.end  # "the 1975 battle"
    if _word_before(span) in _NOT_ITS_DAY or (is_modifier and root.head.lower_ not in _OF_THE_PHOTO):
        return False
    if is_of_the_scene(root, caption):
        is_of_a_tale = not said.when.month and said.when.year and verb is not None and verb.dep_ == "acl"
        return not (is_told and (follows_another_event(root) or is_of_a_tale))
    if _word_before(span) == "a":
        return False  # "It sank on a Sunday"
    # Some desks write the scene in the past tense. A day that the story has nothing on can then be no other.
    is_a_day = bool(said.when.day) or not any(said.when)
    is_background = verb is not None and (
        is_planned(verb) or verb.dep_ in ("relcl", "acl") or any(each.tag_ == "WRB" for each in verb.children)
    )
    return is_a_day and not (is_told or is_background or caption.is_old_photo) and span.sent.start == 0


def _against_the_calendar(said: WrittenDate, words: Words, caption: ParsedCaption) -> Claim | None:
    if said.when.year and said.when.day and not said.when.date:
        return words.contradicted("There is no such day.", "")
    day = _nearest_day(said.when, caption)
    if said.weekday is None or not day or day.weekday() == said.weekday:
        return None
    date = _in_words(When.of(day))
    reason = f"{date} is a {weekday_name(day.weekday(), 'en')}."
    return caption.words(said.weekday_at, "weekday").contradicted(
        reason, date, weekday_name(day.weekday(), caption.language)
    )


def _check(said: WrittenDate, is_dated: bool, caption: ParsedCaption) -> Claim:
    """`is_dated` says that the caption has the photo's own date, so that any other is of another event."""
    brief, span, photo = caption.brief, _span(said, caption.doc[:]), caption.photo_when
    words = caption.words((said.start, said.end), "date" if any(said.when) else "weekday")
    told = next((each for date, each in _story_dates(caption) if _agree(said, date, brief.story_date)), None)
    is_photos = _is_the_photos(said, caption)
    if is_photos is False and not is_dated and _should_be_the_photos(said, span, bool(told), caption):
        weekday = f"{weekday_name(photo.date.weekday(), 'en')}, " if photo.date else ""
        reason = f"The photo's facts date it {weekday}{_in_words(photo) or brief.facts.date}."
        return words.contradicted(reason, brief.facts.date, _corrected(said, words, caption))
    fault = _against_the_calendar(said, words, caption)
    # A scene's date is the facts' to settle. Without them, only a weekday shows that it is the story's event.
    is_the_storys = not is_of_the_scene(span.root, caption) or (is_photos is None and not any(said.when))
    if not fault and is_the_storys and caption.language == brief.language == "en":
        fault = _against_the_story(said, span, words, caption)
    if fault or is_photos:
        return fault or words.given(brief.facts.date)
    return words.supported(told.text, "The story has this date.") if told else words.unverified()


def check_dates(caption: ParsedCaption) -> Iterator[Claim]:
    people = [named.mention.span for named in caption.names if named.person]
    written = find_dates(caption.doc.text, caption.language)
    dates = [date for date in written if not any(name.start_char <= date.start < name.end_char for name in people)]
    is_dated = any(
        _is_the_photos(date, caption) and (date.when.day or not caption.photo_when.day or date.weekday is not None)
        for date in dates
    )
    return (_check(date, is_dated, caption) for date in dates)
