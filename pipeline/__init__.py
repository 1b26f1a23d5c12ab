"""Captions for news photos, from the photo and its article."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.3.0"
__all__ = [
    "Article",
    "Caption",
    "Captioner",
    "Claim",
    "Name",
    "NewscapError",
    "Roster",
    "extract_article",
    "score",
    "verify",
]

if TYPE_CHECKING:
    from .core.errors import NewscapError
    from .desk.captioner import Caption, Captioner, Name
    from .desk.roster import Roster
    from .desk.verifying import verify
    from .language.claims import Claim
    from .reading.extraction.article import Article, extract_article
    from .scoring.standalone import score
else:
    _HOMES = {
        ".core.errors": ["NewscapError"],
        ".desk.captioner": ["Caption", "Captioner", "Name"],
        ".desk.roster": ["Roster"],
        ".desk.verifying": ["verify"],
        ".language.claims": ["Claim"],
        ".reading.extraction.article": ["Article", "extract_article"],
        ".scoring.standalone": ["score"],
    }

    def __getattr__(name: str) -> object:
        """The public names are imported when first used, so that the command line starts quickly."""
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(home, __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
