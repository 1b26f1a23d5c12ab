"""A case is one photo with its story, as a family reads it: from the corpus's tables, or computed anew."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Literal, cast

from ...core.records import Item
from ...core.story import Photo, PhotoStorage, Story
from ...language.text.annotate import AnnotatedArticle
from .input import Input, Maker, Reference, T
from .story_inputs import ARTICLE, STORY

Order = Literal["retrieved", "first", "random"]  # in which an article's sentences are offered


@dataclass(frozen=True)
class Case:
    """`case[INPUT]` gives an input that the family declared. Nothing is read until it is asked for."""

    look_up: Callable[[Input[object]], object]
    order: Order = "retrieved"
    seed: str = ""  # for a random choice that is this photo's alone

    def __getitem__(self, wanted: Input[T]) -> T:
        return cast(T, self.look_up(wanted))

    @property
    def story(self) -> Story:
        return self[STORY]

    @property
    def article(self) -> AnnotatedArticle:
        """The story's sentences and names."""
        return self[ARTICLE]


def _check_declared(wanted: Input[object], declared: Iterable[Input[object]]) -> None:
    if wanted not in declared:  # DVC would not see it change, and the model's folder could not compute it
        raise LookupError(f"{wanted} is not among the `inputs` of this family's settings")


@dataclass
class StoredCases:
    """The corpus's photos. For training, they come with their references."""

    inputs: list[Input[object]]
    data: Path
    folder: Path
    cache_mb: float
    with_references: bool
    order: Order = "retrieved"
    seed: int = 0

    def __post_init__(self) -> None:
        self._reader = cache(lambda wanted: wanted.reader(self.data, self.folder, self.cache_mb))

    def __getitem__(self, item: Item) -> Case:
        def look_up(wanted: Input[object]) -> object:
            _check_declared(wanted, self.inputs)
            if isinstance(wanted, Reference) and not self.with_references:
                return wanted.blank
            return self._reader(wanted)(item)

        return Case(look_up, self.order, f"{self.seed} {item.photo_id}")


class _Batch:
    """A `NewBatch`."""

    def __init__(
        self, photos: list[Photo], stories: list[Story], maker: Callable[[Input[object]], Maker[object]]
    ) -> None:
        self.photos, self.stories, self._maker = photos, stories, maker
        self._made: dict[Input[object], list[object]] = {}

    def __getitem__(self, wanted: Input[T]) -> list[T]:
        if wanted not in self._made:
            self._made[wanted] = self._maker(wanted)(self)
        return cast(list[T], self._made[wanted])


class NewCases:
    """Computes a model's inputs for new photos, in memory and from its folder alone."""

    def __init__(self, inputs: list[Input[object]], folder: Path, device: str, order: Order = "retrieved") -> None:
        self._inputs, self._order = inputs, order
        self._maker = cache(lambda wanted: wanted.maker(folder, device))
        for wanted in inputs:  # now, so that a fault in the folder is found on loading
            self._maker(wanted)
        storages = (wanted.photo_storage(folder) for wanted in inputs)
        self.photo_storage = max(filter(None, storages), default=PhotoStorage())

    def make(self, photos: list[Photo], stories: list[Story]) -> list[Case]:
        """A case for each photo and its story."""
        batch = _Batch(photos, stories, self._maker)
        return [self._case(batch, index) for index in range(len(photos))]

    def _case(self, batch: _Batch, index: int) -> Case:
        def look_up(wanted: Input[object]) -> object:
            _check_declared(wanted, self._inputs)
            return batch[wanted][index]

        return Case(look_up, self._order, sha256(batch.photos[index].jpeg).hexdigest())
