"""Captions for news photos, from the photo and its article."""

from typing import TYPE_CHECKING

__version__ = "0.3.0"
__all__ = ["Article", "Caption", "Captioner", "Name", "NewscapError", "extract_article", "score"]

if TYPE_CHECKING:
    from .core.errors import NewscapError
    from .desk.captioner import Caption, Captioner, Name
    from .reading.extraction.article import Article, extract_article
    from .scoring.standalone import score
else:

    def __getattr__(name: str) -> object:
        """The public names are imported when first used, so that the command line starts quickly."""
        if name == "NewscapError":
            from .core import errors as home
        elif name in ("Caption", "Captioner", "Name"):
            from .desk import captioner as home
        elif name in ("Article", "extract_article"):
            from .reading.extraction import article as home
        elif name == "score":
            from .scoring import standalone as home
        else:
            raise AttributeError(f"module 'newscap' has no attribute {name!r}")
        return getattr(home, name)
