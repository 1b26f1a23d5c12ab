"""How often the caption checker contradicts each system, and the references.

This is worked out for the report and is no score, so that an edit to the checker decodes nothing again.
"""

from collections import Counter
from pathlib import Path
from random import Random
from typing import Any

from ..core.progress import track
from ..core.records import ARTICLES, PHOTOS
from ..core.story import Facts, Story
from ..core.tables import Row, Table
from ..scoring.predictions import read_predictions


def _contradicted_kinds(captions: set[str], article: Row, photo: Row) -> dict[str, set[str]]:
    """For each caption, the kinds of claim that the story or the photo's facts contradict."""
    from ..language.brief import make_brief  # slow to import, and `validate` needs only the report's settings
    from ..language.claims import check_claims

    facts = Facts(tuple(photo["people"]), photo["place"], photo["date"], photo["credit"] or "", photo["note"])
    brief = make_brief(Story(article["headline"], article["body"], article["date"]), facts)
    # Outcomes need a model that would have to be downloaded. A claim with no `end` is not in the caption's words.
    checked = {caption: check_claims(caption, brief, reads_outcomes=False) for caption in captions}
    return {
        caption: {claim.kind for claim in claims if claim.verdict == "contradicted" and claim.end}
        for caption, claims in checked.items()
    }


def _summary(kinds_by_caption: list[set[str]]) -> dict[str, Any]:
    count = sum(map(bool, kinds_by_caption))
    kinds = Counter(kind for kinds in kinds_by_caption for kind in sorted(kinds))
    return {"captions": count, "percent": 100 * count / len(kinds_by_caption), "kinds": dict(kinds.most_common())}


def contradictions(corpus: Path, results: Path, systems: list[str], photo_count: int) -> dict[str, Any]:
    """On a seeded sample of the test photos, the same for all systems."""
    test = read_predictions(results / systems[0] / "test.jsonl")
    # In the articles' order, so that the checker parses each story once.
    sample = sorted(Random(0).sample(test, min(photo_count, len(test))), key=lambda row: row["article_id"])
    written: dict[str, dict[str, str]] = {row["photo_id"]: {} for row in sample}
    for name in systems:
        for row in read_predictions(results / name / "test.jsonl"):
            if row["photo_id"] in written:
                written[row["photo_id"]][name] = row["caption"]

    articles, photos = Table(corpus / "articles", ARTICLES), Table(corpus / "photos", PHOTOS)
    of_references: list[set[str]] = []
    of_systems: dict[str, list[set[str]]] = {name: [] for name in systems}
    for row in track(sample, "Checking captions", len(sample)):
        captions, article = written[row["photo_id"]], articles[row["article_id"]]
        kinds = _contradicted_kinds({row["reference"], *captions.values()}, article, photos[row["photo_id"]])
        of_references.append(kinds[row["reference"]])
        for name, caption in captions.items():
            of_systems[name].append(kinds[caption])
    return {
        "photos": len(sample),
        "references": _summary(of_references),
        "systems": {name: _summary(found) for name, found in of_systems.items()},
    }
