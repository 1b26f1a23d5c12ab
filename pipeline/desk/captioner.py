"""The way to caption a new photo from Python."""

import datetime
import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, Self, TypedDict, Unpack, overload

from ..core.errors import NewscapError, StopBatch
from ..core.settings import Runtime
from ..core.story import Facts, Photo, Story
from ..core.tables import chunks
from ..language.notes import heed
from ..language.style import Style
from ..language.style.filling import missing_facts
from ..language.text.normalise import WORD
from ..learning.family.cases import Case
from ..learning.family.model import Draft
from ..learning.family.settings import SystemSettings
from ..models.ready.settings import ReadySystem
from ..reading.corpus.source import one_line, tidy
from .evidence import Name
from .finishing import Caption, checked
from .given_facts import given_facts
from .intake import PhotoSource, read_facts, read_photo, read_story
from .opening import LoadedSystem, open_model
from .printing import printable
from .restyling import restyled
from .roster import Roster
from .verifying import LONGEST_CAPTION

__all__ = ["Caption", "Captioner", "Name"]

_BATCH = 32

GivenFacts = Facts | Mapping[str, object] | None
Pair = tuple[PhotoSource, object] | tuple[PhotoSource, object, GivenFacts]  # a photo, its article, and its facts


class _Options(TypedDict, total=False):
    style: str | None
    language: str | None
    examples: Sequence[str]
    roster: Roster | None


class _Request(NamedTuple):
    photo: Photo
    story: Story


class Captioner:
    """A model, ready for new photos. Make one with `Captioner.load`. Threads may share it."""

    def __init__(self, loaded: LoadedSystem) -> None:
        self._loaded = loaded
        self._writes_whole = isinstance(loaded.system, ReadySystem)  # and not a bare sentence, as a trained model does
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
        language: str | None = None,
        examples: Sequence[str] = (),
        roster: Roster | None = None,
    ) -> Caption:
        """`photo` is a path, bytes, a binary file or a PIL image. `article` is text, HTML, the Path of either, or
        something that has a `headline` and a `body`. A short first line of text is taken as the headline.

        `people` are those shown, from left to right. `style` is "plain", "wire", "british" or a template.
        A large model writes in `language`, by default the story's, and takes `examples` of the desk's captions.
        """
        facts = {"people": people, "place": place, "date": date, "credit": credit, "note": note}
        house_style, system = self._wishes(style, language, examples)
        (result,) = self._captions([self._request(photo, article, facts, headline, roster)], house_style, system)
        if isinstance(result, NewscapError):
            raise result
        return result

    @overload
    def caption_batch(
        self, pairs: Iterable[Pair], *, return_errors: Literal[False] = False, **options: Unpack[_Options]
    ) -> list[Caption]: ...

    @overload
    def caption_batch(
        self, pairs: Iterable[Pair], *, return_errors: bool, **options: Unpack[_Options]
    ) -> list[Caption | NewscapError]: ...

    def caption_batch(
        self, pairs: Iterable[Pair], *, return_errors: bool = False, **options: Unpack[_Options]
    ) -> list[Caption] | list[Caption | NewscapError]:
        """A Caption for each (photo, article) or (photo, article, facts), where the facts are a mapping with the
        keys that `caption` has, as are the options. With `return_errors`, a failed pair's error stands in its place.
        """
        roster = options.pop("roster", None)
        style, system = self._wishes(**options)  # type: ignore[misc]
        results: list[Caption | NewscapError] = []
        for batch in chunks(pairs, _BATCH):
            if stop := next((each for each in results[-_BATCH:] if isinstance(each, StopBatch)), None):
                results += [stop] * len(batch)
                continue
            requests = [self._request_or_error(roster, *pair) for pair in batch]
            if not return_errors:
                _raise_first_error(requests, len(results))
            written = iter(self._captions([each for each in requests if isinstance(each, _Request)], style, system))
            outcomes = [next(written) if isinstance(each, _Request) else each for each in requests]
            if not return_errors:
                _raise_first_error(outcomes, len(results))
            results += outcomes
        return results

    def check(self, text: str, article: object, *, headline: str | None = None, facts: GivenFacts = None) -> Caption:
        """The claims, names and warnings of a caption that someone wrote or edited. The model is not run."""
        if not isinstance(text, str) or len(text) > LONGEST_CAPTION:
            raise NewscapError(f"a caption is text of at most {LONGEST_CAPTION:,} characters")
        return checked(one_line(tidy(text)), read_story(article, headline), given_facts(facts))

    def _wishes(
        self, style: str | None = None, language: str | None = None, examples: Sequence[str] = ()
    ) -> tuple[Style, SystemSettings]:
        """The style, and the decoding settings with what this call asks for."""
        system = self._loaded.system
        if not isinstance(system, ReadySystem):
            if language and not language.lower().startswith("en"):
                raise NewscapError("a trained model writes in the language of its corpus: leave out the language")
            return Style.read(style), system
        asked = {"style": style, "language": language, "examples": list(examples)}
        house_style = Style.read(style or system.style)
        values = system.model_dump() | {key: value for key, value in asked.items() if value}
        return house_style, ReadySystem.parse(values, "caption")

    def _request(
        self, photo: PhotoSource, article: object, facts: GivenFacts, headline: str | None, roster: Roster | None
    ) -> _Request:
        story, storage = read_story(article, headline), self._loaded.cases.photo_storage
        given, jpeg = given_facts(facts), read_photo(photo, storage.side, storage.fast_jpeg)
        known = read_facts(photo, given)
        return _Request(Photo(jpeg, roster.apply(known) if roster else known), story)

    def _request_or_error(
        self, roster: Roster | None, photo: PhotoSource, article: object, facts: GivenFacts = None
    ) -> _Request | NewscapError:
        try:
            return self._request(photo, article, facts, None, roster)
        except NewscapError as error:
            return error

    def _captions(self, requests: list[_Request], style: Style, system: SystemSettings) -> list[Caption | NewscapError]:
        if not requests:
            return []
        # A trained model may copy any fact, so it gets only those that may be printed.
        photos = [
            each.photo if self._writes_whole else Photo(each.photo.jpeg, heed(each.photo.facts).facts)
            for each in requests
        ]
        results: list[Caption | NewscapError] = []
        with self._busy:
            cases = self._loaded.cases.make(photos, [each.story for each in requests])
            for request, case, draft in zip(requests, cases, self._loaded.model.drafts(cases, system), strict=True):
                try:
                    results.append(self._finished(draft, request, case, style))
                except NewscapError as error:
                    results.append(error)
        return results

    def _finished(self, draft: Draft, request: _Request, case: Case, style: Style) -> Caption:
        if draft.failure or not WORD.search(draft.caption):
            raise (StopBatch if draft.stops_batch else NewscapError)(draft.failure or "the model wrote no caption")
        story, facts, raw = request.story, request.photo.facts, draft.caption
        warnings = [*self.warnings, *(draft.warnings or [])]
        if not self._writes_whole:
            sentence = printable(raw, case.article, self._loaded.model.name_check.usual_case)
            draft = restyled(sentence, story, heed(facts), style)
            warnings += draft.warnings or []
        result = checked(draft.caption, story, facts, raw=raw, alt_text=draft.alt_text or "", warnings=warnings)
        left_out = [f"The {fact} is not known, so the caption leaves it out." for fact in missing_facts(facts, style)]
        return replace(result, warnings=[*result.warnings, *left_out])


def _raise_first_error(outcomes: Iterable[object], first_index: int) -> None:
    for index, outcome in enumerate(outcomes, start=first_index):
        if isinstance(outcome, NewscapError):
            raise NewscapError(f"pair {index}: {outcome}")
