"""Captioning photo after photo, where a bad one costs only itself and a finished one is not done again."""

import os
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from ..core.errors import NewscapError, StopBatch
from ..core.story import Facts, Story
from ..desk.assignments import Assignment, Entry
from ..desk.captioner import Captioner
from ..desk.done import Done, Finished, photo_key
from ..desk.intake import PhotoWithKnownFacts, read_photo, read_story, with_default_credit
from .arguments import entry_facts
from .choices import Choices
from .showing import Bar, counted, failure, show, show_among_many, show_json, show_one
from .write_back import WriteBack

_COMPARED_SIDE = 512  # pixels, at which a photo is told from its earlier self
_MOST_WAITING = 16  # photos
_MOST_WAITING_BYTES = 2**27
_QUICK = 1.0  # seconds. A local model that answers within this gets more photos at once


@dataclass(frozen=True)
class Order:
    """What the command was asked to do with each photo."""

    choices: Choices
    flags: Facts
    write_back: WriteBack
    load: Callable[[], Captioner]  # called only once a photo needs the model
    setup: str  # a digest of the model, the style and the code
    requests_at_once: int | None  # for a server
    again: bool
    as_json: bool


@dataclass
class _Job:
    entry: Entry
    outcome: Finished | NewscapError | None = None  # None until the model has been asked
    key: str = ""
    pixels: bytes = b""
    request: tuple[PhotoWithKnownFacts, Story, Facts] | None = None


class Batch:
    """Results come in the order of the photos. Only a few photos are in memory at a time."""

    def __init__(self, assignment: Assignment, order: Order) -> None:
        self._assignment, self._order = assignment, order
        self._done = Done()
        self._bar = Bar("Captioning", assignment.count, is_wanted=not assignment.is_one_photo)
        self._waiting: list[_Job] = []
        self._at_once = order.requests_at_once or 1
        self._keys: set[str] = set()  # of this run
        self._written: dict[str, int] = {}  # a hash of the caption that this run put into each file
        self._said: set[str] = set()
        self._captioned = self._failed = self._remembered = 0

    def run(self) -> None:
        self._done.forget_old()
        try:
            with self._bar:
                for entry in self._assignment.entries:
                    self._add(entry)
                self._finish_waiting()
        except StopBatch as error:
            if self._assignment.is_one_photo:
                raise
            progress = f"It stopped after {counted(self._captioned, 'photo')}: the same command goes on from there."
            raise StopBatch(f"{error}\n{progress}") from None
        if self._remembered:
            show(f"{counted(self._remembered, 'caption')} came from an earlier run. --again asks anew.", aside=True)
        if self._failed:
            raise NewscapError(f"{self._failed:,} failed, and {self._captioned:,} photos were captioned")
        if not self._captioned:
            raise NewscapError("found no photo to caption")

    def _add(self, entry: Entry) -> None:
        if entry.file and any(job.entry.file == entry.file for job in self._waiting):
            self._finish_waiting()  # so that a repeated row finds its caption made
        try:
            self._waiting.append(self._job(entry))
        except (NewscapError, OSError) as error:
            self._waiting.append(_Job(entry, NewscapError(error)))
        sizes = [len(job.request[0]) for job in self._waiting if job.request]
        is_full = len(self._waiting) >= max(_MOST_WAITING, self._at_once) or sum(sizes) > _MOST_WAITING_BYTES
        if not sizes or len(sizes) >= self._at_once or is_full:
            self._finish_waiting()

    def _facts(self, entry: Entry, photo: Path | bytes) -> Facts:
        choices = self._order.choices
        facts = entry_facts(entry, photo, self._order.flags, self._assignment.is_one_photo, choices.roster)
        is_own = entry.file and not entry.is_published
        return with_default_credit(choices.roster.apply(facts), photo, choices.credit if is_own else "")

    def _key(self, entry: Entry, pixels: bytes, story: Story, facts: Facts) -> str:
        name = os.path.realpath(entry.file) if entry.file else entry.about["photo"]
        return photo_key(self._order.setup, name, pixels, story, facts)

    def _job(self, entry: Entry) -> _Job:
        """All that can fail without a model fails here, before one is loaded or paid."""
        photo = entry.photo()
        pixels = read_photo(photo, _COMPARED_SIDE, fast_jpeg=True)
        story, facts = read_story(entry.article), self._facts(entry, photo)
        self._order.write_back.check_photo(photo, entry.raw)
        key = self._key(entry, pixels, story, facts)
        is_repeat = key in self._keys
        self._keys.add(key)
        if (is_repeat or not self._order.again) and (finished := self._done.get(key)):
            self._remembered += not is_repeat
            return _Job(entry, finished, key, pixels)
        content = PhotoWithKnownFacts(photo.read_bytes() if isinstance(photo, Path) else photo)
        return _Job(entry, None, key, pixels, (content, story, facts))

    @cached_property
    def _captioner(self) -> Captioner:
        with self._bar.paused():
            return self._order.load()

    def _ask(self, jobs: list[_Job]) -> None:
        captioner, choices, start = self._captioner, self._order.choices, time.monotonic()
        results = captioner.caption_batch(
            [job.request for job in jobs if job.request],
            return_errors=True,
            style=choices.style,
            language=choices.language,
            examples=choices.examples,
        )
        for job, result in zip(jobs, results, strict=True):
            job.outcome = result if isinstance(result, NewscapError) else Finished(result, list(captioner.warnings))
            if isinstance(job.outcome, Finished):
                self._done.put(job.key, job.outcome)
        if not self._order.requests_at_once and time.monotonic() - start < _QUICK:
            self._at_once = min(2 * self._at_once, _MOST_WAITING)

    def _finish_waiting(self) -> None:
        jobs, self._waiting = self._waiting, []
        if unasked := [job for job in jobs if job.request]:
            self._ask(unasked)
        stops = [job.outcome for job in jobs if isinstance(job.outcome, StopBatch)]
        for job in jobs:
            with self._bar.paused(advance=1):
                if isinstance(job.outcome, Finished):
                    self._deliver(job, job.outcome)
                elif not isinstance(job.outcome, StopBatch):
                    self._fail(job.entry, job.outcome)
        if stops:
            raise stops[0]

    def _fail(self, entry: Entry, error: object) -> None:
        self._failed += 1
        if self._order.as_json:
            show_json({**entry.about, "error": failure(entry, error)})
        if self._assignment.is_one_photo:
            raise NewscapError(failure(entry, error))
        show(f"Failed: {failure(entry, error)}", aside=True)

    def _deliver(self, job: _Job, finished: Finished) -> None:
        entry, result, as_json = job.entry, finished.caption, self._order.as_json
        for warning in finished.model_warnings:
            if warning not in self._said:
                self._said.add(warning)
                show(f"Warning: {warning}", aside=True)
        if self._assignment.is_one_photo:
            line = asdict(result)
            show_one(result, self._said, as_json)
        else:
            line = {**entry.about, **asdict(result)}
            show_among_many(result, entry.about["photo"], self._said, as_json)
        try:
            line |= self._write(job, finished) if self._order.write_back.is_wanted else {}
            self._captioned += 1
        except (NewscapError, OSError) as error:
            self._failed += 1
            line["not_written"] = str(error)
            show(f"  Not written: {failure(entry, error)}", aside=True)
        if as_json:
            show_json(line)

    def _write(self, job: _Job, finished: Finished) -> dict[str, object]:
        """Returns what the photo's line of JSON says of the write."""
        entry, photo = job.entry, job.entry.photo()
        is_contradicted = any(claim.verdict == "contradicted" for claim in finished.caption.claims)
        if is_contradicted and self._order.write_back.writes_caption(photo):
            raise NewscapError("its story or its facts contradict the caption; correct the facts, or try --again")
        wording = hash(finished.caption.caption)
        if self._written.setdefault(os.path.realpath(str(photo)), wording) != wording:
            raise NewscapError("an earlier row gave this photo another caption, and a file holds only one")
        outcome = self._order.write_back.save(photo, finished.caption, entry.raw)
        for line in outcome.lines():
            show(f"  {line}", aside=True)
        if outcome.written:
            # The write may have changed what the file says, as when the caption took the place of its note.
            key = self._key(entry, job.pixels, read_story(entry.article), self._facts(entry, photo))
            if key != job.key:
                self._done.put(key, finished)
        return {"written": list(map(str, outcome.written)), "left": outcome.left}
