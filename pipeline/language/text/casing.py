"""Restoring the capitals of lower-cased words: from their article, else from the training text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain, pairwise
from pathlib import Path

import pyarrow as pa

from ...core.conversion import per_shard
from ...core.files import Format, copy
from ...core.records import split_items
from ...core.tables import Table, TableSpec, write_table
from .annotate import ARTICLE_ANNOTATIONS, CAPTION_ANNOTATIONS, AnnotatedArticle, AnnotatedCaption
from .normalise import WORD, words

USUAL_CASE = TableSpec(Format("usual case", 1), pa.schema({"word": pa.string(), "form": pa.string()}))
OWN_SPACY_MODEL = "spacy"  # a copy of one that came as a folder, so that a model's folder is enough
_CAPITALS = re.compile(r"\b[A-ZÀ-ÖØ-Þ][^a-zß-öø-ÿ]*\b(?<=\w)")


def _telling_words(sentence: str) -> list[str]:
    """The words whose case means something: not the first, and none of a title or a line in capitals."""
    found = words(sentence)[1:]
    return found if any(word.islower() for word in found) else []


def _is_shouted(run: str, text: str) -> bool:
    """Amid small letters, a word or two short ones in capitals are meant so: "NATO HQ"."""
    long_words = re.findall(r"[^\W\d_]{2,}", run)
    return run.isupper() and (text.isupper() or (len(long_words) > 1 and len("".join(long_words)) > 9))


def _commonest(forms: Counter[str]) -> dict[str, str]:
    """Lower-cased word -> its commonest form; on a tie, the one with fewer capitals."""
    ranked = sorted(forms.items(), key=lambda entry: (entry[1], entry[0]))
    return {form.lower(): form for form, _ in ranked}


def _forms(sentences: Iterable[str]) -> Counter[str]:
    return Counter(chain.from_iterable(map(_telling_words, sentences)))


def usual_case(sentences: Iterable[str]) -> dict[str, str]:
    return _commonest(_forms(sentences))


def build_usual_case(annotations: Path, split: Path, out: Path) -> None:
    training = split_items(split, "train")
    article_ids, photo_ids = {item.article_id for item in training}, {item.photo_id for item in training}
    articles = Table(annotations / "articles", ARTICLE_ANNOTATIONS)

    def in_articles(rows: list[AnnotatedArticle]) -> Counter[str]:
        return _forms(each["text"] for row in rows if row["article_id"] in article_ids for each in row["sentences"])

    def in_captions(rows: list[AnnotatedCaption]) -> Counter[str]:
        return _forms(row["caption"]["text"] for row in rows if row["photo_id"] in photo_ids)

    forms: Counter[str] = Counter()
    for counts in chain(
        per_shard(articles, in_articles, "Counting articles"),
        per_shard(Table(annotations / "captions", CAPTION_ANNOTATIONS), in_captions, "Counting captions"),
    ):
        forms.update(counts)
    rows = ({"word": word, "form": form} for word, form in sorted(_commonest(forms).items()))
    write_table(out, USUAL_CASE, rows, articles.details)
    if (own_model := Path(articles.details["model"])).joinpath("config.cfg").is_file():
        copy(own_model, out / OWN_SPACY_MODEL)


def spacy_model_of(folder: Path) -> str:
    """The one that annotated the training text."""
    copied = folder / OWN_SPACY_MODEL
    return str(copied) if copied.is_dir() else Table(folder, USUAL_CASE).details["model"]


def read_usual_case(folder: Path) -> dict[str, str]:
    return {row["word"]: row["form"] for row in Table(folder, USUAL_CASE).rows()}


class ArticleCase:
    """How one annotated article writes its words."""

    def __init__(self, article: AnnotatedArticle, usual: Mapping[str, str]) -> None:
        sentences = [sentence["text"] for sentence in article["sentences"]]
        self._usual = usual
        self._in_article = usual_case(sentences)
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
            _commonest(seen).get(word)
            or self._in_article.get(word)
            or self._usual.get(word)
            or self._anywhere.get(word, word)
            for word, seen in zip(lower, votes, strict=True)
        ]
        for index in range(1, len(forms) - 1):
            before, word, after = forms[index - 1 : index + 2]
            if len(word) == 1 and word != "s" and not votes[index] and before.istitle() and after.istitle():
                forms[index] = word.upper()  # a middle initial
        return forms

    def calm(self, text: str) -> str:
        """With what stands in capitals in ordinary case. A language model spells capitals letter by letter."""

        def recased(found: re.Match[str]) -> str:
            shouted = WORD.findall(found[0])
            forms = iter(self.restore([word.lower() for word in shouted]))
            calmed = WORD.sub(lambda _: self._known_or_name(next(forms)), found[0])
            calmed = re.sub(r"(?<=\w['’])S\b", "s", calmed)
            opens_sentence = re.search(r"(^|[.!?]\W* )\W*$", text[: found.start()])
            calmed = re.sub(r"(?<=\w\w[.!?] )\w", lambda letter: letter[0].upper(), calmed)
            return calmed[0].upper() + calmed[1:] if opens_sentence else calmed

        return _CAPITALS.sub(lambda found: recased(found) if _is_shouted(found[0], text) else found[0], text)

    def _known_or_name(self, form: str) -> str:
        is_known = form in self._in_article or form in self._usual
        return form.capitalize() if form.islower() and not is_known else form
