"""Each architecture, from pixels and from stored features, against plain transformers and peft."""

import io

import numpy as np
import pytest
import torch
import transformers
from peft import PeftModel
from PIL import Image

from pipeline.core.files import write_json
from pipeline.learning.family.folder import WEIGHTS_FILE
from pipeline.learning.training.weights import TrainedWeights
from pipeline.models.vlm.model import Example, Vlm
from pipeline.models.vlm.peft_format import save_for_peft
from pipeline.models.vlm.settings import VlmSettings
from pipeline.models.vlm.stepper import VlmStepper
from pipeline.reading.backbones.tower import Tower
from tests.corpora import jpeg
from tests.vision_models import SIDE, tiny_gemma, tiny_internvl, tiny_llava, tiny_qwen, tiny_smolvlm

PHOTOS = [Image.open(io.BytesIO(jpeg(number))).resize((SIDE, SIDE)) for number in range(2)]
QUESTIONS = [" Title: A fair in the old town of Rome, by the river\nShown: Bo Li", " Hi"]
CAPTIONS = ["Rome", "Bo Li, at a fair."]


@pytest.fixture(
    scope="module", params=[tiny_smolvlm, tiny_llava, tiny_qwen, tiny_gemma, tiny_internvl], ids=lambda f: f.__name__
)
def base(request, tmp_path_factory):
    return request.param(tmp_path_factory.mktemp("base"))


def build(base, folder, reads, **settings):
    """A new model, and an example for each photo."""
    from_pixels = VlmSettings(family="vlm", base=base, crop=SIDE, **settings)
    Vlm.gather(from_pixels, None, folder)
    if reads == "pixels":
        model, photos = Vlm.untrained(from_pixels, folder, seed=0), PHOTOS
    else:
        write_json(folder / "features/tower/backbone.json", from_pixels.tower.model_dump())
        model = Vlm.untrained(VlmSettings(family="vlm", photos=["features/tower"], **settings), folder, seed=0)
        photos = Tower(from_pixels.tower, base, torch.device("cpu"))(PHOTOS).numpy()
    chat = model.chat
    prompts = [[*chat.opening[:-1], *chat.encode(question), *chat.closing] for question in QUESTIONS]  # less a space
    answers = [[*chat.encode_answer(caption), chat.end] for caption in CAPTIONS]
    return model, [Example(*each, None, []) for each in zip(prompts, photos, answers, strict=True)]


def plain_losses(network, base):
    """Summed over each caption and its end, as the library's own examples would get them."""
    processor = transformers.AutoProcessor.from_pretrained(base)
    one_tile = {"do_image_splitting": False} if network.config.model_type == "idefics3" else {}
    losses = []
    for photo, question, caption in zip(PHOTOS, QUESTIONS, CAPTIONS, strict=True):
        asked = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": question.strip()}]}
        answer = f" {caption}<end_of_utterance>"
        text = processor.apply_chat_template([asked], add_generation_prompt=True) + answer
        size = {"size": {"longest_edge": SIDE}} if one_tile else {}
        inputs = processor(text=[text], images=[[photo]], return_tensors="pt", **one_tile, **size)
        labels, targets = inputs["input_ids"].clone(), len(processor.tokenizer.encode(answer))
        labels[:, :-targets] = -100
        losses.append(network(**inputs, labels=labels).loss.item() * targets)
    return losses


def plain_network(base):
    return transformers.AutoModelForImageTextToText.from_pretrained(base).eval()


@pytest.mark.parametrize("reads", ["pixels", "features"])
def test_training_and_decoding_have_the_loss_of_plain_transformers(base, reads, tmp_path):
    model, examples = build(base, tmp_path, reads, gradient_checkpointing=True)
    expected = plain_losses(plain_network(base), base)
    loss = model.network.train()(model.collate(examples))
    assert loss.item() == pytest.approx(sum(expected), rel=1e-5)
    loss.backward()
    assert all(each.grad.any() for name, each in model.network.named_parameters() if "lora_B" in name)

    with torch.no_grad():
        stepper = VlmStepper(model.network.eval(), model.tensors([each.prompt for each in examples], examples))
        written = examples[1].caption  # of the padded row
        steps = zip([0, *written], written, strict=False)
        total = -sum(stepper.step(torch.tensor([last, last]))[1, token] for last, token in steps)
        other_photo = model.network(model.collate([examples[1]._replace(photo=examples[0].photo)]))
    assert total.item() == pytest.approx(expected[1], rel=1e-5)
    assert other_photo.item() != pytest.approx(expected[1], rel=1e-5)


@torch.no_grad()
def test_peft_reads_the_adapter_and_gets_the_same_loss(base, tmp_path):
    model, examples = build(base, tmp_path, "pixels", lora_rank=4)
    for parameter in model.trained_parameters:
        torch.nn.init.normal_(parameter, std=0.2)
    TrainedWeights(model.network).save(tmp_path / WEIGHTS_FILE)
    save_for_peft(tmp_path, model.settings, model._base)
    ours = [model.network(model.collate([example])).item() for example in examples]
    assert plain_losses(PeftModel.from_pretrained(plain_network(base), tmp_path), base) == pytest.approx(ours, rel=1e-5)
    assert not np.allclose(plain_losses(plain_network(base), base), ours, rtol=1e-3)


def test_internvl_sees_a_large_square_as_one_tile(tmp_path):
    settings = VlmSettings(family="vlm", base=tiny_internvl(tmp_path), crop=3 * SIDE, tuned=False)
    chat = Vlm(settings).chat
    assert len(chat.pixels([Image.new("RGB", (3 * SIDE, 3 * SIDE))])["pixel_values"]) == 1
    assert chat.opening.count(chat._tokeniser.context_image_token_id) == 4
