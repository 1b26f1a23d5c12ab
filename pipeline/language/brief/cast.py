"""The people of a story: which mentions are one person's, and what is said of each."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from .dictionaries import is_particle, is_suffix, person_noun, plain
from .mentions import IS_PERSON, Mention, find_mentions
from .name_forms import is_same_name, is_short_for, name_parts
from .numerals import NUMERAL, value_of
from .parsing import Sentence
from .pronouns import PRONOUNS, Pronouns
from .roles import Role, roles_at, said_of, title_start

if TYPE_CHECKING:
    from spacy.tokens import Token

_YEARS_OLD = re.compile(rf"\b({NUMERAL})[- ]years?[- ]old\b")
_AGE_SAID = re.compile(
    r"(?:is|was|turned|(?:died|dies)\b[^.;]{0,60}? (?:at|aged)(?: the age of| age)?) (\d{1,3})(?:[.,]|$"
    r"| years old)(?!\d)"
)
_ALSO_CALLED = re.compile(
    r"(?:, \d{1,3})?,? \(?(?:who (?:is |was )?)?(?:\w+ )?(?:known(?: \w+){0,4} as|a\.?k\.?a\.?|alias|nicknamed|goes by"
    r"|(?:performs|writes) as|(?:real|legal|birth|stage) name is) [\"“‘']?"
)


@dataclass(eq=False)
class Person:
    name: str  # the fullest form
    spellings: list[str] = field(default_factory=list)  # every form that the story has, nicknames too
    mentions: int = 0  # by name, in the story
    age: int | None = None
    age_sentence: str = ""
    roles: list[Role] = field(default_factory=list)  # those that can be printed beside the name, in the story's order
    descriptions: list[Role] = field(default_factory=list)  # those too that are harmful, or unclear out of context
    sentences: list[Sentence] = field(default_factory=list)  # that name them, or call them "he" or "she"

    def answers_to(self, name: str) -> bool:
        """Whether this may be a form of their name."""
        nicknamed = [" ".join([each, *name_parts(self.name)[1:]]) for each in self.spellings if " " not in each]
        # A story may give only a first name. A surname alone could be a relative's.
        is_first_name = not any(role.is_title for role in self.roles) and plain(self.name) == plain(name.split()[0])
        is_longer = is_first_name or (len(name_parts(self.name)) > 1 and is_same_name(name, self.name))
        return is_longer or any(
            is_short_for(name, each)
            for each in [self.name, *self.spellings, *nicknamed]
            if not _other_generation(name, each)
        )


def _other_generation(one: str, other: str) -> bool:
    suffixes = [{plain(word) for word in name.split() if is_suffix(word)} for name in (one, other)]
    return all(suffixes) and suffixes[0] != suffixes[1]


def _is_alias(name: Mention, following: Mention) -> bool:
    """ "Ann Lee, 61, better known as Auntie Bee" """
    doc = name.span.doc
    if doc is not following.span.doc or name.weight < IS_PERSON:
        return False
    between = name.span[-1].whitespace_ + doc[name.span.end : following.span.start].text_with_ws
    return bool(_ALSO_CALLED.fullmatch(between))


def _usual_case(name: str) -> str:
    return name.title() if name.isupper() else name


class Cast:
    """`known` are names that are people's for certain."""

    def __init__(self, sentences: Sequence[Sentence], known: Sequence[str] = ()) -> None:
        self.people: list[Person] = []  # in the order in which they come in
        self._by_word: dict[str, list[Person]] = defaultdict(list)
        self._with_one_name: list[Person] = []
        self._referents: dict[Token, Person] = {}
        self._pronouns = Pronouns[Person]()
        self._alone: Person | None = None  # the only person in the sentence before
        found: dict[tuple[int, int], list[Mention]] = defaultdict(list)
        for doc in {id(sentence.span.doc): sentence.span.doc for sentence in sentences}.values():
            for mention in find_mentions(doc, known):
                found[id(doc), mention.span.sent.start].append(mention)
        named = [(sentence, found[id(sentence.span.doc), sentence.span.start]) for sentence in sentences]
        # A headline's capitals are no sign of a name, so it only adds to people whom the body has.
        self._gather([mention for sentence, mentions in named if sentence.index >= 0 for mention in mentions])
        self._gather(
            [each for sentence, mentions in named if sentence.index < 0 for each in mentions if each.weight > IS_PERSON]
        )
        for sentence, mentions in named:
            self._read(sentence, mentions)

    def named(self, name: str) -> list[Person]:
        """Those who may be meant, in the order in which they come in."""
        words = [plain(piece) for part in name_parts(name) for piece in part.split("-")]
        # Only the first name may take another form, so a long story's many Anns need not all be asked.
        words = words[1:] + words[:1] * (len(words) == 1)
        candidates = dict.fromkeys(person for word in words for person in self._by_word.get(word, []))
        candidates |= dict.fromkeys(self._with_one_name)
        return [person for person in candidates if person.answers_to(name)]

    def referent(self, token: "Token") -> Person | None:
        """Whom a word of a name, a role or a pronoun in the story stands for."""
        return self._referents.get(token)

    def _gather(self, mentions: Sequence[Mention]) -> None:
        weights: dict[str, list[float]] = defaultdict(list)
        aliases = {other.name: one for one, other in itertools.pairwise(mentions) if _is_alias(one, other)}
        for mention in (each for each in mentions if each.name not in aliases):
            weights[_usual_case(mention.name)].append(mention.weight)
        for is_full in (True, False):
            for name, signs in weights.items():
                parts = [part for part in name_parts(name) if not is_particle(part)]
                if (len(parts) > 1) != is_full:
                    continue
                # A person is later called by one of their names alone. A thing has "the" or "in" before it somewhere.
                alone = (
                    max((max(weights.get(part, [0])) for part in parts[:1] + parts[-1:]), default=0) if is_full else -1
                )
                if max(signs) + min(0, sum(signs) / len(signs)) + min(alone, 1) >= IS_PERSON:
                    self._add(name)
        for mention in mentions:
            if mention.nickname and (people := self.named(mention.name)):
                self._add_spelling(people[0], mention.nickname)
        for alias, mention in aliases.items():
            for person in self.named(mention.name)[:1]:
                self._add_spelling(person, alias)

    def _add(self, name: str) -> None:
        if not (people := self.named(name)):
            people = [Person(name)]
            self.people += people
            self._with_one_name += people if " " not in name else []
        if len(people) == 1 or " " in name:
            people[0].name = max(people[0].name, name, key=lambda each: len(name_parts(each)))
            self._add_spelling(people[0], name)

    def _add_spelling(self, person: Person, spelling: str) -> None:
        if spelling not in person.spellings:
            person.spellings.append(spelling)
            for word in (plain(piece) for part in name_parts(spelling) for piece in part.split("-")):
                if person not in self._by_word[word]:
                    self._by_word[word].append(person)

    def _read(self, sentence: Sentence, mentions: Sequence[Mention]) -> None:
        """Notes what a sentence says of its people."""
        here = [(each.span.root, person) for each in mentions if (person := self._read_name(each, sentence))]
        # A role is printed on a pronoun's word only if no one else is in its sentence or the one before.
        alone = self._alone if all(person is self._alone for _, person in here) else None
        nouns = [token for token in sentence.span if token.pos_ in ("NOUN", "PROPN") and person_noun(token.text)]
        is_of_one = len({person for _, person in here}) == 1 and all(map(self.referent, nouns))
        self._alone = here[0][1] if is_of_one else None
        for token in sentence.span:
            is_age = token.lower_ == "old" and token.dep_.startswith("nsubj")  # "The 19-year-old"
            if (token.lower_ in PRONOUNS or is_age) and (meant := self._pronouns.meant_by(token, here)):
                self._referents[token] = meant
                here.append((token, meant))
                self._describe(meant, list(said_of(token)), is_certain=meant is alone)
                phrase = token.doc[token.left_edge.i : token.i + 1].text
                self._note_age(meant, sentence, _YEARS_OLD.findall(phrase) if is_age else _ages_said(token))
        for _, person in here:
            if sentence not in person.sentences[-1:]:
                person.sentences.append(sentence)
        self._pronouns.end_sentence(here)

    def _read_name(self, mention: Mention, sentence: Sentence) -> Person | None:
        people = self.named(mention.name) if mention.weight > -IS_PERSON else []
        if not people:
            return None
        name, person = mention.span, people[0]  # the press keeps a shared surname for the one who came in first
        person.mentions += 1
        self._add_spelling(person, _usual_case(mention.name))
        with_title = name.doc[max(title_start(mention), name.start - 1) : name.end]
        self._referents |= dict.fromkeys(with_title, person)
        roles = roles_at(mention) if sentence.index >= 0 else []
        self._describe(person, roles, is_certain=len(people) == 1)
        if len(people) == 1:
            self._note_age(person, sentence, _ages(mention, roles))
            for word in [with_title[0].text, *(role.head for role in roles)]:
                self._pronouns.note(person, word)
        return person

    def _describe(self, person: Person, roles: Sequence[Role], is_certain: bool) -> None:
        for role in roles:
            if role.span is not None and not role.text.startswith("who "):
                self._referents |= {token: person for token in role.span if token.text == role.head}
            if all(role.text != each.text for each in person.descriptions):
                person.descriptions.append(role)
                person.roles += [role] if role.is_printable and is_certain else []

    def _note_age(self, person: Person, sentence: Sentence, ages: Sequence[str]) -> None:
        if ages and person.age is None:
            person.age, person.age_sentence = int(value_of(ages[0])), sentence.text


def _ages_said(subject: "Token") -> list[str]:
    """ "She was 88." and "She died on Sunday at 88." """
    said = _AGE_SAID.match(subject.doc[subject.head.i : subject.sent.end].text)
    is_main = subject.dep_ == "nsubj" and subject.head.dep_ == "ROOT"
    is_of_then = subject.head.lower_ == "was" and not re.search(
        r"\b(?:di(?:ed|es)|dea(?:d|th)|killed)\b", subject.doc.text
    )
    return [said[1]] if said and is_main and not is_of_then else []


def _ages(mention: Mention, roles: Sequence[Role]) -> list[str]:
    return [age for age, _ in ages_at(mention, roles)] or _ages_said(mention.span.root)


def ages_at(mention: Mention, roles: Sequence[Role]) -> Iterator[tuple[str, tuple[int, int]]]:
    """Each age that stands beside a name or in its roles, with where its words are."""
    name = mention.span
    if after := mention.age_after:
        yield after[1], (name.end_char + after.start(1), name.end_char + after.end(1))
    before = name.doc[max(name.sent.start, title_start(mention) - 5) : name.start]
    phrases = [role.span for role in roles if role.span is not None and not role.text.startswith("who ")]
    for phrase in [before, *phrases]:
        found = _YEARS_OLD.search(phrase.text)
        rest = phrase.text[found.end() :].split() if found else []
        if found and not any(
            word in ("of", "and", "with") or word.endswith(("'s", "’s", ","))
            for word in rest[: None if phrase is before else 0]
        ):
            yield found[1], (phrase.start_char + found.start(), phrase.start_char + found.end())
