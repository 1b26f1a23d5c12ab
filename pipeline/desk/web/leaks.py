"""Words that a photo's instructions hold back, found in a text that an editor typed or kept."""

import re

from ...core.errors import NewscapError
from ...core.story import Facts
from ...language.notes import has_contact_detail, heed, part_note


def leaks(facts: Facts, *texts: str) -> list[str]:
    """The names that may not be printed, the instructions and their contact details that the texts hold."""
    discretion, text = heed(facts), " ".join(" ".join(texts).split())
    # A surname that someone who may be named shares gives nothing away by itself.
    allowed = set(re.findall(r"\w+", " ".join([*discretion.facts.people, discretion.facts.place, facts.credit])))
    telling = {word for word in re.findall(r"\w{2,}", text) if not word.islower()} - allowed
    folded = {word.casefold() for word in telling}
    names = [name for name in discretion.withheld if folded & set(re.findall(r"\w+", name.casefold()))]
    orders = [facts.instructions, part_note(facts.note)[1]]
    contacts = [word.strip(".,;()") for word in " ".join(orders).split() if has_contact_detail(word)]
    phrases = [order.strip(". ") for order in orders if " " in order]  # one word, such as "Minor", is just a word
    return [*names, *(words for words in (*phrases, *contacts) if words.casefold() in text.casefold())]


def refuse_leaks(facts: Facts, *texts: str) -> None:
    if leaks(facts, *texts):
        raise NewscapError("its caption or alt text has words that its instructions hold back")
