"""Where a caption says that its photo was taken, against the place of its facts, and a story's venues."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..brief.briefing import PLACE_LABELS
from ..brief.gazetteer import Region, place_key, regions_named, towns_named
from ..brief.mentions import capitalised_runs
from .claim import Claim, Words
from .clauses import is_of_the_scene
from .parsed_caption import ParsedCaption

if TYPE_CHECKING:
    from spacy.tokens import Span

_LOCATES = re.compile(
    r"\b(?:in|at|outside|inside|through|across|(?:on|in) the (?:\w+ )?(?:island|town|city|village|port|streets?"
    r"|outskirts"
    r"|capital|cent(?:er|re)|steps) of|en|à)(?: the)?(?: (?:downtown|central|(?:north|south)?(?:east"
    r"|west)?(?:ern)?))? ?$"
)
_AREA = re.compile(
    r"\b(?:County|Province|District|Region|Parish|Township|Valley|Coast|Islands?|Bay|North|South|East|West|\w+shire"
    r"|Reservation|Borough|Greater|Strip|Bank|Europe|Africa|Asia|America)\b"
)
_VENUE = re.compile(
    r"(.+?) ((?:Crown |High |District |Magistrates'? |General |Memorial |International |County |Royal )*(?:Court"
    r"|Courthouse"
    r"|Hospital|Infirmary|Airport|Stadium|Arena|Park|University|College|School|Cathedral|Museum|Station|Bridge|County"
    r"|Street|Avenue|Road|River|Lake|Square|Library|Cent(?:er|re)|Theat(?:er|re)|Hall|Field|Church|Beach))"
)
_LARGE_CITY = 250_000  # inhabitants. It has districts that no gazetteer lists


def _holds(text: str, name: str) -> bool:
    return f" {place_key(name)} " in f" {place_key(text)} "


def _sentence_with(name: str, caption: ParsedCaption) -> str:
    written = re.compile(rf"(?<!\w){re.escape(name.rstrip('.'))}(?!\w)")
    found = next((each.text for each in caption.brief.passages if written.search(each.text)), "")
    return found or (caption.brief.dateline_place if _holds(caption.brief.dateline_place, name) else "")


def _is_place(span: "Span") -> bool:
    is_introduced = re.search(r"\b(?:island|town|city|village|port) of $", span.doc.text[: span.start_char])
    return span.root.ent_type_ in PLACE_LABELS or bool(is_introduced)


def _parts(place: str) -> list[str]:
    return [part for part in re.split(r"\s*(?:[,;/()]| [-–—] | in | near )\s*", place) if part]


def _regions_of(place: str) -> set[Region]:
    """The narrowest state or country that a place names. A first part may be a town: "Washington, Pa." """
    parts = _parts(place)
    found = [regions for part in parts[len(parts) > 1 :] if (regions := regions_named(part))]
    return found[0] if found else set()


def _is_other_region(name: str, place: str, caption: ParsedCaption) -> bool:
    given = _regions_of(place)
    if not given and not _sentence_with(name, caption):
        known = (
            _regions_of(caption.brief.dateline_place)
            if _holds(caption.brief.dateline_place, _parts(place)[0])
            else set()
        )
        given = known or {town.region for town in towns_named(_parts(place)[0]) if town.population > _LARGE_CITY}
        given |= {town.region for town in towns_named(_parts(place)[0])} if given and not known else set()
    return bool(given) and not any(one.overlaps(other) for one in regions_named(name) for other in given)


def _is_other_town(span: "Span", place: str, caption: ParsedCaption) -> bool:
    name, regions = span.text, _regions_of(place)
    local = [
        part
        for part in _parts(place)
        if not (regions_named(part) & regions) and not _VENUE.fullmatch(part) and not _AREA.search(part)
    ]
    local += [
        venue[1]
        for part in _parts(place)
        if not local and (venue := _VENUE.fullmatch(part)) and towns_named(venue[1]) and venue[2].endswith("Court")
    ]
    said = towns_named(name)
    given = [
        town for part in local for town in towns_named(part) if not regions or any(map(town.region.overlaps, regions))
    ]
    # London's Westminster is not listed, but three small ones abroad are.
    is_namesake = not any(
        one.region.country == other.region.country or one.population > _LARGE_CITY
        for one in said
        for other in given
        if other.population == max(town.population for town in given)
    )
    if (
        said
        and given
        and not (
            is_namesake
            and max(town.population for town in given) > _LARGE_CITY
            and not _sentence_with(name, caption)
            and not re.match(r", [A-Z]", span.doc.text[span.end_char :])
        )
    ):
        return not any(one.takes_in(other) or other.takes_in(one) for one in said for other in given)
    if (
        said
        and regions
        and max(town.population for town in said) > _LARGE_CITY
        and not any(town.region.overlaps(each) for town in said for each in regions)
    ):
        return True
    # One of the two is in no gazetteer, so it may be a district or a region of the other.
    is_town = (
        (_is_place(span) and span.root.ent_type_ != "FAC")
        or said
        or re.match(r", [A-Z]", span.doc.text[span.end_char :])
    )
    if (
        not local
        or not is_town
        or _AREA.search(name)
        or _VENUE.fullmatch(name)
        or any(_holds(caption.body, part) for part in local)
    ):
        return False
    if any(
        name in each.text
        and part in each.text
        and re.search(
            rf"(?:{re.escape(name)}|{re.escape(part)})(?:'s|’s|,| (?:\w+ ){{0,3}}(?:in|of|on"
            rf"|near)) (?:the )?(?:{re.escape(name)}|{re.escape(part)})",
            each.text,
        )
        for each in caption.brief.sentences
        for part in local
    ):
        return False
    is_placed = bool(_regions_of(span.doc.text[span.start_char :][:60].replace(" on ", ", ")) & regions)
    if given:
        return max(town.population for town in given) < _LARGE_CITY and (is_placed or name in caption.brief.places)
    are_towns = regions or any(
        part in caption.brief.places or _holds(caption.brief.dateline_place, part) for part in local
    )
    return bool(are_towns)


def _other_venue(name: str, caption: ParsedCaption) -> tuple[str, str] | None:
    """ "Bradford Crown Court", where the sources know only Leeds Crown Court. Gives that name and its source."""
    venue = _VENUE.fullmatch(name)
    if not venue or _holds(caption.brief.facts.place, venue[1]):
        return None
    other = re.compile(rf"(?:[A-Z][\w.'’-]* )+{re.escape(venue[2])}\b")
    if given := other.search(caption.brief.facts.place):
        return (
            (given[0], caption.brief.facts.place)
            if not _holds(name, given[0].split()[0]) and not _holds(caption.body, given[0])
            else None
        )
    told = {
        found[0].removeprefix("The "): each.text
        for each in reversed(caption.brief.sentences)
        for found in other.finditer(each.text)
    }
    is_singular = re.search(
        r"Court|Hospital|Airport|Stadium|Arena|University|School|Museum", venue[2]
    ) and not _sentence_with(venue[1], caption)
    return next(iter(told.items())) if len(told) == 1 and is_singular and not caption.is_old_photo else None


def _check(span: "Span", words: Words, is_located: bool, caption: ParsedCaption) -> Claim:
    name, place = span.text, caption.brief.facts.place
    if _holds(place, name) or (
        regions_named(name) and any(regions_named(name) & regions_named(part) for part in _parts(place))
    ):
        return words.given(place)
    reason = f"The photo's facts place it in {place}."
    sentence = _sentence_with(name, caption)
    if (is_located or not sentence) and (other := _other_venue(name, caption)) and (other[1] == place or not sentence):
        source = "The photo's facts have" if other[1] == place else "The story has"
        return words.contradicted(f"{source} {other[0]}.", other[1], other[0])
    if is_located and place:
        is_region = bool(regions_named(name)) and (
            span.doc.text[: span.start_char].endswith(", ")
            or not towns_named(name)
            or name == "Georgia"
            or max(town.population for town in towns_named(name)) < _LARGE_CITY
        )
        if _is_other_region(name, place, caption) if is_region else _is_other_town(span, place, caption):
            parts = _parts(place)
            return words.contradicted(reason, place, parts[-1] if is_region else parts[0] if len(parts) < 3 else None)
    return words.supported(sentence, "The story has this place.") if sentence else words.unverified()


def _with_other_state(town: "Span", state: "Span", caption: ParsedCaption) -> tuple[str, str] | None:
    """ "Dayton, Iowa", where the story has Dayton, Ohio. Gives the story's state and its sentence."""
    said = regions_named(state.text)
    for text in [caption.brief.dateline_place, *(each.text for each in caption.brief.sentences)] if said else []:
        found = re.search(rf"{re.escape(town.text)}, ((?:[A-Z]\.)+|[A-Z][a-z]+\.?(?: [A-Z][a-z]+)?)", text)
        if found and (told := regions_named(found[1])):
            return None if any(one.overlaps(other) for one in said for other in told) else (found[1], text)
    return None


def check_places(caption: ParsedCaption) -> Iterator[Claim]:
    doc, people = caption.doc, {token for named in caption.names if named.person for token in named.mention.span}
    spans = [doc[run[0].start : run[-1].end] for sentence in doc.sents for run in capitalised_runs(sentence)]
    previous, was_located = None, False
    for span in (
        span
        for span in spans
        if not people.intersection(span) and (span.root.ent_type_ not in ("DATE", "NORP") or _is_place(span))
    ):
        carries_on = previous is not None and doc[previous.end : span.start].text == ","
        is_after_preposition = bool(_LOCATES.search(doc.text[: span.start_char]))
        is_place = _is_place(span) or _VENUE.fullmatch(span.text) or (carries_on and regions_named(span.text))
        if not (is_place or (is_after_preposition and span.root.dep_ != "compound" and towns_named(span.text))):
            continue
        is_modifier = (
            span.root.dep_ in ("compound", "poss")
            and span.root.head not in span
            and not _VENUE.fullmatch(span.text)
            and span.root.head.ent_type_ not in ("DATE", "GPE")
        )
        is_located = (carries_on and was_located) or (
            is_after_preposition and not is_modifier and is_of_the_scene(span.root, caption)
        )
        words = caption.words(span, "place")
        claim = _check(span, words, is_located, caption)
        is_open = claim.evidence != caption.brief.facts.place or not claim.evidence
        if is_open and carries_on and previous is not None and (other := _with_other_state(previous, span, caption)):
            claim = words.contradicted(f"The story has {previous.text}, {other[0]}.", other[1], other[0])
        yield claim
        previous, was_located = span, is_located
