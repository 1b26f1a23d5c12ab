"""The people whom a story names."""

import re
from collections import Counter

from pipeline.text.annotate import AnnotatedArticle, entity_texts
from pipeline.text.normalise import uncased

_NAME = re.compile(r"[^\W\d_][\w.'’-]*(?: [\w.'’-]+){0,4}")
_USED_AS_A_THING = 0.15  # of a name's mentions, after "at", "in" or "the"


def holds(text: str, name: str) -> bool:
    """Whether the text has the name's words in a row, whatever their case and accents."""
    return bool(uncased(name)) and f" {uncased(name)} " in f" {uncased(text)} "


def is_same_person(one: str, other: str) -> bool:
    """As "Lee" and "Ann Lee", but not "Bob Lee"."""
    return holds(one, other) or holds(other, one)


def story_people(article: AnnotatedArticle) -> Counter[str]:
    """How often each is mentioned, under their longest name. A "Lee" counts for "Ann Lee" if no other Lee is there."""
    passages = [article["headline"], *article["sentences"]]
    text = "\n".join(passage["text"] for passage in passages)
    labelled = Counter(
        name
        for passage in passages
        for name, entity in zip(entity_texts(passage), passage["entities"], strict=True)
        if entity["label"] == "PERSON" and _NAME.fullmatch(name) and name[0].isupper()
    )
    # NER takes many an event or a product for a person. Nobody writes "at Ann Lee" as often as "at Spring Fest".
    as_things = Counter(found.lower() for found in re.findall(r"\b(?:at|in|[Tt]he) (?=([A-Z][\w'’-]*))", text))
    names = [name for name in labelled if as_things[name.split()[0].lower()] <= _USED_AS_A_THING * text.count(name)]
    ordinary = set(re.findall(r"(?<![\w./@-])[a-z]+\b(?![./@-]\w)", text))  # not those of an address
    names = [name for name in names if " " not in name or not set(name.lower().split()) <= ordinary]  # "Snow Network"
    full_names = [name for name in names if " " in name]
    people: Counter[str] = Counter()
    for name in names:
        longer = [full for full in full_names if full != name and f" {name} " in f" {full} "]
        people[longer[0] if len(longer) == 1 else name] += labelled[name]
    return people


def people_named(text: str, people: Counter[str]) -> list[str]:
    """Those of a story's people whom the text names, in full or by a first or last name."""
    capitals = set(re.findall(r"\b[A-Z][\w-]+", text))
    in_full = [person for person in people if holds(text, person) and capitals & set(re.findall(r"[\w-]+", person))]
    capitals -= {word for person in in_full for word in person.split()}
    by_part = [person for person in people if capitals & {person.split()[0], person.split()[-1]}]
    return [*in_full, *by_part]
