"""Sentences and named entities of every article and caption."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

import pyarrow as pa

from ...core.cluster import Cluster
from ...core.conversion import Conversion, convert_tables
from ...core.files import Format
from ...core.records import ARTICLES, PHOTOS
from ...core.settings import Section
from ...core.tables import Row, Table, TableSpec
from .normalise import WORD, paragraphs
from .spacy_model import load_model, model_version

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span


class Entity(TypedDict):
    """Where a name stands in its passage, in characters, and spaCy's label for its kind."""

    start: int
    end: int
    label: str


class Passage(TypedDict):
    """A headline, a sentence or a caption."""

    text: str
    entities: list[Entity]


class AnnotatedArticle(TypedDict):
    article_id: str
    headline: Passage
    sentences: list[Passage]


class AnnotatedCaption(TypedDict):
    photo_id: str
    caption: Passage


_ENTITY = pa.struct({"start": pa.int32(), "end": pa.int32(), "label": pa.string()})
_PASSAGE = pa.struct({"text": pa.string(), "entities": pa.list_(_ENTITY)})
ARTICLE_ANNOTATIONS = TableSpec[AnnotatedArticle](
    Format("article annotations", 1),
    pa.schema({"article_id": pa.string(), "headline": _PASSAGE, "sentences": pa.list_(_PASSAGE)}),
    group_rows=16,
)
CAPTION_ANNOTATIONS = TableSpec[AnnotatedCaption](
    Format("caption annotations", 1),
    pa.schema({"photo_id": pa.string(), "caption": _PASSAGE}),
    group_rows=512,
)

# NER's memory grows with the text in a batch, which these two bound.
_BATCH_TEXTS = 32
_TEXT_CHARACTERS = 10_000
_EDGES = re.compile(r"""(?:the\s+)?["“‘'\s]*(.*?)(?:\s?['’]s)?["”’'\s,;:]*""", re.IGNORECASE | re.DOTALL)


class AnnotateSettings(Section):
    model: str = "en_core_web_md"


def _calm(text: str) -> str:
    """Title-case a text in capitals, where spaCy would miss names, without moving any offset."""
    if not text.isupper():
        return text
    titled = re.sub(r"(?<=\w['’])S\b", "s", text.title())
    return titled if len(titled) == len(text) else text


def _read(texts: Iterable[str], model: str) -> Iterator["Doc"]:
    return load_model(model).pipe((_calm(text[:_TEXT_CHARACTERS]) for text in texts), batch_size=_BATCH_TEXTS)


def _entities(spans: Iterable["Span"], offset: int = 0) -> list[Entity]:
    """Without the "the", the quotes and the "'s" that spaCy counts as part of a name."""
    entities: list[Entity] = []
    for span in spans:
        name = _EDGES.fullmatch(span.text)
        if name and WORD.search(name[1]):
            start = span.start_char - offset
            entities.append({"start": start + name.start(1), "end": start + name.end(1), "label": span.label_})
    return entities


def entity_texts(passage: Passage) -> list[str]:
    return [passage["text"][entity["start"] : entity["end"]] for entity in passage["entities"]]


def annotate_passages(texts: list[str], model: str) -> list[Passage]:
    """Each short text with its entities, not split into sentences."""
    docs = _read(texts, model)
    return [{"text": text, "entities": _entities(doc.ents)} for text, doc in zip(texts, docs, strict=True)]


def _sentences(text: str, doc: "Doc") -> Iterator[Passage]:
    names = doc.ents
    # `senter` and NER work apart, so a sentence would sometimes end inside a name.
    inside_names = {index for name in names for index in range(name.start + 1, name.end)}
    starts = [sentence.start for sentence in doc.sents if sentence.start not in inside_names]
    for start, end in zip(starts, [*starts[1:], len(doc)], strict=True):
        span = doc[start:end]
        if WORD.search(span.text):
            within = (name for name in names if start <= name.start < end)
            yield {
                "text": text[span.start_char : span.end_char],
                "entities": _entities(within, span.start_char),
            }


def _blocks(body: str) -> list[str]:
    """Paragraphs, as `senter` ignores blank lines; an endless one is cut between words."""
    return [
        block
        for text in paragraphs(body)
        for block in ([text] if len(text) <= _TEXT_CHARACTERS else textwrap.wrap(text, _TEXT_CHARACTERS))
    ]


def annotate_articles(rows: list[Row], model: str) -> list[AnnotatedArticle]:
    """From rows that have an `article_id`, a `headline` and a `body`."""
    headlines = annotate_passages([row["headline"] for row in rows], model)
    bodies = [_blocks(row["body"]) for row in rows]
    docs = _read((block for blocks in bodies for block in blocks), model)
    return [
        {
            "article_id": row["article_id"],
            "headline": headline,
            "sentences": [
                sentence
                for block, doc in zip(blocks, islice(docs, len(blocks)), strict=True)
                for sentence in _sentences(block, doc)
            ],
        }
        for row, headline, blocks in zip(rows, headlines, bodies, strict=True)
    ]


def _annotate_captions(rows: list[Row], model: str) -> list[AnnotatedCaption]:
    captions = annotate_passages([row["caption"] for row in rows], model)
    return [{"photo_id": row["photo_id"], "caption": caption} for row, caption in zip(rows, captions, strict=True)]


def annotate(
    corpus: Path, out: Path, settings: AnnotateSettings, workers: int | None, cluster: Cluster | None = None
) -> None:
    model = settings.model
    # This installs an absent model, before the workers would all try at once.
    details = {"model": model, "model_version": model_version(model)}
    if cluster and Path(model).is_dir():
        model = str(Path(model).resolve())  # a cluster's workers start in another folder
    articles, photos = Table(corpus / "articles", ARTICLES), Table(corpus / "photos", PHOTOS)
    conversions = [
        Conversion(photos, partial(_annotate_captions, model=model), out / "captions", CAPTION_ANNOTATIONS),
        Conversion(articles, partial(annotate_articles, model=model), out / "articles", ARTICLE_ANNOTATIONS, details),
    ]
    convert_tables(conversions, "Annotating", workers, cluster)
