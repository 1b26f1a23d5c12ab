"""What must hold for every family that has weights."""

import pytest
import torch

from pipeline.core.records import PHOTOS, split_items
from pipeline.core.tables import Table
from pipeline.language.text.normalise import uncased
from pipeline.language.text.templates import PLACEHOLDER
from pipeline.learning.family.examples import TrainingExamples
from pipeline.models import parse_model

SYSTEMS = [
    *(("yang", name) for name in ("multimodal", "transformer_text", "biten_tbb_attins")),
    *(("icecap", f"{name}_ctxins") for name in ("sat", "att2in2", "topdown", "ramisa")),
    *(("icecap", name) for name in ("biten_retrieved_attins", "lstm_bpe", "icecap", "icecap_m")),
]


class Fresh:
    """An untrained model of one system, without dropout."""

    def __init__(self, workspace, name, **changes):
        system = workspace.params["systems"][name]
        entry = {**workspace.params["models"][system["model"]], "width": 32, "dropout": 0.0, **changes}
        entry.update({key: 0.0 for key in entry if "dropout" in key})
        entry.update({key: 32 for key in entry if key == "embedding"})
        if name == "lstm_bpe":  # it spells its captions out, in three times as many steps
            entry["width"] = 128
        family, settings = parse_model(entry, name)
        self.model = family.untrained(settings, workspace.folder / "models" / system["model"], seed=0)
        self.model.network.eval()
        self.system = family.System(**{key: value for key, value in system.items() if key != "max_pieces"})
        self.corpus = TrainingExamples(self.model, workspace.data, 64)
        self.items = split_items(workspace.data / "split", "train")

    def learn(self, examples, steps=150):
        optimiser, batch = self.model.optimiser(), self.model.collate(examples)
        optimiser.param_groups[0]["lr"] = 0.01
        for _ in range(steps):
            optimiser.zero_grad()
            self.model.network(batch).backward()
            optimiser.step()

    def caption(self, examples, **changes):
        return self.model.caption(examples, self.system.model_copy(update=changes))


@pytest.fixture(params=SYSTEMS, ids=lambda pair: pair[1])
def fresh(request):
    return Fresh(request.getfixturevalue(request.param[0]), request.param[1])


def different_scenes(fresh, count=3):
    """Demo captions are "First Last VERB ...", and each scene has its own verb."""
    references = Table(fresh.model.folder.parents[1] / "data" / "corpus" / "photos", PHOTOS)
    by_verb, articles = {}, set()
    for item in fresh.items:
        caption = references[item.photo_id]["caption"]
        if not item.article_id.startswith("a-") and item.article_id not in articles:
            articles.add(item.article_id)
            by_verb.setdefault(caption.split()[2], (fresh.corpus[item], caption))
    return zip(*list(by_verb.values())[:count], strict=True)


def test_auto_decodes_in_bfloat16_where_the_device_has_it(fresh, monkeypatch):
    examples, types = [fresh.corpus[item] for item in fresh.items[:2]], set()
    for module in fresh.model.network.modules():
        if isinstance(module, torch.nn.Linear):
            module.register_forward_hook(lambda _, inputs, output: types.add(output.dtype))
    monkeypatch.setattr("pipeline.learning.training.learner.resolved_precision", lambda *_: "bf16-mixed")
    # A model that was stored with another precision goes on writing what it did.
    for precision, wanted in (("auto", torch.bfloat16), ("bf16-mixed", torch.float32)):
        types.clear()
        fresh.model.settings = fresh.model.settings.model_copy(update={"precision": precision})
        assert all(fresh.caption(examples, beam=2, max_pieces=4)) and types == {wanted}


def test_a_tiny_batch_is_learnt_by_heart(fresh):
    examples, references = different_scenes(fresh)
    fresh.learn(list(examples))
    for beam in (1, 3):
        captions = fresh.caption(list(examples), beam=beam)
        if getattr(fresh.system, "insertion", "match") == "match":
            assert list(map(uncased, captions)) == list(map(uncased, references))
        else:  # their choice of names is not learnt
            for caption, reference in zip(captions, references, strict=True):
                assert " ".join(reference.split()[2:-1]) in caption


def test_padding_and_company_change_nothing(fresh):
    examples = [fresh.corpus[item] for item in fresh.items[-8:]]
    with torch.no_grad():
        if getattr(fresh.model.settings, "gamma", 0):  # its match loss is a mean over the batch
            fresh.model.network.settings = fresh.model.settings.model_copy(update={"gamma": 1e-30})
        alone = sum(fresh.model.network(fresh.model.collate([example])) for example in examples)
        torch.testing.assert_close(fresh.model.network(fresh.model.collate(examples)), alone, rtol=1e-4, atol=0)
    fresh.learn(examples, steps=15)
    assert fresh.caption(examples, beam=2) == [fresh.caption([example], beam=2)[0] for example in examples]


@pytest.mark.parametrize("name", ["icecap", "icecap_m", "biten_avg_attins", "sat_ctxins"])
def test_a_placeholder_is_shown_only_if_the_papers_behaviour_is_asked_for(icecap, name):
    fresh = Fresh(icecap, name)
    nameless = [fresh.corpus[item] for item in fresh.items if "no-entity" in item.article_id]
    fresh.learn(nameless, steps=80)
    assert fresh.caption(nameless, placeholders="keep") == ["<PERSON> visits <GPE> in <DATE>."]
    (caption,) = fresh.caption(nameless, placeholders="avoid")
    assert caption and not PLACEHOLDER.search(caption)
