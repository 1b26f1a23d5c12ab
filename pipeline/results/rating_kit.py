"""Yang and Okazaki's human evaluation (section 3.7): a blind page and sheet for raters, and their key."""

import base64
import hashlib
import re
from pathlib import Path
from random import Random
from typing import Any

from ..core.errors import NewscapError
from ..core.files import Format, digest, new_folder
from ..core.settings import suggestion
from ..language.text.normalise import fold_accents, paragraphs, uncased
from ..scoring.scores import SCORES_FILE
from .html_pages import data_url, write_page
from .samples import Sample, draw_samples
from .sheets import write_csv

KEY = Format("rating key", 2)  # in version 1 an item has one `system`, and not a list of `systems`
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
QUESTIONS = {
    "grammaticality": "How many errors of grammar does the caption have? Ignore capitals and punctuation.",
    "faithfulness": "How much of what it says is unfaithful, that is, not borne out by the article or the photo?",
    "descriptiveness": "Does it explain what the photo shows?",
    "overlap": "How much of what the reference says does the caption say too?",
}

_SCRIPT = Path(__file__).with_name("pages") / "rating.js"
_QUOTED = re.compile(r"(?<!\w)'(\w.*?)'(?!\w)")
_PUNCTUATION = re.compile(r"""[.,;:](?!\d)|[!?"“”()\[\]—–-]|(?<!\w)'|(?<![sS])'(?!\w)""")
_BEFORE_NT = "(?:is|are|was|were|do|does|did|has|have|had|would|could|should|must|need|ca|wo|ai)n"
_SPLIT_ENDING = re.compile(
    rf"\b(\w{{2,}}(?= s\b)|{_BEFORE_NT}(?= t\b)|(?:i|you|he|she|we|they)(?= (?:ll|re|ve|d|m)\b)) (\w+)\b(?![-&])"
)
_MARKED_WITHIN = re.compile(r"[$£€]?\w+(?:(?:['&]|(?<=\d)[.,:](?=\d))\w+)+%?")  # O'Brien, AT&T, $5.5


def _respelt(caption: str, article: str) -> str:
    """A model that reads no punctuation writes "lee s" and "1 000", which would give it away and count as errors."""

    def joined(found: re.Match[str]) -> str:
        is_initial = re.search(rf"\b{re.escape(found[0])}\b", article, re.IGNORECASE)  # as in "Harry S. Truman"
        return found[0] if is_initial else f"{found[1]}'{found[2]}"

    for word in sorted(set(_MARKED_WITHIN.findall(article.lower())), key=lambda word: (-len(word), word)):
        if (split := uncased(word)) in caption:
            caption = re.sub(rf"(?<!\S){re.escape(split)}(?!\w)", word, caption)
    return _SPLIT_ENDING.sub(joined, caption)  # it passes over capitals, as in "the Model S"


def disguised(caption: str, article: str) -> str:
    """Capitals, accents and punctuation would tell the raters which family wrote it. Apostrophes are grammar."""
    caption, article = (fold_accents(text).replace("’", "'").replace("‘", "'") for text in (caption, article))
    return " ".join(_PUNCTUATION.sub(" ", _respelt(_QUOTED.sub(r"\1", caption), article)).lower().split())


def _distinct_captions(sample: Sample, random: Random) -> list[tuple[str, list[str]]]:
    """Each with the systems that wrote it, in random order."""
    writers: dict[str, list[str]] = {}
    for name, row in sample.predictions.items():
        writers.setdefault(disguised(row["caption"], " ".join(sample.sentences)), []).append(name)
    return random.sample(list(writers.items()), len(writers))


def _write_rating_page(path: Path, kit: str, photos: list[dict[str, Any]]) -> None:
    """The page's policy lets this one script run, and no other."""
    script = _SCRIPT.read_text(encoding="utf-8")
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    content = {"kit": kit, "criteria": list(CRITERIA), "photos": photos}
    scales = {"criteria": CRITERIA, "questions": QUESTIONS}
    write_page(path, "rating.html", content=content, script=script, script_hash=script_hash, **scales)


def _chosen_systems(results: Path, systems: list[str]) -> list[str]:
    known = sorted(path.parent.name for path in results.glob(f"*/{SCORES_FILE}"))
    if not known:
        raise NewscapError(f"there are no results in {results}: run this in a project's folder, after `dvc repro`")
    for name in set(systems) - set(known):
        raise NewscapError(f"there is no system {name}; {suggestion(name, known)}")
    return list(dict.fromkeys(systems)) or known


def export_sheets(data: Path, results: Path, out: Path, systems: list[str], photos: int, seed: int) -> int:
    """Returns the number of captions to rate."""
    systems = _chosen_systems(results, systems)
    if out.exists() and any(out.iterdir()):
        raise NewscapError(f"{out} is not empty, and may hold ratings or their key: name another folder")
    samples, random = draw_samples(data, results, systems, photos, seed), Random(seed)
    kit = digest([each.predictions for each in samples], systems, seed)
    # In every item's name, so that a sheet of another export is not read with this key.
    batch = "".join(chr(ord("G") + int(char, 16)) for char in kit[:3])

    key: dict[str, dict[str, Any]] = {}
    rows, shown = [], []
    for number, sample in enumerate(samples, start=1):
        captions = []
        for caption, writers in _distinct_captions(sample, random):
            item = f"{batch}_{len(key) + 1}"  # without the underscore, a spreadsheet would make NOV1 a date
            about = {"photo_id": sample.photo_id, "article_id": sample.article["article_id"]}
            key[item] = {"systems": writers, **about, "caption": caption}
            rows.append([item, number, sample.reference, caption, *[""] * (len(CRITERIA) + 1)])
            captions.append({"item": item, "text": caption})
        story = {"headline": sample.article["headline"], "paragraphs": paragraphs(sample.article["body"])}
        image = data_url(sample.jpeg, "jpeg")
        shown.append({**story, "image": image, "reference": sample.reference, "captions": captions})
    with new_folder(out.resolve()) as folder:
        header = ["item", "photo", "reference", "caption", *CRITERIA, "notes"]
        write_csv(folder / "for-raters" / "sheet.csv", [header, *rows])
        _write_rating_page(folder / "for-raters" / "photos.html", kit, shown)
        KEY.write(folder / KEY_FILE, {"systems": systems, "items": key})
    return len(key)
