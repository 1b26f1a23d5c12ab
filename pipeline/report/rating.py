"""Yang and Okazaki's human evaluation (section 3.7): blind sheets out, and their summary back."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from pipeline.core.errors import NewscapError
from pipeline.core.files import Format, digest, file_digest, new_folder
from pipeline.core.settings import suggestion
from pipeline.corpus.formats.rows import Sheet
from pipeline.evaluation.scores import SCORES_FILE
from pipeline.evaluation.statistics import RESAMPLES
from pipeline.report.page import write_page
from pipeline.report.samples import draw_samples
from pipeline.report.sheets import write_csv
from pipeline.text.normalise import fold_accents, uncased

KEY = Format("rating key", 1)
KEY_FILE = "key.json"
# The paper's scales, from 1 up.
CRITERIA = {
    "grammaticality": ["Cannot be understood", "Can be understood", "Two errors", "One error", "No error"],
    "faithfulness": [
        "Unrelated to the article and the photo",
        "More than half of its facts are unfaithful",
        "A few unfaithful facts, less than half",
        "One unfaithful fact",
        "No unfaithful fact",
    ],
    "descriptiveness": ["Unrelated to the photo", "Describes something related to the photo", "Explains the photo"],
    "overlap": [f"{share} of the reference" for share in ("None", "About 20%", "About 50%", "About 80%", "All")],
}


def _disguised(caption: str) -> str:
    """Capitals, accents and sentence punctuation would tell the raters which family wrote it."""
    return " ".join(re.sub(r"""[.,;:](?!\d)|[!?"“”'’]""", " ", fold_accents(caption).lower()).split())


def export_sheets(data: Path, results: Path, out: Path, systems: list[str], photos: int, seed: int) -> int:
    """Returns the number of captions to rate."""
    known = sorted(path.parent.name for path in results.glob(f"*/{SCORES_FILE}"))
    if not known:
        raise NewscapError(f"there are no results in {results}: run this in a project's folder, after `dvc repro`")
    for name in set(systems) - set(known):
        raise NewscapError(f"there is no system {name}; {suggestion(name, known)}")
    if out.exists() and any(out.iterdir()):
        raise NewscapError(f"{out} is not empty, and may hold ratings or their key: name another folder")
    systems = list(dict.fromkeys(systems)) or known
    samples, random = draw_samples(data, results, systems, photos, seed), Random(seed)
    # In every item's name, so that a sheet of another export is not read with this key.
    batch = "".join(chr(ord("G") + int(char, 16)) for char in digest([each.predictions for each in samples], seed)[:3])

    key: dict[str, dict[str, str]] = {}
    rows, shown = [], []
    for number, sample in enumerate(samples, start=1):
        captions = []
        for name in random.sample(systems, len(systems)):
            item, caption = f"{batch}{len(key) + 1}", _disguised(sample.predictions[name]["caption"])
            key[item] = {"system": name, "photo_id": sample.photo_id, "article_id": sample.article["article_id"]}
            key[item]["caption"] = caption
            rows.append([item, number, sample.reference, caption, *[""] * (len(CRITERIA) + 1)])
            captions.append((item, caption))
        shown.append((sample, captions))
    with new_folder(out.resolve()) as folder:
        write_csv(
            folder / "for-raters" / "sheet.csv", [["item", "photo", "reference", "caption", *CRITERIA, "notes"], *rows]
        )
        write_page(folder / "for-raters" / "photos.html", "rating.html", criteria=CRITERIA, photos=shown)
        KEY.write(folder / KEY_FILE, {"systems": systems, "items": key})
    return len(key)


def _ratings(path: Path, items: dict[str, Any]) -> Iterator[tuple[str, str, int]]:
    """(item, criterion, rating) for each filled cell."""
    columns = {column: column for column in ("item", "caption", *CRITERIA)}
    seen: dict[str, str] = {}
    for place, row in Sheet(path, columns, ["item"]).rows():
        item = row["item"].upper()
        if not row.get("caption") and not any(map(str.isdigit, item)):
            continue  # a rater's own line of totals
        if item not in items:
            raise NewscapError(f"{place}: the key has no item {row['item'][:40]!r}; is the sheet from another export?")
        # A short caption may have been turned into a number or a date.
        if (shown := uncased(row.get("caption", ""))).count(" ") > 2 and shown != uncased(items[item]["caption"]):
            raise NewscapError(f"{place}: {item} had another caption; were some columns sorted without the others?")
        if seen.setdefault(item, place) != place:
            raise NewscapError(f"{place}: {item} is also at {seen[item]}; give each rater's sheet as its own file")
        for criterion, levels in CRITERIA.items():
            if cell := row.get(criterion):
                whole, _, fraction = cell.replace(",", ".").partition(".")
                if fraction.strip("0") or whole not in map(str, range(1, len(levels) + 1)):
                    raise NewscapError(
                        f"{place}: {criterion} is a whole number from 1 to {len(levels)}, not {cell[:40]!r}"
                    )
                yield item, criterion, int(whole)


def ordinal_alpha(units: list[list[int]]) -> float | None:
    """Krippendorff's alpha. None where no caption was rated twice, or all ratings are one value."""
    units = [unit for unit in units if len(unit) > 1]
    values = sorted({value for unit in units for value in unit})
    if len(values) < 2:
        return None
    counts = np.array([[unit.count(value) for value in values] for unit in units], float)
    totals = counts.sum(axis=0)
    ranks = np.cumsum(totals) - totals / 2
    distances = (ranks[:, None] - ranks) ** 2
    observed = (np.einsum("ui,ij,uj->u", counts, distances, counts) / (counts.sum(axis=1) - 1)).sum()
    return float(1 - (totals.sum() - 1) * observed / (totals @ distances @ totals))


def _mean_with_interval(by_article: dict[str, list[float]]) -> dict[str, Any]:
    sums, counts = (np.array([measure(each) for each in by_article.values()]) for measure in (sum, len))
    draws = np.random.default_rng(0).integers(len(sums), size=(RESAMPLES, len(sums)))
    interval = np.percentile(sums[draws].sum(axis=1) / counts[draws].sum(axis=1), [2.5, 97.5]).tolist()
    return {
        "mean": float(sums.sum() / counts.sum()),
        "interval": interval if len(sums) > 1 else None,
        "captions": int(counts.sum()),
    }


def summarise_sheets(folder: Path, sheets: list[Path]) -> dict[str, Any]:
    if not (folder / KEY_FILE).is_file():
        raise NewscapError(f"{folder} has no {KEY_FILE}: give the folder that `newscap rate export` wrote")
    key = KEY.read(folder / KEY_FILE)
    originals: dict[str, Path] = {}
    for path in sheets:
        if (content := file_digest(path)) in originals:
            raise NewscapError(f"{path} is a copy of {originals[content]}: give each rater's sheet once")
        originals[content] = path
    ratings: dict[str, dict[str, list[int]]] = {criterion: defaultdict(list) for criterion in CRITERIA}
    for path in sheets:
        if not (found := list(_ratings(path, key["items"]))):
            raise NewscapError(f"{path}: no rating has been filled in")
        for item, criterion, rating in found:
            ratings[criterion][item].append(rating)

    systems: dict[str, dict[str, Any]] = {name: {} for name in key["systems"]}
    for criterion, items in ratings.items():
        means: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for item in filter(items.__contains__, key["items"]):  # in the key's order, however a sheet was sorted
            means[key["items"][item]["system"]][key["items"][item]["article_id"]].append(float(np.mean(items[item])))
        for name, by_article in means.items():
            systems[name][criterion] = _mean_with_interval(by_article)
    agreement = {
        criterion: ordinal_alpha([items[item] for item in sorted(items)]) for criterion, items in ratings.items()
    }
    return {
        "raters": len(sheets),
        "captions": len(key["items"]),
        "rated": len({item for items in ratings.values() for item in items}),
        "systems": systems,
        "agreement": agreement,
    }
