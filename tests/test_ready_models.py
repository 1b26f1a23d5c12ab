"""The ready captioner's models, as tiny ones of the real architectures."""

import io

import pytest
import torch
from PIL import Image
from safetensors.torch import load_file, save_file

from pipeline import Captioner, NewscapError
from pipeline.core import int8
from pipeline.models.ready import describer, model
from pipeline.models.ready.describer import Describer, SharedPrefixDescriber, load_describer
from tests.corpora import jpeg
from tests.vision_models import tiny_llava, tiny_qwen, tiny_siglip, tiny_smolvlm

CPU = torch.device("cpu")
PHOTOS = [Image.open(io.BytesIO(jpeg(number))) for number in range(7)]
needs_int8 = pytest.mark.skipif(not int8.has_fast_int8(), reason="this processor has no int8 kernels")


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    makers = {"smolvlm": tiny_smolvlm, "llava": tiny_llava, "qwen": tiny_qwen, "siglip": tiny_siglip}
    return {name: make(tmp_path_factory.mktemp(name)) for name, make in makers.items()}


def test_shared_prefixes_and_batching_change_no_answer(folders):
    fast = load_describer(folders["smolvlm"], CPU, "32-true")
    plain = Describer(fast.network, fast.template, fast.parameters)
    fast._stops = plain._stops = list(range(1, 400, 12))  # so that rows end at different steps
    questions = ["What is this?", "Describe the photo in one short sentence."]
    quick, slow = ([each for answers in one.describe(PHOTOS, questions) for each in answers] for one in (fast, plain))
    assert isinstance(fast, SharedPrefixDescriber) and [each.text for each in quick] == [each.text for each in slow]
    assert all(one.sureness == pytest.approx(two.sureness, rel=0.01) for one, two in zip(quick, slow, strict=True))
    assert len({len(each.text) for each in quick}) > 2 and any(each.sureness for each in quick)


@needs_int8
@pytest.mark.parametrize("largest_weight", [63, int8._largest_weight()])
def test_int8_is_close_despite_a_huge_feature_and_ignores_its_batch(monkeypatch, largest_weight):
    monkeypatch.setattr(int8, "_largest_weight", lambda: largest_weight)
    torch.manual_seed(0)
    linear, inputs = torch.nn.Linear(128, 40), torch.randn(3, 5, 128)
    inputs[..., 7] = 30
    with torch.no_grad():
        layer, exact = int8.Int8Linear(linear), linear(inputs)
        assert (layer(inputs) - exact).std() < 0.02 * exact.std()
        assert torch.allclose(layer(inputs)[1, 2], layer(inputs[1, 2]), atol=1e-5)


@pytest.mark.parametrize("architecture", ["smolvlm", "llava", "qwen"])
def test_given_people_are_named_whatever_a_model_babbles(folders, architecture):
    captioner = Captioner.load(settings={"describer": folders[architecture]})
    story = "Bridge opens\n\nTom Brandt opened the new bridge."
    named = captioner.caption(jpeg(0), story, people=["Ann Lee"])
    assert named.caption == "Ann Lee is pictured."


def test_a_large_model_on_this_machine_gets_the_whole_request_and_a_reply_without_an_end_fails(folders, monkeypatch):
    monkeypatch.setattr(model, "LARGE", 1)
    monkeypatch.setattr(describer, "_MOST_TOKENS_OF_A_REPLY", 3)
    captioner = Captioner.load(settings={"describer": folders["llava"]})
    with pytest.raises(NewscapError, match="cut off"):
        captioner.caption(jpeg(0), "Bridge opens")
    reply = '{"caption": "Ann Lee waves.", "alt_text": "A woman waves."}'
    monkeypatch.setattr(Describer, "ask", lambda _, request, *__: reply if '"name": "Ann Lee"' in request else "")
    assert captioner.caption(jpeg(0), "Bridge opens", people=["Ann Lee"]).caption == "Ann Lee waves."


def test_a_model_of_the_wrong_kind_or_with_weights_missing_is_refused(folders, tmp_path):
    with pytest.raises(NewscapError, match="does not hold an image-text-to-text model"):
        load_describer(folders["siglip"], CPU, "auto")
    with pytest.raises(NewscapError, match="hf:OWNER/NAME"):
        load_describer("OWNER/NAME", CPU, "auto")
    weights = tiny_smolvlm(tmp_path) + "/model.safetensors"
    save_file({key: value.clone() for key, value in load_file(weights).items() if "connector" not in key}, weights)
    with pytest.raises(NewscapError, match="lacks the weights"):
        load_describer(str(tmp_path), CPU, "auto")


def test_a_mistyped_setting_is_refused_before_any_download():
    with pytest.raises(NewscapError, match="did you mean language"):
        Captioner.load("hf:nobody/nothing", settings={"langage": "fr"})
