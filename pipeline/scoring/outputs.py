"""Reading anyone's captions and references: JSON Lines, a sheet, or COCO's two files."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..core.errors import NewscapError
from ..reading.corpus.source import tidy
from ..reading.formats.json_files import Fields, json_document, json_lines
from ..reading.formats.lines import COMMENT_MARKS, text_lines
from ..reading.formats.purpose import at
from ..reading.formats.rows import Sheet
from .predictions import pair_digest

_ID_KEYS = ("photo_id", "image_id", "id")
_REFERENCE_KEYS = ("reference", "references", *(f"reference{number}" for number in range(1, 10)))
_COLUMNS = ("caption", *_REFERENCE_KEYS, "article_id", "article", *_ID_KEYS)


@dataclass(frozen=True)
class Output:
    caption: str
    references: list[str]
    place: str
    id: str = ""
    article_id: str = ""
    article: str = ""
    names: tuple[list[str], list[str]] | None = None  # the output's and the reference's, as `evaluate` saved them


def reference_texts(value: Any) -> list[str]:
    texts = list(value) if isinstance(value, list | tuple) else [value]
    if not texts or not all(isinstance(text, str) for text in texts):
        raise NewscapError("`reference` must be text, or a list of texts")
    if not (texts := [tidy(text) for text in texts if text.strip()]):
        raise NewscapError("the reference is empty")
    if any(re.fullmatch(r"""\[(['"]).*\1\]""", text, re.DOTALL) for text in texts):
        raise NewscapError("the reference is a list written as text; use columns reference1, reference2, or JSON Lines")
    if len(texts) > 2 and all(text.isascii() and " " not in text for text in texts):
        raise NewscapError("the reference is a list of words; join them, as a list means several references")
    return texts


def _saved_names(fields: Fields) -> tuple[list[str], list[str]] | None:
    """Only while the row's texts are those in which the names were found."""
    if fields.get("digest") != pair_digest(fields.get("caption"), fields.get("reference")):
        return None
    written, wanted = (
        [Fields(name, "a name").text("text") for name in fields.items(key)] for key in ("names", "reference_names")
    )
    return written, wanted


def _output(value: Any, place: str, annotated: dict[str, list[str]] | None, needs_references: bool) -> Output:
    with at(place):
        fields = Fields(value, "the row")
        if not fields.has("caption"):
            fields.require("caption")
        key = next(filter(None, map(fields.text, _ID_KEYS)), "").removesuffix(".0")
        if annotated is not None:
            if key not in annotated:
                raise NewscapError(f"the annotations have no caption for image_id {key or 'null'}")
            references = annotated[key]
        elif not needs_references and not any(map(fields.get, _REFERENCE_KEYS)):
            references = []
        elif given := [value for name in _REFERENCE_KEYS if (value := fields.get(name)) is not None]:
            references = reference_texts(given[0] if len(given) == 1 else given)
        elif fields.has("image_id"):
            raise NewscapError("no `reference`; give a COCO results file its annotations with --annotations")
        else:
            fields.require("reference")
        article_id, article = fields.text("article_id"), fields.text("article")
        return Output(fields.text("caption"), references, place, key, article_id, article, _saved_names(fields))


def _annotations(path: Path) -> dict[str, list[str]]:
    captions = defaultdict(list)
    document = json_document(path)
    with at(str(path)):
        fields = Fields(document, "a COCO annotation file")
        fields.require("annotations")
        for value in fields.items("annotations"):
            annotation = Fields(value, "an annotation")
            annotation.require("image_id", "caption")
            captions[annotation.text("image_id")].append(annotation.text("caption"))
    return captions


def read_outputs(path: Path, annotations: Path | None = None, needs_references: bool = True) -> list[Output]:
    """The file's rows. Whether it is JSON Lines, COCO results or a sheet is told from its first character."""
    annotated = _annotations(annotations) if annotations else None
    lines = (line.strip() for line in text_lines(path))
    start = next((line[0] for line in lines if line and not line.startswith(COMMENT_MARKS)), "")
    if start == "{" or (start != "[" and path.suffix.lower() in (".jsonl", ".ndjson", ".json")):
        rows: Any = json_lines(path)
    elif start == "[":
        rows = ((f"{path}, item {number}", value) for number, value in enumerate(json_document(path), start=1))
    else:
        titles: dict[str, str] = {column: column for column in _COLUMNS}
        sheet = Sheet(path, titles, ["caption"])
        if needs_references and not annotations and sheet.columns.isdisjoint(_REFERENCE_KEYS):
            sheet.require("reference", titles=titles, advice="")
        rows = sheet.rows()
    outputs = [_output(value, place, annotated, needs_references) for place, value in rows]
    places: dict[str, str] = {}
    for output in outputs:
        if output.id and places.setdefault(output.id, output.place) != output.place:
            raise NewscapError(f"{output.place}: the id {output.id!r} was already used at {places[output.id]}")
    if not outputs:
        raise NewscapError(f"{path}: there are no captions to score")
    return outputs


def aligned(outputs: list[Output], others: list[Output]) -> list[Output]:
    """`others` in the order of `outputs`: by id where all have one, else row by row."""
    if len(outputs) != len(others):
        raise NewscapError(
            f"--against needs the same photos, but the files have {len(outputs):,} and {len(others):,} rows"
        )
    if all(each.id for each in [*outputs, *others]):
        by_id = {other.id: other for other in others}
        for output in outputs:
            if output.id not in by_id:
                raise NewscapError(f"{output.place}: the other file has no id {output.id!r}")
        others = [by_id[output.id] for output in outputs]
    for output, other in zip(outputs, others, strict=True):
        references = [[text.split() for text in each.references] for each in (output, other)]
        if all(references) and references[0] != references[1]:
            raise NewscapError(f"{other.place}: its reference differs from that at {output.place}")
    return others


def _completed(output: Output, other: Output) -> Output:
    if not output.references and not other.references:
        raise NewscapError(f"{output.place}: neither this row nor {other.place} has a `reference`")
    return replace(
        output,
        references=output.references or other.references,
        article_id=output.article_id or other.article_id,
        article=output.article or other.article,
    )


def _same_photos(outputs: list[Output], lender: list[Output]) -> list[Output]:
    """Rows with no references of their own show no sign of being paired wrongly, so they must go by id."""
    if any(each.references for each in outputs) or not all(each.id for each in lender):
        return outputs
    for output in outputs:
        if not output.id:
            raise NewscapError(f"{output.place}: the row has no `photo_id` by which to find its reference")
    wanted = {each.id for each in lender}
    return [each for each in outputs if each.id in wanted] if wanted <= {each.id for each in outputs} else outputs


def read_pair(path: Path, against: Path, annotations: Path | None) -> tuple[list[Output], list[Output]]:
    """Two systems' rows for the same photos. Either takes from the other the references and articles that it lacks."""
    outputs, others = (read_outputs(file, annotations, needs_references=False) for file in (path, against))
    outputs, others = _same_photos(outputs, others), _same_photos(others, outputs)
    others = aligned(outputs, others)
    return list(map(_completed, outputs, others)), list(map(_completed, others, outputs))
