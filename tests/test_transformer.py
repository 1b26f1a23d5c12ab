import math

import numpy as np
import pytest
import torch
from torch import nn

from pipeline.core.records import split_items
from pipeline.core.settings import Runtime
from pipeline.language.text.tokens import END, PAD, START
from pipeline.learning.family.examples import TrainingExamples
from pipeline.learning.features.store import FeatureStore
from pipeline.models import load_model
from pipeline.models.transformer.attention import (
    DecoderCache,
    DecoderLayer,
    DecoderStepper,
    Embedding,
    EncoderLayer,
    Shape,
)
from pipeline.models.transformer.model import Transformer
from pipeline.models.transformer.network import Batch, Network
from pipeline.models.transformer.settings import TransformerSettings
from tests.projects import ROOT, read_yaml

PAPER = read_yaml(ROOT / "presets" / "yang2020.yaml")["models"]
TINY = {"width": 16, "heads": 2, "feed_forward": 24, "encoder_layers": 2, "decoder_layers": 2}
VARIANTS = ["multimodal", "transformer_text", "transformer_image"]


def paper(name, **changes):
    return TransformerSettings(**{**PAPER[name], **changes})


def tiny(name, **changes):
    torch.manual_seed(0)
    return Network(paper(name, **TINY, **changes), 30, None if "text" in name else 12).eval()


def batch(articles, captions, photo):
    def pad(rows):
        return nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], batch_first=True)

    targets = sum(len(caption) + 1 for caption in captions)
    return Batch(pad(articles), photo, pad([[START, *caption, END] for caption in captions]), targets)


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("multimodal", 93_290_496),
        ("multimodal_both", 93_290_496),
        ("transformer_text", 93_290_496),
        ("transformer_image", 57_992_192),
    ],
)
def test_table_1(name, count):
    with torch.device("meta"):
        network = Network(paper(name), 32_000, 512)
    assert sum(parameter.numel() for parameter in network.parameters()) == count


def test_the_defaults_are_the_papers():
    slots = {key: PAPER["multimodal"][key] for key in ("family", "photos")}
    assert TransformerSettings(**slots) == paper("multimodal", batch_tokens=4096)


def test_one_training_step_at_the_papers_full_size(yang):
    model = Transformer(paper("multimodal"), yang.folder / "models" / "multimodal")
    model.network = Network(model.settings, 32_000, 512)
    example = batch(torch.randint(4, 32_000, (2, 500)).tolist(), [list(range(4, 28))] * 2, torch.rand(2, 1, 512))
    optimiser = model.optimiser()
    optimiser.param_groups[0]["lr"] = model.learning_rate(100)
    with torch.no_grad():
        before = model.network.eval()(example).item()
    model.network.train()(example).backward()
    optimiser.step()
    with torch.no_grad():
        assert model.network.eval()(example).item() < before
    assert before / 50 == pytest.approx(math.log(32_000), abs=1.5)
    assert (optimiser.defaults["betas"], optimiser.defaults["eps"]) == ((0.9, 0.98), 1e-8)
    rates = [model.learning_rate(step) for step in (0, 2000, 4000, 16_000, 10**18)]
    assert rates == pytest.approx([1e-7, 2.5005e-4, 5e-4, 2.5e-4, 1e-9], rel=1e-6)


def copy_attention(ours, theirs):
    parts = (ours.query, ours.key, ours.value)
    theirs.in_proj_weight.data = torch.cat([part.weight for part in parts])
    theirs.in_proj_bias.data = torch.cat([part.bias for part in parts])
    theirs.out_proj.load_state_dict(ours.output.state_dict())


@pytest.mark.parametrize("norm_first", [False, True])
def test_layers_equal_torchs_own(norm_first):
    shape, options = Shape(16, 2, 24, 0.0, 0.0, norm_first), {"batch_first": True, "norm_first": norm_first}
    encoder, decoder = EncoderLayer(shape), DecoderLayer(shape)
    their_encoder = nn.TransformerEncoderLayer(16, 2, 24, 0.0, **options)
    their_decoder = nn.TransformerDecoderLayer(16, 2, 24, 0.0, **options)
    copy_attention(encoder.attention, their_encoder.self_attn)
    copy_attention(decoder.self_attention, their_decoder.self_attn)
    copy_attention(decoder.source_attention, their_decoder.multihead_attn)
    for ours, theirs in ((encoder, their_encoder), (decoder, their_decoder)):
        theirs.linear1, theirs.linear2 = ours.feed_forward[0], ours.feed_forward[2]

    source, target = torch.randn(2, 5, 16), torch.randn(2, 3, 16)
    padding = torch.tensor([[False] * 5, [False] * 3 + [True] * 2])
    visible = ~padding[:, None, None]
    torch.testing.assert_close(encoder(source, visible), their_encoder(source, src_key_padding_mask=padding))
    torch.testing.assert_close(
        decoder(target, DecoderCache(decoder.source_attention.remember(source, visible))),
        their_decoder(
            target, source, nn.Transformer.generate_square_subsequent_mask(3), memory_key_padding_mask=padding
        ),
    )


def test_positions_are_vaswanis():
    embedding = Embedding(5, Shape(4, 1, 1, 0.0, 0.0, False))
    waves = embedding(torch.tensor([[2]]), first_position=3)[0, 0] - 2 * embedding.tokens.weight[2]
    assert waves.tolist() == pytest.approx([math.sin(3), math.cos(3), math.sin(0.03), math.cos(0.03)], abs=1e-5)


def test_the_loss_is_smoothed_cross_entropy():
    network, example = tiny("transformer_text"), batch([[5, 6]], [[7]], None)
    stepper = DecoderStepper(network.decoder, *network.encode(example.article, None))
    expected = 0
    for token, wanted in ((START, 7), (7, END)):
        log_probs = stepper.step(torch.tensor([token]))[0]
        expected -= 0.9 * log_probs[wanted] + 0.1 * log_probs.mean()
    torch.testing.assert_close(network(example), expected)


@pytest.mark.parametrize("name", VARIANTS)
def test_padding_changes_nothing(name):
    network, photos = tiny(name), torch.rand(2, 4, 12)
    articles, captions = [[5, 6, 7, 8, 9], [10, 11]], [[12], [13, 14, 15]]
    alone = sum(network(batch([articles[row]], [captions[row]], photos[row : row + 1])) for row in (0, 1))
    torch.testing.assert_close(network(batch(articles, captions, photos)), alone)


@pytest.mark.parametrize(
    ("name", "reads", "looks"),
    [("multimodal", True, True), ("transformer_text", True, False), ("transformer_image", False, True)],
)
def test_each_variant_uses_its_own_inputs(name, reads, looks):
    network, photos = tiny(name), torch.rand(2, 1, 1, 12)
    base, other_text, other_photo = (
        network(batch([text], [[9]], photo)).item()
        for text, photo in [([5], photos[0]), ([6], photos[0]), ([5], photos[1])]
    )
    assert (other_text != base, other_photo != base) == (reads, looks)


@pytest.mark.parametrize(("cells", "attends"), [(1, False), (4, True)])
def test_only_a_grid_gives_real_attention(cells, attends):
    network = tiny("multimodal")
    network(batch([[5, 6]], [[7]], torch.rand(1, cells, 12))).backward()
    gradient = network.photo_layers[0].attention.query.weight.grad  # one key needs no query, which then has none
    assert (gradient is not None and gradient.abs().max().item() > 1e-5) == attends


@pytest.mark.parametrize("norm", ["post", "pre"])
@pytest.mark.parametrize("name", VARIANTS)
def test_cached_beams_equal_uncached_decoding(name, norm):
    network = tiny(name, norm=norm)
    source, visible = network.encode(torch.tensor([[5, 6, 7], [8, PAD, PAD], [9, 4, PAD]]), torch.rand(3, 4, 12))
    stepper, owners, prefixes = (
        DecoderStepper(network.decoder, source, visible),
        torch.arange(3),
        torch.full((3, 1), START),
    )
    for examples, rows in [([0, 1, 2], [0, 0, 1, 1, 2, 2]), ([1, 2], [3, 2, 5, 5]), ([1], [3, 2]), ([0], [0, 1])]:
        caches = network.decoder.start(source[owners], None if visible is None else visible[owners])
        uncached = network.decoder.logits(network.decoder(prefixes, caches)[:, -1]).log_softmax(dim=1)
        torch.testing.assert_close(stepper.step(prefixes[:, -1]), uncached)
        stepper.select(torch.tensor(examples), torch.tensor(rows))
        owners, prefixes = owners[rows], torch.cat([prefixes[rows], torch.randint(4, 30, (len(rows), 1))], dim=1)


def test_two_sets_of_features_are_averaged(yang, monkeypatch):
    values = iter([1.0, 3.0])
    monkeypatch.setattr(FeatureStore, "__getitem__", lambda *_: np.full((1, 512), next(values)))
    examples = TrainingExamples(load_model(yang.folder / "models" / "multimodal_both", Runtime()), yang.data, 64)
    assert (examples[split_items(yang.data / "split", "val")[0]].photo == 2).all()
