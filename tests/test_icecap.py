import math

import numpy as np
import pytest
import torch
from torch import nn

from pipeline.core.records import Item, split_items
from pipeline.language.text.tokens import END, START
from pipeline.learning.decoding.insertion import Candidate, choose_names, cosines
from pipeline.learning.family.cases import StoredCases
from pipeline.learning.shared.recurrent import training_batch
from pipeline.learning.vocab.lexicon import PLACEHOLDERS, Lexicon, Mention, Sentence
from pipeline.models.icecap import BiLstm, IcecapSettings, Network, match_targets, with_listed_matches
from tests.projects import ROOT, read_yaml
from tests.test_families import Fresh

PERSON, PLACE = PLACEHOLDERS[0], PLACEHOLDERS[4]
PAPER = read_yaml(ROOT / "presets" / "icecap2020.yaml")["models"]["icecap"]


def lexicon_of(words, width):
    lexicon = Lexicon.__new__(Lexicon)
    lexicon.inputs = lexicon.outputs = words
    lexicon.vectors = np.random.default_rng(0).normal(0, 0.3, (words, width)).astype(np.float32)
    return lexicon


def example(context, caption, matches, cells, photo_width, width):
    random = np.random.default_rng(1)
    targets = np.zeros((len(caption), len(context)), bool)
    for step, place in matches:
        targets[step, place] = True
    return {
        "context": np.array(context),
        "serials": np.array([place if token in PLACEHOLDERS else 0 for place, token in enumerate(context)]) % 140,
        "article": random.normal(size=width).astype(np.float32),
        "regions": random.random((cells, photo_width), np.float32),
        "caption": np.array([START, *caption, END]),
        "matches": targets,
    }


def test_the_loss_follows_equations_2_to_11():
    sizes = {"width": 6, "encoder_width": 3, "attention_width": 4, "decoder_layers": 1}
    network = Network(IcecapSettings(**PAPER | sizes), lexicon_of(30, 5), 7).eval()
    caption = [PERSON, 25, PLACE, PERSON]
    arrays = example([24, PERSON, PERSON, PLACE], caption, [(0, 1), (0, 2), (2, 3)], 3, 7, 5)
    given = {name: torch.from_numpy(array) for name, array in arrays.items()}

    def scores(layer, hidden, sources, sign=1):
        return torch.stack(
            [
                layer.score.weight[0] @ (layer.query.weight @ hidden + sign * layer.key.weight @ x).tanh()
                for x in sources
            ]
        )

    words = network.embedding.weight[given["context"]] + network.serials.weight[given["serials"]]
    local, regions = network.encoder(words[None], torch.ones(1, 4, dtype=torch.bool))[0], given["regions"]
    hidden = cell = network.initial(torch.cat([regions.mean(dim=0), given["article"]]))
    template_loss = name_loss = 0
    for step, (last, wanted) in enumerate(zip([START, *caption], [*caption, END], strict=True)):
        text = scores(network.word_attention, hidden, local).softmax(0) @ local  # 2 to 4
        region = scores(network.region_attention, hidden, regions).softmax(0) @ regions
        hidden, cell = network.lstm.cells[0](torch.cat([network.embedding.weight[last], text, region]), (hidden, cell))
        template_loss -= network.logits(hidden).softmax(0)[wanted].log()  # 6 and 9
        if step < len(caption):
            name_loss -= given["matches"][step].float() @ scores(network.match, hidden, local, -1).softmax(0).log()

    # Five tokens; two of the three placeholders have a target.
    torch.testing.assert_close(
        network(with_listed_matches(training_batch([arrays]))) / 5, template_loss / 5 + 0.2 * name_loss / 2
    )


def test_the_encoder_equals_a_packed_bidirectional_lstm():
    ours, theirs = BiLstm(4, 3), nn.LSTM(4, 3, batch_first=True, bidirectional=True)
    backwards = {f"{name}_reverse": value for name, value in ours.backwards.state_dict().items()}
    theirs.load_state_dict(ours.forwards.state_dict() | backwards)
    words, lengths = torch.randn(3, 5, 4), torch.tensor([5, 3, 1])
    visible = torch.arange(5) < lengths[:, None]
    packed, _ = theirs(nn.utils.rnn.pack_padded_sequence(words, lengths, batch_first=True))
    torch.testing.assert_close(
        ours(words, visible)[visible], nn.utils.rnn.pad_packed_sequence(packed, True)[0][visible]
    )


def test_one_training_step_at_full_size():
    settings = IcecapSettings(**PAPER)
    stated = ("family", "context", "photos", "context_tokens", "state_per_layer")
    assert settings == IcecapSettings(**{key: PAPER[key] for key in stated}) and settings.context_limit == 200
    network = Network(settings, lexicon_of(32_768, 300), 2048).eval()
    batch = training_batch([example([PERSON, *range(100, 299)], [PERSON, *range(30, 60)], [(0, 0)], 49, 2048, 300)] * 4)
    batch = with_listed_matches(batch)
    optimiser = torch.optim.Adam(network.parameters(), settings.learning_rate)
    before = network(batch)
    before.backward()
    optimiser.step()
    assert before.item() / batch.targets == pytest.approx(math.log(32_768) + 0.2 * math.log(200), abs=0.3)
    assert network(batch) < before
    assert all(parameter.grad.abs().sum() > 0 for parameter in network.parameters())


@pytest.mark.parametrize(
    ("name", "ignored"),
    [("icecap", None), ("icecap_s", "serials"), ("icecap_g", "article"), ("icecap_m", "right_names")],
)
def test_each_ablation_drops_one_input(icecap, name, ignored):
    fresh = Fresh(icecap, name)
    batch = fresh.model.collate([fresh.corpus[item] for item in fresh.items[:4]])
    for key in ("serials", "article", "right_names"):
        blanked = batch._replace(tensors={**batch.tensors, key: torch.zeros_like(batch.tensors[key])})
        assert (fresh.model.network(blanked) == fresh.model.network(batch)) == (key == ignored)


def test_match_targets_are_names_of_the_same_type_that_contain_each_other():
    names = [(PERSON, "Ann Lee"), (PERSON, "LEE"), (PLACE, "Lee"), (PERSON, "Leeds"), (PERSON, "Dr Ann Lee")]
    candidates = [Candidate(kind, text, place) for place, (kind, text) in enumerate(names)]
    targets = match_targets([30, PERSON, PLACE], ["Ann Lee", "Rome"], candidates, 5)
    assert targets.nonzero()[0].tolist() == [1, 1, 1] and targets.nonzero()[1].tolist() == [0, 1, 4]


def test_the_context_is_the_top_sentences_in_article_order_and_cut(icecap):
    fresh = Fresh(icecap, "icecap", top_sentences=2, context_tokens=4)
    article = {
        "tokens": [[PERSON, 30], [31], [32, PLACE, PERSON]],
        "words": [[]] * 3,
        "names": ["Ann", "Rome", "Bo"],
        "serials": [1, 500, 2],
        "first_sentence": 1,
    }
    caption = {"tokens": [PERSON], "names": ["Bo"], "template": ""}
    built = fresh.model.example_from(article, [2, 0, 1], np.zeros((4, 512)), caption)
    assert built.arrays["context"].tolist() == [PERSON, 30, 32, PLACE]
    assert built.arrays["serials"].tolist() == [1, 0, 0, 139]
    assert built.candidates == [(PERSON, "Ann", 0), (PLACE, "Rome", 3)]
    assert not built.arrays["matches"].any() and built.retrieved == [3, 1]


def test_biten_gives_sentences_after_the_54th_one_slot(icecap):
    sentences = [Sentence([PERSON], [], [Mention(PERSON, f"n{index}", 1, 0)]) for index in range(60)]
    reading = Fresh(icecap, "biten_avg_attins").model.read(sentences, sentences, {})
    assert len(reading.arrays["sentences"]) == 55
    assert [candidate.place for candidate in reading.candidates[52:]] == [52, 53] + [54] * 6


def test_random_sentences_and_another_photo_change_what_is_read(icecap):
    fresh = Fresh(icecap, "icecap")
    (item,) = [item for item in split_items(icecap.data / "split", "test") if "20000" in item.article_id]

    def read(item=item, seed=0, sentences="retrieved"):
        model = fresh.model
        cases = StoredCases(model.settings.inputs, icecap.data, model.folder, 64, False, sentences, seed)
        return [mention.text for sentence in model.example(cases[item]).sentences for mention in sentence.mentions]

    assert read(sentences="random") == read(sentences="random") != read(sentences="random", seed=1)
    assert read(sentences="random") != read() == read(seed=1)
    others = [Item(item.photo_id, item.article_id, other.photo_id) for other in fresh.items[:4]]
    assert any(read(other) != read() for other in others)


def test_inserting_names():
    candidates = [Candidate(PERSON, "Ann", 0), Candidate(PERSON, "Bo", 1), Candidate(PERSON, "Cy", 1)]
    template, scores = [PERSON, 30, PLACE, PERSON, PERSON, PERSON], np.array([[0.1, 0.9]] * 6)
    assert choose_names(template, candidates, scores, repeat=True) == ["Bo", None, None, "Bo", "Bo", "Bo"]
    assert choose_names(template, candidates, scores, repeat=False) == ["Bo", None, None, "Cy", "Ann", "Bo"]
    assert cosines(np.array([[3.0, 4], [0, 0]]), np.array([2.0, 0])).tolist() == [0.6, 0]


def test_ctxins_takes_names_from_the_sentence_most_like_the_template(icecap):
    fresh = Fresh(icecap, "sat_ctxins")
    chosen = next(each for each in map(fresh.corpus.__getitem__, fresh.items) if each.template.count("<PERSON>") == 1)
    fresh.learn([chosen], steps=40)
    lexicon = fresh.model.lexicon
    alike = lexicon.with_vectors(chosen.arrays["caption"].tolist())
    sentences = [
        Sentence([PERSON], [lexicon.words.index("weather")], [Mention(PERSON, "Wrong", 1, 0)]),
        Sentence([PERSON], alike, [Mention(PERSON, "Right", 2, 0)]),
    ]
    assert fresh.caption([chosen._replace(sentences=sentences)])[0].startswith("Right ")
