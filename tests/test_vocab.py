import numpy as np
import pytest

from pipeline.core.errors import NewscapError
from pipeline.core.tables import Table
from pipeline.language.text.annotate import AnnotateSettings, annotate
from pipeline.language.text.templates import LabelledName, detokenise, read_template, serial_numbers
from pipeline.learning.vocab.fitting import VocabSettings, build_vocab
from pipeline.learning.vocab.lexicon import ARTICLE_TEMPLATES, CAPTION_TEMPLATES, RESERVED, Lexicon, sentences_of
from pipeline.learning.vocab.word_vectors import glove_vectors
from pipeline.reading.corpus.split import SplitSettings, split_corpus
from tests.corpora import article, ingested

GLOVE = "the 1 0\nboat 0 2\nsails 4 2\nparis 2 2\n"


def test_templates():
    text = "Ann Lee’s well-known dog (left) isn't in “Rome”, OK?"
    entities = [(0, 7, "PERSON"), (42, 46, "GPE"), (49, 51, "OTHER")]
    template = read_template(
        {"text": text, "entities": [dict(zip(("start", "end", "label"), e, strict=True)) for e in entities]}
    )
    assert " ".join(template.tokens) == "<PERSON> 's well-known dog left isn't in <GPE> , OK ?"
    assert detokenise(template.spelt_out) == "Ann Lee's well-known dog left isn't in Rome, OK?"


def test_serial_numbers_count_per_type():
    names = [("Ann", "PERSON"), ("Rome", "GPE"), ("Bo", "PERSON"), ("ANN", "PERSON")]
    assert serial_numbers(LabelledName(*name) for name in names) == [1, 1, 2, 1]


@pytest.mark.parametrize(
    "text",
    [
        GLOVE,
        "\ufeff" + GLOVE,
        "4 2\n" + GLOVE,
        GLOVE.replace("\n", " \r\n\r\n"),
        GLOVE.replace(" ", "\t"),
        GLOVE.replace("boat", "boat . . 9 9\nboat"),
    ],
)
def test_glove_files(tmp_path, text):
    (tmp_path / "glove.txt").write_bytes(text.encode())
    vectors = glove_vectors(tmp_path / "glove.txt", {"the", "boat", "absent"})
    assert {word: vector.tolist() for word, vector in vectors.items()} == {"the": [1, 0], "boat": [0, 2]}


@pytest.mark.parametrize(("text", "line"), [("the 1 0\nboat 1\n", 2), ("the 1 0\nboat 1 x\n", 2), ("the,1,0\n", 1)])
def test_a_bad_glove_line_is_named(tmp_path, text, line):
    (tmp_path / "glove.txt").write_text(text)
    with pytest.raises(NewscapError, match=f"glove.txt, line {line}"):
        glove_vectors(tmp_path / "glove.txt", {"boat"})


@pytest.fixture(scope="module")
def vocab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vocab")

    def story(split, caption):
        body = "The boat sails to Paris. The boat sails."
        return article(
            split, split=split, headline="", body=body, images=[{"file": f"{split}.png", "caption": caption}]
        )

    stories = [
        story("train", "The zork boat, the zork boat rests"),
        story("val", "rests rests"),
        story("test", "rests"),
    ]
    corpus = ingested(folder, stories)
    split_corpus(corpus, folder / "split", SplitSettings(by="given"))
    annotate(corpus, folder / "annotate", AnnotateSettings(), workers=1)
    (folder / "glove.txt").write_text(GLOVE)
    settings = VocabSettings(min_count=2, article_words=9, vectors=str(folder / "glove.txt"))
    build_vocab(folder / "annotate", folder / "split", folder / "vocab", settings)
    return folder / "vocab"


def test_the_vocabulary_counts_training_text_alone(vocab):
    lexicon = Lexicon(vocab / "lexicon")
    assert lexicon.words[len(RESERVED) : lexicon.outputs] == ["boat", "zork"]
    assert lexicon.words[lexicon.outputs : lexicon.inputs] == [".", "The", "sails"]
    assert lexicon.vectors[lexicon.words.index("The")].tolist() == [1, 0]
    assert 0 < np.abs(lexicon.vectors[lexicon.words.index("zork")]).max() <= 0.1
    caption = Table(vocab / "captions", CAPTION_TEMPLATES)["atest_0"]
    assert ([lexicon.words[token] for token in caption["tokens"]], caption["template"]) == (["<unknown>"], "rests")


def test_sentence_vectors_on_a_case_worked_by_hand(vocab):
    lexicon = Lexicon(vocab / "lexicon")
    first, second = sentences_of(Table(vocab / "articles", ARTICLE_TEMPLATES)["atest"])
    assert [mention[1:] for mention in first.mentions] == [("Paris", 1, 4)]
    avg, wavg, sif = (
        lexicon.sentence_vectors([first.words, second.words, []], kind) for kind in ("avg", "wavg", "sif")
    )
    np.testing.assert_allclose(avg, [[7 / 4, 6 / 4], [5 / 3, 4 / 3], [0, 0]], rtol=1e-6)
    twice, once = 1e-3 / (1e-3 + 2 / 10), 1e-3 / (1e-3 + 1 / 10)  # of ten training tokens
    np.testing.assert_allclose(wavg[0], (twice * np.array([5, 4]) + once * np.array([2, 2])) / 4, rtol=1e-6)
    leading = np.linalg.svd(wavg[:2]).Vh[0]
    np.testing.assert_allclose(sif, wavg - np.outer(wavg @ leading, leading), atol=1e-7)
