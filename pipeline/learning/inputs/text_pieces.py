"""The article and the reference caption as BPE pieces."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from ...core.tables import Table
from ..family.input import ARTICLE_CACHE, CAPTION_CACHE, Input, Maker, NewBatch, Reader, Reference
from ..pieces.bpe import ARTICLE_PIECES, CAPTION_PIECES, MODEL_FILE, TEXT_FILE, encode_rows, gather_bpe
from ..pieces.preprocess import clean_articles


class _UsesBpe(Input[list[int]]):
    needs_corpus = True
    tables = ("bpe",)
    files = (MODEL_FILE, TEXT_FILE)

    def gather(self, data: Path, folder: Path) -> None:
        gather_bpe(data / "bpe", folder)


@dataclass(frozen=True)
class ArticlePieces(_UsesBpe):
    def reader(self, data: Path, folder: Path, cache_mb: float) -> Reader[list[int]]:
        table = Table(data / "bpe" / "articles", ARTICLE_PIECES, cache_mb * ARTICLE_CACHE)
        return lambda item: table[item.article_id]["pieces"]

    def maker(self, folder: Path, device: str) -> Maker[list[int]]:
        cleaning, bpe_model = json.loads((folder / TEXT_FILE).read_bytes()), (folder / MODEL_FILE).read_bytes()

        def make(batch: NewBatch) -> list[list[int]]:
            rows = [{"article_id": "", **asdict(story)} for story in batch.stories]
            cleaned = clean_articles(rows, cleaning["max_words"], cleaning["keep_case"])
            return [row["pieces"] for row in encode_rows(cleaned, bpe_model)]

        return make


@dataclass(frozen=True)
class ReferencePieces(_UsesBpe, Reference[list[int]]):
    @property
    def blank(self) -> list[int]:
        return []

    def reader(self, data: Path, folder: Path, cache_mb: float) -> Reader[list[int]]:
        table = Table(data / "bpe" / "captions", CAPTION_PIECES, cache_mb * CAPTION_CACHE)
        return lambda item: table[item.photo_id]["pieces"]


PIECES, REFERENCE_PIECES = ArticlePieces(), ReferencePieces()
