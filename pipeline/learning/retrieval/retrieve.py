"""Training the retriever, ranking every article's sentences for each of its photos, and measuring both."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import torch

from ...core.code import code_digest
from ...core.conversion import per_shard
from ...core.errors import NewscapError
from ...core.files import new_folder, remove
from ...core.parts import keeping_parts
from ...core.records import SPLIT, Item, split_items
from ...core.settings import Runtime
from ...core.tables import Row, Table, folder_digest, write_table
from ...language.text.annotate import ARTICLE_ANNOTATIONS, CAPTION_ANNOTATIONS
from ...language.text.templates import passages
from ..family.folder import RECALL, RECALL_FILE, RETRIEVER_FOLDER
from ..family.model import Run
from ..features.feature_sets import gather_backbones
from ..features.store import FeatureStore
from ..training.learner import fit_and_save
from ..training.team import launcher
from ..training.train_model import checkpoint_file
from ..vocab.lexicon import ARTICLE_TEMPLATES, ArticleTemplates, Lexicon
from .coverage import sentence_recall
from .methods import AnyRetrieverSettings
from .pretrained_retriever import VECTORS_FOLDER, PretrainedRetriever
from .ranking import RANKING, RETRIEVER, RETRIEVER_FILE, Ranker, Sentences
from .recall import Recall
from .vse import Pairs, Retriever, RetrieverSettings


def _rankings(retriever: Ranker, features: str, data: Path) -> Iterator[Row]:
    store, annotated = FeatureStore(data / features), Table(data / "annotate" / "articles", ARTICLE_ANNOTATIONS)
    photos_of = defaultdict(list)
    for row in Table(data / "split", SPLIT).rows():
        photos_of[row["article_id"]].append(row["photo_id"])

    def rank(articles: list[ArticleTemplates]) -> list[Row]:
        rows = []
        for templates in articles:
            if photo_ids := photos_of[templates["article_id"]]:
                photos = [store[photo_id].mean(axis=0) for photo_id in photo_ids]
                orders = retriever.order(photos, Sentences(annotated[templates["article_id"]], templates))
                rows += [{"photo_id": key, "order": order} for key, order in zip(photo_ids, orders, strict=True)]
        return rows

    return chain.from_iterable(per_shard(Table(data / "vocab" / "articles", ARTICLE_TEMPLATES), rank, "Ranking"))


def _test_articles(data: Path) -> Iterator[Sentences]:
    annotated = Table(data / "annotate" / "articles", ARTICLE_ANNOTATIONS)
    templates = Table(data / "vocab" / "articles", ARTICLE_TEMPLATES)
    keys = dict.fromkeys(item.article_id for item in split_items(data / "split", "test"))
    return (Sentences(annotated[key], templates[key]) for key in keys)


def _measure(recall: Callable[[list[Item]], Recall], ranking: Table, data: Path, split: str, headline: bool) -> Row:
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
    return {"photos": len(items), **recall(items), **sentence_recall(cases)}


def _train_vse(settings: RetrieverSettings, lexicon: Lexicon, pairs: Pairs, run: Run, folder: Path) -> Retriever:
    torch.manual_seed(run.seed)
    retriever = Retriever(settings, lexicon, folder)
    # Its negatives are the rest of the batch, which sharing among devices would change.
    alone = replace(run, runtime=run.runtime.model_copy(update={"devices": 1}))
    fit_and_save(retriever, pairs, settings, alone, folder)
    return retriever


def retrieve(
    settings: AnyRetrieverSettings,
    *,
    data: Path,
    out: Path,
    checkpoints: Path,
    seed: int,
    runtime: Runtime,
    curves: Path | None = None,
) -> None:
    if launcher():
        raise NewscapError(f"a retriever trains in one process: run this stage without {launcher()}")
    inputs = {table: folder_digest(data / table) for table in ("split", "vocab", settings.photos)}
    learns = isinstance(settings, RetrieverSettings)
    description = {"settings": settings.model_dump(), "seed": seed if learns else None, "inputs": inputs}
    code = code_digest(Path(__file__))
    checkpoint = checkpoint_file(checkpoints, out.name, {**description, "code": code})
    lexicon = Lexicon(data / "vocab" / "lexicon")
    with new_folder(out) as folder:
        saved = folder / RETRIEVER_FOLDER
        gather_backbones([settings.photos], data, saved)
        retriever: Retriever | PretrainedRetriever
        if isinstance(settings, RetrieverSettings):
            pairs, run = (
                Pairs(settings, data, runtime.cache_mb),
                Run(f"retrieve.{out.name}", data, seed, runtime, checkpoint, curves),
            )
            retriever = _train_vse(settings, lexicon, pairs, run, saved)
            recall = partial(retriever.recall, examples=pairs)
        else:
            retriever = PretrainedRetriever(settings, saved, runtime.device)
            retriever.keep_vectors(_test_articles(data), folder / VECTORS_FOLDER)
            recall = partial(retriever.recall, data=data)
        RETRIEVER.write(saved / RETRIEVER_FILE, description)
        with keeping_parts(checkpoints, out.name, folder_digest(saved), code):
            write_table(folder / "ranking", RANKING, _rankings(retriever, settings.photos, data))
        ranking = Table(folder / "ranking", RANKING)
        measured = {split: _measure(recall, ranking, data, split, lexicon.headline) for split in ("val", "test")}
        RECALL.write(saved / RECALL_FILE, {"splits": measured})
    remove(checkpoint)
