"""When a photo's subject may be named though nobody has said who it is. No face is ever compared with anything."""

import re
from collections.abc import Sequence

from pipeline.text.annotate import AnnotatedArticle
from pipeline.wording.grammar import human_subject, means_people, tagged
from pipeline.wording.people import holds, story_people

_SHARE_OF_MENTIONS = 0.6  # that one person must have, for the story to be about them
_MENTIONS_WITHOUT_HEADLINE = 5
_PRONOUNS = {"man": r"\b(?:[Hh]e|[Hh]im|[Hh]is)\b", "woman": r"\b(?:[Ss]he|[Hh]er)\b"}
# In such a story the photo is often of someone else (a lawyer, a relative), and a wrong name does the most harm.
GRAVE = re.compile(
    r"\b(?:accus|arrest|charged|convict|sentenced|suspect|murder|kill|shot\b|shooting|rap(?:e|ist)|abus|assault"
    r"|fraud|guilty|jail|prison|victim|indict|terror|stabb|robber|bribe|lawsuit|sue[sd]\b|on trial|missing|dead\b)",
    re.IGNORECASE,
)


def shows_one_person(clauses: Sequence[str]) -> bool:
    """Whether all drafts have one person as their subject, and no other beside them. An audience does not count."""
    for clause in clauses:
        subject = human_subject(clause)
        if subject is None or subject.size != 1:
            return False
        if any(means_people(word) and word.tag_ == "NN" for word in tagged(clause.removeprefix(subject.text))):
            return False
    return len(clauses) > 1


def _full_names(article: AnnotatedArticle) -> list[str]:
    return [person for person in story_people(article) if " " in person]


def may_read_a_name(article: AnnotatedArticle) -> bool:
    """A name in a photo counts only if the story has it too, so without one there is nothing to look for."""
    return bool(_full_names(article))


def name_in_photo(reading: str, article: AnnotatedArticle) -> str | None:
    """The one person of the story whose full name a model read in the photo, without having seen the story."""
    found = [person for person in _full_names(article) if holds(reading, person)]
    return found[0] if len(found) == 1 else None


def _is_spoken_of_as_a_person(name: str, text: str) -> bool:
    """NER also labels titles and products. A person speaks, is introduced, or is later called by part of the name."""
    parts = f"{re.escape(name.split()[0])}|{re.escape(name.split()[-1])}"
    full = re.escape(name)
    introduced = (
        rf"(?:name is|I['’]m|I am|Meet|said|says|Dr\.|Mr\.|Ms\.) {full}|{full}(?: said| says|, (?:an?|who|\d+)\b)"
    )
    return bool(re.search(introduced, text) or re.search(rf"\b(?:{parts})\b", text.replace(name, "")))


def story_subject(article: AnnotatedArticle) -> str | None:
    """The one person whom the story is about, if there is one."""
    people = story_people(article)
    if not people:
        return None
    headline, body = article["headline"]["text"], " ".join(each["text"] for each in article["sentences"])
    ((name, mentions),) = people.most_common(1)
    is_in_headline = holds(headline, name) or holds(headline, name.split()[-1])
    stands_out = mentions >= _SHARE_OF_MENTIONS * people.total() and mentions >= (
        2 if is_in_headline else _MENTIONS_WITHOUT_HEADLINE
    )
    opening = " ".join([headline, *(each["text"] for each in article["sentences"][:3])])
    is_safe = " " in name and _is_spoken_of_as_a_person(name, body) and not GRAVE.search(opening)
    return name if stands_out and is_safe else None


def is_contradicted(clauses: Sequence[str], article: AnnotatedArticle) -> bool:
    """Whether the drafts see a man where the story says mostly "she", or the reverse. This can only rule a name out."""
    body = " ".join(sentence["text"] for sentence in article["sentences"])
    uses = {noun: len(re.findall(pronouns, body)) for noun, pronouns in _PRONOUNS.items()}
    seen = {subject.noun for subject in map(human_subject, clauses) if subject and subject.noun in uses}
    return any(uses[noun] < max(uses.values()) for noun in seen)
