"""SentencePiece BPE, fitted on the training split and applied to the whole corpus."""

import io
import string
from collections import Counter
from functools import partial
from pathlib import Path

import pyarrow as pa
import sentencepiece
from pydantic import Field

from ...core.conversion import Conversion, convert_tables
from ...core.errors import NewscapError
from ...core.files import Format, copy, file_digest, write_json
from ...core.parts import parts
from ...core.progress import say
from ...core.records import split_items
from ...core.settings import Section
from ...core.tables import Row, Table, TableSpec
from ...language.text.tokens import END, PAD, START, UNKNOWN
from .preprocess import CLEAN_ARTICLES, CLEAN_CAPTIONS

MODEL_FILE, TEXT_FILE = "bpe.model", "text.json"

ARTICLE_PIECES = TableSpec(
    Format("article pieces", 1),
    pa.schema({"article_id": pa.string(), "pieces": pa.list_(pa.int32())}),
    group_rows=32,
)
CAPTION_PIECES = TableSpec(
    Format("caption pieces", 1),
    pa.schema({"photo_id": pa.string(), "pieces": pa.list_(pa.int32())}),
    group_rows=512,
)


class BpeSettings(Section):
    pieces: int = Field(default=32_000, ge=100, le=1_000_000)
    start_from: str | None = Field(default=None, min_length=1)  # a model's folder, whose pieces are kept

    def check_files(self) -> None:
        if self.start_from and Path(self.start_from).resolve().is_relative_to(Path("models").resolve()):
            raise NewscapError("bpe.start_from: DVC rewrites models/, so copy that model's folder elsewhere first")
        if self.start_from and not Path(self.start_from, MODEL_FILE).is_file():
            raise NewscapError(f"bpe.start_from: {self.start_from} is not the folder of a model that has BPE pieces")


def load_bpe(model: bytes) -> sentencepiece.SentencePieceProcessor:
    return sentencepiece.SentencePieceProcessor(model_proto=model)


def gather_bpe(bpe: Path, folder: Path) -> None:
    """Give a model's folder the pieces, and the settings with which its text was cleaned."""
    copy(bpe / MODEL_FILE, folder / MODEL_FILE)
    write_json(folder / TEXT_FILE, Table(bpe / "articles", ARTICLE_PIECES).details)


def train_bpe(counts: Counter[str], pieces: int, keep_case: bool = False) -> bytes:
    """BPE needs only word counts: they fit in memory, need no sampling and meet no line limit."""
    # With the whole alphabet in it, no cleaned text has an unknown piece.
    alphabet = (string.ascii_letters if keep_case else string.ascii_lowercase) + string.digits + "."
    counts = counts + Counter(alphabet)
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(f"{word}\t{count}" for word, count in sorted(counts.items())),
        input_format="tsv",
        model_writer=model,
        model_type="bpe",
        vocab_size=pieces,
        hard_vocab_limit=False,
        character_coverage=1.0,
        required_chars=alphabet,
        normalization_rule_name="identity",
        pad_id=PAD,
        unk_id=UNKNOWN,
        bos_id=START,
        eos_id=END,
        num_threads=1,  # the model's bytes vary with it
        minloglevel=2,
    )
    return model.getvalue()


def encode_rows(rows: list[Row], model: bytes) -> list[Row]:
    encoded = load_bpe(model).encode([row["text"] for row in rows])
    return [{**row, "pieces": pieces} for row, pieces in zip(rows, encoded, strict=True)]


def _training_words(articles: Table, captions: Table, split: Path) -> Counter[str]:
    training = split_items(split, "train")
    counts: Counter[str] = Counter()
    for table, key in ((articles, "article_id"), (captions, "photo_id")):
        wanted = {getattr(item, key) for item in training}
        for row in table.rows():
            if row[key] in wanted:
                counts.update(row["text"].split())
    return counts


def build_bpe(cleaned: Path, split: Path, out: Path, settings: BpeSettings) -> None:
    settings.check_files()
    articles = Table(cleaned / "articles", CLEAN_ARTICLES)
    captions = Table(cleaned / "captions", CLEAN_CAPTIONS)

    def fit() -> bytes:
        return train_bpe(_training_words(articles, captions, split), settings.pieces, articles.details["keep_case"])

    with parts("pieces") as done:
        model = Path(settings.start_from, MODEL_FILE).read_bytes() if settings.start_from else done.content(0, fit)
    if articles.details["keep_case"] and load_bpe(model).piece_to_id("A") == UNKNOWN:
        raise NewscapError(f"bpe.start_from: {settings.start_from} has no capitals; set preprocess.keep_case to false")
    (out / MODEL_FILE).write_bytes(model)
    pieces = load_bpe(model).vocab_size()
    if pieces < settings.pieces and not settings.start_from:
        say(f"The training text yields only {pieces:,} of the {settings.pieces:,} pieces asked for.")

    details = {**articles.details, "pieces": pieces, "model_sha256": file_digest(out / MODEL_FILE)}
    encode = partial(encode_rows, model=model)
    conversions = [
        Conversion(articles, encode, out / "articles", ARTICLE_PIECES, details),
        Conversion(captions, encode, out / "captions", CAPTION_PIECES),
    ]
    convert_tables(conversions, "Encoding", workers=1)  # SentencePiece has its own threads
