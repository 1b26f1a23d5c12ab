"""Yang and Okazaki's text (section 3.2): lower-case ASCII words, with a dot after each sentence."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa
from pydantic import PositiveInt

from ...core.conversion import Conversion, convert_tables
from ...core.files import Format
from ...core.records import ARTICLES, PHOTOS
from ...core.settings import Section
from ...core.tables import Row, Table, TableSpec
from ...language.text.normalise import fold_accents, paragraphs

CLEAN_ARTICLES = TableSpec(Format("clean articles", 1), pa.schema({"article_id": pa.string(), "text": pa.string()}))
CLEAN_CAPTIONS = TableSpec(Format("clean captions", 1), pa.schema({"photo_id": pa.string(), "text": pa.string()}))

_ABBREVIATIONS = (
    "Mr Mrs Ms Messrs Dr Prof St Mt Ft Gen Col Maj Capt Lt Lieut Sgt Adm Gov Sen Rep Rev Hon No Fig vs "
    "Jan Feb Aug Sept Oct Nov Dec"
)
# A dot after a title or an initial ends no sentence, and neither does one before a small letter.
_SENTENCE_END = re.compile(
    "".join(rf"(?<!\b{short}\.)" for short in [*_ABBREVIATIONS.split(), "[A-Z]"])
    + r"""(?<=[.!?])["'”’)\]]*\s(?![a-z])"""
)


class PreprocessSettings(Section):
    max_words: PositiveInt = 416
    keep_case: bool = False


def _sentences(text: str, keep_case: bool) -> Iterator[list[str]]:
    for paragraph in paragraphs(fold_accents(text)):
        for sentence in _SENTENCE_END.split(paragraph):
            if found := re.findall("[A-Za-z0-9]+", sentence if keep_case else sentence.lower()):
                yield found


def without_last_sentence(text: str) -> str:
    """Empty if it has only one."""
    ends = [found.end() for found in _SENTENCE_END.finditer(text.rstrip())]
    return text[: ends[-1]].rstrip() if ends else ""


def clean_caption(caption: str, keep_case: bool = False) -> str:
    return " ".join(" ".join(sentence) + "." for sentence in _sentences(caption, keep_case))


def clean_article(headline: str, body: str, max_words: int, keep_case: bool = False) -> str:
    """The first `max_words` words, counted after cleaning so that the limit holds for the result."""
    kept: list[str] = []
    for sentence in _sentences(f"{headline}\n\n{body}", keep_case):
        sentence[-1] += "."
        kept += sentence
        if len(kept) >= max_words:
            break
    return " ".join(kept[:max_words])


def clean_articles(rows: list[Row], max_words: int, keep_case: bool) -> list[Row]:
    return [
        {"article_id": row["article_id"], "text": clean_article(row["headline"], row["body"], max_words, keep_case)}
        for row in rows
    ]


def _clean_captions(rows: list[Row], keep_case: bool) -> list[Row]:
    return [{"photo_id": row["photo_id"], "text": clean_caption(row["caption"], keep_case)} for row in rows]


def preprocess(corpus: Path, out: Path, settings: PreprocessSettings, workers: int | None) -> None:
    articles = Conversion(
        Table(corpus / "articles", ARTICLES),
        partial(clean_articles, **settings.model_dump()),
        out / "articles",
        CLEAN_ARTICLES,
        settings.model_dump(),
    )
    captions = Conversion(
        Table(corpus / "photos", PHOTOS),
        partial(_clean_captions, keep_case=settings.keep_case),
        out / "captions",
        CLEAN_CAPTIONS,
    )
    convert_tables([articles, captions], "Cleaning", workers)
