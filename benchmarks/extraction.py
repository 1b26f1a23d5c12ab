"""Quality and CPU time of article extraction, beside plain trafilatura's, on a folder of saved pages."""

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import trafilatura

from pipeline.core.errors import NewscapError, first_line
from pipeline.crawl.extraction.article import extract_article

Record = dict[str, Any]
SCORER = "score_extraction.py"
COLUMNS = {"body_f1": "body F1", "lead_recall": "lead kept", "headline_match": "headline", "pair_f1": "pair F1"}


def _newscap(html: bytes, url: str) -> Record:
    try:
        return asdict(extract_article(html, url))
    except NewscapError:
        return {}


def _trafilatura(html: bytes, url: str) -> Record:
    return {"body": trafilatura.extract(html, url=url, include_comments=False)}


EXTRACTORS: dict[str, Callable[[bytes, str], Record]] = {"newscap": _newscap, "trafilatura": _trafilatura}


def _score(scorer: Path, truth: Path, predictions: list[Record]) -> Record:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "predictions.jsonl"
        path.write_text("".join(f"{json.dumps(prediction)}\n" for prediction in predictions), encoding="utf-8")
        run = subprocess.run([sys.executable, scorer, truth, path], capture_output=True, text=True, check=False)
    if run.returncode:
        raise NewscapError(f"{scorer} failed: {run.stderr.strip()}")
    return json.loads(run.stdout)


def measure(truth: Path, scorer: Path) -> dict[str, Record]:
    predictions: dict[str, list[Record]] = {name: [] for name in EXTRACTORS}
    seconds = dict.fromkeys(EXTRACTORS, 0.0)
    pages = [json.loads(line) for line in truth.read_text(encoding="utf-8").split("\n") if line.strip()]
    for number, page in enumerate(pages):
        html = gzip.decompress((truth.parent / f"{page['id']}.html.gz").read_bytes())
        # The two share trafilatura's caches of strings, so they take turns to go first.
        for name in sorted(EXTRACTORS, reverse=number % 2 == 1):
            start = time.process_time()
            prediction = EXTRACTORS[name](html, page["url"])
            seconds[name] += time.process_time() - start
            predictions[name].append({"id": page["id"], **prediction})
        # Off the clock: the time to beat is that of the body alone.
        predictions["trafilatura"][-1]["headline"] = trafilatura.extract_metadata(html).title
    return {
        name: {**_score(scorer, truth, predictions[name]), "cpu_seconds": round(seconds[name], 4)}
        for name in EXTRACTORS
    }


def _print_table(scores: dict[str, dict[str, Record]]) -> None:
    rows = [["folder", "extractor", *COLUMNS.values(), "ms a page"]]
    for folder, results in scores.items():
        for name, result in results.items():
            figures = ["-" if result.get(key) is None else f"{result[key]:.3f}" for key in COLUMNS]
            rows.append([folder, name, *figures, f"{1000 * result['cpu_seconds'] / result['pages']:.1f}"])
    for row in rows:
        print("".join(f"{cell:<13}" for cell in row).rstrip())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help=f"holds {SCORER} and folders of pages, or is one of those folders")
    folder = parser.parse_args().folder.resolve()
    truths = list(folder.glob("truth.jsonl")) or sorted(folder.glob("*/truth.jsonl"))
    scorer = next((path for path in (folder / SCORER, folder.parent / SCORER) if path.is_file()), None)
    if not truths or scorer is None:
        parser.error(f"{folder} needs a truth.jsonl in it or in its subfolders, and {SCORER} in it or beside it")
    try:
        scores = {truth.parent.name: measure(truth, scorer) for truth in truths}
    except (NewscapError, OSError) as error:
        sys.exit(first_line(error))
    _print_table(scores)
    seconds = {name: sum(results[name]["cpu_seconds"] for results in scores.values()) for name in EXTRACTORS}
    print(json.dumps({"scores": scores, "ratio": round(seconds["trafilatura"] / seconds["newscap"], 3)}))


if __name__ == "__main__":
    main()
