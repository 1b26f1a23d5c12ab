"""Telling a slip in a known name from the name of someone else."""

import re

from jellyfish import metaphone
from rapidfuzz.distance import OSA

from ..brief import Brief, Person
from ..brief.dictionaries import is_first_name, is_particle, person_noun, plain
from ..brief.mentions import IS_PERSON, Mention, words_of
from ..brief.name_forms import is_form_of, name_parts

_LONG_WORD = 7  # letters, from which two of them may be wrong
_WITHOUT_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue", "ß": "ss"})


def is_slip(typed: str, right: str) -> bool:
    """Whether one word is the other with a letter or two wrong, or the same sound spelled another way."""
    one, other = plain(typed), plain(right)
    shortest, distance = min(len(one), len(other)), OSA.distance(one, other)
    if not distance or shortest < 2:
        return False
    sounds_alike = one[0] == other[0] or distance < 3
    sounds_alike = sounds_alike and metaphone(one) == metaphone(other) and distance <= max(2, shortest // 2)
    return (distance == 1 and shortest > 2) or (distance == 2 and shortest >= _LONG_WORD) or sounds_alike


def is_respelled(typed: str, right: str) -> bool:
    """Jon and John are listed as each other's nicknames, but no one is both. Ann may well be Annie."""
    short, long = sorted([plain(typed), plain(right)], key=len)
    is_pet_name = long.startswith(short) and (long.endswith(("y", "ie", "i", "o")) or len(long) - len(short) > 2)
    return is_slip(short, long) and metaphone(short) == metaphone(long) and not is_pet_name


def slips_between(typed: str, right: str) -> list[tuple[str, str]] | None:
    """The words that differ by a slip, if all the other typed words are the right name's. Else None."""
    parts = [piece for part in name_parts(right) for piece in dict.fromkeys([part, *part.split("-")])]
    slips = []
    for index, word in enumerate(name_parts(typed)):
        if any(plain(word) == plain(part) for part in parts) or len(word.rstrip(".")) == 1:
            continue
        if index == 0 and is_form_of(word, parts[0]) and not is_respelled(word, parts[0]):
            continue
        if not (near := [part for part in parts if is_slip(word, part)]):
            is_respaced = re.sub(r"\W", "", plain(typed)) == re.sub(r"\W", "", plain(right))
            return [(typed, right)] if is_respaced else None
        slips.append((word, min(near, key=lambda part: OSA.distance(word, part))))
    return slips


def surname(name: str) -> str:
    return plain(name_parts(name)[-1])


def _is_misspelt(mention: Mention, person: Person) -> bool:
    slips, parts = slips_between(mention.name, person.name), name_parts(mention.name)
    if not slips:
        return False
    if len(slips) < len([part for part in parts if not is_particle(part)]) or " " in slips[0][0]:
        return True  # the rest of the name is right
    is_real_word = is_first_name(parts[0]) or (not mention.span[0].is_oov and mention.weight < IS_PERSON)
    return len(slips[0][1]) > 4 and (len(parts) > 1 or not is_real_word)


def _is_renamed(mention: Mention, person: Person, brief: Brief) -> bool:
    """The same surname under another first name is a slip, unless the caption shows that it is someone else."""
    doc, parts = mention.span.doc, name_parts(mention.name)
    if len(parts) < 2 or len(name_parts(person.name)) < 2 or surname(mention.name) != surname(person.name):
        return False
    if re.search(rf"\b{re.escape(name_parts(person.name)[0])}\b", doc.text) or mention.name in brief.story.body:
        return False
    if (
        parts[0].isupper() and len(parts[0]) > 1 and not mention.name.isupper()
    ) or f"{parts[0]} {person.name}" in brief.story.body:
        return False  # a title that no dictionary has
    if brief.facts.people:
        return person in brief.shown
    return not any((noun := person_noun(token.lemma_)) and noun.group == "kin" for token in doc)


def without_label(mention: Mention, brief: Brief) -> Mention:
    """A name less a first word that no dictionary has as a title: "Truckie Ann Lee", "Hero Lee", "Supr Lee"."""
    first, *rest = words_of(mention.span)
    if not rest or is_first_name(first.text) or brief.candidates(mention.name):
        return mention
    shorter = Mention(mention.span.doc[rest[0].start : mention.span.end], mention.weight)
    people, word = brief.candidates(shorter.name), plain(first.text)
    if not people or any(_is_misspelt(mention, person) for person in people):
        return mention
    given_names = [name_parts(people[0].name)[0], *(each for each in people[0].spellings if " " not in each)]
    is_whole = len(rest) > 1 and any(is_form_of(rest[0].text, each) for each in given_names)
    is_whole = is_whole and plain(rest[0].text) not in plain(people[0].name).split()[1:]
    is_cut = len(word) > 2 and any(
        re.search(rf"\b{re.escape(word)}", plain(each.text)) for each in people[0].descriptions
    )
    is_common = (first[0].pos_ != "PROPN" and not first[0].is_oov) or f" {word} " in brief.story.body
    return shorter if is_whole or is_cut or is_common else mention


def is_transliterated(typed: str, right: str) -> bool:
    """Mueller for Müller is the language's own way to do without the letter. Muller is not."""
    return typed != right and typed == right.translate(_WITHOUT_UMLAUTS)


def meant_by(mention: Mention, brief: Brief) -> Person | None:
    """Whom a name that the brief lacks was meant for, if it is near enough to one that it has."""
    people = [*brief.shown, *brief.people]
    if re.search(rf"\b{re.escape(mention.name)}\b", brief.story.body):
        return None
    misspelt = (person for person in people if _is_misspelt(mention, person))
    renamed = (person for person in people if _is_renamed(mention, person, brief))
    return next(misspelt, None) or next(renamed, None)
