"""Captions for news photos, from the photo and its article."""

from typing import TYPE_CHECKING

__version__ = "0.2.0"
__all__ = ["Article", "Caption", "Captioner", "Name", "NewscapError", "extract_article", "score"]

if TYPE_CHECKING:
    from pipeline.captioning.captioner import Caption, Captioner, Name
    from pipeline.core.errors import NewscapError
    from pipeline.crawl.extraction.article import Article, extract_article
    from pipeline.evaluation.standalone import score
else:

    def __getattr__(name: str) -> object:
        """The public names are imported when first used, so that the command line starts quickly."""
        if name == "NewscapError":
            from pipeline.core import errors as home
        elif name in ("Caption", "Captioner", "Name"):
            from pipeline.captioning import captioner as home
        elif name in ("Article", "extract_article"):
            from pipeline.crawl.extraction import article as home
        elif name == "score":
            from pipeline.evaluation import standalone as home
        else:
            raise AttributeError(f"module 'newscap' has no attribute {name!r}")
        return getattr(home, name)
