"""Every corpus format. A new one needs a reader and an entry here: see docs/research/bring-a-corpus.md."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..corpus.settings import CorpusSettings
from ..corpus.source import SourceArticle
from . import breakingnews, goodnews, sniffing
from .jsonl import read_jsonl
from .named_stories import with_stories
from .nytimes800k import read_nytimes800k
from .photo_folder import read_photo_folder
from .purpose import FOR_CORPUS, Purpose
from .sheet import read_csv
from .sniffing import Fit, named
from .urls import read_urls
from .visualnews import read_visualnews
from .wordpress import read_wordpress


@dataclass(frozen=True)
class Source:
    """A corpus whose format and manifest are known."""

    format: str
    manifest: Path  # or the folder, for a format with no single file
    settings: CorpusSettings

    @property
    def root(self) -> Path:
        return Path(self.settings.path)

    def articles(self, purpose: Purpose = FOR_CORPUS) -> Iterator[SourceArticle]:
        return FORMATS[self.format].read(self, purpose)


@dataclass(frozen=True)
class CorpusFormat:
    expected: str  # what its folder must hold, for messages
    read: Callable[[Source, Purpose], Iterator[SourceArticle]]
    fits: Callable[[Path], Fit]
    is_published: bool = False  # others have scored on its text, which is therefore left as it is


def _jsonl(source: Source, purpose: Purpose) -> Iterator[SourceArticle]:
    return with_stories(read_jsonl(source.manifest, purpose), source.manifest.parent, purpose)


def _csv(source: Source, purpose: Purpose) -> Iterator[SourceArticle]:
    return with_stories(read_csv(source.manifest, source.settings.columns, purpose), source.manifest.parent, purpose)


# In order of precedence, where a file fits several formats or a folder holds files of several.
FORMATS = {
    "goodnews": CorpusFormat(
        " or ".join(goodnews.MANIFESTS),
        lambda source, _: goodnews.read_goodnews(source.manifest, source.root),
        named(*goodnews.MANIFESTS),
        is_published=True,
    ),
    "visualnews": CorpusFormat(
        "data.json", lambda source, _: read_visualnews(source.manifest), sniffing.fits_visualnews, is_published=True
    ),
    "breakingnews": CorpusFormat(
        f"data/MONTH/DAY/{breakingnews.DAY_FILE}",
        lambda source, _: breakingnews.read_breakingnews(source.manifest),
        named(breakingnews.DAY_FILE),
        is_published=True,
    ),
    "nytimes800k": CorpusFormat(
        "mongoexport's .json or .jsonl file",
        lambda source, _: read_nytimes800k(source.manifest, source.root),
        sniffing.fits_nytimes800k,
        is_published=True,
    ),
    "wordpress": CorpusFormat(
        "a WordPress export's .xml file",
        lambda source, purpose: read_wordpress(source.manifest, purpose),
        sniffing.fits_wordpress,
    ),
    "jsonl": CorpusFormat("a .jsonl file", _jsonl, sniffing.fits_jsonl),
    "csv": CorpusFormat("a .csv or .tsv file", _csv, sniffing.fits_csv),
    "urls": CorpusFormat(
        "a .txt list, a sitemap or a feed", lambda source, _: read_urls(source.manifest), sniffing.fits_urls
    ),
    "photos": CorpusFormat(
        "photos with captions in their files",
        lambda source, purpose: read_photo_folder(source.root, purpose),
        lambda _: Fit.NONE,  # it has no manifest
    ),
}
