"""Names, letter for letter: the caption's against the story's, and the facts' too."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from ..brief import Brief, Person, Sentence
from ..brief.dictionaries import is_first_name, is_particle, plain
from ..brief.mentions import words_of
from ..brief.name_forms import name_parts
from ..text.normalise import fold_accents
from .claim import Claim, Words
from .near_names import is_respelled, is_slip, is_transliterated, slips_between, surname
from .parsed_caption import Named, ParsedCaption

_NAME_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]{2,})*")
_SHORTEST_THING = 6  # letters. Shorter names of things are too often a letter apart


def _exact(word: str) -> str:
    return unicodedata.normalize("NFC", word).replace("’", "'")


@lru_cache(maxsize=16)
def _story_words(text: str) -> dict[str, list[str]]:
    """Each way in which the story writes a word, under its plain form."""
    forms: dict[str, list[str]] = {}
    for word in dict.fromkeys(_NAME_WORD.findall(_exact(text))):
        forms.setdefault(plain(word), []).append(word)
    return forms


def _sentence_with(word: str, brief: Brief, among: list[Sentence] | None = None) -> str:
    return next((each.text for each in [*(among or []), *brief.passages] if word in _exact(each.text)), "")


def _rewritten(typed: str, sources: list[str]) -> str | None:
    """How the sources write this word, if it differs only in its accents or inner capitals."""
    forms = [form for form in sources if plain(form) == plain(typed) and not form.isupper()]
    if not forms or _exact(typed) in forms or is_particle(typed) or typed.islower():
        return None
    if typed.isupper() and _exact(typed).casefold() in [form.casefold() for form in forms]:
        return None
    is_only_fuller = all(form == fold_accents(typed) for form in forms)  # many agencies strip accents
    return None if is_only_fuller or all(form.islower() for form in forms) else forms[0]


def _faults(typed: str, person: Person) -> list[tuple[str, str]]:
    """The words of a name that are not as the person's are, each with the right one."""
    sources = [word for name in [person.name, *person.spellings] for word in _NAME_WORD.findall(_exact(name))]
    known = {plain(word) for word in sources}
    rewritten = [(word, _rewritten(word, sources)) for word in _NAME_WORD.findall(_exact(typed))]
    slips = [pair for pair in slips_between(typed, person.name) or [] if plain(pair[0]) not in known]
    return [*slips, *((word, right) for word, right in rewritten if right)]


def _part_of(words: Words, part: str) -> Words:
    found = re.search(re.escape(part), words.text, re.IGNORECASE)
    return (
        replace(words, text=found[0], start=words.start + found.start(), end=words.start + found.end())
        if found
        else words
    )


def _check_name(named: Named, caption: ParsedCaption) -> Iterator[Claim]:
    brief, person, typed = caption.brief, named.person, named.mention.name
    words = caption.words(named.mention.span, "name")
    if person is None:
        sentence = _sentence_with(_exact(typed), brief)
        yield (
            words.supported(sentence, "The story has this name.")
            if sentence
            else words.unverified("This name is in neither the story nor the photo's facts.")
        )
        return
    faults = _faults(typed, person)
    if faults and all(is_transliterated(*fault) for fault in faults):
        yield words.unverified(f"It is also written {person.name}.", _sentence_with(faults[0][1], brief))
        return
    if faults and person.mentions and typed in brief.facts.people and _may_be_another(typed, person, brief):
        faults = []
    source = "The story spells" if person.mentions else "The photo's facts spell"
    for wrong, right in faults:
        evidence = _sentence_with(right, brief, person.sentences) if person.mentions else person.name
        yield replace(_part_of(words, wrong), kind="spelling").contradicted(f"{source} it {right}.", evidence, right)
    if faults:
        return
    sentence = _sentence_with(_exact(person.name), brief) or next((each.text for each in person.sentences), "")
    if named.is_mistaken:
        first, right = (" ".join(name_parts(name)[:-1]) for name in (typed, person.name))
        reason = f"{'The story has' if person.mentions else 'The facts have'} {person.name}."
        others = [part for part in name_parts(typed)[:-1] if plain(part) not in plain(person.name).split()]
        is_one_word = len(others) == 1 and first.startswith(others[0]) and len(first.split()) == len(right.split())
        first, right = (others[0], right.split()[0]) if is_one_word else (first, right)
        yield _part_of(words, first).contradicted(reason, sentence or person.name, right)
    else:
        yield words.supported(sentence, "The story has this name.") if sentence else words.given(person.name)


def _may_be_another(given: str, person: Person, brief: Brief) -> bool:
    """Mario and Maria Rossi may be brother and sister, and two names of the facts are two people."""
    first, other = name_parts(given)[0], name_parts(person.name)[0]
    are_two_names = is_first_name(first) and is_first_name(other) and not is_respelled(first, other)
    is_other_first_name = plain(first) != plain(other) and are_two_names and surname(given) == surname(person.name)
    return is_other_first_name or any(each != given and each in person.spellings for each in brief.facts.people)


def mistyped_people(brief: Brief) -> dict[str, Person]:
    """Those of the facts' names that the story spells another way, each with the story's person."""
    mistyped: dict[str, Person] = {}
    for given, shown in zip(brief.facts.people, brief.shown, strict=True):
        if given in brief.story.body or given.isupper():
            continue
        for person in [shown] if shown.mentions else [each for each in brief.people if each.mentions]:
            slips = slips_between(given, person.name)
            is_near = person is shown or (slips and (len(slips) < len(name_parts(given)) or " " in slips[0][0]))
            if is_near and _faults(given, person) and not _may_be_another(given, person, brief):
                mistyped.setdefault(given, person)
    return mistyped


def _check_facts(mistyped: dict[str, Person], caption: ParsedCaption) -> Iterator[Claim]:
    """A slip that the caption repeats is reported where it stands."""
    for given, person in mistyped.items():
        wrong, right = _faults(given, person)[0]
        if not re.search(rf"\b{re.escape(wrong)}\b", _exact(caption.text)):
            reason = f"The photo's facts have {given}, but the story spells it {right}."
            yield Words(given, "spelling").contradicted(
                reason, _sentence_with(right, caption.brief), given.replace(wrong, right)
            )


def _check_things(caption: ParsedCaption) -> Iterator[Claim]:
    """A place or a firm is misspelt if it is no known word, and a letter away from a name of the story."""
    brief = caption.brief
    known = _story_words(f"{brief.story.headline}\n{brief.story.body}")
    given = {plain(word): word for word in _NAME_WORD.findall(f"{brief.facts.place} {brief.facts.credit}")}
    people = [named.mention for named in caption.names if named.person or named.mention.name in brief.story.body]
    for word in (word for each in caption.mentions if each not in people for word in words_of(each.span)):
        typed = word.text
        if len(typed) < _SHORTEST_THING or not _NAME_WORD.fullmatch(_exact(typed)) or typed.isupper():
            continue
        if plain(typed) in known or not word[0].is_oov:
            continue
        names = [forms[0] for forms in known.values() if not any(map(str.islower, forms))]
        names += [] if plain(typed) in given else given.values()
        for right in (name for name in names if name[0] == typed[0] and len(name) >= _SHORTEST_THING):
            is_inflected = plain(typed).startswith(plain(right)[:-1]) and plain(typed).endswith(("s", "n", "i", "ese"))
            if is_slip(typed, right) and not is_inflected and not plain(right).startswith(plain(typed)):
                evidence = _sentence_with(right, brief)
                reason = f"The story spells it {right}." if evidence else f"The photo's facts spell it {right}."
                yield caption.words(word, "spelling").contradicted(reason, evidence or right, right)
                break


def check_spelling(caption: ParsedCaption, mistyped: dict[str, Person]) -> Iterator[Claim]:
    for named in caption.names:
        yield from _check_name(named, caption)
    yield from _check_facts(mistyped, caption)
    yield from _check_things(caption)
