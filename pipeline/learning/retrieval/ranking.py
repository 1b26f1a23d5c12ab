"""What every retriever offers, and the table of its rankings."""

from typing import NamedTuple, Protocol

import numpy as np
import pyarrow as pa

from ...core.files import Format
from ...core.tables import TableSpec
from ...language.text.annotate import AnnotatedArticle
from ..vocab.lexicon import ArticleTemplates
from .masking import people_in, without_people

RETRIEVER = Format("retriever", 2)  # a pretrained one of version 1 reads people's names
RETRIEVER_FILE = "retriever.json"
RANKING = TableSpec(
    Format("ranking", 1), pa.schema({"photo_id": pa.string(), "order": pa.list_(pa.int32())}), group_rows=256
)


class Sentences(NamedTuple):
    """An article's sentences in both the forms that a retriever may read."""

    article: AnnotatedArticle
    templates: ArticleTemplates

    @property
    def texts(self) -> list[str]:
        """One for each template."""
        passages = [self.article["headline"], *self.article["sentences"]]
        return [passage["text"] for passage in passages[self.templates["first_sentence"] :]]

    @property
    def masked_texts(self) -> list[str]:
        """With no person's name."""
        return without_people(self.texts, people_in([self.article["headline"], *self.article["sentences"]]))


class Ranker(Protocol):
    def order(self, photos: list[np.ndarray], sentences: Sentences) -> list[list[int]]:
        """For each of an article's photos, the indices of all its sentences, the most relevant first."""
