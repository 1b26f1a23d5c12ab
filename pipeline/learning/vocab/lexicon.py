"""The word vocabulary with its vectors, and the articles and captions that it encodes.

One numbering serves three uses. The first `outputs` words are those that a model can write, the first
`inputs` those that it has an embedding for, and all of them count towards sentence vectors.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, TypedDict

import numpy as np
import pyarrow as pa
from safetensors.numpy import load_file

from ...core.files import Format
from ...core.tables import TableSpec
from ...language.text.annotate import AnnotatedArticle, AnnotatedCaption
from ...language.text.templates import ENTITY_TYPES, passages, read_template, serial_numbers
from ...language.text.tokens import END, UNKNOWN

RESERVED = ["<pad>", "<unknown>", "<start>", "<end>", *(f"<{label}>" for label in ENTITY_TYPES)]
PLACEHOLDERS = range(END + 1, len(RESERVED))

LEXICON = Format("lexicon", 1)
WORDS_FILE, VECTORS_FILE = "words.json", "vectors.safetensors"


class ArticleTemplates(TypedDict):
    """An article's sentences, with a placeholder in place of each name."""

    article_id: str
    tokens: list[list[int]]  # per sentence
    words: list[list[int]]  # per sentence: the words that have a vector, those of names too
    names: list[str]  # one per placeholder
    serials: list[int]  # one per placeholder: the 1 of PERSON-1
    first_sentence: int  # 0 if it is the headline, else 1


class CaptionTemplate(TypedDict):
    photo_id: str
    tokens: list[int]
    names: list[str]  # one per placeholder
    template: str


_IDS, _NAMES = pa.list_(pa.int32()), pa.list_(pa.string())
ARTICLE_TEMPLATES = TableSpec[ArticleTemplates](
    Format("article templates", 1),
    pa.schema(
        {
            "article_id": pa.string(),
            "tokens": pa.list_(_IDS),
            "words": pa.list_(_IDS),
            "names": _NAMES,
            "serials": _IDS,
            "first_sentence": pa.int8(),
        }
    ),
    group_rows=16,
)
CAPTION_TEMPLATES = TableSpec[CaptionTemplate](
    Format("caption templates", 1),
    pa.schema({"photo_id": pa.string(), "tokens": _IDS, "names": _NAMES, "template": pa.string()}),
    group_rows=512,
)

SentenceVectors = Literal["avg", "wavg", "sif"]


class Mention(NamedTuple):
    """One appearance of a name."""

    placeholder: int
    text: str
    serial: int
    position: int  # in its sentence


@dataclass(frozen=True)
class Sentence:
    tokens: list[int]
    words: list[int]
    mentions: list[Mention]


def sentences_of(article: ArticleTemplates) -> list[Sentence]:
    names = zip(article["names"], article["serials"], strict=True)
    return [
        Sentence(
            tokens,
            words,
            [Mention(token, *next(names), at) for at, token in enumerate(tokens) if token in PLACEHOLDERS],
        )
        for tokens, words in zip(article["tokens"], article["words"], strict=True)
    ]


class Lexicon:
    def __init__(self, folder: Path) -> None:
        saved, arrays = LEXICON.read(folder / WORDS_FILE), load_file(folder / VECTORS_FILE)
        self.words: list[str] = saved["words"]
        self.outputs: int = saved["outputs"]
        self.inputs: int = saved["inputs"]
        self.headline: bool = saved["headline"]
        self.vectors = arrays["vectors"].astype(np.float32)  # [words, width]
        self.weights = arrays["weights"]  # SIF's weight of each word; 0 without a pretrained vector
        self.component = arrays["component"]  # the leading principal component of training sentences

    @property
    def width(self) -> int:
        return self.vectors.shape[1]

    @cached_property
    def _input_ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words[: self.inputs])}

    @cached_property
    def _vector_ids(self) -> dict[str, int]:
        return {self.words[index]: index for index in self.weights.nonzero()[0].tolist()}

    def _token_ids(self, tokens: list[str]) -> list[int]:
        known = self._input_ids
        return [known.get(token, UNKNOWN) for token in tokens] or [UNKNOWN]

    def with_vectors(self, ids: list[int]) -> list[int]:
        return [index for index in ids if self.weights[index]]

    def encode_article(self, article: AnnotatedArticle) -> ArticleTemplates:
        sentences, known = list(map(read_template, passages(article, self.headline))), self._vector_ids
        names = [name for sentence in sentences for name in sentence.names]
        return {
            "article_id": article["article_id"],
            "tokens": [self._token_ids(sentence.tokens) for sentence in sentences],
            "words": [[known[word] for word in sentence.spelt_out if word in known] for sentence in sentences],
            "names": [name.text for name in names],
            "serials": serial_numbers(names),
            "first_sentence": 1 if len(sentences) == len(article["sentences"]) else 0,
        }

    def encode_caption(self, row: AnnotatedCaption) -> CaptionTemplate:
        template = read_template(row["caption"])
        return {
            "photo_id": row["photo_id"],
            "tokens": self._token_ids(template.tokens),
            "names": [name.text for name in template.names],
            "template": " ".join(template.tokens),
        }

    def sentence_vectors(self, sentences: list[list[int]], kind: SentenceVectors) -> np.ndarray:
        """The mean word vector; weighted by inverse frequency; or that less its common component (Arora et al.)."""
        means = np.zeros((len(sentences), self.width), np.float32)
        for row, ids in enumerate(sentences):
            if ids:
                weights = np.ones(len(ids), np.float32) if kind == "avg" else self.weights[ids]
                means[row] = weights @ self.vectors[ids] / len(ids)
        return means - np.outer(means @ self.component, self.component) if kind == "sif" else means

    def article_vector(self, sentences: Iterable[list[int]]) -> np.ndarray:
        return self.sentence_vectors([[word for sentence in sentences for word in sentence]], "avg")[0]
