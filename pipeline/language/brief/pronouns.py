"""Whom "he" or "she" stands for: the most prominent recent person who is not known to be called the other."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Generic, TypeVar

from .dictionaries import plain

if TYPE_CHECKING:
    from spacy.tokens import Token

Someone = TypeVar("Someone")

PRONOUNS = {"he": "he", "him": "he", "his": "he", "she": "she", "her": "she"}
_CALLED = {
    "he": "mr sir lord father son brother husband uncle nephew grandfather grandson boyfriend widower man boy",
    "she": "mrs ms miss dame lady mother daughter sister wife aunt niece grandmother granddaughter girlfriend widow "
    "woman girl",
}
_PRONOUN_OF = {word: pronoun for pronoun, words in _CALLED.items() for word in words.split()}
_REMEMBERED = 4  # people


def _by_prominence(named: Sequence[tuple["Token", Someone]]) -> list[Someone]:
    """Subjects in their order, and then the others from the last."""

    def is_subject(token: "Token") -> bool:
        return (token.head if token.dep_ == "appos" else token).dep_.startswith("nsubj")

    named = sorted(named, key=lambda each: each[0].i)
    return [*(person for token, person in named if is_subject(token)), *(person for _, person in reversed(named))]


class Pronouns(Generic[Someone]):
    """It is shown a story's sentences in their order."""

    def __init__(self) -> None:
        self._called: dict[Someone, str] = {}
        self._recent: list[Someone] = []

    def note(self, person: Someone, word: str) -> None:
        """A word that stands for the person, such as "Ms" or "father", may tell their pronoun."""
        if pronoun := _PRONOUN_OF.get(plain(word)):
            self._called[person] = pronoun

    def meant_by(self, token: "Token", here: Sequence[tuple["Token", Someone]]) -> Someone | None:
        """`here` are the people of the token's sentence."""
        pronoun = PRONOUNS.get(token.lower_)
        earlier, later = ([each for each in here if (each[0].i < token.i) == is_before] for is_before in (True, False))
        # "Her son, Emir," is not Emir's own son.
        later = [each for each in later if token.dep_ != "poss"]
        for person in [*_by_prominence(earlier), *self._recent, *_by_prominence(later)]:
            if not pronoun or self._called.setdefault(person, pronoun) == pronoun:
                return person
        return None

    def end_sentence(self, here: Sequence[tuple["Token", Someone]]) -> None:
        self._recent = list(dict.fromkeys([*_by_prominence(here), *self._recent]))[:_REMEMBERED]
