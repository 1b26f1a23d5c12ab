"""Who is in the photo, and where each stands, against the people of its facts."""

import re
from collections.abc import Iterator

from ..brief import Person
from ..brief.roles import title_start
from .claim import Claim, Words
from .parsed_caption import Named, ParsedCaption

_ORDINALS = {"second": 1, "2nd": 1, "2": 1, "third": 2, "3rd": 2, "3": 2, "fourth": 3, "4th": 3, "fifth": 4}
_SIDES = {
    "left": "left l izquierda izq gauche links esquerda sinistra",
    "right": "right r derecha der droite rechts direita destra",
    "middle": "center centre middle c centro mitte",
}
_SIDE_OF = {word: side for side, words in _SIDES.items() for word in words.split()}
_POSITION = re.compile(
    r"(?:, \d{1,3}| \(\d{1,3}\)|,? (?:of|from)(?: [A-Z][\w.]*)+|, [RD]-[\w. ]{2,12}?| [A-Z]{2,3})*(?:, | ?\(| (?=at "
    r"|on the ))"
    r"(?P<words>(?:pictured |seen |standing |seated )?(?:(?:at|on|in|to|à|a)(?: the| la)? )?(?:far |extreme )?"
    rf"(?:(?P<nth>(?i:{'|'.join(_ORDINALS)}))[ -]?(?:from )?(?:the )?)?(?P<side>(?i:{'|'.join(_SIDE_OF)}))\.?)(?=[,)]"
    rf"|$|\.| and )"
)
_LIST = re.compile(
    r"\b(?:(?P<left>from (?:the )?left|left[ -]to[ -]right|l ?(?:-|–|to) ?r|de izquierda a derecha|de gauche à droite"
    r"|von links)|from (?:the )?right|right[ -]to[ -]left|r ?(?:-|–|to) ?l)\b",
    re.IGNORECASE,
)
_ROWS = re.compile(r"\b(?:rows?|clockwise|seated|kneeling|(?:front|back|top|bottom|standing)[,:])", re.IGNORECASE)
_BESIDE = ("with", "by", "beside", "alongside", "behind", "to", "between", "past", "at")


def _position(named: Named) -> re.Match[str] | None:
    found = _POSITION.match(named.mention.text_after)
    doc_text = named.mention.span.doc.text
    is_party = found and found["words"] in ("R", "L", "C") and re.search(r"\(D\)|\b(?:Sen|Rep|Gov)\b", doc_text)
    return None if is_party and not re.search(r"\([LC]\)", doc_text) else found


def _listed(people: list[Person]) -> str:
    return ", ".join(person.name for person in people)


def _is_said_to_be_shown(named: Named) -> bool:
    """The first sentence's subject is shown, and so is whoever they are with. "Fans of Ann Lee" show no Ann Lee."""
    name = named.mention.span
    token = name.root
    while token.dep_ in ("appos", "conj", "compound", "flat") and token.head.pos_ != "VERB":
        token = token.head
    if name.sent.start or named.mention.text_after.startswith(("'s", "’s")):
        return False
    if token.dep_ == "pobj" and token.head.lower_ in _BESIDE and token.head.head.pos_ in ("VERB", "AUX", "PROPN"):
        token = token.head
    elif not token.dep_.startswith(("nsubj", "dobj", "ROOT", "dative")):
        return title_start(named.mention) == 0
    verb = token.head
    is_now = verb.tag_ != "VBD" and not any(child.tag_ in ("VBD", "MD") for child in verb.children)
    if any(child.dep_ == "mark" and child.lower_ in ("after", "before", "since") for child in verb.children):
        return False
    is_main = verb.dep_ == "ROOT" or (is_now and verb.dep_ in ("advcl", "conj", "ccomp"))
    return is_main and (is_now or token.dep_.startswith("nsubj"))


def check_presence(caption: ParsedCaption, shown: list[Person]) -> Iterator[Claim]:
    named_people = [named.person for named in caption.names]
    missing = [person for person in shown if person not in named_people]
    strangers = {
        named.person or named.mention.name: named for named in reversed(caption.names) if named.person not in shown
    }
    for named in strangers.values() if shown else []:
        words, name = caption.words(named.mention.span, "person"), named.mention.span
        is_beside_shown = name.root.dep_ == "conj" and any(
            each.person in shown and each.mention.span.root in name.root.conjuncts for each in caption.names
        )
        is_placed = _position(named) is not None and (missing or caption.brief.facts.is_order_known)
        is_shown = (caption.language == "en" and _is_said_to_be_shown(named)) or (
            caption.language != "en" and name.start < 6
        )
        is_one_too_many = (
            is_beside_shown
            and named.person
            and name.sent.root.tag_ in ("VBP", "VBZ")
            and caption.brief.facts.is_order_known
        )
        # A name that the story has, but not as a person's, may be a boat's or a horse's.
        may_be_a_thing = named.person is None and named.mention.name in caption.brief.story.body
        if is_placed or (is_shown and not may_be_a_thing and (missing or is_one_too_many)):
            reason = f"The photo's facts say that it shows {_listed(shown)}."
            yield words.contradicted(reason, _listed(shown), missing[0].name if len(missing) == 1 else None)
        else:
            yield words.unverified(f"{name.text} is named, but is not among the photo's people.", _listed(shown))
    for person in missing:
        reason = f"{person.name} is among the photo's people, but the caption does not name them."
        yield Words(person.name, "person").unverified(reason, _listed(shown))


def _side_of(index: int, count: int) -> str:
    return "left" if index == 0 else "right" if index == count - 1 else "center" if count == 3 else ""


def _fits(position: re.Match[str], index: int, shown: list[Person], named_people: list[Person | None]) -> bool:
    side, count = _SIDE_OF[position["side"].lower()], len(shown)
    if side == "middle":
        return count < 3 or 0 < index < count - 1
    further_out = shown[:index] if side == "left" else shown[index + 1 :]
    if position["nth"]:
        return len(further_out) == _ORDINALS[position["nth"].lower()]
    # Of five people, the second may be "left" if the caption passes over the first.
    return not further_out or (len(further_out) < (count - 1) / 2 and not set(further_out) & set(named_people))


def check_order(caption: ParsedCaption, shown: list[Person]) -> Iterator[Claim]:
    is_known = caption.brief.facts.is_order_known and len(shown) > 1 and not _ROWS.search(caption.doc.text)
    evidence, people = f"From left: {_listed(shown)}", [named.person for named in caption.names]
    reason = f"The photo's facts have, from left, {_listed(shown)}."
    positions = [(named, found) for named in caption.names if (found := _position(named))]
    for named, position in positions:
        name = named.mention.span
        words = caption.words(
            (name.start_char, name.end_char + position.end("words") + (position.string[position.end() :][:1] == ")")),
            "order",
        )
        if not is_known or named.person not in shown:
            yield words.unverified("The photo's facts do not say who stands where.")
        elif _fits(position, index := shown.index(named.person), shown, people):
            yield words.given(evidence)
        else:
            side = "" if position["nth"] or caption.language != "en" else _side_of(index, len(shown))
            side = side[:1].upper() if len(position["side"]) == 1 else side
            start, end = (len(name.text) + at for at in position.span("side"))
            yield words.contradicted(reason, evidence, words.text[:start] + side + words.text[end:] if side else None)
    heading = _LIST.search(caption.doc.text)
    if not heading or any(found["nth"] for _, found in positions):
        return
    after = [named for named in caption.names if named.mention.span.start_char > heading.start()]
    names = [named for named in (after if len(after) > 1 else caption.names) if named.person in shown]
    names = [named for named in names if named.mention.span.sent == names[0].mention.span.sent]
    order = list(dict.fromkeys(shown.index(named.person) for named in names if named.person))
    if len(order) > 1:
        words = caption.words((names[0].mention.span.start_char, names[-1].mention.span.end_char), "order")
        is_right = order == sorted(order, reverse=not heading["left"])
        yield (
            words.unverified("The photo's facts do not say who stands where.")
            if not is_known
            else words.given(evidence)
            if is_right
            else words.contradicted(reason, evidence)
        )
