"""Quality and CPU time of article extraction, beside plain trafilatura's, on a folder of saved pages.

Two more rows show how much the rules lean on names. In `left out`, each publisher is left out in turn: its pages lose
every word of their class names and ids that no other publisher uses. In `no names` they lose all such words, and each
<figure> and <figcaption> becomes a <div>, so that only the layout is left.
"""

import argparse
import gzip
import hashlib
import json
import re
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import trafilatura

from benchmarks.extraction_scores import Record, score
from pipeline.core.errors import NewscapError
from pipeline.reading.extraction import times
from pipeline.reading.extraction.article import extract_article
from pipeline.reading.extraction.photo_addresses import site_of

COLUMNS = {"body_f1": "body F1", "lead_recall": "lead kept", "headline_match": "headline", "pair_f1": "pair F1"}
_NAMES = re.compile(rb"""(\s(?:class|id|data-testid)=)("[^"]*"|'[^']*')""")
_FIGURE_TAG = re.compile(rb"<(/?)fig(?:ure|caption)\b")
_NAME_WORD = re.compile(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


class Page(NamedTuple):
    truth: Record
    html: bytes

    @property
    def publisher(self) -> str:
        """The name before the top-level domain, so that one publisher's subdomains count as one."""
        labels = site_of(self.truth["url"]).split(".")[:-1]
        return next((label for label in reversed(labels) if label not in ("co", "com", "org", "net")), "")


def read_pages(truth_file: Path) -> list[Page]:
    truths = [json.loads(line) for line in truth_file.read_text(encoding="utf-8").split("\n") if line.strip()]
    return [
        Page(truth, gzip.decompress(truth_file.with_name(f"{truth['id']}.html.gz").read_bytes())) for truth in truths
    ]


def common_words(pages: list[Page]) -> set[bytes]:
    """The words that two or more publishers use in their class names and ids."""
    publishers = defaultdict(set)
    for page in pages:
        for word in set(_NAME_WORD.findall(b" ".join(names for _, names in _NAMES.findall(page.html)))):
            publishers[word.lower()].add(page.publisher)
    return {word for word, users in publishers.items() if len(users) > 1}


def with_names_hidden(html: bytes, kept_words: set[bytes]) -> bytes:
    """Equal words stay equal, as they would under a generator of class names."""

    def hidden(word: re.Match[bytes]) -> bytes:
        if word[0].lower() in kept_words:
            return word[0]
        return (b"X" if word[0][:1].isupper() else b"x") + hashlib.sha256(word[0]).hexdigest()[:6].encode() + b"q"

    return _NAMES.sub(lambda names: names[1] + _NAME_WORD.sub(hidden, names[2]), html)


def with_layout_only(html: bytes) -> bytes:
    return _FIGURE_TAG.sub(rb"<\1div", with_names_hidden(html, kept_words=set()))


def _newscap(html: bytes, url: str) -> Record:
    try:
        return asdict(extract_article(html, url))
    except NewscapError:
        return {}


def _trafilatura(html: bytes, url: str) -> Record:
    return {"body": trafilatura.extract(html, url=url, include_comments=False)}


EXTRACTORS: dict[str, Callable[[bytes, str], Record]] = {"newscap": _newscap, "trafilatura": _trafilatura}


def measure(pages: list[Page]) -> dict[str, Record]:
    found: dict[str, list[tuple[Record, Record]]] = {name: [] for name in EXTRACTORS}
    seconds = dict.fromkeys(EXTRACTORS, 0.0)
    for number, page in enumerate(pages):
        # The two share trafilatura's caches of strings, so they take turns to go first.
        for name in sorted(EXTRACTORS, reverse=number % 2 == 1):
            start = time.process_time()
            found[name].append((page.truth, EXTRACTORS[name](page.html, page.truth["url"])))
            seconds[name] += time.process_time() - start
        # Off the clock: the time to beat is that of the body alone.
        found["trafilatura"][-1][1]["headline"] = trafilatura.extract_metadata(page.html).title
    return {name: {**score(found[name]), "cpu_seconds": round(seconds[name], 4)} for name in EXTRACTORS}


def measure_disguised(pages: list[Page], disguise: Callable[[bytes], bytes]) -> Record:
    """The rules for one site are switched off too."""
    with patch.object(times, "is_times", return_value=False):
        return score([(page.truth, _newscap(disguise(page.html), page.truth["url"])) for page in pages])


def _print_table(scores: dict[str, dict[str, Record]]) -> None:
    rows = [["folder", "extractor", *COLUMNS.values(), "ms a page"]]
    for folder, results in scores.items():
        for name, result in results.items():
            figures = [f"{result[key]:.3f}" if key in result else "-" for key in COLUMNS]
            time_taken = f"{1000 * result['cpu_seconds'] / result['pages']:.1f}" if "cpu_seconds" in result else "-"
            rows.append([folder, name, *figures, time_taken])
    for row in rows:
        print("".join(f"{cell:<13}" for cell in row).rstrip())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds a truth.jsonl and its pages, or folders that do")
    folder = parser.parse_args().folder.resolve()
    truth_files = list(folder.glob("truth.jsonl")) or sorted(folder.glob("*/truth.jsonl"))
    if not truth_files:
        parser.error(f"{folder} needs a truth.jsonl in it or in its subfolders")
    try:
        folders = {file.parent.name: read_pages(file) for file in truth_files}
    except (OSError, ValueError, KeyError) as error:
        parser.error(f"cannot read the pages: {error!r}")
    common = common_words([page for pages in folders.values() for page in pages])
    scores = {
        name: {
            **measure(pages),
            "left out": measure_disguised(pages, partial(with_names_hidden, kept_words=common)),
            "no names": measure_disguised(pages, with_layout_only),
        }
        for name, pages in folders.items()
    }
    _print_table(scores)
    seconds = {name: sum(results[name]["cpu_seconds"] for results in scores.values()) for name in EXTRACTORS}
    print(json.dumps({"scores": scores, "ratio": round(seconds["trafilatura"] / seconds["newscap"], 3)}))


if __name__ == "__main__":
    main()
