"""The way to caption a new photo from Python."""

import os
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from pipeline.captioning.inputs import PhotoSource, read_photo, read_story
from pipeline.captioning.printing import as_written, printable
from pipeline.captioning.staging import Request, Staging
from pipeline.core.errors import NewscapError, first_line
from pipeline.core.settings import Runtime
from pipeline.core.tables import chunks
from pipeline.models import load_model
from pipeline.training.family import MODEL_FILE, Model

_BATCH = 32
_EVALUATION_ONLY = ("model", "shuffle_photos", "repeats")


@dataclass(frozen=True)
class Name:
    text: str  # as the caption has it
    sentence: str | None  # the article's sentence that holds it; None if no sentence does


@dataclass(frozen=True)
class Caption:
    caption: str
    names: list[Name]
    raw: str  # the model's output, before case and accents were restored

    def __str__(self) -> str:
        return self.caption


def _load(folder: Path, runtime: Runtime) -> tuple[Model[Any], Staging]:
    if not (folder / MODEL_FILE).is_file():
        inside = sorted(path.parent for path in folder.glob(f"*/{MODEL_FILE}"))
        advice = (
            f"name one in it, such as {inside[0]}" if inside else "train one with `dvc repro`, and give models/NAME"
        )
        raise NewscapError(f"{folder} is not a model's folder: {advice}")
    try:
        model = load_model(folder.absolute(), runtime)
        return model, Staging(model, runtime.device)
    except NewscapError:
        raise
    except Exception as error:  # each kind of file in it has a reader with errors of its own
        raise NewscapError(f"{folder} is incomplete or damaged ({first_line(error)}): copy it again") from error


class Captioner:
    """A trained model, ready for new photos. Make one with `Captioner.load`. Threads may share it."""

    def __init__(self, model: Model[Any], staging: Staging, system: Any) -> None:
        self._model, self._staging, self._system = model, staging, system
        self._busy = threading.Lock()

    @classmethod
    def load(
        cls, folder: str | os.PathLike[str], *, settings: Mapping[str, Any] | None = None, device: str = "auto"
    ) -> Self:
        """`settings` are for decoding, with the keys of an entry of `systems`. The rest have the family's defaults."""
        model, staging = _load(Path(folder), Runtime.parse({"device": device}, "runtime"))
        decoding = {key: value for key, value in (settings or {}).items() if key not in _EVALUATION_ONLY}
        entry = {**model.System.defaults_for(model.settings), **decoding, "model": Path(folder).name}
        system = model.System.parse(entry, "settings")
        try:
            system.check_model(model.settings)
        except ValueError as error:
            raise NewscapError(f"settings.{error}") from None
        return cls(model, staging, system)

    def caption(self, photo: PhotoSource, article: Any, *, headline: str | None = None) -> Caption:
        """`photo` is a path, bytes, a binary file or a PIL image. `article` is text, HTML, the Path of either, or
        something that has a `headline` and a `body`. A short first line of text is taken as the headline."""
        return self._captions([self._request(photo, article, headline)])[0]

    def caption_batch(self, pairs: Iterable[tuple[PhotoSource, Any]], *, return_errors: bool = False) -> list[Any]:
        """A Caption for each (photo, article). With `return_errors`, a bad pair's ValueError stands in its place."""
        results: list[Caption | NewscapError] = []
        for batch in chunks(pairs, _BATCH):
            requests: list[Request | NewscapError] = []
            for photo, article in batch:
                try:
                    requests.append(self._request(photo, article, None))
                except NewscapError as error:
                    if not return_errors:
                        raise NewscapError(f"pair {len(results) + len(requests)}: {error}") from None
                    requests.append(error)
            captions = iter(self._captions([each for each in requests if isinstance(each, Request)]))
            results += [next(captions) if isinstance(each, Request) else each for each in requests]
        return results

    def _request(self, photo: PhotoSource, article: Any, headline: str | None) -> Request:
        story = read_story(article, headline)
        return Request(read_photo(photo, self._staging.side, self._staging.fast_jpeg), story)

    def _captions(self, requests: list[Request]) -> list[Caption]:
        if not requests:
            return []
        with self._busy, TemporaryDirectory() as data:
            check = self._model.name_check
            items, articles = self._staging.write(requests, Path(data))
            outputs = self._model.predict(items, 1, system=self._system, data=Path(data), cache_mb=64)
            cases = [(output["caption"], article) for output, article in zip(outputs, articles, strict=True)]
            names = check.names(cases)
        captions = []
        for (raw, article), own in zip(cases, names, strict=True):
            text = printable(raw, article, check.usual_case)
            captions.append(Caption(text, [Name(as_written(name.words, text), name.sentence) for name in own], raw))
        return captions
