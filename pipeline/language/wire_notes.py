"""Recognising what agencies write into a caption for editors, and not for readers."""

import re
from collections.abc import Iterator

_MOST_NOTES = 10
_TO_EDITORS = (
    r"(?:ATTENTION,? (?:PHOTO )?EDITORS?|ATTN\.? EDS|EDITOR[’']?S?[’']? NOTE|NOTES? TO (?:EDITORS?|USERS?)|EDS\b"
    r"|EDITORS(?=:))"
)
_IN_CAPITALS = (
    rf"{_TO_EDITORS}|(?:(?!REUTERS|(?:AF?P|SOLD|KEEP|GET|WATCH|TROOPS) )[A-Z]{{2,}} ){{1,3}}OUT\b(?! [A-Za-z]?[a-z])"
    r"|MANDATORY (?:CREDIT|BYLINE)|MUST (?:CREDIT|ON SCREEN)"
    r"|NO (?:\w+ ){0,3}(?:SALES?|RESALES?|ARCHIVES?|ARCHIVING|USE|MARKETING|ACCESS|LICENSING|SYNDICATION)\b"
    r"|(?:FOR |RESTRICTED TO )?(?:EDITORIAL|ONE[ -]TIME) USE|NOT FOR (?:SALE|RESALE|USE|PUBLICATION|SYNDICATION)"
    r"|THIS (?:IMAGE|PICTURE|PHOTO) (?:WAS|HAS|IS|MAY)|TO (?:GO WITH|MATCH|ACCOMPANY)\b|TPX IMAGES|ORG XMIT|EMBARGOED"
    r"|REFILE\b|SEARCH [\"“]|CORRECTS?\b|(?:BEST )?QUALITY (?:AVAILABLE|FROM SOURCE|REPEAT)|AP PROVIDES ACCESS"
    r"|PRESS ASSOCIATION Photo|PA Photo\b"
)
_IN_ANY_CASE = (
    r"(?:for |restricted to )?editorial use only|no (?:re)?sales?(?:[.,;]|$)|no archiv(?:e|es|ing)(?:[.,;]|$)"
    r"|notes? to (?:editors?|users?):|editor[’']?s[’']? note:|attention editors|(?:picture|issue) date:|see PA story"
    r"|eds:|\*\* ?\w[^*]{0,200}\*\*$|\*+ ?local caption|mandatory copyright notice"
)
_NOTE = re.compile(rf"(?<![A-Za-z])(?:{_IN_CAPITALS}|(?i:{_IN_ANY_CASE}))")

# "TOPSHOT - ", "(EDITORS NOTE: Graphic content) " and the like, before the caption proper.
LEADING_NOTE = re.compile(
    rf"^(?:(?:TOPSHOTS?|CORRECTION|REFILE|UPDATED) ?[/:—–-]+ ?|[(\[](?:{_IN_CAPITALS})[^()\[\]]*[)\]] ?"
    rf"|{_TO_EDITORS}:[^/.]{{1,80}}/ |(?:EDITORIAL USE ONLY|NO SALES)[ .,/-]+)+(?=\w)"
)


def note_starts(text: str) -> Iterator[int]:
    """The positions at which a note may start. Whether one does depends on what precedes it."""
    position = 0
    for _ in range(_MOST_NOTES):
        if not (note := _NOTE.search(text, position)):
            return
        yield note.start()
        position = note.start() + 1  # in "Li Wu/SIPA NORWAY OUT", the note starts inside the first match
