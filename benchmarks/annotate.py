"""The `annotate` stage, against spaCy's default pipeline in one process. Both sides load their model."""

import json
import math
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.generated import Writer
from benchmarks.measuring import arguments, finish, require, timed
from pipeline.core.records import ARTICLES, PHOTOS
from pipeline.core.tables import Row, Table, write_table
from pipeline.language.text.annotate import ARTICLE_ANNOTATIONS, AnnotateSettings, annotate, entity_texts
from pipeline.language.text.normalise import uncased
from pipeline.language.text.spacy_model import require_model


def _plain(articles: list[Row], model: str) -> list[list[str]]:
    import spacy

    # The default batch of 256 articles would need about 5 GB.
    docs = spacy.load(require_model(model)).pipe((row["body"] for row in articles), batch_size=16)
    return [[entity.text for entity in doc.ents] for doc in docs]


def _name_words(names: list[list[str]]) -> set[tuple[int, str]]:
    """Words, as our names leave out the "the" and "'s" that spaCy's include."""
    found = {
        (number, word)
        for number, in_article in enumerate(names)
        for name in in_article
        for word in uncased(name).split()
    }
    return {(number, word) for number, word in found if word not in ("the", "s")}


def main() -> None:
    options = arguments(__doc__, articles=1024, manifest="", model="en_core_web_md")
    if options.manifest:  # in the jsonl format
        with Path(options.manifest).open(encoding="utf-8") as lines:
            source = list(map(json.loads, islice(lines, options.articles)))
    else:
        source = list(Writer().articles(options.articles))
    articles = [{"article_id": str(number), "headline": "", "body": row["body"]} for number, row in enumerate(source)]
    require_model(options.model)

    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_table(folder / "articles", ARTICLES, articles)
        write_table(folder / "photos", PHOTOS, [])
        seconds, _ = timed(lambda: annotate(folder, folder / "out", AnnotateSettings(model=options.model), None))
        rows = Table(folder / "out" / "articles", ARTICLE_ANNOTATIONS).rows()
        found = _name_words([[name for each in row["sentences"] for name in entity_texts(each)] for row in rows])
    plain_seconds, names = timed(lambda: _plain(articles, options.model))

    # Not equal: we read a paragraph at a time, and NER there does not have the parser's sentences.
    expected = _name_words(names)
    agreement = 2 * len(found & expected) / (len(found) + len(expected))
    require(agreement > 0.9, f"the words of their names agree with an F1 of {agreement:.2f}")
    words = math.fsum(len(row["body"].split()) for row in articles)
    finish(
        ratio=plain_seconds / seconds,
        words_per_second=words / seconds,
        plain_words_per_second=words / plain_seconds,
        name_word_f1=agreement,
    )


if __name__ == "__main__":
    main()
