"""The credit at a caption's end against that of the photo's facts."""

import re
from collections.abc import Iterator

from ..brief.dictionaries import word_set
from ..text.normalise import uncased
from .claim import Claim, Words
from .near_names import is_slip
from .parsed_caption import ParsedCaption

_NAMES_NO_ONE = word_set(
    "photo photos photograph photographs picture image images by file via courtesy of the for credit pool handout "
    "staff provided supplied copyright c and archive"
)


def _parties(credit: str) -> list[list[str]]:
    """The words of the photographer's name, and of each agency's."""
    parts = (uncased(part).split() for part in re.split(r"[/|,;]| (?:for|via|[-–—]) ", credit))
    return [words for part in parts if (words := [word for word in part if word not in _NAMES_NO_ONE])]


def _is_among(party: list[str], others: list[list[str]]) -> bool:
    """ "AP" is among ["Associated Press"], and "J. Ng" among ["Jo Ng"]."""
    initials = ["".join(word[0] for word in words) for words in [party, *others]]
    words = {word for other in others for word in other}
    is_spelled_out = all(word in words or (len(word) == 1 and word in "".join(initials[1:])) for word in party)
    return (
        is_spelled_out
        or party[0] in initials[1:]
        or [initials[0]] in others
        or any(set(other) <= set(party) for other in others)
    )


def check_credit(caption: ParsedCaption) -> Iterator[Claim]:
    given, start = caption.brief.facts.credit, caption.text.rfind(caption.credit)
    if not caption.credit or start < 0:
        return
    words = Words(caption.credit, "credit", start, start + len(caption.credit))
    said, told = _parties(caption.credit), _parties(given)
    strange = [party for party in said if not _is_among(party, told)]
    missing = [party for party in told if not _is_among(party, said)]
    is_misspelt = any(is_slip(one, other) for party in strange for one in party for each in told for other in each)
    if strange and (missing or is_misspelt):
        yield words.contradicted(f"The photo's facts credit {given}.", given, given)
    else:
        yield (
            words.given(given)
            if told and said and not strange
            else words.unverified("The photo's facts do not give this credit.")
        )
