"""Whether a place that a caption names can be the place of the photo's facts."""

import re
from dataclasses import dataclass

from ..brief import Brief
from ..brief.gazetteer import Region, Town, place_key, regions_named, towns_named

VENUE = re.compile(
    r"(.+?) ((?:Crown |High |District |Magistrates'? |General |Memorial |International |County |Royal )*(?:Court"
    r"|Courthouse|Hospital|Infirmary|Airport|Stadium|Arena|Park|University|College|School|Cathedral|Museum|Station"
    r"|Bridge|County|Street|Avenue|Road|River|Lake|Square|Library|Cent(?:er|re)|Theat(?:er|re)|Hall|Field|Church"
    r"|Beach))"
)
_AREA = re.compile(
    r"\b(?:County|Province|District|Region|Parish|Township|Valley|Coast|Islands?|Bay|North|South|East|West|\w+shire"
    r"|State|Reservation|Borough|Greater|Strip|Bank|Europe|Africa|Asia|America)\b"
)
LARGE_CITY = 250_000  # inhabitants. It has districts that no gazetteer lists
_NEAR = 60  # km


@dataclass(frozen=True)
class SaidPlace:
    name: str
    next_name: str  # that follows after a comma, as a state does
    is_place: bool  # NER, or words such as "the town of", say that it is a town or an island
    is_only_near: bool


def holds(text: str, name: str) -> bool:
    return f" {place_key(name)} " in f" {place_key(text)} "


def sentence_with(name: str, brief: Brief) -> str:
    written = re.compile(rf"(?<!\w){re.escape(name.rstrip('.'))}(?!\w)")
    found = next((each.text for each in brief.passages if written.search(each.text)), "")
    return found or (brief.dateline_place if holds(brief.dateline_place, name) else "")


def parts_of(place: str) -> list[str]:
    return [part for part in re.split(r"\s*(?:[,;/()]| [-–—] |\b(?:in|near|outside) )\s*", place) if part] or [place]


def _regions_of(place: str) -> set[Region]:
    """The narrowest state or country that a place names. Its first part may be a town, as in "Washington, Pa."."""
    parts = parts_of(place)
    return next(filter(None, map(regions_named, parts[len(parts) > 1 :])), set())


def is_large(towns: list[Town]) -> bool:
    return any(town.population > LARGE_CITY for town in towns)


def is_other_region(name: str, brief: Brief) -> bool:
    """Where the facts give only a town, its state is the dateline's, or the gazetteer's if the town is well known."""
    given, town = _regions_of(brief.facts.place), parts_of(brief.facts.place)[0]
    if not given and not sentence_with(name, brief):
        given = _regions_of(brief.dateline_place) if holds(brief.dateline_place, town) else set()
        given = given or {each.region for each in towns_named(town) if is_large(towns_named(town))}
    return bool(given) and not any(one.overlaps(other) for one in regions_named(name) for other in given)


def _local_names(place: str) -> list[str]:
    """Those parts of a place that may be its town. A court is named for its own."""
    regions, venues = _regions_of(place), [VENUE.fullmatch(part) for part in parts_of(place)]
    local = [
        part
        for part, venue in zip(parts_of(place), venues, strict=True)
        if not (venue or regions_named(part) & regions or (_AREA.search(part) and not towns_named(part)))
    ]
    return local or [venue[1] for venue in venues if venue and venue[2].endswith("Court") and towns_named(venue[1])]


def _is_within(name: str, other: str, brief: Brief) -> bool:
    """Whether the story puts one in the other: "Elmford's Northside", or "Northside, a district of Elmford"."""
    either = f"(?:{re.escape(name)}|{re.escape(other)})"
    joined = re.compile(rf"{either}(?:['’]s|,|,? (?:\w+ ){{0,3}}(?:in|of|on|near|outside)) (?:the )?{either}")
    return any(joined.search(each.text) for each in brief.sentences)


def is_other_town(said: SaidPlace, caption: str, brief: Brief) -> bool:
    place, is_told = brief.facts.place, bool(sentence_with(said.name, brief))
    regions, local, towns = _regions_of(place), _local_names(place), towns_named(said.name)
    given = [
        town for part in local for town in towns_named(part) if not regions or any(map(town.region.overlaps, regions))
    ]
    margin = _NEAR if said.is_only_near or re.search(r"\b(?:near|outside) ", place) else 0
    if towns and given:
        # London's Westminster is not listed, but three small ones abroad are.
        country = max(given, key=lambda town: town.population).region.country
        is_abroad = not is_large(towns) and all(town.region.country != country for town in towns)
        if not (is_abroad and is_large(given) and not is_told and not said.next_name):
            return not any(
                one.takes_in(other, margin) or other.takes_in(one, margin) for one in towns for other in given
            )
    if is_large(towns) and regions and not any(town.region.overlaps(each) for town in towns for each in regions):
        return True
    # One of the two is in no gazetteer, so it may be a district or a region of the other.
    is_town = (said.is_place or towns or said.next_name) and not (_AREA.search(said.name) or VENUE.fullmatch(said.name))
    if (
        margin
        or not (local and is_town)
        or any(holds(caption, part) or _is_within(said.name, part, brief) for part in local)
    ):
        return False
    if given:
        return not is_large(given) and (bool(regions_named(said.next_name) & regions) or said.name in brief.places)
    return bool(regions) or any(part in brief.places or holds(brief.dateline_place, part) for part in local)
