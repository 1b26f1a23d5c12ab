"""Where each name in a caption came from, and what an editor should check before printing it."""

import re
from collections.abc import Sequence
from typing import Literal

from ..core.story import Facts
from ..language.names.support import NameCheck, Passages
from ..language.text.annotate import AnnotatedArticle, Passage, annotate_passages, entity_texts
from ..language.text.normalise import WORD, uncased
from ..language.wording.grammar import NUMBERS
from ..language.wording.people import holds, is_same_person, people_named, story_people
from ..language.wording.style import written_date
from .evidence import Name
from .printing import as_written

Source = Literal["given", "metadata", "photo", "article"]

_PLACES = ("GPE", "LOC", "FAC")
_BETWEEN_PARTS = re.compile(r" — |[()]")


def _labelled(passages: Sequence[Passage], labels: Sequence[str]) -> list[str]:
    return [
        name
        for passage in passages
        for name, entity in zip(entity_texts(passage), passage["entities"], strict=True)
        if entity["label"] in labels
    ]


def _whole_names(names: list[str], caption: str) -> list[str]:
    """Without a "Bob" that the caption has only as part of "Bob Ray"."""

    def is_only_a_part(name: str) -> bool:
        return any(name != longer and name in longer and name not in caption.replace(longer, "") for longer in names)

    return [name for name in dict.fromkeys(names) if not is_only_a_part(name)]


class Evidence:
    """For the captions of one photo. `read_in_photo` are the names that a model could read in it."""

    def __init__(
        self, check: NameCheck, article: AnnotatedArticle, facts: Facts, read_in_photo: Sequence[str] = ()
    ) -> None:
        self._check, self._article, self._facts, self._read_in_photo = check, article, facts, read_in_photo
        self._passages, self._story_people = Passages(article), story_people(article)
        self._stated = [
            *(("people", person) for person in facts.people),
            ("place", facts.place),
            ("date", written_date(facts)),
            ("credit", facts.credit),
        ]

    def names(self, caption: str, by_model: str) -> list[Name]:
        """In the caption's order. A fact counts as one name, however NER would cut it.

        A word in small letters may be a name only within the text `by_model`, as a model may lose a name's capital.
        """
        stated = [value for _, value in self._stated if holds(caption, value)]
        parts = [(part, self._article) for part in _BETWEEN_PARTS.split(caption)]
        found = {name.words: name.sentence for names in self._check.names(parts) for name in names}
        names = [self._name(value, self._passages.holding(value)) for value in stated]
        beside_facts = f" {uncased(caption)} "
        for value in stated:
            beside_facts = beside_facts.replace(f" {uncased(value)} ", " | ")
        for words, sentence in found.items():
            is_part_of_fact = f" {words} " not in beside_facts and holds(caption, words)
            # A small number counts what is seen, and no article could bear it out.
            if words in NUMBERS or is_part_of_fact or self._is_headline_word(words, sentence):
                continue
            text = self._with_surname(as_written(words, caption), caption)
            has_no_capital = re.fullmatch("[a-z ]+|[A-Z][a-z]+(?: [a-z]+){2,}", text)  # but a sentence's first
            if sentence or not has_no_capital or (self._check.usual_case and holds(by_model, text)):
                names.append(self._found_name(text, sentence))
        whole = _whole_names([name.text for name in names], caption)
        names = [name for name in names if name.text in whole or name.text in stated]
        return sorted(dict.fromkeys(names), key=lambda name: f" {uncased(caption)} ".find(f" {uncased(name.text)} "))

    def _with_surname(self, name: str, caption: str) -> str:
        """NER may take only "Émile" from "Émile Zola", which the story's body has whole."""
        longer = re.search(rf"{re.escape(name)} [A-Z][\w’'-]*", caption) if name.istitle() and " " not in name else None
        whole = re.sub(r"[’']s?$", "", longer[0]) if longer else ""
        return whole if whole and any(whole in each["text"] for each in self._article["sentences"]) else name

    def _is_headline_word(self, words: str, sentence: str | None) -> bool:
        """In a headline with a capital on every word, NER sees names that the body writes in small letters."""
        if sentence is None or self._check.usual_case:
            return False
        body = {word for passage in self._article["sentences"] for word in WORD.findall(passage["text"])}
        return sentence == self._article["headline"]["text"] and set(words.split()) <= body

    def _found_name(self, text: str, sentence: str | None) -> Name:
        """In a short caption, NER may take the verb for part of the name: "Ann Lee waves"."""
        if not sentence and (name := re.fullmatch(r"([A-Z]\S* (?:.* )?[A-Z]\S*)(?: [a-z]+)+", text)):
            return self._name(name[1], self._passages.holding(name[1], "PERSON"))
        return self._name(text, sentence)

    def _name(self, text: str, sentence: str | None) -> Name:
        for fact, value in [*self._stated, ("note", self._facts.note)]:
            # An agency that the story also names was not taken from the credit.
            if holds(value, text) and (fact != "credit" or text == value or not sentence):
                return Name(text, sentence, "metadata" if fact in self._facts.from_metadata else "given")
        if any(holds(read, text) for read in self._read_in_photo):
            return Name(text, sentence, "photo")
        return Name(text, sentence, "article" if sentence else None)

    def people(self, caption: str) -> list[str]:
        """As the caption writes them. NER misses some in a short text, so the story's people are looked for too."""
        labelled = _labelled(annotate_passages([caption], self._check.spacy_model), ["PERSON"])
        strangers = [name for name in labelled if not self._passages.holding(name)]
        known = [
            as_written(part, caption)
            for person in people_named(caption, self._story_people)
            for part in ([person] if holds(caption, person) else person.split())
            if holds(caption, part)
        ]
        return _whole_names([*known, *strangers], caption)

    def warnings(self, caption: str, names: list[Name]) -> list[str]:
        """What the names leave in doubt."""
        people = [self._name(person, self._passages.holding(person)) for person in self.people(caption)]
        story_places = _labelled([self._article["headline"], *self._article["sentences"]], _PLACES)
        places = [name for name in names if name.source == "article" and name.text in story_places]
        return [
            *(f"{name.text} is in neither the story nor the photo's facts." for name in names if name.source is None),
            *(
                f"{person} is among the photo's people, but the caption does not name them."
                for person in self._facts.people
                if not holds(caption, person)
            ),
            *filter(None, map(self._doubt_about, people)),
            *(
                f"The story never has {person.text} and {place.text} in one sentence: they may be of different events."
                for person in people
                for place in places
                if person.sentence and person.text != place.text and not self._are_together(person.text, place.text)
            ),
        ]

    def _doubt_about(self, person: Name) -> str | None:
        is_among_people = any(is_same_person(person.text, given) for given in self._facts.people)
        if self._facts.people and not is_among_people and not holds(self._facts.credit, person.text):
            return f"{person.text} is named, but is not among the photo's people."
        if person.source == "article":
            return f"{person.text} is named on the story's word alone: check who is in the photo."
        if person.source == "photo":
            return f"The name {person.text} was read in the photo: check that it is that of the person shown."
        return None

    def _are_together(self, person: str, place: str) -> bool:
        """A sentence that opens with "He" or "She" carries on the one before it."""
        texts = [passage["text"] for passage in [self._article["headline"], *self._article["sentences"]]]
        for before, text in zip(["", *texts], texts, strict=False):
            about = f"{before} {text}" if re.match(r"(?:He|She|His|Her)\b", text) else text
            named = people_named(about, self._story_people)
            if holds(text, place) and (holds(about, person) or any(is_same_person(person, each) for each in named)):
                return True
        return False
