"""The way to caption a new photo from Python."""

import datetime
import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, Self, overload

from ..core.errors import NewscapError
from ..core.settings import Runtime
from ..core.story import Facts, Photo, Story
from ..core.tables import chunks
from ..language.wording.style import Style
from ..reading.corpus.source import one_line, tidy
from .evidence import Name
from .finishing import Caption, checked, finished
from .given_facts import given_facts
from .intake import PhotoSource, read_facts, read_photo, read_story
from .opening import LoadedSystem, open_model

__all__ = ["Caption", "Captioner", "Name"]

_BATCH = 32
_LONGEST_CAPTION = 10_000  # characters

GivenFacts = Facts | Mapping[str, object] | None
Pair = tuple[PhotoSource, object] | tuple[PhotoSource, object, GivenFacts]  # a photo, its article, and its facts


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
        cls,
        folder: str | os.PathLike[str] | None = None,
        *,
        settings: Mapping[str, object] | None = None,
        device: str = "auto",
        endpoint: str | None = None,
    ) -> Self:
        """With no argument, the ready captioner, whose public models are downloaded once.

        `folder` is an exported system's or a model's; or hf:OWNER/NAME, for the ready captioner with that model; or,
        with `endpoint`, a model of that OpenAI-compatible server. `settings` have the keys of an entry of `systems`.
        """
        return cls(open_model(folder, endpoint, settings or {}, Runtime.parse({"device": device}, "runtime")))

    @property
    def warnings(self) -> list[str]:
        """Those about the model itself. Each caption's warnings begin with them."""
        return list(self._loaded.warnings)

    def caption(
        self,
        photo: PhotoSource,
        article: object,
        *,
        headline: str | None = None,
        people: Sequence[str] | None = None,
        place: str | None = None,
        date: str | datetime.date | None = None,
        credit: str | None = None,
        note: str | None = None,
        style: str | None = None,
    ) -> Caption:
        """`photo` is a path, bytes, a binary file or a PIL image. `article` is text, HTML, the Path of either, or
        something that has a `headline` and a `body`. A short first line of text is taken as the headline.

        `people` are those shown, from left to right. `style` is "plain", "wire" or a template.
        """
        facts = {"people": people, "place": place, "date": date, "credit": credit, "note": note}
        (result,) = self._captions([self._request(photo, article, facts, headline)], Style.parse(style))
        if isinstance(result, NewscapError):
            raise result
        return result

    @overload
    def caption_batch(
        self, pairs: Iterable[Pair], *, return_errors: Literal[False] = False, style: str | None = None
    ) -> list[Caption]: ...

    @overload
    def caption_batch(
        self, pairs: Iterable[Pair], *, return_errors: bool, style: str | None = None
    ) -> list[Caption | NewscapError]: ...

    def caption_batch(
        self, pairs: Iterable[Pair], *, return_errors: bool = False, style: str | None = None
    ) -> list[Caption] | list[Caption | NewscapError]:
        """A Caption for each (photo, article) or (photo, article, facts), where the facts are a mapping with the
        keys that `caption` has. With `return_errors`, a failed pair's error stands in its place."""
        parsed_style = Style.parse(style)
        results: list[Caption | NewscapError] = []
        for batch in chunks(pairs, _BATCH):
            requests = [self._request_or_error(*pair) for pair in batch]
            if not return_errors:
                _raise_first_error(requests, len(results))
            written = iter(self._captions([each for each in requests if isinstance(each, _Request)], parsed_style))
            outcomes = [next(written) if isinstance(each, _Request) else each for each in requests]
            if not return_errors:
                _raise_first_error(outcomes, len(results))
            results += outcomes
        return results

    def check(self, text: str, article: object, *, headline: str | None = None, facts: GivenFacts = None) -> Caption:
        """The names and warnings of a caption that someone wrote or edited. The model is not run."""
        if not isinstance(text, str) or len(text) > _LONGEST_CAPTION:
            raise NewscapError(f"a caption is text of at most {_LONGEST_CAPTION:,} characters")
        story, known = read_story(article, headline), given_facts(facts)
        with self._busy:
            (case,) = self._loaded.cases.make([Photo(b"", known)], [story])
            return checked(one_line(tidy(text)), case.article, known, self._loaded.model.name_check)

    def _request(self, photo: PhotoSource, article: object, facts: GivenFacts, headline: str | None) -> _Request:
        story, storage = read_story(article, headline), self._loaded.cases.photo_storage
        known, jpeg = given_facts(facts), read_photo(photo, storage.side, storage.fast_jpeg)
        return _Request(Photo(jpeg, read_facts(photo, known)), story)

    def _request_or_error(
        self, photo: PhotoSource, article: object, facts: GivenFacts = None
    ) -> _Request | NewscapError:
        try:
            return self._request(photo, article, facts, None)
        except NewscapError as error:
            return error

    def _captions(self, requests: list[_Request], style: Style) -> list[Caption | NewscapError]:
        if not requests:
            return []
        model, results = self._loaded.model, list[Caption | NewscapError]()
        with self._busy:
            cases = self._loaded.cases.make([each.photo for each in requests], [each.story for each in requests])
            drafts = model.drafts(cases, self._loaded.system)
            for request, case, draft in zip(requests, cases, drafts, strict=True):
                if draft.failure:
                    results.append(NewscapError(draft.failure))
                    continue
                caption = finished(draft, case.article, request.photo.facts, style, model.name_check)
                results.append(replace(caption, warnings=[*self.warnings, *caption.warnings]))
        return results


def _raise_first_error(outcomes: Iterable[object], first_index: int) -> None:
    for index, outcome in enumerate(outcomes, start=first_index):
        if isinstance(outcome, NewscapError):
            raise NewscapError(f"pair {index}: {outcome}")
