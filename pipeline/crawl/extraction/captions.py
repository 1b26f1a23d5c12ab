"""Plain text from the captions and HTML fragments that publishers and datasets supply."""

import html
import re

from pipeline.text.normalise import paragraphs

BLOCK_TAGS = frozenset(
    {"address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl", "dt"}
    | {"figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "html", "li"}
    | {"main", "nav", "ol", "p", "pre", "section", "summary", "table", "tr", "ul"}
)
_NOT_TEXT = frozenset({"script", "style", "noscript", "template", "svg", "iframe", "title", "figure", "figcaption"})
_VOID_TAGS = frozenset({"br", "hr", "img", "input", "link", "meta", "source", "wbr"})
_KNOWN_TAGS = (
    BLOCK_TAGS
    | _NOT_TEXT
    | _VOID_TAGS
    | {"a", "abbr", "b", "cite", "code", "em", "font", "i", "s", "small", "span", "strong", "sub", "sup", "td", "u"}
)
# Not a parser's job: it would take the "<b and c>" of plain text for a tag.
_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<[!?][a-z][^<>]*+>"
    r"""|<(?P<closing>/?)(?P<name>[a-z][\w:-]*+)(?P<attributes>[\s/](?:="[^"]*+"|='[^']*+'|[^<>])*+)?>""",
    re.IGNORECASE | re.DOTALL,
)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#x[\da-f]{1,6}|[a-z][a-z\d]{1,30});", re.IGNORECASE)
_SHORTCODE = re.compile(r"\[(?:wp_)?caption\b[^\[\]]*+\](?:[^\[]++|\[(?!/?(?:wp_)?caption))*+\[/(?:wp_)?caption\]")
_CAPTION_CLASS = re.compile(r"""class=["']?[^"'=]*caption""", re.IGNORECASE)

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
    rf"(?:{_AGENCY}(?i: file)?(?i: photos?| pic)?|(?i:(?:supplied|handout|submitted)(?: photo)?))"
)
_AGENCY_JOINED = re.compile(rf"(?:/|\bvia |\S \S+ for |— ) ?{_AGENCY}(?!\w)|\b{_AGENCY}(?i: photo)? ?/")
_MEDIUM = r"(?:photo(?:graph)?s?|images?|pictures?|pics?|(?:photo[ -])?illustration|graphic|screenshot|screengrab|foto)"
_LABEL = re.compile(
    rf"(?:(?:(?:file|staff|featured|main|pool) )?{_MEDIUM}(?: (?:credits?|source|courtesy))?"
    r"|credits?|source|courtesy|file)"
    r" ?(?::|\.\.\.|…) ?",
    re.IGNORECASE,
)
_BYLINE = re.compile(
    rf"(?:(?:file|staff|pool|AP|AFP) )?{_MEDIUM}(?: by |,? courtesy(?: of)? | provided by | via | credit | ?/ ?)"
    r"|courtesy(?: of)? ",
    re.IGNORECASE,
)
_COPYRIGHT = re.compile(r"©(?! ?[a-z]+ )|Copyright (?:©|\d{4})|Image [Cc]opyright ")
# Marks that are clear enough to start a credit with no full stop before them.
_ANYWHERE = re.compile(
    r"©|(?<![A-Za-z])(?:Credit(?:\.\.\.|…)|(?:Photograph|Photo|PHOTO|(?:Photo|Image) Credits?):)"
    r"|(?<![^\s.])(?<![/|] )(?:REUTERS|AP Photo|THE CANADIAN PRESS)/|(?<=[a-z]{3} )Photo by "
)
_SENTENCE_END = re.compile(r"""[.!?…]["”’')]* +|(?<=[a-z]{2})[.!?]["”’]?(?=[A-Z])| [|—–-] """)
_ABBREVIATION = re.compile(r"(?:(?<![^\s/.(])[A-Z]|\b(?:Mr|Mrs|Ms|Dr|St|Jr|Sr|Gen|Gov|Sen|Rep|Sgt|Lt|Col))\Z")
_PLACE_INITIALS = ("U.S", "U.K", "U.N", "D.C", "N.Y", "N.J", "N.C")
_NAME_LINKS = frozenset(
    {"for", "via", "the", "of", "and", "de", "del", "la", "le", "da", "di", "van", "von", "der", "den", "bin", "al"}
    | {"el", "file", "photo", "pool", "dpa", "picture", "alliance", "handout", "archive", "courtesy", "staff"}
)


def _is_names(text: str) -> bool:
    """Only names of people and firms, with no verb or other prose between them."""
    words = [word for word in re.split(r"[\s/,|()]+", text) if word]
    return 0 < len(words) <= 20 and all(word in _NAME_LINKS or not word.islower() for word in words)


def _is_credit(text: str, bracketed: bool = False, whole: bool = False) -> bool:
    text = text.rstrip(". ")
    if _COPYRIGHT.match(text):
        return len(text.split()) <= 20
    if label := _LABEL.match(text):
        rest = text[label.end() :]
        # "Photo: The mayor opens the bridge" is a caption.
        return _is_names(rest) or (not whole and 0 < len(rest.split()) <= (12 if bracketed or "/" in rest else 4))
    if re.fullmatch(r"Courtesy(?: of)? the \w+", text):
        return True
    if byline := _BYLINE.match(text):
        rest = text[byline.end() :]
        return _is_names(rest) or (bracketed and len(rest.split()) <= 12)
    if _AGENCY_ALONE.fullmatch(text):
        return not whole or text != "Bloomberg"
    return bool((_HAS_AGENCY if bracketed and "/" in text else _AGENCY_JOINED).search(text)) and _is_names(text)


def _ends_sentence(text: str, position: int) -> bool:
    if text[position] != ".":
        # The dash of "Agence France-Presse — Getty Images" is inside the credit.
        return not text.endswith("Presse", 0, position)
    return text.endswith(_PLACE_INITIALS, 0, position) or not _ABBREVIATION.search(text, max(0, position - 4), position)


def _split_once(text: str) -> tuple[str, str]:
    earliest = max(0, len(text) - _LONGEST_CREDIT)
    bracket = re.search(r"[(\[]((?:[^()\[\]]|\([^()]*\))+)[)\]]\.?\Z", text[earliest:])
    if bracket and _is_credit(bracket[1].strip(), bracketed=True):
        return text[: earliest + bracket.start()], bracket[1]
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
    for start in [*sorted(labelled), *sorted(starts)[-1:]]:
        if _is_credit(text[start:], whole=start == 0):
            return text[:start], text[start:]
    return text, ""


def bare_credit(credit: str) -> str:
    """A credit without its brackets and its "Photo:" or "Credit..." label."""
    credit = credit.strip(" |/—–-")
    if credit[:1] + credit[-1:] in ("()", "[]"):
        credit = credit[1:-1].strip()
    for _ in range(2):
        label = _LABEL.match(credit) or re.match(rf"{_MEDIUM} by |credit\b ?", credit, re.IGNORECASE)
        credit = credit[label.end() :] if label else credit
    return credit.strip()


def split_credit(caption: str) -> tuple[str, str]:
    """The caption without its trailing credit, and that credit. A caption with none comes back unchanged."""
    text, credit = _split_once(" ".join(caption.split()))
    if not credit:
        return caption, ""
    # Agencies' captions often get a second credit from the publisher.
    text, earlier = _split_once(text.rstrip(" |—–-"))
    return text.rstrip(" |/—–-"), bare_credit(earlier or credit)


def _is_markup(token: re.Match[str]) -> bool:
    if token["name"] is None or token["closing"]:
        return True
    attributes = (token["attributes"] or "").strip("/ \n\t")
    return "=" in attributes or (not attributes and token["name"].lower() in _KNOWN_TAGS)


def _decode_entities(text: str) -> str:
    """Only those that end in a semicolon, so that "?a=1&copy=2" survives."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def html_to_text(fragment: str) -> str:
    """Paragraphs of a fragment, without its figures. Plain text keeps its line breaks."""
    fragment = _SHORTCODE.sub("\n\n", fragment)
    tokens = list(_MARKUP.finditer(fragment))
    if not any(_is_markup(token) and token[0].endswith(">") for token in tokens):
        return _decode_entities(fragment)
    # WordPress stores paragraphs as blank lines, and only there do they mean something.
    has_paragraph_tags = any((token["name"] or "").lower() == "p" for token in tokens)
    pieces: list[str] = []
    skipped, depth, position = "", 0, 0
    for token in [*tokens, None]:
        if not depth:
            text = html.unescape(fragment[position : token.start() if token else None])
            pieces.append(text.replace("\n", " ") if has_paragraph_tags else text)
        if token is None:
            break
        position, name = token.end(), (token["name"] or "").lower()
        opens = not token["closing"] and name not in _VOID_TAGS and not token[0].endswith("/>")
        if depth:
            depth += 0 if name != skipped else -1 if token["closing"] else int(opens)
            continue
        if opens and (name in _NOT_TEXT or _CAPTION_CLASS.search(token["attributes"] or "")):
            skipped, depth = name, 1
        pieces.append("\n\n" if name in BLOCK_TAGS else "\n" if name == "br" else " " if name in ("td", "th") else "")
    return "\n\n".join(paragraphs("".join(pieces)))
