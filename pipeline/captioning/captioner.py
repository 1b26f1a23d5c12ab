"""The way to caption a new photo from Python."""

import os
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, Self, overload

from pipeline.captioning.inputs import PhotoSource, read_photo, read_story
from pipeline.captioning.loading import LoadedSystem, open_folder
from pipeline.captioning.printing import as_written, printable
from pipeline.core.errors import NewscapError
from pipeline.core.settings import Runtime
from pipeline.core.story import Photo, Story
from pipeline.core.tables import chunks
from pipeline.family.model import Draft
from pipeline.text.annotate import AnnotatedArticle

_BATCH = 32

Pair = tuple[PhotoSource, object]  # a photo and its article


@dataclass(frozen=True)
class Name:
    text: str  # as the caption has it
    sentence: str | None  # the article's sentence that holds it; None if no sentence does


@dataclass(frozen=True)
class Caption:
    caption: str
    names: list[Name]
    raw: str  # the model's output, before case and accents were restored
    warnings: list[str] = field(default_factory=list)  # to read before the caption is printed

    def __str__(self) -> str:
        return self.caption


class _Request(NamedTuple):
    photo: Photo
    story: Story


class Captioner:
    """A model, ready for new photos. Make one with `Captioner.load`. Threads may share it."""

    def __init__(self, loaded: LoadedSystem) -> None:
        self._loaded = loaded
        self._busy = threading.Lock()

    @classmethod
    def load(
        cls, folder: str | os.PathLike[str], *, settings: Mapping[str, object] | None = None, device: str = "auto"
    ) -> Self:
        """`folder` is an exported system's or a model's. `settings` have the keys of an entry of `systems`."""
        return cls(open_folder(Path(folder), settings or {}, Runtime.parse({"device": device}, "runtime")))

    def caption(self, photo: PhotoSource, article: object, *, headline: str | None = None) -> Caption:
        """`photo` is a path, bytes, a binary file or a PIL image. `article` is text, HTML, the Path of either, or
        something that has a `headline` and a `body`. A short first line of text is taken as the headline."""
        (result,) = self._captions([self._request(photo, article, headline)])
        if isinstance(result, NewscapError):
            raise result
        return result

    @overload
    def caption_batch(self, pairs: Iterable[Pair], *, return_errors: Literal[False] = False) -> list[Caption]: ...

    @overload
    def caption_batch(self, pairs: Iterable[Pair], *, return_errors: bool) -> list[Caption | NewscapError]: ...

    def caption_batch(
        self, pairs: Iterable[Pair], *, return_errors: bool = False
    ) -> list[Caption] | list[Caption | NewscapError]:
        """A Caption for each (photo, article). With `return_errors`, a failed pair's error stands in its place."""
        results: list[Caption | NewscapError] = []
        for batch in chunks(pairs, _BATCH):
            requests = [self._request_or_error(photo, article) for photo, article in batch]
            if not return_errors:
                _raise_first_error(requests, len(results))
            written = iter(self._captions([each for each in requests if isinstance(each, _Request)]))
            outcomes = [next(written) if isinstance(each, _Request) else each for each in requests]
            if not return_errors:
                _raise_first_error(outcomes, len(results))
            results += outcomes
        return results

    def _request(self, photo: PhotoSource, article: object, headline: str | None) -> _Request:
        story, storage = read_story(article, headline), self._loaded.cases.photo_storage
        return _Request(Photo(read_photo(photo, storage.side, storage.fast_jpeg)), story)

    def _request_or_error(self, photo: PhotoSource, article: object) -> _Request | NewscapError:
        try:
            return self._request(photo, article, None)
        except NewscapError as error:
            return error

    def _captions(self, requests: list[_Request]) -> list[Caption | NewscapError]:
        if not requests:
            return []
        with self._busy:
            cases = self._loaded.cases.make([each.photo for each in requests], [each.story for each in requests])
            drafts = self._loaded.model.drafts(cases, self._loaded.system)
            return [
                NewscapError(draft.failure) if draft.failure else self._finished(draft, case.article)
                for draft, case in zip(drafts, cases, strict=True)
            ]

    def _finished(self, draft: Draft, article: AnnotatedArticle) -> Caption:
        """Fit to print, with the evidence for each name."""
        check = self._loaded.model.name_check
        text = printable(draft.caption, article, check.usual_case)
        (checked,) = check.names([(draft.caption, article)])
        names = [Name(as_written(name.words, text), name.sentence) for name in checked]
        return Caption(text, names, draft.caption, list(self._loaded.warnings))


def _raise_first_error(outcomes: Iterable[object], first_index: int) -> None:
    for index, outcome in enumerate(outcomes, start=first_index):
        if isinstance(outcome, NewscapError):
            raise NewscapError(f"pair {index}: {outcome}")
