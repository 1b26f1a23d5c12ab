"""A note is not copy: which of a photographer's words may be printed, and who may not be named.

Holding back too much costs a caption a detail. Holding back too little prints a phone number or a child's name, so
every doubt is settled by holding back.
"""

import re
from dataclasses import dataclass, replace

from ..core.story import Facts
from .credits import split_credit
from .text.normalise import uncased
from .wire_notes import note_starts

_NAMING = r"(?:nam(?:e|ed|es|ing)|identif\w+|identity|id(?:['’]?d)?|surname)\b"
_FORBIDS_NAMING = re.compile(
    rf"(?:\b(?:not|never|no|cannot|dont|without)|n['’]t)(?! (?:remove|omit|change|forget)\b)"
    rf"(?: [\w’']+){{0,5}}? {_NAMING}"
    r"(?! (?:as|after|like|for the)\b)"
    rf"|(?<!not )(?<!n't )\b(?:withh[oe]ld|omit|remove|hide|protect|change|leave out|keep)"
    rf"(?: [\w’']+){{0,3}}? {_NAMING}"
    rf"|\b{_NAMING}(?: \w+){{0,3}}? (?:withheld|changed|protected|suppressed|confidential|private|only|off|out\b|not\b)"
    r"|\b(?:initials only|only (?:\w+ )?initials|use initials|is an? (?:minor|juvenile)|under ?age\b)"
    r"|(?:\bnot|n['’]t) want (?:\w+ ){0,4}in (?:the )?(?:paper|print|story|caption)"
    r"|(?<!Alcoholics )(?<!Narcotics )(?<!Gamblers )\banonym(?!ous (?:donor|tip|letter|gift))"
    r"|\bpseudonym|\boff[- ]the[- ]record|\breporting restriction|\b(?:suppression|gag) order|\bDNI\b"
    # Spanish, French and German desks' usual words for it.
    r"|\bno (?:nombrar|identificar)|\bne pas (?:nommer|identifier)|\bnicht (?:nennen|namentlich)|\bkeine namen",
    re.IGNORECASE,
)
# An order to the desk opens its clause: "Do not crop", but not "Residents do not have water".
_OPENS_AN_ORDER = re.compile(
    r"\W*(?:and |but |also )?(?:"
    r"(?:do not|don['’]?t(?! (?:yet|have|know))|never|must|please|pls|plz|not for|not to be|only for"
    r"|for (?:internal|desk|web|print)"
    r"|no (?:[\w-]+ ){0,2}(?:sales?|use|consent|release|publication|syndication|archiv\w+|social|crop\w*)"
    r"|hold (?:for|until|till)|embargo\w*|sperrfrist|check (?:with|spelling|name|before|the)|confirm|verify|blur"
    r"|pixell?ate|attn|fyi|n\.?b|todo|tbc|tbd|cq|sp\?|note (?:to|for)|(?:call|ring|text|e-?mail|ask) (?:me|us|first)"
    r"|(?:lives|living|resides) at|home address|dob|date of birth)\b"
    r"|(?:eds?|editors?|desk|subs?|note|internal|private|confidential|legal|minor|warning|contacts?|address) ?(?::|$))",
    re.IGNORECASE,
)
_IS_ABOUT_PUBLISHING = re.compile(
    r"(?:\bnot|n['’]t|\bnever) (?:\w+ ){0,3}(?:publi(?:sh|cat)\w*|print(?:ed)?\b|quoted|shown\b)"
    r"|\b(?:is|are|under) embargo|\bembargo(?:ed)? (?:until|till|to)\b|\b(?:consent|release) form|\bmodel release",
    re.IGNORECASE,
)
_CONTACT = re.compile(
    r"(?:\b(?i:cell|tel|telephone|phone|ph|mob|mobile|fax|whatsapp|signal|call|text)\b\W{0,3}(?:on |at )?"
    r"\+?\(?\d[\d ()./-]{4,20}\d)"
    r"|(?<![\w$€£.,/-])(?:\+\d[\d ().-]{6,18}\d|(?:1[ .-])?(?:\(\d{3}\)|\d{3})[ .-]?\d{3}[ .-]?\d{4}"
    r"|(?!\d\d0-\d\d00)\d{3}[.-]\d{4}"  # "500-1000 people" is a range
    r"|(?:\(0\d{1,4}\)|0\d{1,4})(?:[ -]\d{2,8}){1,4}(?<=[\d ]{5})(?<!-\d{4})|0\d{8,11})(?![\w-])"
    r"|(?<![\w.+-])[\w.+-]{1,64}@[\w-]+\.[\w.-]*\w"
)
_LINK = re.compile(r"(?<!\w)@\w{3,}|https?://|\bwww\.")
_QUOTED = re.compile(r'“[^“”]*”|"[^"]*"')
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\*{2,}[^*]+\*{2,}")
_SENTENCE_BREAK = re.compile(
    r"(?<=[.!?])(?<!\b[A-Za-z]\.)(?<!\b[A-Z][a-z]\.)(?<!\b(?:Mrs|Tel|tel|Mob|mob)\.)\s+|\n+"
    r"|(?<=[)\]])\s+(?=[A-Z](?:[a-z]* [a-z]|[A-Z]))"  # after a credit
)
_CLAUSE_BREAK = re.compile(
    r"(?<=[,;:])\s+|\s+(?=[-–—/|]+\s)|(?=—)|(?<=[a-z])\s+(?=(?:DO NOT|DON['’]?T|EMBARGO|NOT )\b)"
)
_LOOSE_ENDS = " ,;:-–—/|"


def _is_for_the_desk(clause: str) -> bool:
    if _CONTACT.search(clause) or _LINK.search(clause):
        return True
    words = _QUOTED.sub("“”", clause).strip().rstrip(",;.")  # a placard may well say "Do not cross"
    is_order = _OPENS_AN_ORDER.match(words) or _IS_ABOUT_PUBLISHING.search(words) or _FORBIDS_NAMING.search(clause)
    return bool(is_order) or next(note_starts(words), None) is not None


def _clauses(sentence: str) -> list[str]:
    """A quotation stays in one piece."""
    clauses: list[str] = []
    for piece in _CLAUSE_BREAK.split(sentence):
        if clauses and len(re.findall('["“”]', clauses[-1])) % 2:
            clauses[-1] += f" {piece}"
        else:
            clauses.append(piece)
    return clauses


def part_note(note: str) -> tuple[str, str]:
    """The words that may be printed, and those that are for the desk alone."""
    held_back = [aside for aside in _ASIDE.findall(note) if aside[0] == "*" or _is_for_the_desk(aside[1:-1])]
    rest = note
    for aside in held_back:
        rest = rest.replace(f" {aside}", "").replace(aside, "")
    printable = []
    for sentence in filter(None, _SENTENCE_BREAK.split(rest.strip())):
        clauses = _clauses(sentence)
        # What follows an instruction in its sentence carries it on.
        cut = next((index for index, clause in enumerate(clauses) if _is_for_the_desk(clause)), None)
        if cut is None:
            printable.append(sentence)
            continue
        if cut and clauses[cut - 1].endswith(":"):  # "Mother: 555-0199"
            cut -= 1
        held_back.append(" ".join(clauses[cut:]).strip(_LOOSE_ENDS))
        if kept := " ".join(clauses[:cut]).strip(_LOOSE_ENDS):
            printable.append(f"{kept}." if sentence.endswith(".") else kept)
    return (" ".join(printable), " ".join(held_back)) if held_back else (note, "")


def has_contact_detail(text: str) -> bool:
    """Whether the text holds a phone number or an e-mail address."""
    return bool(_CONTACT.search(text))


def mentions(text: str, person: str) -> bool:
    """Whether the text has any word of the person's name. Initials and particles are too short to tell."""
    words = uncased(person).split()
    telling = {word for word in words if len(word) > 2 and word not in ("van", "von", "der", "den", "del", "the")}
    return not (telling or set(words)).isdisjoint(uncased(text).split())


@dataclass(frozen=True)
class Discretion:
    """A photo's facts, parted into what a writer may use and what the desk must heed."""

    facts: Facts  # all of which may be printed
    instructions: tuple[str, ...] = ()  # to show to the editor, without contact details
    withheld: tuple[str, ...] = ()  # people of the facts who may not be named
    names_nobody: bool = False  # an instruction forbids naming, and does not say of whom

    @property
    def forbids_a_name(self) -> bool:
        return self.names_nobody or bool(self.withheld)


def _orders_on_naming(instructions: list[str]) -> list[str]:
    """For each order that forbids a name, the words after it. In "Ann Lee's son, do not name", Ann Lee is not meant."""
    sentences = [sentence for text in instructions for sentence in _SENTENCE_BREAK.split(text)]
    return [sentence[order.end() :] for sentence in sentences if (order := _FORBIDS_NAMING.search(sentence))]


def _who_is_withheld(orders: list[str], people: list[str]) -> tuple[tuple[str, ...], bool]:
    """An order that has nothing but some of the people's names holds for them. Any other holds for everyone."""
    name_words = {word for person in people for word in uncased(person).split()}
    named = [[person for person in people if mentions(order, person)] for order in orders]
    if not all(named) or any(set(uncased(order).split()) - name_words - {"and", "or"} for order in orders):
        return tuple(people), True
    return tuple(dict.fromkeys(person for each in named for person in each)), False


def _without_contacts(text: str) -> str:
    """Photographers put their number or address beside their name."""
    if not has_contact_detail(text):
        return text
    return " ".join(re.sub(r" ?[(<\[]\W*[)>\]]|(?<=/)\s*/", "", _CONTACT.sub("", text)).split()).strip(_LOOSE_ENDS)


def heed(facts: Facts) -> Discretion:
    """Works out, once, what of the facts may reach a model or a caption."""
    note, from_note = part_note(facts.note)
    place, from_place = part_note(facts.place)
    entries = [part_note(person) for person in facts.people]  # "Tam Orlo (do not name)"
    people = [name for name, _ in entries if name]
    instructions = [text for text in (facts.instructions, from_note, from_place) if text]
    instructions += [f"{order.strip('()[]* ')}: {name}" if name else order for name, order in entries if order]
    orders = _orders_on_naming(instructions)
    on_the_credit = [
        order for order in orders if re.fullmatch(r"(?i)\W*(?:the |a )?(?:photographer|by-?line|credit)\W*", order)
    ]
    withheld, names_nobody = _who_is_withheld([order for order in orders if order not in on_the_credit], people)
    credit = _without_contacts(facts.credit)
    if on_the_credit or _FORBIDS_NAMING.search(credit):  # the photographer may be the one in danger
        credit, note = "", split_credit(note)[0]
    elif (order := re.search(r" ?\(([^()]*)\)", credit)) and _is_for_the_desk(order[1]):
        credit = credit.replace(order[0], "")
    if names_nobody or any(mentions(note, person) for person in withheld):
        note = ""  # it may say who the person is in any words
    named = tuple(person for person in people if person not in withheld)
    printable = replace(
        facts,
        people=named,
        place=place,
        credit=credit,
        note=note,
        instructions="",
        roles=tuple(role for role in facts.roles if role[0] in named),
        is_order_known=facts.is_order_known and len(named) == len(facts.people),
    )
    shown = tuple(dict.fromkeys(_CONTACT.sub("[contact detail]", text) for text in instructions))
    return Discretion(printable, shown, withheld, names_nobody)


def without_withheld(facts: Facts) -> Facts:
    """With no instruction, no contact detail, and no one who may not be named."""
    return heed(facts).facts
