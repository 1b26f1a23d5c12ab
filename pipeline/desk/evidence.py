"""Where each name in a caption came from, and what an editor should check before printing it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from ..language.brief import Brief
from ..language.claims import Claim
from ..language.claims.parsed_caption import ParsedCaption
from ..language.text.normalise import fold_accents, uncased

Source = Literal["given", "metadata", "article"]

# A small number counts what is seen, and no story could bear it out.
_SMALL_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_FACT_OF_KIND = {"place": "place", "date": "date", "weekday": "date", "credit": "credit"}


@dataclass(frozen=True)
class Name:
    text: str  # as the caption has it
    sentence: str | None  # the article's sentence that holds it; None if no sentence does
    source: Source | None = None  # None if nothing bears it out


def _holds(text: str, name: str) -> bool:
    """Whether the text has the name's words in a row. A name needs a capital there, as "turkey" is not Turkey."""
    words = r"[\W_]+".join(uncased(name).split())
    found = re.findall(rf"(?<![^\W_]){words}(?![^\W_])", fold_accents(text), re.IGNORECASE) if words else []
    return any(name.islower() or text.islower() or not each.islower() for each in found)


def _places_of_names(caption: ParsedCaption, claims: Sequence[Claim]) -> Iterator[tuple[int, int]]:
    """Where each name starts and ends. The facts come first, as each is one name however NER would cut it."""
    facts = caption.brief.facts
    for fact in filter(None, [*facts.people, facts.place, facts.date, facts.credit]):
        yield from (found.span() for found in re.finditer(rf"(?<!\w){re.escape(fact)}(?!\w)", caption.text))
    spans = [named.mention.span for named in caption.names]
    yield from ((words.start, words.end) for words in (caption.words(span, "name") for span in spans))
    yield from ((claim.start, claim.end) for claim in claims if claim.kind in _FACT_OF_KIND and claim.end)
    roles = [(claim.start, claim.end) for claim in claims if claim.kind == "role" and claim.verdict == "supported"]
    for entity in caption.doc.ents:
        entity = entity[entity[0].lower_ == "the" : len(entity) - (entity[-1].tag_ == "POS")]
        words = caption.words(entity, "name")
        is_in_role = any(start <= words.start < end for start, end in roles)
        if words.text and words.text.lower() not in _SMALL_NUMBERS and not is_in_role:
            yield words.start, words.end


def _name(start: int, end: int, caption: ParsedCaption, claims: Sequence[Claim]) -> Name:
    brief, text = caption.brief, caption.text[start:end]
    facts = brief.facts
    borne_out = [each for each in claims if each.verdict == "supported" and each.start <= start < each.end]
    sentence = next((each.text for each in brief.passages if _holds(each.text, text)), None)
    sentences = {each.text for each in brief.passages}
    sentence = sentence or next((each.evidence for each in borne_out if each.evidence in sentences), None)
    stated = [("people", person) for person in facts.people] + [("people", role) for _, role in facts.roles]
    stated += [(fact, getattr(facts, fact)) for fact in ("place", "date", "credit", "note")]
    for fact, value in stated:
        is_reworded = any(_FACT_OF_KIND.get(each.kind) == fact and each.evidence == value for each in borne_out)
        # An agency that the story also names was not taken from the credit.
        if is_reworded or (_holds(value.title(), text) and (fact != "credit" or text == value or not sentence)):
            return Name(text, sentence, "metadata" if fact in facts.from_metadata else "given")
    return Name(text, sentence, "article" if sentence or _holds(brief.dateline_place, text) else None)


def claim_warnings(claims: Sequence[Claim]) -> list[str]:
    """What no source contradicts, but may not pass in silence: a crime beside a name, or a check that was left out."""
    doubts = (claim for claim in claims if claim.verdict == "unverified" and claim.kind in ("legal", "unchecked"))
    return list(dict.fromkeys(map(_as_warning, doubts)))


def _as_warning(claim: Claim) -> str:
    # A warning is printed and exported, so it repeats no name that is withheld.
    return f"“{claim.text}”: {claim.reason}" if claim.text and claim.kind != "withheld" else claim.reason


def _doubts_about_people(names: Sequence[Name], brief: Brief) -> Iterator[str]:
    places = [name.text for name in names if name.source == "article" and name.text in brief.places]
    for name in names:
        people = brief.candidates(name.text)
        if people and not brief.facts.people and name.source == "article":
            yield f"{name.text} is named on the story's word alone: check who is in the photo."
        sentences = [sentence.text for person in people for sentence in person.sentences]
        for place in places if sentences else []:
            if not any(_holds(sentence, place) for sentence in sentences):
                yield f"The story never has {name.text} and {place} in one sentence: they may be of different events."


def names_and_warnings(
    caption: str, brief: Brief, claims: Sequence[Claim], quoted: str = ""
) -> tuple[list[Name], list[str]]:
    """The names in the caption's order, and a warning for each contradiction and each doubt.

    `quoted` are the story's own sentences that the caption repeats: their names are in no doubt.
    """
    parsed, taken = ParsedCaption(caption, brief), list[tuple[int, int]]()
    for start, end in _places_of_names(parsed, claims):
        if not any(start < other_end and other_start < end for other_start, other_end in taken):
            taken.append((start, end))
    names = {place: _name(*place, parsed, claims) for place in sorted(taken)}
    own = [name for (start, end), name in names.items() if not _is_quoted(start, end, caption, quoted)]
    wrong = [claim for claim in claims if claim.verdict == "contradicted"]
    unsourced = [name for name in own if name.source is None and not any(claim.text in name.text for claim in wrong)]
    absent = [claim for claim in claims if claim.kind == "person" and claim.verdict == "unverified"]
    warnings = [
        *map(_as_warning, wrong),
        *(f"{name.text} is in neither the story nor the photo's facts." for name in unsourced),
        *(claim.reason for claim in absent if not (claim.end and _is_quoted(claim.start, claim.end, caption, quoted))),
        *_doubts_about_people(own, brief),
        *claim_warnings(claims),
    ]
    return list(dict.fromkeys(names.values())), list(dict.fromkeys(warnings))


def _is_quoted(start: int, end: int, caption: str, quoted: str) -> bool:
    """Whether the quoted text has these words, with some of those on either side of them."""
    return (caption[max(0, start - 20) : end] in quoted and start >= 20) or caption[start : end + 20] in quoted
