"""Training the retriever, ranking every article's sentences for each of its photos, and measuring both."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import torch

from pipeline.core.files import new_folder, remove
from pipeline.core.progress import track
from pipeline.core.records import SPLIT, split_items
from pipeline.core.settings import Runtime
from pipeline.core.tables import Row, Table, write_table
from pipeline.retrieval.coverage import sentence_recall
from pipeline.retrieval.ranking import RANKING, RECALL, RECALL_FILE
from pipeline.retrieval.vse import RETRIEVER, RETRIEVER_FILE, Pairs, Retriever, RetrieverSettings
from pipeline.text.annotate import ARTICLE_ANNOTATIONS, CAPTION_ANNOTATIONS
from pipeline.text.lexicon import ARTICLE_TEMPLATES, Lexicon
from pipeline.text.templates import passages
from pipeline.training.family import Run
from pipeline.training.folder import checkpoint_file, describe
from pipeline.training.learner import fit_and_save
from pipeline.vision.photos import gather_backbones


def _rankings(retriever: Retriever, pairs: Pairs, data: Path) -> Iterator[Row]:
    articles = Table(data / "vocab" / "articles", ARTICLE_TEMPLATES)
    by_article = groupby(Table(data / "split", SPLIT).rows(), key=lambda row: row["article_id"])
    for article_id, rows in track(by_article, "Ranking", len(articles)):
        photo_ids = [row["photo_id"] for row in rows]
        orders = retriever.rank(list(map(pairs.photo, photo_ids)), articles[article_id]["tokens"])
        yield from ({"photo_id": photo, "order": order} for photo, order in zip(photo_ids, orders, strict=True))


def _measure(retriever: Retriever, pairs: Pairs, ranking: Table, data: Path, split: str, headline: bool) -> Row:
    items = split_items(data / "split", split)
    articles = Table(data / "annotate" / "articles", ARTICLE_ANNOTATIONS)
    captions = Table(data / "annotate" / "captions", CAPTION_ANNOTATIONS)
    cases = (
        (
            captions[item.photo_id]["caption"],
            passages(articles[item.article_id], headline),
            ranking[item.photo_id]["order"],
        )
        for item in items
    )
    return {"photos": len(items), **retriever.recall(items, pairs), **sentence_recall(cases)}


def retrieve(
    settings: RetrieverSettings, *, data: Path, out: Path, checkpoints: Path, seed: int, runtime: Runtime
) -> None:
    description = describe(settings, seed, data, ["split", "vocab", settings.photos])
    checkpoint = checkpoint_file(checkpoints, out.name, description, Retriever)
    lexicon, pairs = Lexicon(data / "vocab" / "lexicon"), Pairs(settings, data, runtime.cache_mb)
    with new_folder(out) as folder:
        own = folder / "retriever"
        gather_backbones([settings.photos], data, own)
        torch.manual_seed(seed)
        retriever = Retriever(settings, lexicon, own)
        fit_and_save(retriever, pairs, settings, Run(f"retrieve.{out.name}", data, seed, runtime, checkpoint), own)
        RETRIEVER.write(own / RETRIEVER_FILE, description)
        write_table(folder / "ranking", RANKING, _rankings(retriever, pairs, data))
        ranking = Table(folder / "ranking", RANKING)
        recall = {
            split: _measure(retriever, pairs, ranking, data, split, lexicon.headline) for split in ("val", "test")
        }
        RECALL.write(own / RECALL_FILE, {"splits": recall})
    remove(checkpoint)
