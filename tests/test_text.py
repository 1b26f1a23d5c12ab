import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.core.tables import Table
from pipeline.language.text.normalise import cased, uncased
from pipeline.language.text.tokens import UNKNOWN
from pipeline.learning.pieces.bpe import ARTICLE_PIECES, BpeSettings, build_bpe, load_bpe, train_bpe
from pipeline.learning.pieces.preprocess import PreprocessSettings, clean_article, clean_caption, preprocess
from pipeline.reading.corpus.split import SplitSettings, split_corpus
from tests.corpora import article, ingested


def test_protocol_forms():
    text = "  Łódź’s “Café”—Straße_2,\r\nМосква ||| 東京 "
    assert cased(text) == "Lodz s Cafe Strasse 2 Москва 東京"
    assert uncased(text) == "lodz s cafe strasse 2 москва 東京"


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("José Müller’s café, in Tromsø", "jose muller s cafe in tromso."),
        ("Jose\u0301 waves", "jose waves."),
        ("Mr. J. Smith paid $3.50 in the U.S. on Monday.", "mr j smith paid 3 50 in the u s on monday."),
        ('“Why?” she asked. "Go!" He went', "why she asked. go. he went."),
        ("Tokyo 東京—at night", "tokyo at night."),
        ("東京", ""),
    ],
)
def test_cleaning(raw, clean):
    assert clean_caption(raw) == clean


def test_the_headline_counts_towards_the_limit():
    text = clean_article("Big news", " ".join(f"w{number}" for number in range(1000)), 416)
    assert text.startswith("big news. w0 w1") and text.endswith(" w413")


def test_paragraphs_end_sentences_and_wrapped_lines_do_not():
    assert clean_article("", "A subhead\n\nOne line\nwrapped.", 416) == "a subhead. one line wrapped."


@given(st.text(), st.text(), st.integers(1, 20))
def test_cleaned_text_is_short_plain_ascii(headline, body, limit):
    words = clean_article(headline, body, limit).split()
    assert len(words) <= limit
    assert all(re.fullmatch(r"[a-z0-9]+\.?", word) for word in words)


@pytest.mark.parametrize("text", ["", "tiny text.", "x" * 100_000], ids=["empty", "tiny", "endless word"])
def test_bpe_on_too_little_text_still_covers_everything(text):
    bpe = load_bpe(train_bpe(Counter(text.split()), 32_000))
    unseen = "quartz jewelry box 1234567890."
    assert bpe.vocab_size() < 200
    assert UNKNOWN not in bpe.encode(unseen) and bpe.decode(bpe.encode(unseen)) == unseen


def test_bpe_has_the_size_asked_for_and_is_repeatable():
    counts = Counter(f"w{number * 7919}" for number in range(3000))
    assert load_bpe(train_bpe(counts, 500)).vocab_size() == 500
    assert train_bpe(counts, 500) == train_bpe(Counter(reversed(list(counts))), 500)


def test_bpe_learns_from_the_training_split_alone(tmp_path):
    bodies = {"train": "harbour " * 50, "val": "quixotic " * 50, "test": "zeppelin " * 50}
    corpus = ingested(tmp_path, [article(name, split=name, body=body) for name, body in bodies.items()])
    split_corpus(corpus, tmp_path / "split", SplitSettings(by="given"))
    preprocess(corpus, tmp_path / "clean", PreprocessSettings(), workers=1)
    build_bpe(tmp_path / "clean", tmp_path / "split", tmp_path, BpeSettings())
    bpe = load_bpe((tmp_path / "bpe.model").read_bytes())
    assert [len(bpe.encode(word)) == 1 for word in ("harbour", "quixotic", "zeppelin")] == [True, False, False]
    assert bpe.decode(Table(tmp_path / "articles", ARTICLE_PIECES)["atest"]["pieces"]).endswith("zeppelin.")


def test_case_can_be_kept():
    assert clean_caption("José McCoy waves", keep_case=True) == "Jose McCoy waves."
    bpe = load_bpe(train_bpe(Counter(["tiny"]), 100, keep_case=True))
    assert bpe.decode(bpe.encode("Quiet McCoy")) == "Quiet McCoy"
