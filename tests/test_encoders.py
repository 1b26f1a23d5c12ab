"""Hugging Face image encoders, and the retriever that needs no training."""

import json
import shutil
from pathlib import Path

import pytest
import torch
import transformers
from PIL import Image
from safetensors.torch import load_file, save_file

from pipeline.core.errors import NewscapError
from pipeline.core.int8 import has_fast_int8
from pipeline.core.records import shuffle_photos, split_items
from pipeline.learning.features.computing import load_backbone
from pipeline.learning.inputs.ranked_sentences import Ranking
from pipeline.learning.retrieval.masking import without_people
from pipeline.learning.retrieval.methods import load_retriever
from pipeline.learning.retrieval.ranking import Sentences
from pipeline.reading.backbones.encoder import Encoder
from pipeline.reading.backbones.settings import FeatureSettings
from tests.corpora import noise
from tests.resources import RESNET18
from tests.vision_models import tiny_clip, tiny_dinov2, tiny_siglip, tiny_vit


@pytest.fixture(scope="module", params=[tiny_siglip, tiny_clip, tiny_dinov2, tiny_vit], ids=lambda make: make.__name__)
def weights(request, tmp_path_factory):
    return request.param(tmp_path_factory.mktemp("encoder"))


def encoder(weights, **settings):
    return load_backbone(FeatureSettings(**{"backbone": "encoder", "weights": weights, **settings}), "cpu")


@torch.no_grad()
def test_features_are_the_librarys_own(weights):
    picture, network = noise(1, (90, 40)), transformers.AutoModel.from_pretrained(weights)
    pixels = transformers.AutoImageProcessor.from_pretrained(weights)(picture, return_tensors="pt")
    is_pair = hasattr(network, "get_image_features")
    output = network.get_image_features(**pixels) if is_pair else network(**pixels)
    pooled = output.pooler_output if is_pair else output.last_hidden_state[:, 0]
    torch.testing.assert_close(encoder(weights)([picture])[:, 0], pooled)
    torch.testing.assert_close(encoder(weights, grid=4)([picture]), output.last_hidden_state[:, -16:])
    with pytest.raises(NewscapError, match="a grid of 4 at most"):
        encoder(weights, grid=5)([picture])


def sees_the_edge(backbone):
    plain, marked = (Image.new("RGB", (200, 64), "white") for _ in range(2))
    marked.paste("red", (0, 0, 30, 64))
    return not backbone([plain]).equal(backbone([marked]))


@pytest.mark.parametrize("fit", ["centre", "whole"])
def test_only_the_whole_photo_shows_its_edge(weights, fit):
    assert sees_the_edge(encoder(weights, fit=fit)) == (fit == "whole")
    assert sees_the_edge(encoder(RESNET18, backbone="resnet18", crop=64, fit=fit)) == (fit == "whole")


def test_random_weights_never_stand_in_and_a_model_without_text_says_so(tmp_path):
    with pytest.raises(NewscapError, match="cannot read text"):
        encoder(tiny_vit(tmp_path / "whole")).embed_texts(["a"])
    file = Path(tiny_dinov2(tmp_path / "part"), "model.safetensors")
    kept = {name: value.clone() for name, value in load_file(file).items() if name != "layernorm.weight"}
    save_file(kept, file)
    with pytest.raises(NewscapError, match=r"lacks the weights of layernorm\.weight"):
        encoder(str(file.parent))


def test_the_pretrained_retriever_ranks_by_cosine_up_to_its_limit(vision):
    folder = vision.data / "retrieve" / "siglip"
    retriever = load_retriever(folder / "retriever", None, "cpu")
    texts = [f"Sentence number {number}." for number in range(19)]
    headline, *sentences = ({"text": text, "entities": []} for text in ["Left out", *texts])
    article = {"headline": headline, "sentences": sentences}
    photo = retriever.encoder.embed_texts([texts[7]])[0].numpy() * 5
    (order,) = retriever.order([photo], Sentences(article, {"first_sentence": 1}))
    assert order[0] == 7 and sorted(order[:16]) == list(range(16)) and order[16:] == [16, 17, 18]
    assert not list(folder.rglob("weights.safetensors"))


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Ann Lee, left, and Tom Brown with a brown dog.", "a person, left, and a person with a brown dog."),
        ("LEE'S HOUSE IN LEEDS", "a person'S HOUSE IN LEEDS"),
        ("Mr. J. van Núñez-Orlo waves.", "Mr. a person waves."),
        ("ann lee waves", "a person waves"),
    ],
)
def test_every_form_of_a_name_is_masked(text, masked):
    assert without_people([text], ["Ann Lee", "Tom Brown", "J. van Nunez-Orlo"]) == [masked]


def test_a_new_retriever_reads_no_persons_name_and_a_stored_one_reads_as_it_did(vision, tmp_path, monkeypatch):
    folder, read = shutil.copytree(vision.data / "retrieve/siglip/retriever", tmp_path / "retriever"), []
    headline = {"text": "Ann Lee wins", "entities": [{"start": 0, "end": 7, "label": "PERSON"}]}
    article = {"headline": headline, "sentences": [{"text": "Lee ran in Rome.", "entities": []}]}
    monkeypatch.setattr(Encoder, "embed_texts", lambda _, texts: read.extend(texts) or torch.ones(len(texts), 2))
    for version in (2, 1):
        saved = json.loads((folder / "retriever.json").read_text())
        (folder / "retriever.json").write_text(json.dumps(saved | {"version": version}))
        load_retriever(folder, None, "cpu").order([torch.ones(2).numpy()], Sentences(article, {"first_sentence": 1}))
    assert read == ["a person ran in Rome.", "Lee ran in Rome."]


def test_a_model_without_a_class_token_is_not_summed_up_by_its_first_patch(tmp_path):
    sizes = {"image_size": 32, "patch_size": 4, "embed_dim": 8, "depths": [1], "num_heads": [2], "window_size": 2}
    transformers.SwinModel(transformers.SwinConfig(**sizes)).save_pretrained(tmp_path)
    transformers.ViTImageProcessor(size={"height": 32, "width": 32}).save_pretrained(tmp_path)
    pooled, cells = (encoder(str(tmp_path), grid=grid)([noise(1, (32, 32))]) for grid in (1, 8))
    torch.testing.assert_close(pooled, cells.mean(dim=1, keepdim=True))


def test_shuffled_photos_are_ranked_from_the_kept_vectors_as_they_would_be_without(vision, tmp_path, monkeypatch):
    items, folder = shuffle_photos(split_items(vision.data / "split", "test"), 1), vision.folder / "models" / "vlm"
    shutil.copytree(vision.data, tmp_path / "data", ignore=shutil.ignore_patterns("sentences"))
    anew = list(map(Ranking("retrieve/siglip").reader(tmp_path / "data", folder, 9), items))
    monkeypatch.delattr(Encoder, "embed_texts")
    assert list(map(Ranking("retrieve/siglip").reader(vision.data, folder, 9), items)) == anew


@pytest.mark.skipif(not has_fast_int8(), reason="this processor has no int8 kernels")
def test_int8_changes_siglip_a_little_and_leaves_other_models_alone(weights):
    exact, rounded = (encoder(weights, int8=int8)([noise(1, (32, 32))]) for int8 in (False, True))
    assert torch.cosine_similarity(exact, rounded, dim=2) > 0.999
    assert exact.equal(rounded) == (transformers.AutoConfig.from_pretrained(weights).model_type != "siglip")
