"""Restoring the capitals of lower-cased words: from their article, else from the training text."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from pathlib import Path

import pyarrow as pa

from pipeline.core.files import Format
from pipeline.core.records import split_items
from pipeline.core.tables import Row, Table, TableSpec, write_table
from pipeline.text.annotate import ARTICLE_ANNOTATIONS, CAPTION_ANNOTATIONS
from pipeline.text.normalise import words

USUAL_CASE = TableSpec(Format("usual case", 1), pa.schema({"word": pa.string(), "form": pa.string()}))


def _telling_words(sentence: str) -> list[str]:
    """The words whose case means something: not the first, and none of a title or a line in capitals."""
    found = words(sentence)[1:]
    return found if any(word.islower() for word in found) else []


def _commonest(forms: Counter[str]) -> dict[str, str]:
    """Lower-cased word -> its commonest form; on a tie, the one with fewer capitals."""
    ranked = sorted(forms.items(), key=lambda entry: (entry[1], entry[0]))
    return {form.lower(): form for form, _ in ranked}


def _training_sentences(annotations: Path, split: Path) -> Iterator[str]:
    training = split_items(split, "train")
    articles, photos = {item.article_id for item in training}, {item.photo_id for item in training}
    for row in Table(annotations / "articles", ARTICLE_ANNOTATIONS).rows("article_id", "sentences"):
        if row["article_id"] in articles:
            yield from (sentence["text"] for sentence in row["sentences"])
    for row in Table(annotations / "captions", CAPTION_ANNOTATIONS).rows():
        if row["photo_id"] in photos:
            yield row["caption"]["text"]


def usual_case(sentences: Iterable[str]) -> dict[str, str]:
    return _commonest(Counter(word for sentence in sentences for word in _telling_words(sentence)))


def build_usual_case(annotations: Path, split: Path, out: Path) -> None:
    usual = usual_case(_training_sentences(annotations, split))
    rows = ({"word": word, "form": form} for word, form in sorted(usual.items()))
    write_table(out, USUAL_CASE, rows, Table(annotations / "articles", ARTICLE_ANNOTATIONS).details)


def read_usual_case(folder: Path) -> dict[str, str]:
    return {row["word"]: row["form"] for row in Table(folder, USUAL_CASE).rows()}


class ArticleCase:
    """How one annotated article writes its words."""

    def __init__(self, article: Row, usual: Mapping[str, str]) -> None:
        sentences = [sentence["text"] for sentence in article["sentences"]]
        self._usual = usual
        self._own = usual_case(sentences)
        # Pairs tell the "New" of "New York" from any other "new".
        self._pairs: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
        for sentence in sentences:
            for left, right in pairwise(_telling_words(sentence)):
                self._pairs[left.lower(), right.lower()].append((left, right))
        # The last resort, for a name that only ever opens a sentence or stands in a title.
        anywhere = (word for text in [article["headline"]["text"], *sentences] for word in words(text))
        self._anywhere = {word.lower(): word.capitalize() for word in anywhere if not word.islower()}

    def restore(self, lower: list[str]) -> list[str]:
        votes: list[Counter[str]] = [Counter() for _ in lower]
        for index, pair in enumerate(pairwise(lower)):
            for left, right in self._pairs.get(pair, []):
                votes[index][left] += 1
                votes[index + 1][right] += 1
        forms = [
            _commonest(seen).get(word) or self._own.get(word) or self._usual.get(word) or self._anywhere.get(word, word)
            for word, seen in zip(lower, votes, strict=True)
        ]
        for index in range(1, len(forms) - 1):
            before, word, after = forms[index - 1 : index + 2]
            if len(word) == 1 and word != "s" and not votes[index] and before.istitle() and after.istitle():
                forms[index] = word.upper()  # a middle initial
        return forms
