"""Training the retriever, ranking every article's sentences for each of its photos, and measuring both."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import torch

from pipeline.core.code import code_digest
from pipeline.core.conversion import per_shard
from pipeline.core.errors import NewscapError
from pipeline.core.files import new_folder, remove
from pipeline.core.parts import keeping_parts
from pipeline.core.records import SPLIT, split_items
from pipeline.core.settings import Runtime
from pipeline.core.tables import Row, Table, folder_digest, write_table
from pipeline.family.folder import RECALL, RECALL_FILE, RETRIEVER_FOLDER
from pipeline.family.model import Run
from pipeline.retrieval.coverage import sentence_recall
from pipeline.retrieval.ranking import RANKING
from pipeline.retrieval.vse import RETRIEVER, RETRIEVER_FILE, Pairs, Retriever, RetrieverSettings
from pipeline.text.annotate import ARTICLE_ANNOTATIONS, CAPTION_ANNOTATIONS
from pipeline.text.templates import passages
from pipeline.training.folder import checkpoint_file
from pipeline.training.learner import fit_and_save
from pipeline.training.team import launcher
from pipeline.vision.photos import gather_backbones
from pipeline.vocab.lexicon import ARTICLE_TEMPLATES, Lexicon


def _rankings(retriever: Retriever, pairs: Pairs, data: Path) -> Iterator[Row]:
    photos = defaultdict(list)
    for row in Table(data / "split", SPLIT).rows():
        photos[row["article_id"]].append(row["photo_id"])

    def rank(articles: list[Row]) -> list[Row]:
        rows = []
        for article in articles:
            if photo_ids := photos[article["article_id"]]:
                orders = retriever.rank(list(map(pairs.photo, photo_ids)), article["tokens"])
                rows += [{"photo_id": key, "order": order} for key, order in zip(photo_ids, orders, strict=True)]
        return rows

    return chain.from_iterable(per_shard(Table(data / "vocab" / "articles", ARTICLE_TEMPLATES), rank, "Ranking"))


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
    if launcher():
        raise NewscapError(f"a retriever trains in one process: run this stage without {launcher()}")
    inputs = {table: folder_digest(data / table) for table in ("split", "vocab", settings.photos)}
    description = {"settings": settings.model_dump(), "seed": seed, "inputs": inputs}
    checkpoint = checkpoint_file(checkpoints, out.name, {**description, "code": code_digest(Path(__file__))})
    lexicon, pairs = Lexicon(data / "vocab" / "lexicon"), Pairs(settings, data, runtime.cache_mb)
    with new_folder(out) as folder:
        saved = folder / RETRIEVER_FOLDER
        gather_backbones([settings.photos], data, saved)
        torch.manual_seed(seed)
        retriever = Retriever(settings, lexicon, saved)
        # Its negatives are the rest of the batch, which sharing among devices would change.
        alone = runtime.model_copy(update={"devices": 1})
        fit_and_save(retriever, pairs, settings, Run(f"retrieve.{out.name}", data, seed, alone, checkpoint), saved)
        RETRIEVER.write(saved / RETRIEVER_FILE, description)
        with keeping_parts(checkpoints, out.name, folder_digest(saved)):
            write_table(folder / "ranking", RANKING, _rankings(retriever, pairs, data))
        ranking = Table(folder / "ranking", RANKING)
        recall = {
            split: _measure(retriever, pairs, ranking, data, split, lexicon.headline) for split in ("val", "test")
        }
        RECALL.write(saved / RECALL_FILE, {"splits": recall})
    remove(checkpoint)
