"""A retriever that needs no training: SigLIP or CLIP already has photos and text in one space."""

from pathlib import Path
from typing import Literal

import numpy as np
import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from pipeline.core.errors import NewscapError
from pipeline.core.records import Item
from pipeline.core.settings import Section
from pipeline.core.tables import Table
from pipeline.retrieval.ranking import Sentences
from pipeline.retrieval.recall import Recall, pair_recall
from pipeline.text.annotate import CAPTION_ANNOTATIONS
from pipeline.text.normalise import uncased
from pipeline.vision.encoder import Encoder
from pipeline.vision.features import load_backbone
from pipeline.vision.photos import backbone_settings
from pipeline.vision.settings import FeatureSettings
from pipeline.vision.store import FeatureStore


class PretrainedRetrieverSettings(Section):
    method: Literal["pretrained"]
    photos: str
    max_sentences: PositiveInt = 100  # later ones are not scored, and follow in the article's order

    def check_features(self, features: FeatureSettings) -> None:
        if features.backbone != "encoder" or features.grid != 1:
            raise NewscapError(f"{self.photos} must be a SigLIP or CLIP model, with `backbone: encoder` and `grid: 1`")


class PretrainedRetriever:
    def __init__(self, settings: PretrainedRetrieverSettings, folder: Path, device: str) -> None:
        """It reads text with the other half of the model that made its features, which `folder` names."""
        self.settings = settings
        encoder = load_backbone(backbone_settings(folder / settings.photos), device)
        assert isinstance(encoder, Encoder)
        self._encoder = encoder

    def _similarity(self, photos: list[np.ndarray], texts: list[str]) -> Tensor:
        return nn.functional.normalize(torch.from_numpy(np.stack(photos))) @ self._encoder.embed_texts(texts).T

    def order(self, photos: list[np.ndarray], sentences: Sentences) -> list[list[int]]:
        texts, limit = sentences.texts, self.settings.max_sentences
        orders = self._similarity(photos, texts[:limit]).argsort(dim=1, descending=True, stable=True).tolist()
        return [[*order, *range(limit, len(texts))] for order in orders]

    def recall(self, items: list[Item], data: Path) -> Recall:
        captions = Table(data / "annotate" / "captions", CAPTION_ANNOTATIONS)
        features = FeatureStore(data / self.settings.photos)

        def compare(pool: list[Item]) -> tuple[Tensor, Tensor]:
            texts = [captions[item.photo_id]["caption"]["text"] for item in pool]
            plain = np.array([uncased(text) for text in texts])
            similarity = self._similarity([features[item.photo_id][0] for item in pool], texts)
            return similarity, torch.from_numpy(plain[:, None] == plain[None, :])

        return pair_recall(items, compare)
