"""A story and a photo, as every part of newscap hands them on."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Story:
    headline: str
    body: str
    date: str = ""  # of publication, as its source writes it


@dataclass(frozen=True)
class Facts:
    """What is known of a photo apart from its pixels. An empty value is an unknown one."""

    people: tuple[str, ...] = ()  # those who are shown, from left to right
    place: str = ""
    date: str = ""  # when it was taken
    credit: str = ""
    note: str = ""  # the photographer's rough words, and never the reference caption
    from_metadata: frozenset[str] = frozenset()  # the names of the fields above that the photo's own file gave
    warnings: tuple[str, ...] = ()  # doubts about these facts, to pass on with the caption
    is_order_known: bool = True  # whether `people` really are from left to right, with no one unnamed among them
    roles: tuple[tuple[str, str], ...] = ()  # a person's name, and who a roster says they are
    instructions: str = ""  # to the desk, such as an embargo: heeded and shown, and never printed
    cleared: frozenset[str] = frozenset()  # the names of the fields that the user emptied, so the file cannot fill them


class PhotoStorage(NamedTuple):
    """How a corpus stored its photos. A model must be shown a new photo in the same way."""

    side: int = 256  # pixels, of the shorter side
    fast_jpeg: bool = False


@dataclass(frozen=True)
class Photo:
    jpeg: bytes  # upright and scaled down, as a corpus stores it
    facts: Facts = Facts()
