"""The article and the reference caption as templates: words, with a placeholder for each name."""

from dataclasses import dataclass
from pathlib import Path

from ...core.files import copy
from ...core.tables import Table
from ...language.text.tokens import UNKNOWN
from ..family.input import ARTICLE_CACHE, CAPTION_CACHE, Input, Maker, Reader, Reference
from ..family.story_inputs import ARTICLE
from ..vocab.lexicon import (
    ARTICLE_TEMPLATES,
    CAPTION_TEMPLATES,
    VECTORS_FILE,
    WORDS_FILE,
    ArticleTemplates,
    CaptionTemplate,
    Lexicon,
)

LEXICON_FOLDER = "lexicon"


@dataclass(frozen=True)
class Templates(Input[ArticleTemplates]):
    needs_corpus = True
    tables = ("vocab",)
    files = (f"{LEXICON_FOLDER}/{WORDS_FILE}", f"{LEXICON_FOLDER}/{VECTORS_FILE}")

    def gather(self, data: Path, folder: Path) -> None:
        copy(data / "vocab" / "lexicon", folder / LEXICON_FOLDER)

    def reader(self, data: Path, folder: Path, cache_mb: float) -> Reader[ArticleTemplates]:
        table = Table(data / "vocab" / "articles", ARTICLE_TEMPLATES, cache_mb * ARTICLE_CACHE)
        return lambda item: table[item.article_id]

    def maker(self, folder: Path, device: str) -> Maker[ArticleTemplates]:
        lexicon = Lexicon(folder / LEXICON_FOLDER)
        return lambda batch: [lexicon.encode_article(article) for article in batch[ARTICLE]]


@dataclass(frozen=True)
class ReferenceTemplate(Reference[CaptionTemplate]):
    tables = ("vocab",)

    @property
    def blank(self) -> CaptionTemplate:
        return CaptionTemplate(photo_id="", tokens=[UNKNOWN], names=[], template="")

    def reader(self, data: Path, folder: Path, cache_mb: float) -> Reader[CaptionTemplate]:
        table = Table(data / "vocab" / "captions", CAPTION_TEMPLATES, cache_mb * CAPTION_CACHE)
        return lambda item: table[item.photo_id]


TEMPLATES, REFERENCE_TEMPLATE = Templates(), ReferenceTemplate()
