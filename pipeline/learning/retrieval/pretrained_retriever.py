"""A retriever that needs no training: SigLIP or CLIP already has photos and text in one space."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa
import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from ...core.errors import NewscapError
from ...core.files import Format
from ...core.records import Item
from ...core.settings import Section
from ...core.tables import Table, TableSpec, write_table
from ...language.text.annotate import CAPTION_ANNOTATIONS
from ...language.text.normalise import uncased
from ...reading.backbones.encoder import Encoder
from ...reading.backbones.settings import FeatureSettings
from ..features.computing import load_backbone
from ..features.feature_sets import backbone_settings
from ..features.store import FeatureStore
from .masking import people_in, without_people
from .ranking import Sentences
from .recall import Recall, pair_recall

VECTORS_FOLDER = "sentences"
SENTENCE_VECTORS = TableSpec(
    Format("sentence vectors", 1),
    pa.schema({"article_id": pa.string(), "vectors": pa.binary()}),
    shard_rows=256,
    group_rows=4,
    compressed=False,
)


class PretrainedRetrieverSettings(Section):
    method: Literal["pretrained"]
    photos: str
    max_sentences: PositiveInt = 100  # later ones are not scored, and follow in the article's order

    def check_features(self, features: FeatureSettings) -> None:
        if features.backbone != "encoder" or features.grid != 1:
            raise NewscapError(f"{self.photos} must be a SigLIP or CLIP model, with `backbone: encoder` and `grid: 1`")


def _cosines(photos: list[np.ndarray], texts: Tensor) -> Tensor:
    return nn.functional.normalize(torch.from_numpy(np.stack(photos))) @ texts.T


class PretrainedRetriever:
    def __init__(
        self, settings: PretrainedRetrieverSettings, folder: Path, device: str, masks_people: bool = True
    ) -> None:
        """It reads text with the other half of the model that made its features, which `folder` names."""
        self.settings, self._folder, self._device = settings, folder, device
        self._masks_people = masks_people
        self._kept: Table | None = None
        self._kept_articles: set[str] = set()

    @cached_property
    def encoder(self) -> Encoder:
        encoder = load_backbone(backbone_settings(self._folder / self.settings.photos), self._device)
        assert isinstance(encoder, Encoder)
        return encoder

    def keep_vectors(self, articles: Iterable[Sentences], table: Path) -> None:
        """Every system is also scored on shuffled photos, which would read the test articles again each time."""
        rows = (
            {"article_id": each.article["article_id"], "vectors": self._vectors(each).numpy().astype("<f4").tobytes()}
            for each in articles
        )
        write_table(table, SENTENCE_VECTORS, rows)
        self.use_kept_vectors(table)

    def use_kept_vectors(self, table: Path) -> None:
        self._kept = Table(table, SENTENCE_VECTORS)
        self._kept_articles = {row["article_id"] for row in self._kept.rows("article_id")}

    def _vectors(self, sentences: Sentences) -> Tensor:
        texts = (sentences.masked_texts if self._masks_people else sentences.texts)[: self.settings.max_sentences]
        if self._kept and (key := sentences.article["article_id"]) in self._kept_articles:
            return torch.tensor(np.frombuffer(self._kept[key]["vectors"], "<f4")).view(len(texts), -1)
        return self.encoder.embed_texts(texts)

    def order(self, photos: list[np.ndarray], sentences: Sentences) -> list[list[int]]:
        orders = _cosines(photos, self._vectors(sentences)).argsort(dim=1, descending=True, stable=True).tolist()
        return [[*order, *range(len(order), len(sentences.texts))] for order in orders]

    def fit(self, photo: np.ndarray, texts: list[str]) -> np.ndarray:
        """Each text's cosine with the photo."""
        return _cosines([photo], self.encoder.embed_texts(texts))[0].numpy()

    def recall(self, items: list[Item], data: Path) -> Recall:
        captions = Table(data / "annotate" / "captions", CAPTION_ANNOTATIONS)
        features = FeatureStore(data / self.settings.photos)

        def compare(pool: list[Item]) -> tuple[Tensor, Tensor]:
            passages = [captions[item.photo_id]["caption"] for item in pool]
            texts = [text for each in passages for text in without_people([each["text"]], people_in([each]))]
            plain = np.array([uncased(text) for text in texts])
            similarity = _cosines([features[item.photo_id][0] for item in pool], self.encoder.embed_texts(texts))
            return similarity, torch.from_numpy(plain[:, None] == plain[None, :])

        return pair_recall(items, compare)
