"""Invented articles, written as a small web site with a sitemap.

An article tells of three scenes, each with a person and a town. A photo shows one of the scenes, and
its caption names that scene's person and town. So the text alone cannot say which scene is meant, and
the photo alone cannot give the names.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from pydantic import Field

from ...core.files import write_text
from ...core.settings import Section, Seed
from ..corpus.source import SYNTHETIC_MARK
from . import drawings
from .archive import SITE, SITE_FOLDER


class DemoSettings(Section):
    seed: Seed = 1
    articles: int = Field(default=1000, ge=1, le=1_000_000)


class Scene(NamedTuple):
    drawing: Callable[[drawings.Canvas], None]
    subject: str
    reported: tuple[str, str]
    captioned: str


SCENES = [
    Scene(drawings.boats, "sailing boats", ("raced", "launched"), "steers"),
    Scene(drawings.mountains, "snowy peaks", ("climbed", "mapped"), "climbs"),
    Scene(drawings.forest, "pine trees", ("planted", "counted"), "walks among"),
    Scene(drawings.towers, "office towers", ("built", "opened"), "inspects"),
    Scene(drawings.balloons, "giant balloons", ("flew", "tested"), "floats under"),
    Scene(drawings.chessboard, "chess board", ("carved", "won"), "studies"),
    Scene(drawings.train, "red train", ("drove", "repaired"), "rides"),
    Scene(drawings.flowers, "pink flowers", ("grew", "sold"), "tends"),
]
SCENES_PER_ARTICLE = 3
REGULARS_PER_SCENE = 5
NEWCOMER_SHARE = 0.1  # people who appear once, whose names can only be copied from the article
WITNESS_SHARE = 0.3  # sentences that open with someone who is not in the photo
SECOND_PHOTO_SHARE = 0.3

_FIRST_NAMES = (
    "Anna Boris Clara David Elena Felix Greta Hugo Irene Jonas Karen Lucas Maria Nadia Oscar Paula "
    "Robert Sofia Thomas Vera"
)
_STEMS = "Ald Bren Cald Dorn Elm Fenn Garv Hal Ist Jarn Kest Lorn Marl Nev Orm Pell Quen Rask Sarn Tolv Ulm Varn"
_SURNAME_ENDINGS = "ovic etti sson ander owski quist ington ard man ez ley ini"
_TOWN_ENDINGS = "ford mouth burg haven wick stad"
_HEADLINES = ("A busy week in the region", "News from around the coast", "What the towns did this week")
_ASIDES = ("Crowds were large.", "The weather stayed dry.", "Organisers were pleased.", "Nobody was hurt.")


class _Newsroom:
    def __init__(self, random: Random) -> None:
        self._random = random
        regulars = len(SCENES) * REGULARS_PER_SCENE
        surnames = self._coin(_SURNAME_ENDINGS)
        people = [self._person(surname) for surname in surnames[:regulars]]
        towns = self._coin(_TOWN_ENDINGS)[:regulars]
        self._other_surnames = surnames[regulars:]
        self._witnesses = [self._person(self._other_surnames.pop()) for _ in range(REGULARS_PER_SCENE)]
        self._people = {scene: people[index :: len(SCENES)] for index, scene in enumerate(SCENES)}
        self._towns = {scene: towns[index :: len(SCENES)] for index, scene in enumerate(SCENES)}

    def _coin(self, endings: str) -> list[str]:
        names = [stem + ending for stem in _STEMS.split() for ending in endings.split()]
        self._random.shuffle(names)
        return names

    def _person(self, surname: str) -> str:
        return f"{self._random.choice(_FIRST_NAMES.split())} {surname}"

    def story(self) -> tuple[str, list[str], dict[Scene, str]]:
        """A headline, its sentences, and the caption that each of its scenes would have."""
        random = self._random
        sentences, captions = [], {}
        for scene in random.sample(SCENES, SCENES_PER_ARTICLE):
            person, town = random.choice(self._people[scene]), random.choice(self._towns[scene])
            if random.random() < NEWCOMER_SHARE:
                person = self._person(random.choice(self._other_surnames))
            witness = f"{random.choice(self._witnesses)} said that " if random.random() < WITNESS_SHARE else ""
            sentences.append(f"{witness}{person} {random.choice(scene.reported)} the {scene.subject} in {town}.")
            captions[scene] = f"{person} {scene.captioned} the {scene.subject} in {town}."
        sentences.insert(random.randint(1, len(sentences)), random.choice(_ASIDES))
        return random.choice(_HEADLINES), sentences, captions


class Story(NamedTuple):
    name: str
    headline: str
    sentences: list[str]
    photos: dict[str, str]  # file -> caption


def write_photos(folder: Path, settings: DemoSettings) -> Iterator[Story]:
    """Draws each story's photos into `folder`, and yields the story."""
    random = Random(settings.seed)
    newsroom = _Newsroom(random)
    folder.mkdir(parents=True)
    for number in range(settings.articles):
        headline, sentences, captions = newsroom.story()
        story = Story(f"story-{number:05d}", headline, sentences, {})
        for index, scene in enumerate(random.sample(list(captions), 1 + (random.random() < SECOND_PHOTO_SHARE))):
            story.photos[file := f"{story.name}-{index}.jpg"] = captions[scene]
            drawings.draw(scene.drawing, random).save(folder / file, quality=85)
        yield story


def _page(story: Story) -> str:
    figures = "".join(
        f'<figure><img src="photos/{file}"><figcaption>{caption} Photograph: Newscap Demo</figcaption></figure>\n'
        for file, caption in story.photos.items()
    )
    paragraphs = "".join(f"<p>{sentence}</p>\n" for sentence in story.sentences)
    return (
        f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8"><title>{story.headline}</title></head><body>\n'
        f'<nav><a href="/">The Synthetic Courier</a></nav>\n<article><h1>{story.headline}</h1>\n{figures}{paragraphs}'
        "</article>\n<footer>Every person, town and photo here is invented.</footer>\n</body></html>\n"
    )


def write_newsroom(out: Path, settings: DemoSettings) -> None:
    site, entries = out / SITE_FOLDER, []
    for story in write_photos(site / "photos", settings):
        (site / f"{story.name}.html").write_bytes(_page(story).encode())
        entries.append(f"<url><loc>{SITE}/{story.name}.html</loc></url>\n")
    write_text(site / "robots.txt", "User-agent: *\nAllow: /\n")
    write_text(
        out / "sitemap.xml",
        f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n{"".join(entries)}</urlset>\n',
    )
    write_text(out / SYNTHETIC_MARK, "This corpus is synthetic: its people, towns and photos are invented.\n")
