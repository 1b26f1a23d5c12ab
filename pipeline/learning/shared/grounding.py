"""Grounded decoding: a caption with no name, date or number that its article lacks.

1. While it searches, the model may spell only the article's words and ordinary ones, and splice no name or quotation.
2. Of its finished captions, the best is taken whose names each stand whole in a sentence of the article.
3. If there is none, it searches again with the offending names forbidden.
4. If that fails too, the article's own headline or lead is the caption.
"""

from collections.abc import Callable, Sequence

from ...language.names.support import NameCheck, Passages, begins_one_of
from ...language.text.annotate import AnnotatedArticle
from ...language.text.normalise import WORD, uncased
from ..decoding.search import Guard
from .splices import is_spliced

SEARCHES = 3

# From the indices of some of a batch's examples, and a guard that numbers them from 0, to their captions, best first.
Writer = Callable[[list[int], Guard | None], list[list[str]]]


class _Limits:
    """What one caption may say."""

    def __init__(self, article: AnnotatedArticle, check: NameCheck) -> None:
        passages = Passages(article)
        self._article_words, self._text, self._check = passages.words, passages.text, check
        self._ordered = sorted(self._article_words)
        self.forbidden: set[str] = set()

    def allow(self, text: str, is_finished: bool) -> bool:
        text = text.rstrip("\ufffd")  # half a letter, from a tokeniser of bytes
        said = f" {uncased(text)} "
        words = said.split()
        if words and not is_finished and WORD.match(text[-1]):
            start = words.pop()
            if not (begins_one_of(start, self._ordered) or begins_one_of(start, self._check.ordinary_words)):
                return False
        if any(f" {name} " in said for name in self.forbidden):
            return False
        if is_spliced(text, is_finished, self._text, self._check.is_ordinary):
            return False
        return all(word in self._article_words or self._check.is_ordinary(word) for word in words)


def _first_sound(candidates: list[str], article: AnnotatedArticle, limits: _Limits, check: NameCheck) -> str | None:
    for caption in candidates:
        unsupported = {name.words for name in check.names([(caption, article)])[0] if not name.sentence}
        if WORD.search(caption) and not unsupported:
            return caption
        limits.forbidden |= unsupported
    return None


def _headline_or_lead(article: AnnotatedArticle) -> str:
    return article["headline"]["text"] or next((sentence["text"] for sentence in article["sentences"]), "")


def grounded_captions(
    write: Writer, decode: Callable[[list[int]], str], articles: Sequence[AnnotatedArticle], check: NameCheck
) -> list[str]:
    limits = [_Limits(article, check) for article in articles]
    captions: dict[int, str] = {}
    waiting = list(range(len(articles)))

    def guard(example: int, tokens: list[int], is_finished: bool) -> bool:
        return limits[waiting[example]].allow(decode(tokens), is_finished)

    for _ in range(SEARCHES):
        forbidden_before = {index: set(limits[index].forbidden) for index in waiting}
        for index, candidates in zip(waiting, write(waiting, guard) if waiting else [], strict=True):
            if caption := _first_sound(candidates, articles[index], limits[index], check):
                captions[index] = caption
        # With nothing new forbidden, another search would end the same way.
        waiting = [
            index for index in waiting if index not in captions and limits[index].forbidden != forbidden_before[index]
        ]
    return [captions.get(index) or _headline_or_lead(article) for index, article in enumerate(articles)]
