"""Who does what: a description of a photo, with the people and the note that came with it."""

import re
from collections.abc import Sequence

from ...core.story import Facts
from .grammar import (
    ANYONE,
    capitalised,
    human_subject,
    main_verb,
    means_people,
    simple_present,
    tagged,
    without_capital,
    without_full_stop,
)
from .people import holds


def listed(people: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(people[:-1]), *people[-1:]]))


def _as_subject(facts: Facts) -> str:
    """With who stands where, if that is known."""
    people = facts.people
    if len(people) == 1 or not facts.is_order_known:
        return listed(people)
    return f"{people[0]}, left, and {people[1]}" if len(people) == 2 else f"From left, {listed(people)}"


def without_people(text: str, names: Sequence[str]) -> str:
    """Each name becomes "a person", and takes its title with it: a title is no truer than the name."""
    for name in sorted(names, key=len, reverse=True):
        while found := re.search(rf"(?<!\w){re.escape(name)}(?: [A-Z][a-z]+)?(?!\w)", text):  # NER may miss a surname
            start = found.start()
            for word in reversed([word for word in tagged(text) if word.idx < found.start()]):
                if word.pos_ not in ("PROPN", "NOUN", "ADJ", "DET"):
                    break
                start = word.idx
            text = f"{text[:start]}a person{text[found.end() :]}"
    return capitalised(text)


def _after_a_name(description: str, subject_end: int, to_be: str) -> str:
    """The rest of the sentence. Words that told one stranger from another cannot follow a name as they stand."""
    rest, verb = description[subject_end:], main_verb(tagged(description))
    if not rest.startswith((" in ", " with ", " on ", " at ", " wearing ")):
        return rest
    if verb is None:
        return f" {to_be} pictured{rest}"
    aside, action = description[subject_end : verb.idx].strip(), description[verb.idx :]
    return f" {action}" if aside.startswith("with ") else f", {aside}, {action}"


def with_people(description: str, facts: Facts) -> str:
    """The people take the subject's place only if it can be no one else. Otherwise they are just said to be there."""
    if all(holds(description, person) for person in facts.people):
        return description
    names, size = _as_subject(facts), len(facts.people)
    verb = "is" if size == 1 else "are"
    if subject := human_subject(description):
        rest = description.removeprefix(subject.text)
        names_another = any(means_people(word) and word.tag_ == "NN" for word in tagged(rest))
        if not names_another and (subject.size == size or (subject.size is None and size > 2)):
            role = f", the {subject.noun}," if size == 1 and subject.noun not in ANYONE and rest else ""
            return f"{names}{role}{_after_a_name(description, len(subject.text), verb)}"
    pictured = f"{names} {verb} pictured"
    if not description:
        return pictured
    is_sentence = any(main_verb(tagged(part.strip())) for part in description.split(",")[::2])  # past any aside
    link = "as" if is_sentence else "in this view of"
    return f"{pictured} {link} {without_capital(description)}"


def _with_note(description: str, facts: Facts) -> str:
    """A note that says what is happening replaces the description, as the photographer was there."""
    note = without_full_stop(facts.note)
    verb = main_verb(tagged(note))
    if verb is not None and verb.i > 0:
        return capitalised(with_people(note, facts))
    if verb is not None and facts.people:  # "cutting the ribbon"
        stand_in = "A person" if len(facts.people) == 1 else "People"
        sentence = f"{stand_in} {without_capital(note)}"
        if verb.tag_ == "VBG" or len(facts.people) == 1:
            return _as_subject(facts) + simple_present(sentence).removeprefix(stand_in)
    if facts.people and all(holds(note, person) for person in facts.people):
        return capitalised(note)
    scene = with_people(description, facts)
    return f"{scene} ({note})" if scene else capitalised(note)


def with_facts(description: str, facts: Facts) -> str:
    """The scene, with no full stop. The description must name no one who is not among the facts' people."""
    description = without_full_stop(description)
    return _with_note(description, facts) if facts.note else with_people(description, facts)
