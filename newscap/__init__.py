"""Captions for news photos, from the photo and its article."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pipeline.captioning.captioner import Captioner
    from pipeline.crawl.extraction.article import extract_article
    from pipeline.evaluation.standalone import score

__version__ = "0.1.0"
__all__ = ["Captioner", "extract_article", "score"]

_HOMES = {
    "Captioner": "pipeline.captioning.captioner",
    "extract_article": "pipeline.crawl.extraction.article",
    "score": "pipeline.evaluation.standalone",
}


def __getattr__(name: str) -> Any:
    """The public names are imported when first used, so that the command line starts quickly."""
    if name not in _HOMES:
        raise AttributeError(f"module 'newscap' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)
