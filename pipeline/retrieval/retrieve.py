"""Training the retriever, ranking every article's sentences for each of its photos, and measuring both."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import torch

from pipeline.core.conversion import per_shard
from pipeline.core.errors import NewscapError
from pipeline.core.files import new_folder, remove
from pipeline.core.parts import keeping_parts
from pipeline.core.records import SPLIT, split_items
from pipeline.core.settings import Runtime
from pipeline.core.tables import Row, Table, folder_digest, write_table
from pipeline.retrieval.coverage import sentence_recall
from pipeline.retrieval.ranking import RANKING, RECALL, RECALL_FILE
from pipeline.retrieval.vse import RETRIEVER, RETRIEVER_FILE, Pairs, Retriever, RetrieverSettings
from pipeline.text.annotate import ARTICLE_ANNOTATIONS, CAPTION_ANNOTATIONS
from pipeline.text.lexicon import ARTICLE_TEMPLATES, Lexicon
from pipeline.text.templates import passages
from pipeline.training.family import Run
from pipeline.training.folder import checkpoint_file, describe
from pipeline.training.learner import fit_and_save
from pipeline.training.team import launcher
from pipeline.vision.photos import gather_backbones


def _rankings(retriever: Retriever, pairs: Pairs, data: Path) -> Iterator[Row]:
    photos = defaultdict(list)
    for row in Table(data / "split", SPLIT).rows():
        photos[row["article_id"]].append(row["photo_id"])

    def rank(articles: list[Row]) -> list[Row]:
        return [
            {"photo_id": photo_id, "order": order}
            for article in articles
            if (own := photos[article["article_id"]])
            for photo_id, order in zip(own, retriever.rank(list(map(pairs.photo, own)), article["tokens"]), strict=True)
        ]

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
    description = describe(settings, seed, data, ["split", "vocab", settings.photos])
    checkpoint = checkpoint_file(checkpoints, out.name, description, Retriever)
    lexicon, pairs = Lexicon(data / "vocab" / "lexicon"), Pairs(settings, data, runtime.cache_mb)
    with new_folder(out) as folder:
        own = folder / "retriever"
        gather_backbones([settings.photos], data, own)
        torch.manual_seed(seed)
        retriever = Retriever(settings, lexicon, own)
        # Its negatives are the rest of the batch, which sharing among devices would change.
        alone = runtime.model_copy(update={"devices": 1})
        fit_and_save(retriever, pairs, settings, Run(f"retrieve.{out.name}", data, seed, alone, checkpoint), own)
        RETRIEVER.write(own / RETRIEVER_FILE, description)
        with keeping_parts(checkpoints, out.name, folder_digest(own)):
            write_table(folder / "ranking", RANKING, _rankings(retriever, pairs, data))
        ranking = Table(folder / "ranking", RANKING)
        recall = {
            split: _measure(retriever, pairs, ranking, data, split, lexicon.headline) for split in ("val", "test")
        }
        RECALL.write(own / RECALL_FILE, {"splits": recall})
    remove(checkpoint)
