"""The `photos` format: a folder of photos whose captions are in the files, with their stories beside them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ...core.errors import NewscapError
from ...core.story import Story
from ...language.notes import heed, part_note
from ..corpus.off_limits import BANNED, NOT_TO_BE_NAMED
from ..corpus.source import SourceArticle, SourcePhoto
from ..metadata.file_facts import Metadata, read_metadata
from ..metadata.sidecars import PHOTO_ENDINGS, RAW_ENDINGS
from ..metadata.training_bans import forbids_training
from ..photos.folders import list_photos
from ..photos.listed_facts import repeats_caption
from ..stories.story_files import STORY_ENDINGS, story_in_file
from .lines import say_once
from .photo_text import described
from .purpose import FOR_CORPUS, Purpose, at

_NO_STORY = re.compile(r"(readme|licen[sc]e|synthetic|robots|notes|requirements)\.\w+", re.IGNORECASE)


def _files(folder: Path, endings: tuple[str, ...]) -> list[Path]:
    """Without hidden files, nor the lock files that Word leaves."""
    visible = (path for path in sorted(folder.iterdir()) if not path.name.startswith((".", "~$")))
    return [path for path in visible if path.suffix.lower() in endings and path.is_file()]


def photo_folders(root: Path) -> Iterator[Path]:
    """Each folder at or below `root` that holds a photo."""
    for folder, subfolders, _ in os.walk(root):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "@", "__MACOSX")))
        if _files(Path(folder), (*PHOTO_ENDINGS, *RAW_ENDINGS)):
            yield Path(folder)


def _story_files(folder: Path, photos: list[Path]) -> dict[Path, Path]:
    """Each photo's story: the file whose name opens the photo's, or else the folder's only other one."""
    stories = {
        path.stem.casefold(): path for path in _files(folder, STORY_ENDINGS) if not _NO_STORY.fullmatch(path.name)
    }
    chosen = {}
    for photo in photos:
        stem = photo.stem.casefold()
        openings = [stem, *reversed([stem[: gap.start()] for gap in re.finditer(r"[-_ .]", stem)])]
        if story := next((stories[opening] for opening in openings if opening in stories), None):
            chosen[photo] = story
    is_for_all = len(stories) == 1 and not chosen
    return dict.fromkeys(photos, *stories.values()) if is_for_all else chosen


def _stand_in_story(photos: dict[Path, Metadata]) -> Story:
    """From the files' other fields, and never from a caption."""
    captions = [each.facts.note for each in photos.values()]

    def usable(texts: list[str]) -> list[str]:
        distinct = dict.fromkeys(filter(None, (part_note(text)[0] for text in texts)))
        return [text for text in distinct if not any(repeats_caption(text, caption) for caption in captions)]

    headlines = usable([each.headline for each in photos.values()])
    lines = usable(
        [text for each in photos.values() for text in (*each.facts.people, each.facts.place, *each.keywords)]
    )
    name = usable([next(iter(photos)).stem])
    return Story("".join(headlines[:1]), "\n\n".join(lines or headlines or name))


def _photo(file: Path, metadata: Metadata) -> SourcePhoto:
    """The description is the reference caption, so it is not the note too."""
    facts = metadata.facts
    return described(
        SourcePhoto(
            file, caption=facts.note, credit=facts.credit, people=facts.people, place=facts.place, date=facts.date
        )
    )


def _why_left_out(metadata: Metadata, raw: Path | None) -> str | None:
    """A description is free text, so there is no telling whether it names the person who may not be named."""
    if metadata.forbids_training or (raw and forbids_training(raw)):
        return BANNED
    return NOT_TO_BE_NAMED if heed(metadata.facts).forbids_a_name else None


def _corpus_articles(folder: Path, root: Path) -> Iterator[SourceArticle]:
    listing = list_photos(folder)
    photos = listing.photos
    story_files = _story_files(folder, photos)
    # Photos of one event are one article, so that they stay in one split.
    articles: defaultdict[object, dict[Path, Metadata]] = defaultdict(dict)
    for photo, metadata in zip(photos, read_metadata(photos), strict=True):
        if reason := _why_left_out(metadata, listing.raws.get(photo)):
            yield SourceArticle(photo.relative_to(root).as_posix(), str(photo), unusable=reason)
            continue
        shoot = (metadata.facts.date, metadata.facts.place) if metadata.facts.date and metadata.facts.place else None
        articles[story_files.get(photo) or metadata.headline or shoot or photo][photo] = metadata
    for members in articles.values():
        first = next(iter(members))
        file = story_files.get(first)
        if not file:
            say_once(f"Some photos in {root} have no story beside them, so their headline and keywords stand in.")
        story = story_in_file(file) if file else _stand_in_story(members)
        yield SourceArticle(
            id=(file or first).relative_to(root).as_posix(),
            place=str(file or first),
            headline=story.headline,
            body=story.body,
            date=story.date,
            photos=[_photo(*member) for member in members.items()],
        )


def _articles_to_caption(folder: Path, root: Path, purpose: Purpose) -> Iterator[SourceArticle]:
    """The captioner reads each file's facts itself, and goes on without ExifTool."""
    photos = list_photos(folder).photos
    story_files = _story_files(folder, photos)
    for photo in photos:
        with at(str(photo), purpose):
            if not (file := story_files.get(photo)):
                raise NewscapError(f"no story lies beside it; give one, as in `newscap caption {folder} story.txt`")
            story = story_in_file(file)
            name, texts = file.relative_to(root).as_posix(), (story.headline, story.body)
            yield SourceArticle(name, str(photo), "", *texts, photos=[SourcePhoto(photo)], date=story.date)


def read_photo_folder(root: Path, purpose: Purpose = FOR_CORPUS) -> Iterator[SourceArticle]:
    """The photos of the folder and of all folders in it."""
    for folder in photo_folders(root):
        if purpose.needs_references:
            yield from _corpus_articles(folder, root)
        else:
            yield from _articles_to_caption(folder, root, purpose)
