"""Names and quotations that a model has put together from words that stand apart in the article.

NER often takes only "Lincoln" from "Lincoln House", so these go by capitals and punctuation alone.
"""

import re
from collections.abc import Callable, Iterator

from ...language.text.normalise import fold_accents, uncased

_SMALL_WORDS = "The|An?|And|As|In|On|At|Of|To|For|From|With|By|Near|After|Before|During|Inside|Outside|When|While"
_CAPITALISED = rf"(?!(?:{_SMALL_WORDS}) )[A-Z]\w*"
_ORDINAL = r"\d+(?:st|nd|rd|th|d)"
_AFTER_AN_INITIAL = r"(?:(?<=(?<![\w.])[A-Z])|(?<=\b[SMF]t))\. "  # also St., Mt. and Ft., but not U.S.
_HYPHEN = r"(?<=\w\w)-"  # not that of D-Ohio
_CAPITALS_IN_A_ROW = re.compile(
    rf"\b(?:{_ORDINAL}|{_CAPITALISED})(?:(?: |{_HYPHEN}|{_AFTER_AN_INITIAL}){_CAPITALISED})+"
)
_JOINED_BY_OF = re.compile(r"(?<=\w )(?=(([A-Z]\w*) (?:of|for) (?:the )?[A-Z]\w*))")  # a sentence may open "Map of"
# These two can be judged only when the next word has begun: "Boston 5" may go on "-3", and "Ohio's Mayor" with a name.
_NUMBERED = re.compile(r"(?:(\w,? )|\b)(([A-Z]\w*) \d+)(?=[.,;:)]? )")
_OWNED_OR_CALLED = re.compile(r"""\b[A-Z]\w*(?:['’]s|["”]) ([A-Z]\w*)(?=[.,;:)] | [^A-Z])""")
_QUOTED = re.compile(r"""(?:“|(?<![^\s(])")([^"“”]+)""")

IsOrdinary = Callable[[str], bool]


def _stretches(text: str, is_ordinary: IsOrdinary) -> Iterator[tuple[int, int]]:
    """Where the text has words that must stand in a row in the article too."""
    yield from (match.span() for match in _CAPITALS_IN_A_ROW.finditer(text))
    yield from (match.span(1) for match in _QUOTED.finditer(text))
    for match in _JOINED_BY_OF.finditer(text):
        if is_ordinary(match[2].lower()):  # "Army of France", and not "Merkel of Germany"
            yield match.span(1)
    for match in _NUMBERED.finditer(text):
        if match[1] or not is_ordinary(match[3].lower()):  # "on Route 66", and not "Some 200"
            yield match.span(2)
    for match in _OWNED_OR_CALLED.finditer(text):
        if is_ordinary(match[1].lower()):  # "Grant's Tomb", and not "Germany's Merkel"
            yield match.span()


def is_spliced(text: str, is_finished: bool, article: str, is_ordinary: IsOrdinary) -> bool:
    """`article` is uncased, with a space on each side of every word."""
    text = fold_accents(text) + (" ." if is_finished else "")  # so that its last word is whole, and another follows
    for start, end in _stretches(text, is_ordinary):
        said = uncased(text[start:end])
        wanted = f" {said} " if end < len(text) else f" {said}"  # its last word may be half written
        if wanted not in article:
            return True
    return False
