"""How many of a system's names its articles lack, by a tagger that grounding does not use.

Run it in a project after `dvc repro`. It prints each name that is not in its article, and then the counts.
"""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.measuring import arguments, finish
from pipeline.core.hub_models import HubModel
from pipeline.core.records import ARTICLES
from pipeline.core.tables import Table
from pipeline.language.text.normalise import uncased

KINDS = ("PER", "LOC", "ORG")
_SMALL_WORD = "(?:an?|and|at|by|for|from|in|near|of|on|to|with)"
_LOOSE_END = re.compile(rf"^(?:{_SMALL_WORD}|s)\b|\b(?:{_SMALL_WORD}|the)$")


def is_broken(caption: str, start: int, end: int) -> bool:
    """Whether the tagger cut a word in two, or left a small word hanging, as in "Church at"."""
    cuts_a_word = any(0 < edge < len(caption) and caption[edge - 1 : edge + 1].isalnum() for edge in (start, end))
    span = caption[start:end]
    return cuts_a_word or not uncased(span) or bool(_LOOSE_END.search(span))


def is_in(name: str, article: str) -> bool:
    """Whole and in order, with case, accents and punctuation aside."""
    return f" {uncased(name)} " in f" {uncased(article)} "


def main() -> None:
    from transformers import pipeline

    options = arguments(__doc__, system="vlm_phrases", split="test", tagger="hf:dslim/bert-base-NER")
    tagger = HubModel(options.tagger, "a tagger of names")
    network, tokeniser = tagger.network("AutoModelForTokenClassification"), tagger.tokeniser()
    tag: Any = pipeline("token-classification", network, tokenizer=tokeniser, aggregation_strategy="first")
    articles = Table(Path("data", "corpus", "articles"), ARTICLES)
    counts: Counter[tuple[bool, bool]] = Counter()  # by whether a span is broken, and whether the article has it
    with Path("results", options.system, f"{options.split}.jsonl").open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    for row in rows:
        caption, article = row["caption"], articles[row["article_id"]]
        for span in tag(caption or "."):
            if span["entity_group"] in KINDS:
                name, broken = caption[span["start"] : span["end"]], is_broken(caption, span["start"], span["end"])
                found = is_in(name, f"{article['headline']} {article['body']}")
                counts[broken, found] += 1
                if not found:
                    print(f"{row['photo_id']}\t{'broken' if broken else 'unsupported'}\t{name}\t{caption}")
    whole, unsupported = counts[False, True] + counts[False, False], counts[False, False]
    finish(
        captions=len(rows),
        names=whole,
        unsupported=unsupported,
        unsupported_percent=100 * unsupported / whole if whole else None,
        broken_spans=counts.total() - whole,
        broken_spans_not_in_article=counts[True, False],
    )


if __name__ == "__main__":
    main()
