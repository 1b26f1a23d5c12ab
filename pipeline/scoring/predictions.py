"""A system's saved predictions: a JSON line per photo."""

import json
from collections.abc import Mapping
from pathlib import Path

from ..core.files import digest, write_text
from ..core.tables import Row, Table
from ..language.names.finding import FoundName, find_names
from ..language.names.support import Passages
from ..language.text.annotate import ARTICLE_ANNOTATIONS, CAPTION_ANNOTATIONS, entity_texts
from .name_scores import coverage_share, template_of
from .protocols import Protocol
from .text_metrics import name_form


def write_predictions(path: Path, rows: list[Row]) -> None:
    write_text(path, "".join(json.dumps(row) + "\n" for row in rows))


def read_predictions(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def pair_digest(caption: str, reference: str) -> str:
    return digest(caption, reference)[:12]


def name_sets(rows: list[Row], key: str, protocol: Protocol) -> list[set[str]]:
    return [{name_form(name["text"], protocol) for name in row[key]} for row in rows]


def _once_each(names: list[FoundName], protocol: Protocol) -> dict[str, Row]:
    return {name_form(name.text, protocol): name._asdict() for name in names}


def add_names(rows: list[Row], annotations: Path, usual_case: Mapping[str, str], protocol: Protocol) -> None:
    """Adds to each row the names on both sides, and how each fared."""
    articles = Table(annotations / "articles", ARTICLE_ANNOTATIONS)
    captions = Table(annotations / "captions", CAPTION_ANNOTATIONS)
    texts = ((row[side], articles[row["article_id"]]) for row in rows for side in ("caption", "reference"))
    names = find_names(texts, usual_case, articles.details["model"])
    for row, found, wanted in zip(rows, names[0::2], names[1::2], strict=True):
        article = articles[row["article_id"]]
        passages = Passages(article)
        written_names, reference = _once_each(found, protocol), _once_each(wanted, protocol)
        # As in the paper, coverage takes its names from the reference as it was written.
        written = {name_form(text, protocol) for text in entity_texts(captions[row["photo_id"]]["caption"])}
        row |= {
            "names": [
                {**name, "right": form in reference, "supported": bool(passages.holding(form))}
                for form, name in written_names.items()
            ],
            "reference_names": [{**name, "found": form in written_names} for form, name in reference.items()],
            "coverage": coverage_share(name_form(row["caption"], protocol), written),
            "template": name_form(template_of(row["caption"], found), protocol),
            "reference_template": name_form(template_of(row["reference"], wanted), protocol),
            "digest": pair_digest(row["caption"], row["reference"]),
            "article_sentences": len(article["sentences"]),
        }
