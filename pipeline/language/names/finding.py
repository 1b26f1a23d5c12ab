"""Finding the names in a caption, whatever case it is written in."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ..text.annotate import AnnotatedArticle, Passage, annotate_passages
from ..text.casing import ArticleCase
from ..text.normalise import WORD, fold_accents
from ..text.templates import PLACEHOLDER


class FoundName(NamedTuple):
    text: str  # as the caption wrote it, in single-spaced words
    label: str


def find_names(
    captions: Iterable[tuple[str, AnnotatedArticle]], usual_case: Mapping[str, str], spacy_model: str
) -> list[list[FoundName]]:
    """The names in each (caption, annotated article).

    Every caption, reference or output, loses its own case and has it restored from the article, so that a
    model that writes in lower case is read as one that does not. Punctuation stays: it parts listed names.
    """
    written, restored = [], []
    last_article, case = None, None
    for caption, article in captions:
        if case is None or article["article_id"] != last_article:
            last_article, case = article["article_id"], ArticleCase(article, usual_case)
        text = " ".join(fold_accents(PLACEHOLDER.sub(" ", caption)).split())  # an unfilled placeholder is no name
        written.append(WORD.findall(text))
        restored.append(_recased(text, case.restore([word.lower() for word in written[-1]])))
    passages = annotate_passages(restored, spacy_model)
    return [_names(passage, written_words) for passage, written_words in zip(passages, written, strict=True)]


def _recased(text: str, forms: list[str]) -> str:
    gaps = WORD.split(text)
    for index in range(1, len(forms)):
        if forms[index].lower() == "s":
            # "Smith s" was "Smith's"; after a single letter it is the S of "U.S.".
            possessive = len(forms[index - 1]) > 1
            forms[index] = "s" if possessive else "S"
            gaps[index] = "'" if possessive and gaps[index] == " " else gaps[index]
    return "".join(gap + form for gap, form in zip(gaps, [*forms, ""], strict=True))


def _names(passage: Passage, written_words: list[str]) -> list[FoundName]:
    spans = [found.span() for found in WORD.finditer(passage["text"])]
    names = []
    for entity in passage["entities"]:
        inside = (
            word
            for word, (start, end) in zip(written_words, spans, strict=False)
            if start < entity["end"] and end > entity["start"]
        )
        names.append(FoundName(" ".join(inside), entity["label"]))
    return names
