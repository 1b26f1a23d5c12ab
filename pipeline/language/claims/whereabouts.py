"""Where a caption says that its photo was taken, against the place of its facts and the story's own places."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..brief.briefing import PLACE_LABELS
from ..brief.gazetteer import regions_named, towns_named
from ..brief.mentions import capitalised_runs
from .claim import Claim, Words
from .clauses import is_of_the_scene, verb_of
from .events import is_same_event
from .parsed_caption import ParsedCaption
from .place_names import VENUE, SaidPlace, holds, is_large, is_other_region, is_other_town, parts_of, sentence_with

if TYPE_CHECKING:
    from spacy.tokens import Span

_LOCATES = re.compile(
    r"\b(?:in|at|near|outside|inside|through|across|en|à|(?:on|in|at) (?:the|a) (?:\w+ ){0,2}(?:island|town|city"
    r"|village|port|resort|streets?|outskirts|capital|cent(?:er|re)|steps|coast) of|leaves?|enters?)"
    r"(?: the)?(?: (?:downtown|central|(?:north|south)?(?:east|west)?(?:ern)?))? ?$"
)
_OF_A_HOME_TOWN = re.compile(r", (?:from|of)(?: [A-Z][\w'’-]*)+,? (?:near|outside) $")  # "Lee, of Elm, near Leeds"
_ONE_TO_A_STORY = re.compile("Court|Hospital|Airport|Stadium|Arena")


def _before(span: "Span") -> str:
    return span.doc.text[max(0, span.start_char - 60) : span.start_char]


def _is_place(span: "Span") -> bool:
    return span.root.ent_type_ in PLACE_LABELS or bool(re.search(r"\b(?:island|town|city|village) of $", _before(span)))


def _other_venue(words: Words, is_located: bool, caption: ParsedCaption) -> Claim | None:
    """ "Bradford Crown Court", where the sources know only Leeds Crown Court."""
    brief, venue = caption.brief, VENUE.fullmatch(words.text)
    if not venue or holds(brief.facts.place, venue[1]):
        return None
    of_its_kind = re.compile(rf"(?:(?!The )[A-Z][\w.'’-]* )+{re.escape(venue[2])}\b")
    if given := of_its_kind.search(brief.facts.place):
        is_other = not holds(words.text, given[0].split()[0]) and not holds(caption.body, given[0])
        if is_other and (is_located or not sentence_with(words.text, brief)):
            return words.contradicted(f"The photo's facts have {given[0]}.", brief.facts.place, given[0])
        return None
    if not _ONE_TO_A_STORY.search(venue[2]) or sentence_with(venue[1], brief) or caption.is_old_photo:
        return None
    told = {found[0]: each.text for each in reversed(brief.sentences) for found in of_its_kind.finditer(each.text)}
    if len(told) != 1 or not (is_located or venue[2].endswith("Court")):
        return None
    ((name, sentence),) = told.items()
    return words.contradicted(f"The story has {name}.", sentence, name)


def _other_state(town: "Span", words: Words, caption: ParsedCaption) -> Claim | None:
    """ "Dayton, Iowa", where the story has Dayton, Ohio."""
    said, brief = regions_named(words.text), caption.brief
    with_state = re.compile(rf"{re.escape(town.text)}, ((?:[A-Z]\.)+|[A-Z][a-z]+(?: [A-Z][a-z]+|\.)?)")
    for text in [brief.dateline_place, *(each.text for each in brief.sentences)] if said else []:
        if (found := with_state.search(text)) and (told := regions_named(found[1])):
            is_same = any(one.overlaps(other) for one in said for other in told)
            return None if is_same else words.contradicted(f"The story has {found[0]}.", text, found[1])
    return None


def _other_place(span: "Span", words: Words, caption: ParsedCaption) -> Claim | None:
    brief, name, place = caption.brief, span.text, caption.brief.facts.place
    reason, parts = f"The photo's facts place it in {place}.", parts_of(place)
    # Alone, "Washington" and "New York" may be the cities.
    if regions_named(name) and (_before(span).endswith(", ") or not is_large(towns_named(name))):
        right = next((part for part in parts[1:] if regions_named(part)), None)
        return words.contradicted(reason, place, right) if is_other_region(name, brief) else None
    following = re.match(r", ((?:[A-Z][\w.]* ?)+)", span.doc.text[span.end_char :])
    is_place = _is_place(span) and span.root.ent_type_ != "FAC"
    said = SaidPlace(name, following[1].strip() if following else "", is_place, _before(span).endswith("near "))
    if is_other_town(said, caption.body, brief):
        return words.contradicted(reason, place, parts[0] if len(parts) < 3 else None)
    return None


def _other_scene(span: "Span", words: Words, caption: ParsedCaption) -> Claim | None:
    """Where the story has the same event in another town: "marched in Gdansk" against "marched in Krakow"."""
    said, verb = towns_named(span.text) if _before(span).endswith(" in ") else [], verb_of(span.root)
    for sentence in caption.brief.sentences if is_large(said) and not caption.is_old_photo else []:
        for place in (each for each in sentence.span.ents if each.label_ == "GPE" and each.root.head.lower_ == "in"):
            told = towns_named(place.text)
            is_apart = told and not any(one.takes_in(other) or other.takes_in(one) for one in said for other in told)
            if is_apart and not regions_named(place.text) and is_same_event(verb, verb_of(place.root), caption):
                return words.contradicted(f"The story says {place.text}.", sentence.text, place.text)
    return None


def _check(span: "Span", town: "Span | None", is_located: bool, caption: ParsedCaption) -> Claim:
    """`town` is the place that stands before this one and a comma."""
    words, place = caption.words(span, "place"), caption.brief.facts.place
    if holds(place, span.text) or any(regions_named(span.text) & regions_named(part) for part in parts_of(place)):
        return words.given(place)
    fault = _other_venue(words, is_located, caption)
    fault = fault or (_other_place(span, words, caption) if is_located and place else None)
    fault = fault or (_other_state(town, words, caption) if town is not None else None)
    sentence = sentence_with(span.text, caption.brief)
    fault = fault or (None if sentence or (is_located and place) else _other_scene(span, words, caption))
    return fault or (words.supported(sentence, "The story has this place.") if sentence else words.unverified())


def check_places(caption: ParsedCaption) -> Iterator[Claim]:
    doc, people = caption.doc, {token for named in caption.names if named.person for token in named.mention.span}
    spans = [doc[run[0].start : run[-1].end] for sentence in doc.sents for run in capitalised_runs(sentence)]
    previous, was_located = None, False
    for span in (span for span in spans if not people.intersection(span) and span.root.ent_type_ != "DATE"):
        town = previous if previous is not None and doc[previous.end : span.start].text == "," else None
        is_venue, follows_in = bool(VENUE.fullmatch(span.text)), bool(_LOCATES.search(_before(span)))
        # In "at the Dayton plant", the photo may be anywhere that Dayton has one.
        is_modifier = span.root.dep_ in ("compound", "poss", "amod") and span.root.head.ent_type_ not in ("DATE", "GPE")
        follows_in = follows_in and (is_venue or not is_modifier) and not _OF_A_HOME_TOWN.search(_before(span))
        is_state = town is not None and regions_named(span.text)
        if _is_place(span) or is_venue or is_state or (follows_in and towns_named(span.text)):
            is_located = (town is not None and was_located) or (follows_in and is_of_the_scene(span.root, caption))
            yield _check(span, town, is_located, caption)
            previous, was_located = span, is_located
