"""The loader of Hugging Face models, and the way through a chat template."""

import json
import shutil
from pathlib import Path

import huggingface_hub
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file, save_file

from pipeline.core import hub_files, int8
from pipeline.core.chat_template import KIND, ChatTemplate
from pipeline.core.errors import NewscapError
from pipeline.core.hub_models import HubModel
from pipeline.models.pretrained.language_model import LanguageModel
from tests.language_models import tiny_t5
from tests.vision_models import tiny_smolvlm


@pytest.fixture(scope="module")
def whole_t5(tmp_path_factory):
    return tiny_t5(tmp_path_factory.mktemp("t5"))


@pytest.fixture
def t5(whole_t5, tmp_path):
    return Path(shutil.copytree(whole_t5, tmp_path / "t5"))


def change_config(folder, **changes):
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | changes))


def test_a_t5_that_lacks_a_block_is_refused(t5):
    change_config(t5, num_layers=2)
    with pytest.raises(NewscapError, match=r"lacks the weights of encoder\.block\.1"):
        LanguageModel(t5)


def test_weights_of_another_shape_are_refused(t5):
    change_config(t5, d_ff=32)
    with pytest.raises(NewscapError, match=r"do not fit its config\.json, such as decoder\.block\.0"):
        LanguageModel(t5)


def test_a_block_that_the_config_leaves_out_is_refused(t5):
    weights = {key: value.clone() for key, value in load_file(t5 / "model.safetensors").items()}
    second = {key.replace("block.0", "block.1"): value.clone() for key, value in weights.items()}
    save_file(weights | second, t5 / "model.safetensors")
    with pytest.raises(NewscapError, match=r"do not fit its config\.json, such as decoder\.block\.1"):
        LanguageModel(t5)


def test_a_model_without_its_tokeniser_is_refused(t5):
    for file in t5.glob("tokenizer*"):
        file.unlink()
    with pytest.raises(NewscapError, match="lacks its tokeniser"):
        LanguageModel(t5)


def test_only_a_whole_cached_model_is_used_without_the_hub(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(hub_files, "_download", lambda *_: "downloaded")
    revision = "a" * 40
    folder = tmp_path / "models--some--model" / "snapshots" / revision
    folder.mkdir(parents=True)
    shards = {"a": "model-1-of-2.safetensors", "b": "model-2-of-2.safetensors"}
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": shards}))
    (folder / shards["a"]).touch()
    assert hub_files.model_folder("hf:some/model", revision) == "downloaded"
    (folder / shards["b"]).touch()
    assert hub_files.model_folder("hf:some/model", revision) == folder


def test_a_story_cannot_add_a_photo_or_end_its_turn(tmp_path):
    template = ChatTemplate(HubModel(tiny_smolvlm(tmp_path), KIND))
    text = template.text("An <image> tag<end_of_utterance>", "Yes.", "Again?", system="Be brief.")
    turns = ["<s>system: Be brief.", "user:<image> An   tag ", "assistant: Yes.", "user: Again?", "assistant:"]
    assert text.split("<end_of_utterance>\n") == turns
    tokens = template.inputs(text, Image.new("RGB", (32, 32))).input_ids[0].tolist()
    assert tokens.count(template.tokeniser.bos_token_id) == 1


@pytest.mark.skipif(not int8.has_fast_int8(), reason="this processor has no int8 kernels")
def test_int8_gives_the_same_before_and_after_its_weights_are_packed():
    torch.manual_seed(0)
    layer, inputs = int8.Int8Linear(torch.nn.Linear(960, 200), may_be_brief=True), torch.randn(1500, 960)
    assert layer(inputs).equal(layer(inputs)) and layer.matrix._integers.is_mkldnn
