"""Systems that run elsewhere: the photos and articles go out, and a file of captions comes back to be scored."""

import json
from dataclasses import asdict
from pathlib import Path

from pydantic import Field

from ..core.errors import NewscapError
from ..core.files import Format, new_folder, remove
from ..core.progress import say
from ..core.records import ARTICLES, IMAGES, PHOTOS, SPLIT, SPLITS, Item, split_items
from ..core.settings import Section
from ..core.story import Story
from ..core.tables import Row, Table
from .evaluate import Evaluation
from .outputs import read_outputs
from .scores import RESULTS, SCORES_FILE
from .standalone import check_lengths

INPUTS = Format("inputs", 1)
INPUTS_FILE = "inputs.jsonl"
_FACTS = ("people", "place", "credit", "note")


class OutsideSettings(Section):
    """An entry of `outside`."""

    file: str = Field(min_length=1)
    description: str = ""


def write_inputs(data: Path, splits: list[str], out: Path) -> int:
    """All that the pipeline's own models may read of those splits, and no reference. Returns the number of photos."""
    for split in splits:
        if split not in SPLITS:
            raise NewscapError(f"--split must be one of {', '.join(SPLITS)}, not {split!r}")
    if out.exists() and any(out.iterdir()):
        raise NewscapError(f"{out} is not an empty folder: name a new one")
    chosen = [row for row in Table(data / "split", SPLIT).rows() if row["split"] in splits]
    articles, photos, images = (
        Table(data / "corpus" / name, spec)
        for name, spec in (("articles", ARTICLES), ("photos", PHOTOS), ("images", IMAGES))
    )
    with new_folder(out.resolve()) as folder, (folder / INPUTS_FILE).open("w", encoding="utf-8", newline="\n") as lines:
        (folder / "photos").mkdir()
        for number, row in enumerate(chosen, start=1):
            article, photo = articles[row["article_id"]], photos[row["photo_id"]]
            image = f"photos/{number:06d}.jpg"  # an id may hold characters that a file's name cannot
            (folder / image).write_bytes(images[row["photo_id"]]["jpeg"])
            line = {key: row[key] for key in ("photo_id", "article_id", "split")} | {"image": image}
            line |= asdict(Story(article["headline"], article["body"], article["date"]))
            line |= {key: photo[key] or "" for key in _FACTS} | {"people": photo["people"], "photo_date": photo["date"]}
            lines.write(json.dumps(line) + "\n")
        INPUTS.write(folder / "about.json", {"splits": splits, "photos": len(chosen)})
    return len(chosen)


def read_captions(settings: OutsideSettings) -> dict[str, tuple[str, str]]:
    """Each photo's caption, and the place of its row. References in the file are not used: the corpus has them."""
    if not (path := Path(settings.file)).is_file():
        raise NewscapError(f"there is no file {path}")
    outputs = read_outputs(path, needs_references=False)
    check_lengths(outputs)
    for output in outputs:
        if not output.id:
            raise NewscapError(f"{output.place}: the row has no `photo_id`; `newscap inputs` writes each photo's")
    return {output.id: (output.caption, output.place) for output in outputs}


def _check_photos(captions: dict[str, tuple[str, str]], data: Path, file: str) -> None:
    """Scored on part of the test split, a system could not share a table with the others."""
    known = {row["photo_id"] for row in Table(data / "corpus" / "photos", PHOTOS).rows("photo_id")}
    for photo, (_, place) in captions.items():
        if photo not in known:
            raise NewscapError(f"{place}: the corpus has no photo {photo[:80]!r}; its ids are like {min(known)!r}")
    test = split_items(data / "split", "test")
    if missing := [item.photo_id for item in test if item.photo_id not in captions]:
        raise NewscapError(
            f"{file} lacks {len(missing):,} of the {len(test):,} test photos, such as {missing[0]!r}. If the split has "
            "changed, run `newscap inputs` again. Give a photo that the system failed on an empty caption"
        )


def score_outside(settings: OutsideSettings, evaluation: Evaluation, out: Path) -> None:
    """Writes results as any system's are. They have `val_cider` only if the file has every photo of val."""
    captions = read_captions(settings)
    _check_photos(captions, evaluation.data, settings.file)

    def look_up(items: list[Item], seed: int) -> list[Row]:
        return [{"caption": captions.get(item.photo_id, ("", ""))[0]} for item in items]

    evaluation.run(look_up, seeds=range(1), try_shuffled=False, out=out, about={"system": settings.model_dump()})
    val = split_items(evaluation.data / "split", "val")
    if missing := sum(item.photo_id not in captions for item in val):
        saved = RESULTS.read(out / SCORES_FILE)
        saved["scores"].pop("val_cider", None)
        saved["absent"]["val_cider"] = f"its file lacks {missing:,} of the {len(val):,} photos of val"
        RESULTS.write(out / SCORES_FILE, saved)
        remove(out / "val.jsonl")
    if empty := sum(not caption for caption, _ in captions.values()):
        say(f"{settings.file} has {empty:,} empty captions, which score 0.")
