"""Words on a sign, a screen or a shirt. A small model misreads most of them, so the story must confirm each."""

import re
from collections.abc import Sequence

from ...language.text.annotate import AnnotatedArticle
from ...language.text.normalise import WORD
from ...language.wording.people import people_named, story_people

_READ = re.compile(r'["“]([^"”]+)["”]|\b(?:says?|saying|reads|the words?) ([\w ]+?)(?= on |[.,]|$)')
_FEWEST_LETTERS, _MOST_LETTERS = 4, 60


def _as_the_story_has_it(read: str, story: str) -> str | None:
    """Where the story has these letters as a name, however they are spaced: "CHI HACKNIGHT" is "Chi Hack Night"."""
    letters = "".join(WORD.findall(read))
    if not _FEWEST_LETTERS <= len(letters) <= _MOST_LETTERS:
        return None
    # Within a sentence, so that a capital means a name.
    for found in re.findall(rf"(?<=[\w,] ){' ?'.join(letters)}\b", story, re.IGNORECASE):
        if not found.split()[0].islower() and not found.split()[-1].islower():
            return found
    return None


def confirmed_sign(unprompted: Sequence[str], article: AnnotatedArticle) -> str | None:
    """A name that a model read without having seen the story, and that the story has. Never a person's."""
    story = "\n".join(passage["text"] for passage in article["sentences"])
    for answer in unprompted:
        for quoted, bare in _READ.findall(answer):
            name = _as_the_story_has_it(quoted or bare, story)
            if name and not people_named(name, story_people(article)):
                return name
    return None
