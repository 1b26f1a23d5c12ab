"""When a photo's subject may be named though nobody has said who it is. No face is ever compared with anything."""

import re
from collections.abc import Sequence

from ...language.text.annotate import AnnotatedArticle, AnnotateSettings, annotate_passages
from ...language.wording.grammar import human_subject, means_people, tagged
from ...language.wording.people import holds, is_spoken_of_as_a_person, people_named, story_people

_SHARE_OF_MENTIONS = 0.6  # that one person must have, for a story to be about them though its headline names no one
_MENTIONS_WITH_HEADLINE, _MENTIONS_WITHOUT_HEADLINE = 2, 5
_MENTIONS_OF_ONLY_PERSON = 3  # with whom the story opens; "he" and "she" count
_OPENING = 6  # sentences
_PRONOUNS = {"man": r"\b(?:[Hh]e|[Hh]im|[Hh]is)\b", "woman": r"\b(?:[Ss]he|[Hh]er)\b"}
# In such a story the photo is often of someone else (a lawyer, a relative), and a wrong name does the most harm.
GRAVE = re.compile(
    r"\b(?:accus|arrest|charged|convict|sentenced|suspect|murder|kill|shot\b|shooting|rap(?:e|ist)|abus|assault"
    r"|fraud|guilty|jail|prison|victim|indict|terror|stabb|robber|bribe|lawsuit|sue[sd]\b|on trial|missing|dead\b)",
    re.IGNORECASE,
)


def is_one_person(clause: str) -> bool:
    """Whether one person is its subject, with no other beside them. An audience does not count."""
    subject = human_subject(clause)
    if subject is None or subject.size != 1:
        return False
    rest = re.sub(r"\w+['’]s name", "name", clause.removeprefix(subject.text))
    return not any(means_people(word) and word.tag_ == "NN" for word in tagged(rest))


def may_read_a_name(article: AnnotatedArticle) -> bool:
    """A name in a photo counts only if the story has it too, so without one there is nothing to look for."""
    return any(" " in person for person in story_people(article))


def name_in_photo(reading: str, article: AnnotatedArticle) -> str | None:
    """The one person of the story whose full name a model read in the photo, without having seen the story."""
    passages = [article["headline"], *article["sentences"]]
    read = annotate_passages([reading], AnnotateSettings().model)  # NER may have missed the name in the story
    found = [
        person
        for person in story_people({**article, "sentences": [*read, *article["sentences"]]})
        if " " in person and holds(reading, person) and any(person in passage["text"] for passage in passages)
    ]
    # A longer name on a banner is more often an event's.
    found = [person for person in found if len(person.split()) == 2 or is_spoken_of_as_a_person(person, article)]
    return found[0] if len(found) == 1 else None


def _pronoun_uses(article: AnnotatedArticle) -> dict[str, int]:
    body = " ".join(sentence["text"] for sentence in article["sentences"])
    return {noun: len(re.findall(pronouns, body)) for noun, pronouns in _PRONOUNS.items()}


def story_subject(article: AnnotatedArticle) -> str | None:
    """The one person whom the story is about, if there is one."""
    people = story_people(article)
    if not people:
        return None
    headline = article["headline"]["text"]
    name = max(people, key=lambda person: (people[person], holds(headline, person)))
    if in_headline := [person for person in people_named(headline, people) if " " in person]:
        stands_out = in_headline == [name] and people[name] >= _MENTIONS_WITH_HEADLINE
    elif len(people) == 1 and any(name in sentence["text"] for sentence in article["sentences"][:1]):
        stands_out = people[name] + max(_pronoun_uses(article).values()) >= _MENTIONS_OF_ONLY_PERSON
    else:
        stands_out = people[name] >= max(_MENTIONS_WITHOUT_HEADLINE, _SHARE_OF_MENTIONS * people.total())
    opening = " ".join([headline, *(each["text"] for each in article["sentences"][:_OPENING])])
    is_safe = " " in name and is_spoken_of_as_a_person(name, article) and not GRAVE.search(opening)
    return name if stands_out and is_safe else None


def is_contradicted(clauses: Sequence[str], article: AnnotatedArticle) -> bool:
    """Whether most drafts see a man where the story says mostly "she", or the reverse. It can only rule a name out."""
    uses = _pronoun_uses(article)
    seen = [subject.noun for subject in map(human_subject, clauses) if subject and subject.noun in uses]
    return 2 * sum(uses[noun] < max(uses.values()) for noun in seen) > len(seen)
