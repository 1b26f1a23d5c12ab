"""The settings by which ICECAP runs as its authors ran it."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch

from pipeline.core.settings import Section
from pipeline.language.text.tokens import END, START
from pipeline.learning.shared.recurrent import encoded
from pipeline.learning.vocab.lexicon import Mention, Sentence
from pipeline.models.biten import Biten, BitenSettings
from pipeline.models.icecap import Icecap, IcecapSettings, Network
from pipeline.scoring.protocols import normalise
from tests.projects import ROOT, read_yaml
from tests.test_icecap import PAPER, PERSON, example, lexicon_of
from tests.test_validate import faults_with

COMMA = 25
WORDS = ["word"] * COMMA + [","] + ["word"] * 10


def unbuilt(family, settings: Section):
    """Enough of a model to read an article."""
    model = family.__new__(family)
    model.settings = settings
    model.lexicon = SimpleNamespace(words=WORDS, outputs=36, sentence_vectors=lambda rows, _: np.zeros((len(rows), 2)))
    return model


def sentence(token, length):
    return Sentence([token] * length, [token], [Mention(PERSON, "Ann", 1, 0)])


def read(monkeypatch, ranking, caption=(24,), **settings):
    """Of three sentences with 30 tokens each, which are 30, 31 and 32."""
    sentences = [sentence(token, 30) for token in (30, 31, 32)]
    monkeypatch.setattr("pipeline.learning.shared.template_model.sentences_of", lambda _: sentences)
    model = unbuilt(Icecap, IcecapSettings(**PAPER | settings))
    template = {"tokens": list(caption), "names": ["Ann"], "template": ""}
    return model.example_from({"first_sentence": 0}, ranking, np.zeros((1, 1)), template).arrays


@pytest.mark.parametrize(
    ("settings", "context"),
    [
        ({"top_sentences": 2}, [30] * 30 + [32] * 10),
        ({"top_sentences": 3}, [30] * 30 + [31] * 30),
        ({"top_sentences": 3, "context_cut": "rank"}, [30] * 30 + [32] * 30),
        ({"top_sentences": 1, "context_cut": "rank"}, [32] * 20),
        ({"top_sentences": 2, "context_tokens": 200}, [30] * 30 + [32] * 30),
    ],
)
def test_the_context_is_20_tokens_a_sentence_and_may_be_cut_by_rank(monkeypatch, settings, context):
    assert read(monkeypatch, [2, 0, 1], **settings)["context"].tolist() == context


def test_templates_lose_their_punctuation_and_keep_their_match_targets(monkeypatch):
    arrays = read(monkeypatch, [0], caption=[24, COMMA, PERSON, COMMA], punctuation=False)
    assert arrays["caption"].tolist() == [START, 24, PERSON, END] and arrays["matches"][:, 0].tolist() == [False, True]
    assert COMMA in read(monkeypatch, [0], caption=[24, COMMA])["caption"]


@pytest.mark.parametrize(("per_layer", "different"), [(True, 4), (False, 1)])
def test_each_decoder_layer_may_have_its_own_first_state(per_layer, different):
    sizes = {"width": 6, "encoder_width": 3, "attention_width": 4, "state_per_layer": per_layer}
    network = Network(IcecapSettings(**PAPER | sizes), lexicon_of(30, 5), 7).eval()
    _, state = encoded(network, [example([24, PERSON], [25], [], 3, 7, 5)])
    assert torch.stack(state).shape == (8, 1, 6) and len(torch.stack(state).unique(dim=0)) == different


def test_the_authors_protocol():
    text = "José's U.S. tour (left) drew 1,000 fans [AP], in St. Louis."
    assert normalise([text], "icecap", 1) == ["Jose 's U.S tour drew 1,000 fans in St Louis"]
    assert normalise(["the U.S.'s team"], "icecap", 1) == ["the U.S 's team"]


def test_the_breakingnews_preset_differs_only_in_its_split_and_bitens_slots(tmp_path):
    goodnews, breaking = (read_yaml(ROOT / "presets" / f"icecap2020{end}.yaml") for end in ("", "_breakingnews"))
    goodnews["split"] |= {"by": "article", "val": 0.2, "test": 0.2}
    for name in ("biten_avg", "biten_retrieved"):
        goodnews["models"][name]["sentence_slots"] = 62
    assert breaking == goodnews
    sentences = [sentence(30, 1)] * 70
    reading = unbuilt(Biten, BitenSettings(**breaking["models"]["biten_avg"])).read(sentences, sentences, {})
    assert len(reading.arrays["sentences"]) == 63 and reading.candidates[-1].place == 62

    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus" / "articles_stripped.xml.gz").touch()
    changes = {"corpus.path": str(tmp_path / "corpus"), "vocab.vectors": "spacy"}
    (fault,) = faults_with(tmp_path, changes, ROOT / "presets" / "icecap2020.yaml")
    assert fault.startswith("split.by: breakingnews comes with no split")
