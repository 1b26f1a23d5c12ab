"""Finding the people whom a sentence names, each with the words that belong to the name."""

from typing import TYPE_CHECKING, NamedTuple

from ..brief import Brief
from ..brief.dictionaries import is_first_name
from ..brief.mentions import IS_PERSON, Mention, find_mentions
from ..brief.name_forms import is_same_name
from ..brief.roles import title_start
from ..style.filling import holds
from .grammar import means_people

if TYPE_CHECKING:
    from spacy.tokens import Doc

_AREAS = ("commune", "parish", "village", "district", "province", "township", "county", "borough", "ward", "area")


class Named(NamedTuple):
    name: str
    start: int  # in characters. With its title and any description between commas, which are no truer than the name
    end: int
    is_bare: bool  # it has neither
    is_subject: bool


def _with_its_words(mention: Mention) -> Named:
    doc, root = mention.span.doc, mention.span.root
    head = root.head if root.dep_ == "appos" and root.head.i < root.i and root.head.pos_ == "NOUN" else root
    start = min(title_start(mention), min(head.left_edge.i, mention.span.start))
    end = mention.span.end
    if end < len(doc) - 1 and doc[end].text == ",":
        asides = [child for child in root.rights if child.dep_ in ("appos", "relcl", "amod", "acl", "advmod")]
        if asides:
            end = asides[-1].right_edge.i + 1
        end += end < len(doc) and doc[end].text == "," and (bool(asides) or head is not root)
    whole = doc[start:end]
    is_subject = head.dep_.startswith("nsubj") or whole[0].is_sent_start
    return Named(mention.name, whole.start_char, whole.end_char, len(whole) == len(mention.span), bool(is_subject))


def _names_a_thing(mention: Mention) -> bool:
    """As in "a large St. Bernard" or "a box marked Acme Gum", unless it opens with a known first name."""
    root, before = mention.span.root, mention.span.doc[: mention.span.start][-1:].text.lower()
    noun = root.head if root.dep_ in ("compound", "nmod") else root
    has_article = any(word.dep_ == "det" for word in noun.lefts) and not means_people(noun)
    is_lettering = before in ("marked", "labeled", "labelled", "reading", "reads", "branded", '"', "“")
    ends_small = not mention.name.split()[-1].split("-")[-1][0].isupper()  # "Acme T-shirt"
    is_of_a_place = noun is not root and noun.i > root.i and noun.lower_ in _AREAS  # "Elm Ray commune"
    return (has_article or is_of_a_place or is_lettering or ends_small) and not is_first_name(mention.name.split()[0])


def people_named(doc: "Doc", brief: Brief) -> list[Named]:
    """In their order. A name within the photo's place or credit, as in "Ann Lee Park", is not a person's here."""

    def is_person(mention: Mention) -> bool:
        if _names_a_thing(mention) and not is_given(mention.name, brief):
            return False
        is_known = mention.weight > -IS_PERSON and bool(brief.candidates(mention.name))
        # The brief has read the whole story, so a name there that it did not take for a person's is a thing's.
        is_stranger = mention.weight >= IS_PERSON and mention.name not in brief.story.body
        is_of_facts = holds(brief.facts.place, mention.name) or holds(brief.facts.credit, mention.name)
        return (is_known or is_stranger) and (not is_of_facts or is_given(mention.name, brief))

    mentions = find_mentions(doc, [person.name for person in brief.people])
    return [_with_its_words(mention) for mention in mentions if is_person(mention)]


def is_given(name: str, brief: Brief) -> bool:
    """Whether it is a form of the name of one of the photo's people."""
    return any(
        is_same_name(name, given) or person.answers_to(name)
        for given, person in zip(brief.facts.people, brief.shown, strict=True)
    )


def replaced(text: str, people: list[Named], words: str) -> str:
    """With those words in the place of each."""
    end_of_last = len(text)
    for person in reversed(people):
        if person.end <= end_of_last:  # one description may hold another name
            text, end_of_last = text[: person.start] + words + text[person.end :], person.start
    return text
