"""New photos as the tables that a model reads, made from its folder alone.

A family then captions them with the very code that `evaluate` runs, and needs none of its own for it.
"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pipeline.core.records import Item
from pipeline.core.story import Story
from pipeline.core.tables import Row, write_table
from pipeline.text import bpe
from pipeline.text.annotate import ARTICLE_ANNOTATIONS, CAPTION_ANNOTATIONS, annotate_articles
from pipeline.text.lexicon import ARTICLE_TEMPLATES, CAPTION_TEMPLATES, Lexicon
from pipeline.text.preprocess import clean_article
from pipeline.training.family import Model
from pipeline.vision.photos import PhotoFeatures, backbone_details
from pipeline.vision.settings import FeatureSettings
from pipeline.vision.store import OWN_WEIGHTS, feature_spec

if TYPE_CHECKING:
    from pipeline.retrieval.vse import Retriever

_PHOTO_STORAGE = {"photo_side": 256, "fast_jpeg": False}  # for a folder that does not record them
_NO_CAPTION: Row = {"text": "", "entities": []}


class Request(NamedTuple):
    jpeg: bytes
    story: Story


class Staging:
    def __init__(self, model: Model[Any], device: str) -> None:
        self._model, self._device, folder = model, device, model.folder
        self._lexicon = Lexicon(folder / "lexicon") if (folder / "lexicon").is_dir() else None
        self._backbones = {name: folder / name for name in model.settings.features}
        self._retriever: Retriever | None = None
        if self._lexicon and (folder / "retriever").is_dir():
            from pipeline.retrieval import vse  # a model with no weights is spared torch

            self._retriever = vse.Retriever.load(folder / "retriever", self._lexicon)
            name = self._retriever.settings.photos
            self._backbones.setdefault(name, folder / "retriever" / name)
        recorded = next(map(backbone_details, self._backbones.values()), {})
        self.side, self.fast_jpeg = (recorded.get(key, default) for key, default in _PHOTO_STORAGE.items())

    def write(self, requests: list[Request], data: Path) -> tuple[list[Item], list[Row]]:
        """Returns each request's item, and its annotated article."""
        keys = {story: str(number) for number, story in enumerate(dict.fromkeys(each.story for each in requests))}
        items = [Item(str(number), keys[each.story], str(number)) for number, each in enumerate(requests)]
        articles = [{"article_id": key, "headline": story.headline, "body": story.body} for story, key in keys.items()]
        captions = [{"photo_id": item.photo_id, "caption": _NO_CAPTION, "pieces": []} for item in items]
        annotated = annotate_articles(articles, self._model.name_check.spacy_model)
        write_table(data / "annotate" / "articles", ARTICLE_ANNOTATIONS, annotated)
        write_table(data / "annotate" / "captions", CAPTION_ANNOTATIONS, captions)
        photos = [{"photo_id": item.photo_id, "jpeg": each.jpeg} for item, each in zip(items, requests, strict=True)]
        for name, folder in self._backbones.items():
            self._write_features(photos, folder, data / name)
        if (self._model.folder / bpe.MODEL_FILE).is_file():
            write_table(data / "bpe" / "articles", bpe.ARTICLE_PIECES, self._pieces(articles))
            write_table(data / "bpe" / "captions", bpe.CAPTION_PIECES, captions)
        if self._lexicon:
            templates = list(map(self._lexicon.encode_article, annotated))
            write_table(data / "vocab" / "articles", ARTICLE_TEMPLATES, templates)
            write_table(data / "vocab" / "captions", CAPTION_TEMPLATES, map(self._lexicon.encode_caption, captions))
            if self._retriever:
                self._write_rankings(self._retriever, items, templates, data)
        return items, [annotated[int(item.article_id)] for item in items]

    def _pieces(self, articles: list[Row]) -> list[Row]:
        saved = json.loads((self._model.folder / bpe.TEXT_FILE).read_bytes())
        cleaned = [
            {**row, "text": clean_article(row["headline"], row["body"], saved["max_words"], saved["keep_case"])}
            for row in articles
        ]
        return bpe.encode_rows(cleaned, (self._model.folder / bpe.MODEL_FILE).read_bytes())

    def _write_features(self, photos: list[Row], folder: Path, out: Path) -> None:
        from pipeline.vision.features import photo_features

        details = backbone_details(folder)
        own = {"weights": str(folder / OWN_WEIGHTS)} if details["weights"] == OWN_WEIGHTS else {}
        settings = FeatureSettings.parse({key: details[key] for key in FeatureSettings.model_fields} | own, str(folder))
        spec = feature_spec(settings.grid**2, settings.width)
        write_table(out, spec, photo_features(photos, settings, self._device), details)

    def _write_rankings(self, retriever: "Retriever", items: list[Item], templates: list[Row], data: Path) -> None:
        from pipeline.retrieval.ranking import RANKING

        photos = PhotoFeatures([retriever.settings.photos], data, pooled=True, cache_mb=0)
        rows = (
            {
                "photo_id": item.photo_id,
                "order": retriever.rank([photos[item.photo_id][0]], templates[int(item.article_id)]["tokens"])[0],
            }
            for item in items
        )
        write_table(data / self._model.settings.context / "ranking", RANKING, rows)
