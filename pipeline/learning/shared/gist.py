"""What a pretrained language model reads of an article, within a budget of tokens."""

from collections.abc import Callable
from typing import NamedTuple

from ...language.names.salience import salient_names
from ...language.text.annotate import AnnotatedArticle
from ...language.text.casing import ArticleCase
from ..family.cases import Case
from ..inputs.ranked_sentences import ordered_sentences
from ..inputs.text_templates import TEMPLATES

Encode = Callable[[str], list[int]]


class Gist(NamedTuple):
    tokens: list[int]
    sentences: list[int]  # those that were read; 1 is the body's first


def sentence_numbers(case: Case, retriever: str | None) -> list[int]:
    """The body's sentences, from 1, the most relevant first."""
    if not retriever:
        return [index + 1 for index in ordered_sentences(case, None, len(case.article["sentences"]))]
    templates = case[TEMPLATES]
    order = ordered_sentences(case, retriever, len(templates["tokens"]))
    numbers = (index + templates["first_sentence"] for index in order)
    return [number for number in numbers if number != 0]  # the headline is read anyway


def read_gist(
    article: AnnotatedArticle,
    order: list[int],
    casing: ArticleCase,
    encode: Encode,
    *,
    opening: list[int],
    room: int,
    top_names: int,
) -> Gist:
    """After `opening`: the headline, the main names, the lead, and then sentences in `order` while there is room."""

    def cut(text: str, most: int) -> list[int]:
        return encode(f" {text}")[:most]

    names = (casing.calm(name) if " " in name else name for name in salient_names(article, top_names))
    tokens = [
        *opening,
        *cut(f"Title: {casing.calm(article['headline']['text'])}", room // 6),
        *cut(f"Names: {', '.join(names)}", room // 2),
        *cut("Text:", room),
    ]
    read = []
    for number in dict.fromkeys([1, *order] if order else []):
        if len(tokens) < room:
            tokens += cut(casing.calm(article["sentences"][number - 1]["text"]), room // 4)
            read.append(number)
    return Gist(tokens[:room], read)
