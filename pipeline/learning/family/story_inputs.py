"""The two inputs that every model has, as the names of any caption are checked against its article."""

from dataclasses import asdict, dataclass
from pathlib import Path

from ...core.files import copy, digest
from ...core.records import ARTICLES, Item
from ...core.story import Story
from ...core.tables import MANIFEST, Table
from ...language.names.support import NameCheck
from ...language.text.annotate import ARTICLE_ANNOTATIONS, AnnotatedArticle, AnnotateSettings, annotate_articles
from ...language.text.casing import spacy_model_of
from .input import ARTICLE_CACHE, NO_FOLDER, Input, Maker, NewBatch, Reader

_CASING = "casing"


def load_name_check(folder: Path) -> NameCheck:
    """With what the model's training text tells of each word's capitals, if it had any."""
    if folder == NO_FOLDER:
        return NameCheck({}, AnnotateSettings().model)
    return NameCheck.from_casing(folder / _CASING)


@dataclass(frozen=True)
class StoryText(Input[Story]):
    tables = ("corpus/articles",)

    def reader(self, data: Path, folder: Path, cache_mb: float) -> Reader[Story]:
        table = Table(data / "corpus" / "articles", ARTICLES)

        def read(item: Item) -> Story:
            row = table[item.article_id]
            return Story(row["headline"], row["body"], row["date"])

        return read

    def maker(self, folder: Path, device: str) -> Maker[Story]:
        return lambda batch: batch.stories


@dataclass(frozen=True)
class SentencesAndNames(Input[AnnotatedArticle]):
    tables = ("annotate", _CASING)
    files = (f"{_CASING}/{MANIFEST}",)

    def gather(self, data: Path, folder: Path) -> None:
        copy(data / _CASING, folder / _CASING)

    def reader(self, data: Path, folder: Path, cache_mb: float) -> Reader[AnnotatedArticle]:
        table = Table(data / "annotate" / "articles", ARTICLE_ANNOTATIONS, cache_mb * ARTICLE_CACHE)
        return lambda item: table[item.article_id]

    def maker(self, folder: Path, device: str) -> Maker[AnnotatedArticle]:
        spacy_model = AnnotateSettings().model if folder == NO_FOLDER else spacy_model_of(folder / _CASING)
        latest: dict[Story, AnnotatedArticle] = {}

        def make(batch: NewBatch) -> list[AnnotatedArticle]:
            # The last batch's are kept, so that a story is read once however many photos it has.
            for story in latest.keys() - batch.stories:
                del latest[story]
            unread = [story for story in dict.fromkeys(batch.stories) if story not in latest]
            rows = [{"article_id": digest(story.headline, story.body), **asdict(story)} for story in unread]
            latest.update(zip(unread, annotate_articles(rows, spacy_model), strict=True))
            return [latest[story] for story in batch.stories]

        return make


STORY, ARTICLE = StoryText(), SentencesAndNames()
