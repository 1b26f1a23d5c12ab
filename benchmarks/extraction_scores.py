"""How well an extractor's output agrees with a page's truth."""

import re
from collections import Counter
from statistics import fmean
from typing import Any
from urllib.parse import unquote, urlsplit

Record = dict[str, Any]

RUN_WORDS = 4
LEAD_WORDS, LEAD_SHARE = 40, 0.9
CAPTION_F1 = 0.8


def _words(text: str | None) -> list[str]:
    return re.findall(r"\w+", text or "")


def _lower_words(text: str | None) -> list[str]:
    return _words((text or "").casefold())


def _runs(text: str | None) -> Counter[tuple[str, ...]]:
    """Every four words in a row. A shorter text is one run."""
    words = _words(text)
    runs = zip(*(words[offset:] for offset in range(RUN_WORDS)), strict=False)
    return Counter(runs if len(words) >= RUN_WORDS or not words else [tuple(words)])


def _f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def _body_scores(pages: list[tuple[Record, Record]]) -> Record:
    precisions, recalls, leads = [], [], []
    for truth, found in pages:
        true_runs, found_runs = _runs(truth["body"]), _runs(found.get("body"))
        right = (true_runs & found_runs).total()
        optional = sum(map(_runs, truth.get("optional", [])), Counter())
        if judged := right + (found_runs - true_runs - optional).total():
            precisions.append(right / judged)
        recalls.append(right / true_runs.total())
        lead = _runs(" ".join(truth["body"].split()[:LEAD_WORDS]))
        leads.append((lead & found_runs).total() >= LEAD_SHARE * lead.total())
    return {"body_f1": _f1(fmean(precisions or [0]), fmean(recalls)), "lead_recall": fmean(leads)}


def _address(url: str) -> tuple[str, str]:
    parts = urlsplit(url.strip())
    return parts.netloc.lower(), unquote(parts.path)


def _is_same_pair(true: Record, found: Record) -> bool:
    true_words, found_words = Counter(_lower_words(true["caption"])), Counter(_lower_words(found["caption"]))
    overlap = 2 * (true_words & found_words).total() / (true_words.total() + found_words.total())
    return overlap >= CAPTION_F1 and _address(found["url"]) in map(_address, true["urls"])


def _pair_scores(pages: list[tuple[Record, Record]]) -> Record:
    right = true_count = found_count = 0
    for truth, found in pages:
        waiting = [photo for photo in truth["images"] if _words(photo.get("caption"))]
        photos = [photo for photo in found.get("images", []) if _words(photo["caption"])]
        true_count, found_count = true_count + len(waiting), found_count + len(photos)
        for photo in photos:
            if match := next((true for true in waiting if _is_same_pair(true, photo)), None):
                waiting.remove(match)
                right += 1
    precision, recall = right / max(found_count, 1), right / max(true_count, 1)
    return {"pair_precision": precision, "pair_recall": recall, "pair_f1": _f1(precision, recall)}


def score(pages: list[tuple[Record, Record]]) -> Record:
    """Each page is its truth and what was found. A measure for which no page has a truth is left out."""
    scores: Record = {}
    if with_body := [page for page in pages if _words(page[0].get("body"))]:
        scores |= _body_scores(with_body)
    if with_headline := [page for page in pages if page[0].get("headline")]:
        scores["headline_match"] = fmean(
            _lower_words(truth["headline"]) == _lower_words(found.get("headline")) for truth, found in with_headline
        )
    if with_photos := [page for page in pages if page[0].get("images") is not None]:
        scores |= _pair_scores(with_photos)
    return {"pages": len(pages), **{name: round(value, 4) for name, value in scores.items()}}
