"""The ready captioner's models, as tiny ones of the real architectures."""

import io

import pytest
import torch
from PIL import Image
from safetensors.torch import load_file, save_file

from pipeline import Captioner, NewscapError
from pipeline.core import int8
from pipeline.models.ready.describer import Describer, SharedPrefixDescriber, load_describer
from pipeline.models.ready.matcher import load_matcher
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
    plain = Describer(fast.network, fast.template)
    fast._stops = plain._stops = list(range(1, 400, 12))  # so that rows end at different steps
    questions = [["What is this?", "Describe the photo in one short sentence."][: 1 + n % 2] for n in range(7)]
    answers = fast.answers(PHOTOS, questions)
    assert isinstance(fast, SharedPrefixDescriber) and answers == plain.answers(PHOTOS, questions)
    assert len({each[0] for each in answers}) > 1 and len({len(text) for each in answers for text in each}) > 2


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


@needs_int8
def test_the_matcher_gives_nearly_the_same_in_int8(folders):
    exact, fast = (load_matcher(folders["siglip"], CPU, precision) for precision in ("32-true", "auto"))
    assert any(isinstance(layer, int8.Int8Linear) for layer in fast._network.modules())
    texts = ["a dog", "A bridge in the snow"]
    fits = [each.fits(each.see(PHOTOS[0]), texts) for each in (exact, fast)]
    assert fits[1] == pytest.approx(fits[0], abs=0.02) and fits[0][texts[0]] != fits[0][texts[1]]


@pytest.mark.parametrize("architecture", ["smolvlm", "llava", "qwen"])
def test_given_people_are_named_whatever_a_model_babbles(folders, architecture):
    captioner = Captioner.load(settings={"describer": folders[architecture], "matcher": folders["siglip"]})
    story = "Bridge opens\n\nTom Brandt opened the new bridge."
    named, unnamed = captioner.caption_batch([(jpeg(0), story, {"people": ["Ann Lee"]}), (jpeg(1), story)])
    assert "Ann Lee" in named.caption and "Brandt" not in named.caption + unnamed.caption
    assert unnamed.caption.startswith("Bridge opens — ") and unnamed.alt_text


def test_a_model_of_the_wrong_kind_or_with_weights_missing_is_refused(folders, tmp_path):
    with pytest.raises(NewscapError, match="does not hold an image-text-to-text model"):
        load_describer(folders["siglip"], CPU, "auto")
    with pytest.raises(NewscapError, match="hf:OWNER/NAME"):
        load_describer("OWNER/NAME", CPU, "auto")
    weights = tiny_siglip(tmp_path) + "/model.safetensors"
    save_file({key: value.clone() for key, value in load_file(weights).items() if key != "logit_bias"}, weights)
    with pytest.raises(NewscapError, match="lacks the weights"):
        load_matcher(str(tmp_path), CPU, "auto")


def test_a_mistyped_setting_is_refused_before_any_download():
    with pytest.raises(NewscapError, match="did you mean lead_in"):
        Captioner.load("hf:nobody/nothing", settings={"leadin": False})
