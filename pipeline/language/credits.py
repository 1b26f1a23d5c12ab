"""Separating a published caption from its credit. Pages, sheets and published corpora share this one rule."""

import re

from .wire_notes import LEADING_NOTE, note_starts

_LONGEST_CREDIT = 200
_AGENCY = (
    r"(?:AP|AFP|EPA(?:-EFE)?|EFE|PA|AAP|ANI|PTI|UPI|dpa|DPA|Reuters|REUTERS|Getty(?: Images)?|GETTY(?: IMAGES)?"
    r"|(?:The )?Associated Press|Agence France-Presse|(?:The )?Canadian Press|THE CANADIAN PRESS|Bloomberg|Xinhua"
    r"|Anadolu(?: Agency)?|Shutterstock|Alamy(?: Stock Photo)?|iStock(?:photo)?|Unsplash|Pixabay|Pexels|Flickr"
    r"|Wikimedia Commons|WireImage|FilmMagic|NurPhoto|Magnum Photos|Redux|Corbis|Kyodo|Yonhap|PA (?:Wire|Media|Images)"
    r"|The New York Times|The Washington Post|Los Angeles Times|USA TODAY(?: Sports)?)"
)
_HAS_AGENCY = re.compile(rf"\b{_AGENCY}(?!\w)")
_AGENCY_ALONE = re.compile(
    rf"(?:{_AGENCY}(?i: file)?(?i: photos?| pic)?"
    r"|(?i:(?:supplied|handout|submitted|contributed)(?: photo)?|courtesy photo|photo (?:provided|submitted|supplied)))"
)
_AGENCY_JOINED = re.compile(rf"(?:/|\bvia |\S \S+ for |— |\S \w+-) ?{_AGENCY}(?!\w)|\b{_AGENCY}(?i: photo)? ?/")
_MEDIUM = r"(?:photo(?:graph)?s?|images?|pictures?|pics?|(?:photo[ -])?illustration|graphic|screenshot|screengrab|foto)"
_LABEL = re.compile(
    rf"(?:(?:(?:file|staff|featured|main|pool) )?{_MEDIUM}(?: (?:credits?|source|courtesy))?"
    r"|(?:mandatory )?credits?|source|courtesy|file)"
    r"(?: ?(?::|\.\.\.|…)|(?<=image source),) ?",
    re.IGNORECASE,
)
_BYLINE = re.compile(
    rf"(?:(?:file|staff|pool|AP|AFP) )?{_MEDIUM}(?: by | credit (?:should|must) read:? "
    r"|,? courtesy(?: of)? | provided by | via | credit | ?/ ?)"
    r"|courtesy(?: of)? ",
    re.IGNORECASE,
)
_COPYRIGHT = re.compile(r"©(?! ?[a-z]+ )|Copyright (?:©|\d{4})|Image [Cc]opyright ")
# Marks that are clear enough to start a credit with no full stop before them.
_ANYWHERE = re.compile(
    r"©|(?<![A-Za-z])(?<!^(?i:file) )(?:Credit(?:\.\.\.|…)|(?:Photograph|Photo|PHOTO|(?:Photo|Image) Credits?):)"
    r"|(?<![^\s.])(?<![/|] )(?:REUTERS|AP Photo|THE CANADIAN PRESS)/|(?<=[a-z]{3} )Photo by "
    r"|Image source, |(?<= )(?:Submitted|Contributed|Courtesy) photo\.?$"
)
_SENTENCE_END = re.compile(r"""[.!?…]["”’')]* +|(?<=[a-z]{2})[.!?]["”’]?(?=[A-Z])| [|—–-] """)
_ABBREVIATION = re.compile(r"(?:(?<![^\s/.(])[A-Z]|\b(?:Mr|Mrs|Ms|Dr|St|Jr|Sr|Gen|Gov|Sen|Rep|Sgt|Lt|Col))\Z")
_PLACE_INITIALS = ("U.S", "U.K", "U.N", "D.C", "N.Y", "N.J", "N.C")
# Words that mark a publisher or a picture library, whichever it is.
_OUTLET = re.compile(
    r"\b(?:Agency|Archives?|Bulletin|Chronicle|Courier|Daily|Dispatch|Examiner|Gazette|Globe|Herald|Images?|Independent"
    r"|Journal|Magazine|Media|Network|News|Observer|Photos?|Photography|Pictures|Post|Press|Sentinel|Staff|Star|Stock"
    r"|Sun|Telegraph|Times|Tribune|Wire)\b",
    re.IGNORECASE,
)
_SIGNED_PHOTO = re.compile(r"(?:\S+ ){1,5}(?:photo|Photography)")  # "Valley Voice file photo"
_OWNERS_PHOTO = re.compile(r"(?P<owner>(?:\S+ ){1,5}?)[Pp]hoto by (?P<photographer>.+)")  # "U.S. Navy photo by Li Wu"
_JOINT = re.compile(r" ?(?:(?<!\d)/|/(?!\d)|\|) ?| via ")  # "2023/24" is none
_WEAK_JOINT = re.compile(r", | for (?:the )?| [—–-] ")
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
# What has capitals as a source has, but tells the reader of the picture. Only a label makes it a credit.
_ASIDE = re.compile(
    r"^[A-Z](?:$|[-,/])"  # a party, or "L/R"
    r"|^(?i:(?:(?:far|front|back|top|bottom|second) )?"
    r"(?:left|right|cent(?:er|re)|row|above|below|inset|pictured|clockwise|before|detail|untitled)(?:$| ?[:,/]))"
    rf"|^(?:(?:{_MONTH}|Circa|No\.|Season) \d|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day(?:$|,))"
    r"|(?:Street|Avenue|Road|Airport|Station)$"
    r"|, (?:Editor|Founder|Owner|Publisher|President|Director|Chair\w*|Head|CEO) (?:of|at) "
)
# The full stop of "Li Wu Jr. (R-New York)" does not end the sentence.
_LAST_ABBREVIATION = re.compile(r"(?:\b(?:Jr|Sr|Inc|Corp|Co|Ltd)|\b[A-Za-z]\.[A-Za-z])\.\s*\Z")
_TWO_SENTENCES = re.compile(r"\b[a-z]{2,}[.!?] \S")
_SITE = re.compile(r"[\w.-]+\.(?:com|org|net|co\.uk)")
_NAME_LINKS = frozenset(
    {"for", "via", "the", "of", "and", "de", "del", "la", "le", "da", "di", "van", "von", "der", "den", "bin", "al"}
    | {"el", "file", "photo", "pool", "dpa", "picture", "alliance", "handout", "archive", "courtesy", "staff"}
    | {"photographer"}
)


def is_names(text: str) -> bool:
    """Only names of people and firms, with no verb or other prose between them."""
    words = [word for word in re.split(r"[\s/,|()]+", text) if word]
    return 0 < len(words) <= 20 and all(
        word in _NAME_LINKS or not word.islower() or _SITE.fullmatch(word) for word in words
    )


def _is_joined_names(text: str) -> bool:
    """A photographer and whoever published the photo: "Li Wu/Valley Voice", or "Li Wu for The Valley Courier"."""
    text = re.sub(r"\b[Ss]pecial to ", "", text)
    if not is_names(text) or _ASIDE.search(text):
        return False
    parts = [part for part in _JOINT.split(text) if part]
    if len(parts) > 1:
        # "AC/DC" and "Labour/Co-op" have no full name on either side.
        return len(parts) > 2 or any(" " in part for part in parts) or " via " in text or bool(_OUTLET.search(text))
    photographer, *outlet = _WEAK_JOINT.split(text, maxsplit=1)
    return " " in photographer and bool(outlet) and bool(_OUTLET.search(outlet[0]))


def _is_credit(text: str, bracketed: bool = False, whole: bool = False) -> bool:
    """`whole` says that no caption precedes the text, so that only a clear credit counts."""
    text = text.rstrip(". ")
    if _COPYRIGHT.match(text):
        return len(text.split()) <= 20
    if label := _LABEL.match(text):
        rest = text[label.end() :]
        # "Photo: The mayor opens the bridge" is a caption, also if a credit follows it.
        if _TWO_SENTENCES.search(rest) and not bracketed:
            return False
        return is_names(rest) or (not whole and 0 < len(rest.split()) <= (12 if bracketed or "/" in rest else 4))
    if re.fullmatch(r"Courtesy(?: of)? the \w+", text):
        return True
    if byline := _BYLINE.match(text):
        rest = text[byline.end() :]
        return is_names(rest) or (bracketed and len(rest.split()) <= 12)
    if (owned := _OWNERS_PHOTO.fullmatch(text)) and not whole and is_names(owned["owner"]):
        is_prose = owned["owner"].split()[0] in ("A", "An", "This", "Another") and not bracketed
        return not is_prose and is_names(re.sub(r"\b\d\w\w ", "", owned["photographer"]))  # a rank may be "2nd Class"
    if _AGENCY_ALONE.fullmatch(text):
        return not whole or text != "Bloomberg"
    if (_HAS_AGENCY if bracketed and "/" in text else _AGENCY_JOINED).search(text) and is_names(text):
        return True
    return not whole and (_is_joined_names(text) or (bool(_SIGNED_PHOTO.fullmatch(text)) and is_names(text)))


def _is_source_in_brackets(text: str, before: str) -> bool:
    """After the caption's last full stop, a name in brackets says where the photo came from."""
    is_outside_sentence = not before or before.rstrip('"”’ ').endswith((".", "!", "?"))
    ends_with_place = before.rstrip(". ").endswith(_PLACE_INITIALS)
    if _LAST_ABBREVIATION.search(before) and not ends_with_place and not _OUTLET.search(text):
        return False
    is_name = is_names(text) and text[0].isalpha() and len(text.split()) <= 8
    return is_outside_sentence and is_name and not _ASIDE.search(text)


def _is_part_of_sentence(text: str, before: str, ends_with_full_stop: bool) -> bool:
    """Whether names in brackets go on with the caption, as in "Planes wait in Texas (Dallas/Fort Worth)"."""
    names_source = _OUTLET.search(text) or _HAS_AGENCY.search(text) or _LABEL.match(text) or _BYLINE.match(text)
    if names_source or " via " in text or not before.rstrip()[-1:].isalnum() or not _is_joined_names(text):
        return False
    return ends_with_full_stop or " " not in _JOINT.split(text)[0]


def _ends_sentence(text: str, position: int) -> bool:
    if text[position] != ".":
        # The dash of "Agence France-Presse — Getty Images" is inside the credit.
        return not text.endswith("Presse", 0, position)
    return text.endswith(_PLACE_INITIALS, 0, position) or not _ABBREVIATION.search(text, max(0, position - 4), position)


def _split_once(text: str) -> tuple[str, str]:
    """The text before its last credit, and that credit."""
    earliest = max(0, len(text) - _LONGEST_CREDIT)
    bracket = re.search(r"[(\[]((?:[^()\[\]]|\([^()]*\))+)[)\]]\.?\Z", text[earliest:])
    if bracket:
        before, inside = text[: earliest + bracket.start()], bracket[1].strip()
        if _is_part_of_sentence(inside, before, text.endswith(".")):
            return text, ""
        if _is_credit(inside, bracketed=True) or _is_source_in_brackets(inside, before):
            return before, inside
    starts = {end.end() for end in _SENTENCE_END.finditer(text, earliest) if _ends_sentence(text, end.start())}
    starts |= set() if earliest else {0}
    labelled = {mark.start() for mark in _ANYWHERE.finditer(text, earliest)}
    labelled |= {
        start
        for start in range(earliest + 2, len(text))
        if text[start - 2 : start] == ". " and (_LABEL.match(text, start) or _BYLINE.match(text, start))
    }
    labelled |= {start for start in starts if _LABEL.match(text, start) or _BYLINE.match(text, start)}
    # Without a label, the last sentence alone: the one before it may be a name that belongs to the caption.
    after_full_stops = [start for start in sorted(starts) if start and text[max(0, start - 3)] != " "]
    for start in [*sorted(labelled), *after_full_stops[-1:], *sorted(starts)[-1:]]:
        if _is_credit(text[start:], whole=start == 0):
            return text[:start], text[start:]
    return text, ""


def bare_credit(credit: str) -> str:
    """A credit without its brackets and its "Photo:" or "Credit..." label."""
    credit = credit.strip(" |/—–-")
    if credit[:1] + credit[-1:] in ("()", "[]"):
        credit = credit[1:-1].strip()
    for _ in range(2):
        label = _LABEL.match(credit) or re.match(
            rf"{_MEDIUM} (?:by|credit \w+ read:?) |credit\b ?", credit, re.IGNORECASE
        )
        credit = credit[label.end() :] if label else credit
    return credit.strip()


def _without_notes(text: str) -> tuple[str, str]:
    """The text before an agency's notes to editors, and those notes. They follow a sentence's end or a credit."""
    for start in note_starts(text):
        before = text[:start].rstrip(" /|—–-(")
        if before.endswith((".", "!", "?", ")", "]", '."', ".”")) or (before and _split_once(before)[1]):
            return before, text[len(before) :].strip()
    return text, ""


def split_credit(caption: str) -> tuple[str, str]:
    """The caption without its credit and notes to editors, and that credit. One with neither comes back unchanged."""
    whole = " ".join(caption.split())
    text, notes = _without_notes(LEADING_NOTE.sub("", whole))
    text, credit = _split_once(text)
    if not credit:
        # Some agencies put the credit among their notes.
        return (caption if text == whole else text), bare_credit(_split_once(notes)[1])
    # Agencies' captions often get a second credit from the publisher.
    text, earlier = _split_once(text.rstrip(" |—–-"))
    return text.rstrip(" |/—–-"), bare_credit(earlier or credit)
