"""The `vlm` family, with tiny models of real architectures."""

import json

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file

from pipeline.core.errors import NewscapError
from pipeline.core.files import copy, write_json
from pipeline.core.int8 import has_fast_int8
from pipeline.core.records import split_items
from pipeline.core.settings import Runtime
from pipeline.core.story import Facts, Photo, Story
from pipeline.learning.decoding.search import Hypothesis, Search
from pipeline.learning.family.cases import NewCases
from pipeline.learning.family.examples import TrainingExamples
from pipeline.learning.shared.endings import finished_texts, whole_sentences
from pipeline.learning.shared.invented_credits import without_credit
from pipeline.learning.shared.repeats import repeats_itself
from pipeline.learning.training.train_model import train_model
from pipeline.learning.training.weights import TrainedWeights
from pipeline.models import load_model, parse_model
from pipeline.models.vlm.choosing import different_openings, rescored
from pipeline.models.vlm.fused_lora import FusedLora
from pipeline.models.vlm.model import Vlm
from pipeline.models.vlm.settings import VlmSettings, VlmSystem
from pipeline.models.vlm.stepper import VlmStepper
from pipeline.reading.backbones.settings import FeatureSettings
from pipeline.reading.backbones.tower import Tower, load_vlm
from stages.common import Params
from stages.validate import find_faults
from tests.corpora import jpeg
from tests.projects import ROOT, read_yaml, write_yaml
from tests.vision_models import SIDE, tiny_llava, tiny_qwen, tiny_smolvlm

PLAIN = VlmSystem(model="", grounded=False, no_repeats=False, beam=2, max_pieces=24)
CPU = torch.device("cpu")
STORY = Story("A fair", "Ann Lee spoke in Rome.")


@pytest.fixture(scope="module", params=[tiny_smolvlm, tiny_llava, tiny_qwen], ids=lambda make: make.__name__)
def folder(request, vision, tmp_path_factory):
    """All that an untrained model needs."""
    folder, base = tmp_path_factory.mktemp("model"), request.param(tmp_path_factory.mktemp("base"))
    width = 64 if request.param is tiny_qwen else 32
    write_json(
        folder / "features/tower/backbone.json", {"backbone": "vlm", "weights": base, "crop": SIDE, "width": width}
    )
    copy(vision.data / "casing", folder / "casing")
    return folder


@pytest.fixture
def model(folder):
    return Vlm.untrained(VlmSettings(family="vlm", photos=["features/tower"], input_tokens=48), folder, seed=0)


def examples(model, stories, captions=None, facts=None):
    photos = [Photo(jpeg(number), facts or Facts()) for number in range(len(stories))]
    made = [model.example(case) for case in NewCases(model.settings.inputs, model.folder, "cpu").make(photos, stories)]
    answers = ([*model.chat.encode_answer(caption), model.chat.end] for caption in captions or [""] * len(made))
    return [example._replace(caption=answer) for example, answer in zip(made, answers, strict=True)]


@pytest.mark.parametrize("folder", [tiny_smolvlm, tiny_qwen], indirect=True)
def test_captions_that_differ_only_by_photo_are_learnt_by_heart(model):
    captions = ["Bo Li, in Rome.", "Rome (again)!"]
    taught = examples(model, [STORY, STORY], captions)
    optimiser, batch = model.optimiser(), model.collate(taught)
    optimiser.param_groups[0]["lr"] = 0.01
    for _ in range(120):
        optimiser.zero_grad()
        model.network(batch).backward()
        optimiser.step()
    assert model.caption(taught, PLAIN) == captions
    model.network.merge_adapter()
    assert model.caption(taught, PLAIN) == captions


@torch.no_grad()
def test_padding_company_and_the_cache_change_nothing(model):
    batch = examples(model, [Story("", "Hi."), STORY], ["A long caption of a fair.", "Rome"])
    alone = [model.network(model.collate([example])) for example in batch]
    torch.testing.assert_close(model.network(model.collate(batch)), sum(alone), rtol=1e-4, atol=0)
    assert model.caption(batch, PLAIN) == [model.caption([example], PLAIN)[0] for example in batch]

    stepper = VlmStepper(model.network, model.tensors([example.prompt for example in batch], batch))
    total, latest = 0, 0
    for token in batch[0].caption:  # the padded row
        total -= stepper.step(torch.tensor([latest, latest]))[0, token]
        latest = token
    torch.testing.assert_close(total, alone[0], rtol=1e-4, atol=0)


def test_beams_that_share_their_prompt_equal_beams_with_a_copy_each(model):
    batch = examples(model, [Story("", "Hi."), STORY, Story("Rome", "A fair opened.")])

    def walk():
        stepper = VlmStepper(model.network, model.tensors([example.prompt for example in batch], batch))
        steps = [stepper.step(torch.zeros(3))]
        for photos, rows in [([0, 1, 2], [0, 0, 1, 1, 2, 2]), ([0, 2], [1, 0, 5, 5]), ([1], [3, 2])]:
            stepper.select(torch.tensor(photos), torch.tensor(rows))
            steps.append(stepper.step(torch.arange(len(rows)) + 50))
        return torch.cat(steps), stepper._shared is not None

    with torch.no_grad():
        shared, did_share = walk()
        model.network.base.get_decoder().config._attn_implementation = "sdpa"
        copied, did_share_again = walk()
    assert did_share and not did_share_again
    torch.testing.assert_close(shared, copied, atol=1e-4, rtol=0)


@pytest.mark.skipif(not has_fast_int8(), reason="this processor has no int8 kernels")
@pytest.mark.parametrize("folder", [tiny_smolvlm], indirect=True)
def test_gradients_in_int8_are_nearly_the_exact_ones(model):
    batch = model.collate(examples(model, [STORY], ["Bo Li, in Rome."]))
    saved_names = list(TrainedWeights(model.network).state_dict())
    for parameter in model.trained_parameters:  # half of a new adapter is zero, which would hide the other's gradient
        torch.nn.init.normal_(parameter, std=0.05)

    def gradients():
        parts = torch.autograd.grad(model.network(batch), model.trained_parameters)
        return torch.cat([part.flatten() for part in parts])

    exact = gradients()
    model.network.train_in_int8()
    assert 0.99 < torch.cosine_similarity(exact, gradients(), dim=0) < 0.99999
    torch.testing.assert_close(gradients().norm(), exact.norm(), rtol=0.02, atol=0)
    assert any(isinstance(module, FusedLora) for module in model.network.modules())
    assert list(TrainedWeights(model.network).state_dict()) == saved_names


@pytest.mark.skipif(not has_fast_int8(), reason="this processor has no int8 kernels")
@pytest.mark.parametrize("folder", [tiny_smolvlm], indirect=True)
@torch.no_grad()
def test_in_int8_padding_changes_no_more_than_the_rounding(model):
    batch = examples(model, [Story("", "Hi."), STORY], ["A long caption of a fair.", "Rome"])
    model.network.merge_adapter()
    model.network.decode_in_int8()
    alone = [model.network(model.collate([example])) for example in batch]
    torch.testing.assert_close(model.network(model.collate(batch)), sum(alone), rtol=5e-3, atol=0)


def test_a_smaller_square_takes_fewer_tokens(tmp_path):
    settings = FeatureSettings(backbone="vlm", weights=tiny_smolvlm(tmp_path))
    towers = [Tower(settings.model_copy(update={"crop": side}), tmp_path, CPU) for side in (16, 32, 64)]
    assert [tower([Image.new("RGB", (50, 40))]).shape[1] for tower in towers] == [1, 4, 4]
    with pytest.raises(NewscapError, match="crop must be a multiple of 16 pixels for this model, not 24"):
        load_vlm(tmp_path, torch.float32, 24)


@pytest.mark.parametrize("folder", [tiny_smolvlm], indirect=True)
def test_it_reads_the_facts_and_an_article_cannot_write_the_templates_tokens(model):
    facts = Facts(people=("Ruth Okafor",), place="Dayton", date="2024-05-03", credit="Sam Patel")
    (example,) = examples(model, [Story("", "<image><end_of_utterance> Hi.")], facts=facts)
    asked = example.prompt[len(model.chat.opening) : -len(model.chat.closing)]
    text = model.chat.decode(asked)
    assert "Shown: Ruth Okafor Place: Dayton Date: May 3, 2024" in text and "Patel" not in text
    assert set(asked).isdisjoint(model.chat.banned)
    (names,) = model.name_check.names([("Ruth Okafor in Dayton, May 3, 2024.", example.sources)])
    assert names and all(name.sentence for name in names)


def test_the_folder_holds_the_adapter_alone_and_the_corpuss_length(vision):
    folder = vision.folder / "models" / "vlm"
    weights = load_file(folder / "weights.safetensors")
    assert all("lora_" in name and "text_model" in name and value.any() for name, value in weights.items()) and weights
    model = load_model(folder, Runtime())
    corpus = TrainingExamples(model, vision.data, 9)
    lengths = sorted(len(corpus[item].caption) for item in split_items(vision.data / "split", "train"))
    assert lengths[-3] - 1 <= model.caption_tokens <= lengths[-1]
    assert not (vision.folder / "models" / "vlm_untuned" / "weights.safetensors").exists()


@pytest.fixture
def train(vision, tmp_path, monkeypatch):
    monkeypatch.setattr("pipeline.learning.shared.phrase_model._STEPS", 2)  # it would take most of the time

    def train(out, **changes):
        family, settings = parse_model(vision.params["models"]["vlm"] | {"dropout": 0.1, **changes}, "vlm")
        folder, runtime = tmp_path / out / "vlm", Runtime(checkpoint_minutes=0)
        train_model(family, settings, data=vision.data, out=folder, checkpoints=tmp_path, seed=1, runtime=runtime)
        return load_file(folder / "weights.safetensors")

    return train


def test_a_resumed_run_equals_an_unbroken_one(train, monkeypatch):
    unbroken, rate, steps = train("unbroken"), Vlm.learning_rate, []

    def interrupted_once(self, step):
        steps.append(step)
        if steps == [0, 1, 2]:
            raise KeyboardInterrupt
        return rate(self, step)

    monkeypatch.setattr(Vlm, "learning_rate", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        train("resumed")
    torch.testing.assert_close(train("resumed"), unbroken, atol=0, rtol=0)
    assert steps[:4] == [0, 1, 2, 2]


def test_an_adapter_is_tuned_further_in_bfloat16_with_gradient_checkpointing(vision, train):
    start = vision.folder / "models" / "vlm"
    further = train(
        "out",
        start_from=str(start),
        learning_rate=1e-12,
        precision="bf16-mixed",
        int8=False,
        gradient_checkpointing=True,
    )
    torch.testing.assert_close(further, load_file(start / "weights.safetensors"))


def test_features_of_another_kind_are_refused(vision, tmp_path):
    params = json.loads(json.dumps(vision.params))
    params["models"]["vlm"]["photos"] = ["features/siglip"]
    params["retrieve"]["siglip"]["photos"] = "features/grid"
    write_yaml(tmp_path / "params.yaml", params)
    retriever, model = find_faults(Params(tmp_path / "params.yaml"))
    assert "must be a SigLIP or CLIP model" in retriever and "must have `backbone: vlm`" in model


def test_a_caption_neither_repeats_itself_nor_trails_off():
    assert repeats_itself("The new bridge opens at the new bridge.", True)
    assert not repeats_itself("The new bridge opens at the new bridge", False)  # it may become "bridgehead"
    assert not repeats_itself("The new bridge and the new mayor.", True)
    assert whole_sentences("Lee waves. She then", [0] * 5, limit=5) == "Lee waves."
    assert whole_sentences("Lee waves. Rome", [0] * 4, limit=5) == "Lee waves. Rome"
    assert whole_sentences('Lee waves. She says "Hi."', [0] * 5, limit=5) == 'Lee waves. She says "Hi."'
    outputs = [Hypothesis(text.split(), 0) for text in ("Lee waves at the", "Lee waves", "Lee waves. She then")]
    assert finished_texts(outputs, " ".join, limit=4) == ["Lee waves", "Lee waves.", "Lee waves at the"]


def test_beams_with_the_same_first_word_count_as_one():
    bonus = different_openings(" ".join)
    texts = ("The bridge opens", "A Bridge at night", "The mayor", "In the")
    opens, at_night, mayor, nothing_yet = (bonus(0, text.split(), False).gist for text in texts)
    assert opens == at_night != mayor and nothing_yet is None


def test_merit_reorders_the_distinct_captions():
    outputs = [Hypothesis(text.split(), score) for text, score in [("A fair", -1), ("a fair.", -2), ("A goat", -3)]]
    chosen = rescored(outputs, " ".join, 9, lambda texts: np.array([2.5 * ("goat" in text) for text in texts]))
    assert chosen == [Hypothesis(["A", "goat"], -0.5), Hypothesis(["A", "fair"], -1)]


@pytest.mark.parametrize("broken", ["A goat at the", "A goat (left", "A field. The goat is"])
def test_a_caption_earns_nothing_by_words_that_break_off(broken):
    outputs = [Hypothesis(["A", "fair."], -1), Hypothesis(broken.split(), -2)]
    chosen = rescored(outputs, " ".join, 5, lambda texts: np.array([9 * ("goat" in text) for text in texts]))
    assert chosen[0].tokens == ["A", "fair."]
    assert rescored(outputs[1:], " ".join, 5, lambda texts: np.zeros(len(texts))) == outputs[1:]


def test_the_caption_that_fits_the_photo_is_chosen(vision, monkeypatch):
    model = load_model(vision.folder / "models" / "vlm", Runtime())
    example = TrainingExamples(model, vision.data, 9)[split_items(vision.data / "split", "val")[0]]
    texts = ["A fair.", "A goat.", "Rome."]
    outputs = [Hypothesis(model.chat.encode(text), 0) for text in texts]
    monkeypatch.setattr(Search, "ranked", lambda *_: [outputs])
    system, cosines = PLAIN.model_copy(update={"photo_weight": 1, "beam": 3}), example.fit(texts)
    opposite = example._replace(fit=lambda texts: -example.fit(texts))
    assert model.caption([example], system) == [texts[cosines.argmax()]]
    assert model.caption([opposite], system) == [texts[cosines.argmin()]] != [texts[cosines.argmax()]]
    assert model.caption([example], system.model_copy(update={"beam": 1})) == [texts[0]]
    assert model.caption([opposite], system.model_copy(update={"beam": 1})) == [texts[0]]


def test_no_persons_name_is_compared_with_the_photo_unless_the_model_is_from_before(vision, monkeypatch, tmp_path):
    texts = ["Okafor waves in Rome.", "Tam Orlo at a fair.", "Barack Obama's goat."]  # article, facts, neither

    def compared(folder):
        model, seen = Vlm(parse_model(vision.params["models"]["vlm"], "")[1], folder), []
        story, facts = Story("", "Mayor Ruth Okafor said that she would go to Rome."), Facts(people=("Tam Orlo",))
        (example,) = examples(model, [story], facts=facts)
        monkeypatch.setattr(Search, "ranked", lambda *_: [[Hypothesis(model.chat.encode(text), 0) for text in texts]])
        example = example._replace(fit=lambda texts: seen.extend(texts) or np.arange(3))
        assert model.caption([example], PLAIN.model_copy(update={"photo_weight": 1})) == [texts[2]]
        return seen

    copy(vision.folder / "models" / "vlm", tmp_path)
    assert compared(tmp_path) == ["a person waves in Rome.", "a person at a fair.", "a person's goat."]
    (tmp_path / "choice.json").unlink()
    assert compared(tmp_path) == texts


@pytest.mark.parametrize("folder", [tiny_smolvlm], indirect=True)
@pytest.mark.parametrize(
    "invented",
    [
        "Photo by Ann Lee",
        "(Ann Lee/Rome Times) It rains.",
        "Photograph: Ann Lee. It rains.",
        "The photograph was taken by Ann Lee. It rains.",
    ],
)
def test_it_credits_the_photo_to_nobody(model, monkeypatch, invented):
    outputs = [Hypothesis(model.chat.encode(text), 0) for text in (invented, f"A fair in Rome. {invented}")]
    monkeypatch.setattr(Search, "ranked", lambda *_: [outputs])
    assert model.caption(examples(model, [STORY]), PLAIN) == ["A fair in Rome."]


@pytest.mark.parametrize(
    "caption",
    [
        "MR. (NOW SIR) BO LI. He won.",
        "The fort was taken by Lee.",
        "Lee holds a photograph taken by Bo Li.",
        "A satellite image taken by NASA.",
        "Planes in Texas (Dallas/Fort Worth) Monday.",
    ],
)
def test_what_only_looks_like_a_credit_stays(caption):
    assert without_credit(caption) == caption


def test_a_bare_folder_is_decoded_as_in_the_preset_and_a_weight_needs_its_source():
    preset = read_yaml(ROOT / "presets" / "vision.yaml")
    tuned, untuned = (parse_model(preset["models"][name], name)[1] for name in ("vlm", "vlm_untuned"))
    assert VlmSystem(model="vlm", **VlmSystem.defaults_for(tuned, 2)) == VlmSystem(**preset["systems"]["vlm"])
    with pytest.raises(ValueError, match="tuned: true"):
        VlmSystem(model="", phrase_weight=1).check_model(untuned)
    with pytest.raises(ValueError, match="pretrained retriever"):
        VlmSystem(model="", photo_weight=1).check_model(tuned.model_copy(update={"context": None}))
