"""Putting the brief together."""

import datetime
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from ...core.story import Facts, Story
from ..text.normalise import uncased
from .cast import Cast, Person
from .days import read_date
from .dictionaries import is_title, person_noun
from .mentions import IS_PERSON, find_mentions
from .name_forms import is_same_name
from .parsing import Sentence, language_of, parse, parse_all
from .roles import Role
from .top_matter import Body, read_body

if TYPE_CHECKING:
    from spacy.tokens import Token

PLACE_LABELS = ("GPE", "LOC", "FAC")
_LONGEST_PARAGRAPH = 5000  # characters. The parser's memory grows with it


@dataclass(frozen=True, eq=False)
class _Parsed:
    body: Body
    headline: list[Sentence]
    sentences: list[Sentence]
    cast: Cast


@dataclass(frozen=True, eq=False)
class Brief:
    story: Story
    facts: Facts
    sentences: list[Sentence]  # of the body, without its byline, dateline or notes at the top
    headline: list[Sentence]
    dateline_place: str  # "Kelmouth, Maine", or empty
    people: list[Person]  # the story's, most mentioned first, and then those whom only the facts have
    shown: list[Person]  # one for each of the facts' people, in their order
    _cast: Cast

    @property
    def story_date(self) -> datetime.date | None:
        return read_date(self.story.date).date

    @property
    def photo_date(self) -> datetime.date | None:
        """None too if the facts give only a month or a year."""
        return read_date(self.facts.date).date

    @property
    def language(self) -> str:
        """The story's, as an ISO 639 code."""
        return language_of(self.story.body or self.story.headline)

    @property
    def passages(self) -> list[Sentence]:
        """All that may be cited: the sentences, and then the headline."""
        return [*self.sentences, *self.headline]

    @cached_property
    def places(self) -> list[str]:
        """As the story writes them, most mentioned first."""
        found = (each for sentence in self.sentences for each in sentence.span.ents if each.label_ in PLACE_LABELS)
        names = Counter(each.text.removeprefix("the ") for each in found if not self._cast.referent(each.root))
        return [name for name, _ in names.most_common()]

    def candidates(self, name: str) -> list[Person]:
        """Everyone whom a name may stand for. Those in the photo come first."""
        shown = [
            each
            for each, given in zip(self.shown, self.facts.people, strict=True)
            if each.answers_to(name) or (is_same_name(name, given) and len(name.split()) <= len(given.split()))
        ]
        told = [self._own.get(each.name, each) for each in self._cast.named(name)]
        return list(dict.fromkeys([*shown, *told]))

    def person(self, name: str) -> Person | None:
        """By any form of the name. None for a surname that several share."""
        people = self.candidates(name)
        exact = [each for each in people if uncased(each.name) == uncased(name)]
        return (exact or people)[0] if len(exact or people) == 1 else None

    def people_in(self, text: str) -> list[Person]:
        """Those whom a text names, in its order. A surname that several share gives them all."""
        mentions = find_mentions(parse(text), [person.name for person in self.people])
        named = (self.candidates(each.name) for each in mentions if each.weight > -IS_PERSON)
        return list(dict.fromkeys(person for people in named for person in people))

    def referent(self, token: "Token") -> Person | None:
        """Whom a word of the story stands for: a name, a role, or "he" or "she" as far as that can be told."""
        person = self._cast.referent(token)
        return self._own.get(person.name, person) if person else None

    @cached_property
    def _own(self) -> dict[str, Person]:
        """The cast is shared between photos, so this brief has copies of those to whom a roster adds a role."""
        return {person.name: person for person in self.shown}


def _pieces(paragraph: str) -> list[str]:
    pieces = []
    while len(paragraph) > _LONGEST_PARAGRAPH:
        cut = paragraph.rfind(". ", 0, _LONGEST_PARAGRAPH) + 1 or _LONGEST_PARAGRAPH
        pieces.append(paragraph[:cut])
        paragraph = paragraph[cut:].lstrip()
    return [*pieces, paragraph]


@lru_cache(maxsize=16)
def _parsed(headline: str, text: str) -> _Parsed:
    body = read_body(text)
    top, *docs = parse_all(
        [" ".join(headline.split()), *(piece for each in body.paragraphs for piece in _pieces(each))]
    )
    spans = [span for doc in docs for span in doc.sents]
    sentences = [Sentence(span.text, span, index) for index, span in enumerate(spans)]
    heading = [Sentence(span.text, span, -1) for span in top.sents]
    return _Parsed(body, heading, sentences, Cast([*sentences, *heading]))


@lru_cache(maxsize=32)
def _cast(parsed: _Parsed, given: tuple[str, ...]) -> Cast:
    """The story is gone through again only if it has a given name that was not taken for a person's."""
    spellings = {each for person in parsed.cast.people for each in person.spellings}
    passages = [*parsed.sentences, *parsed.headline]
    missed = [name for name in given if name not in spellings and any(name in each.text for each in passages)]
    return Cast(passages, missed) if missed else parsed.cast


def _listed_role(text: str) -> Role:
    """A roster's "Mayor" or "goalkeeper" stands before the name, and its "head of the school" after it."""
    words = text.split()
    head = next((word for word in words if person_noun(word)), words[-1])
    is_short = len(words) <= 4 and words[0].lower() not in ("a", "an", "the") and not {"of", "at", "for"} & set(words)
    return Role(text, is_short and bool(is_title(words[-1]) or person_noun(words[-1])), "", head)


def _shown(name: str, cast: Cast, facts: Facts) -> Person:
    people = cast.named(name)
    people = [each for each in people if uncased(each.name) == uncased(name)] or people
    person = people[0] if len(people) == 1 else Person(name, [name])
    listed = [_listed_role(role) for who, role in facts.roles if role.strip() and is_same_name(who, name)]
    return (
        replace(person, roles=[*listed, *person.roles], descriptions=[*listed, *person.descriptions])
        if listed
        else person
    )


def make_brief(story: Story, facts: Facts) -> Brief:
    """The story is parsed once, however many photos it has."""
    parsed = _parsed(story.headline, story.body)
    cast = _cast(parsed, facts.people)
    shown = [_shown(name, cast, facts) for name in facts.people]
    everyone = {person.name: person for person in [*cast.people, *shown]}
    people = sorted(everyone.values(), key=lambda person: -person.mentions)
    return Brief(story, facts, parsed.sentences, parsed.headline, parsed.body.dateline_place, people, shown, cast)
