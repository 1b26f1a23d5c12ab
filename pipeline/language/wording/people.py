"""The people whom a story names."""

import re
from collections import Counter

from ..text.annotate import AnnotatedArticle, Passage, entity_texts
from ..text.normalise import uncased

_NAME = re.compile(r"[^\W\d_][\w.'’-]*(?: [^\W\d_][\w.'’-]*){0,4}")
_BEFORE_A_PERSON = r"(?:name is|I['’]m|I am|[Mm]eet|said|says|Dr\.|Mr\.|Ms\.|[a-z](?:ist|cian),)"
_AFTER_A_PERSON = r"(?: said| says|,? who|, \d\d,|, an? [a-z ]{0,30}?(?:ist|cian|er|or|ent)\b)"
_READ_SENTENCES = 400


def holds(text: str, name: str) -> bool:
    """Whether the text has the name's words in a row, whatever their case and accents."""
    return bool(uncased(name)) and f" {uncased(name)} " in f" {uncased(text)} "


def is_same_person(one: str, other: str) -> bool:
    """As "Lee" and "Ann Lee", but not "Bob Lee"."""
    return holds(one, other) or holds(other, one)


def is_spoken_of_as_a_person(name: str, article: AnnotatedArticle) -> bool:
    """A person speaks, is introduced, or is later called by their first or last name alone."""
    written, last = re.escape(name), re.escape(name.split()[-1])
    ends = {name.split()[0], name.split()[-1]} - {name}
    introduced = re.compile(f"{_BEFORE_A_PERSON} {written}|{written}{_AFTER_A_PERSON}|{last} sa(?:id|ys)")
    return any(
        introduced.search(sentence["text"]) or not ends.isdisjoint(_labelled_people(sentence))
        for sentence in article["sentences"]
    )


def _labelled_people(passage: Passage) -> list[str]:
    labelled = zip(entity_texts(passage), passage["entities"], strict=True)
    names = (_NAME.match(text) for text, entity in labelled if entity["label"] == "PERSON")
    return [name[0] for name in names if name and name[0][0].isupper()]


def _seems_a_thing(name: str, text: str, ordinary: set[str]) -> bool:
    """As in "at Spring Fest" and "the Spring Fest is", or where the story also writes its last word small."""
    last, written = name.split()[-1], re.escape(name)
    used_as_one = rf"\b(?:(?:at|in) {written}(?!['’]s)|[Tt]he {written}(?=[.,]| (?:is|was|has|of|in)\b))"
    is_acronym = last.isupper() and not name.isupper()
    is_brand = bool(re.fullmatch(r"[A-Za-z][a-z]{3,}[A-Z]\w+", name))  # "BeachWatchers", but not "MacLeod"
    return is_acronym or is_brand or last.lower() in ordinary or (name in text and bool(re.search(used_as_one, text)))


def story_people(article: AnnotatedArticle) -> Counter[str]:
    """How often each is mentioned, under their longest name. A "Lee" counts for "Ann Lee" if no other Lee is there.

    NER takes many an event or a product for a person. How the story uses the name tells them apart.
    """
    passages = [article["headline"], *article["sentences"][:_READ_SENTENCES]]
    article = {**article, "sentences": passages[1:]}
    text = "\n".join(passage["text"] for passage in passages)
    labelled = Counter(name for passage in passages for name in _labelled_people(passage))
    ordinary = set(re.findall(r"(?<![\w./@-])[a-z]+\b(?![./@-]\w)", text))  # not the words of an address
    doubtful = [name for name in labelled if _seems_a_thing(name, text, ordinary)]
    things = [name for name in doubtful if " " in name and not is_spoken_of_as_a_person(name, article)]
    names = [name for name in labelled if not any(_overlap(name, thing) for thing in things)]
    people: Counter[str] = Counter()
    for name in names:
        longer = [full for full in names if full != name and f" {name} " in f" {full} "]
        if longer or " " in name or name not in doubtful:
            people[longer[0] if len(longer) == 1 else name] += labelled[name]
    return people


def _overlap(name: str, thing: str) -> bool:
    return " " in name and (name in thing or thing in name)


def people_named(text: str, people: Counter[str]) -> list[str]:
    """Those of a story's people whom the text names: in full, by a last name, or by a first name if they recur."""
    capitals = {word for word in re.findall(r"[\w-]+", text) if word[0].isupper()}
    in_full = [person for person in people if capitals & set(re.findall(r"[\w-]+", person)) and holds(text, person)]
    capitals -= {word for person in in_full for word in person.split()}
    by_part = [
        person
        for person, mentions in people.items()
        if person.split()[-1] in capitals or (mentions > 1 and person.split()[0] in capitals)
    ]
    return [*in_full, *by_part]
