"""The check of names, and decoding under it."""

import pytest
import torch

from pipeline.core.records import split_items
from pipeline.core.settings import Runtime
from pipeline.core.tables import Table, write_table
from pipeline.language.names import support
from pipeline.language.names.support import NameCheck
from pipeline.language.text.annotate import ARTICLE_ANNOTATIONS, annotate_articles
from pipeline.language.text.casing import USUAL_CASE
from pipeline.learning.decoding.search import Search
from pipeline.learning.family.examples import predict
from pipeline.learning.shared.grounding import grounded_captions
from pipeline.models import load_model
from tests.resources import SPACY_MODEL

BODY = "The mayor, John Brown, met Will Smith in Zürich on Monday. They opened a bridge."
WORDS = "the a in on with and of meets visits opens bridge mayor rose hill two Paris Obama Barack"


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    folder = tmp_path_factory.mktemp("casing")
    write_table(
        folder, USUAL_CASE, [{"word": word.lower(), "form": word} for word in WORDS.split()], {"model": SPACY_MODEL}
    )
    return NameCheck.from_casing(folder)


@pytest.fixture(scope="module")
def article():
    return annotate_articles([{"article_id": "a", "headline": "A bridge opens", "body": BODY}], SPACY_MODEL)[0]


def unsupported(check, caption, article):
    return " ".join(name.words for name in check.names([(caption, article)])[0] if not name.sentence)


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
@pytest.mark.parametrize(
    ("caption", "planted"),
    [
        ("John Brown meets Barack Obama in Zurich.", "obama"),
        ("John Brown visits Paris.", "paris"),
        ("John Brown meets Xolani Qwabe.", "qwabe"),  # in no training text either
        ("John Smith opens a bridge.", "john smith"),  # each of its words is in the article
        ("John Brown in 1987.", "1987"),
    ],
)
def test_a_planted_name_is_caught(check, article, case, caption, planted):
    assert planted in unsupported(check, case(caption), article)
    assert unsupported(check, case("John Brown meets Will Smith in Zurich."), article) == ""


def test_a_name_of_ordinary_words_is_caught_by_its_capitals(check, article):
    assert "rose hill" in unsupported(check, "John Brown meets Rose Hill in Zurich.", article)


@pytest.mark.parametrize(
    ("caption", "planted"),
    [
        ("John Smith in Turkey.", "turkey"),
        ("John Smith at the White House.", "white house"),
        ("John Smith meets Smith Mary.", "smith mary"),
        ("John Smith with Rose.", "rose"),
    ],
)
def test_ordinary_words_of_the_article_support_no_name(check, caption, planted):
    body = "The river rose as John Smith, Mary Jones and a cook ate a turkey at the white house."
    (article,) = annotate_articles([{"article_id": "a", "headline": "", "body": body}], SPACY_MODEL)
    assert planted in unsupported(check, caption, article)
    assert unsupported(check, "John Smith with a turkey.", article) == ""


def test_a_name_of_the_articles_is_listed_though_ner_misses_it_in_the_caption(check, article, monkeypatch):
    monkeypatch.setattr(support, "find_names", lambda *_: [[]])
    monkeypatch.setattr(support, "annotate_passages", lambda texts, _: [{"text": texts[0], "entities": []}])
    (names,) = check.names([("Will Smith opens a bridge", article)])
    assert names == [("will smith", article["sentences"][0]["text"])]


@pytest.mark.parametrize("caption", ["Mr. Hill opens a bridge.", "Mr. Hill on the Bridge"])
def test_a_surname_after_a_title_is_caught_though_ner_misses_it(check, article, monkeypatch, caption):
    monkeypatch.setattr(support, "find_names", lambda *_: [[]])
    monkeypatch.setattr(support, "annotate_passages", lambda texts, _: [{"text": texts[0], "entities": []}])
    assert "hill" in unsupported(check, caption, article)
    assert "brown" not in unsupported(check, caption.replace("Hill", "Brown"), article)


class Scripted:
    """A decoder whose only captions are those given, the first the likeliest."""

    def __init__(self, *captions):
        self.captions = [[*caption.split(), "<end>"] for caption in captions]
        self.words = ["<start>", "<end>", *sorted({word for caption in captions for word in caption.split()})]
        self.searches = 0

    def step(self, tokens):
        self.rows = [[*row, self.words[token]] for row, token in zip(self.rows, tokens.tolist(), strict=True)]
        log_probs = torch.full((len(tokens), len(self.words)), -torch.inf)
        for index, (_, *written) in enumerate(self.rows):
            for rank, caption in reversed(list(enumerate(self.captions))):
                if caption[: len(written)] == written and len(caption) > len(written):
                    log_probs[index, self.words.index(caption[len(written)])] = -0.1 - rank
        return log_probs

    def select(self, examples, rows):
        self.rows = [self.rows[row] for row in rows.tolist()]

    def decode(self, tokens):
        return " ".join(self.words[token] for token in tokens)

    def write(self, indices, guard):
        self.rows, self.searches = [[] for _ in indices], self.searches + 1
        ranked = Search(0, 1, (0,), 1, 10).ranked(self, len(indices), torch.device("cpu"), guard)
        return [[self.decode(output.tokens) for output in outputs] for outputs in ranked]


@pytest.mark.parametrize(
    ("captions", "searches"),
    [
        (["John Brown visits Paris", "John Brown visits Zurich"], 1),
        (["John Smith opens a bridge", "John Brown opens a bridge"], 1),
        (["john smith opens a bridge", "john brown opens a bridge"], 2),
    ],
)
def test_the_search_turns_to_a_name_of_the_articles(check, article, captions, searches):
    assert Scripted(*captions).write([0], None) == [[captions[0]]]
    model = Scripted(*captions)
    assert grounded_captions(model.write, model.decode, [article], check) == [captions[1]]
    assert model.searches == searches


@pytest.mark.parametrize(
    "captions",
    [["Ann Lee on Zurich Hill", "Ann Lee on Zurich bridge"], ["The Mayor of Zurich", "The Mayor of Bern"]],
)
def test_no_name_is_spliced_from_the_articles_words(check, captions):
    body = "Ann Lee, the Mayor of Bern, left Castle Hill for Zurich."
    (article,) = annotate_articles([{"article_id": "a", "headline": "", "body": body}], SPACY_MODEL)
    model = Scripted(*captions)
    assert grounded_captions(model.write, model.decode, [article], check) == [captions[1]]
    assert model.searches == 1


@pytest.mark.parametrize(
    "caption", ["Mayor John Brown of Zürich", "With Will Smith in Zurich", "Bridge of John Brown. Will Smith visits"]
)
def test_capitals_that_splice_no_name_are_allowed(check, article, caption):
    model = Scripted(caption)
    assert grounded_captions(model.write, model.decode, [article], check) == [caption]


def test_when_every_beam_fails_the_articles_own_words_are_the_caption(check, article):
    model = Scripted("Barack Obama", "Paris")
    assert grounded_captions(model.write, model.decode, [article], check) == ["A bridge opens"]


def test_a_grounded_transformer_invents_nothing(yang):
    model, items = (
        load_model(yang.folder / "models" / "multimodal", Runtime()),
        split_items(yang.data / "split", "test"),
    )
    articles = Table(yang.data / "annotate" / "articles", ARTICLE_ANNOTATIONS)
    invented = {}
    for grounded in (False, True):
        system = model.System(model="", max_pieces=8, grounded=grounded)
        outputs = predict(model, items, 1, system=system, data=yang.data, cache_mb=9)
        assert all(output["caption"] for output in outputs)
        cases = zip(outputs, items, strict=True)
        invented[grounded] = [
            unsupported(model.name_check, out["caption"], articles[at.article_id]) for out, at in cases
        ]
    assert any(invented[False]) and not any(invented[True])
