"""Each shortcut gives what the plain way gives."""

import io

import numpy as np
import pyarrow.parquet as pq
import pytest
import torch
from PIL import Image

from benchmarks.generated import photo
from benchmarks.plain_transformer import TwinTransformer
from pipeline.core.tables import write_table
from pipeline.learning.features.store import FeatureStore, feature_spec
from pipeline.learning.shared.dropout import dropout
from pipeline.models.transformer import attention
from pipeline.models.transformer.attention import Attention, Memory, Shape
from pipeline.models.transformer.network import Batch, Network
from pipeline.models.transformer.settings import TransformerSettings
from pipeline.reading.photos.scaling import store_photo


def test_dropout_drops_its_share_keeps_the_mean_and_follows_the_seed():
    values = torch.ones(999, 101, requires_grad=True)
    torch.manual_seed(0)
    first, second = dropout(values, 0.3), dropout(values, 0.3)
    torch.manual_seed(0)
    assert first.equal(dropout(values, 0.3))
    assert (first == 0).float().mean().item() == pytest.approx(0.3, abs=0.005)
    assert ((first == 0) & (second == 0)).float().mean().item() == pytest.approx(0.09, abs=0.005)
    assert first.mean().item() == pytest.approx(1, abs=0.01)
    assert torch.autograd.grad(first.sum(), values)[0].equal(first)


def test_training_gives_the_loss_and_gradients_of_torchs_own_layers():
    torch.manual_seed(0)
    # A share too small to drop anything, which still takes the paths that dropout takes.
    sizes = {"width": 16, "heads": 2, "feed_forward": 8, "dropout": 0.0, "attention_dropout": 1e-9}
    network = Network(TransformerSettings(family="transformer", photos=["features/a"], **sizes), 30, 16)
    article, caption = torch.randint(4, 30, (3, 9)), torch.randint(4, 30, (3, 6))
    article[0, 4:] = caption[1, 3:] = 0
    batch, twin = Batch(article, torch.randn(3, 1, 16), caption, targets=12), TwinTransformer(network)
    ours, theirs = network(batch), twin(batch)
    torch.testing.assert_close(ours, theirs)
    gradients = torch.autograd.grad(ours + theirs, [network.embedding.tokens.weight, twin.article.weight])
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-3)


def test_attention_to_one_key_drops_whole_heads(monkeypatch):
    layer, states, source = Attention(Shape(8, 2, 8, 0, 0.5, False)), torch.randn(3, 4, 8), torch.randn(3, 1, 8)
    mask = torch.randint(2, (3, 4, 2)) * 2.0  # [batch, positions, heads]
    memory = layer.remember(source)
    monkeypatch.setattr(
        attention, "dropout", lambda values, _: values * (mask if values.ndim == 3 else mask.mT[..., None])
    )
    twice = Memory(memory.keys.repeat(1, 1, 2, 1), memory.values.repeat(1, 1, 2, 1))
    torch.testing.assert_close(layer(states, memory), layer(states, twice))


@pytest.mark.parametrize(("cells", "width", "rows"), [(1, 8, 5000), (1, 512, 200), (49, 2048, 3), (400, 2048, 2)])
def test_features_read_by_offset_are_those_that_parquet_holds(tmp_path, cells, width, rows):
    grids = np.random.default_rng(0).random((rows, cells, width)).astype("<f2")
    table = [{"photo_id": "x" * (row % 7) + str(row), "features": grid.tobytes()} for row, grid in enumerate(grids)]
    write_table(tmp_path, feature_spec(cells, width), table, {"width": width})
    store = FeatureStore(tmp_path)
    assert np.array_equal([store[row["photo_id"]] for row in table], grids)

    pq.write_table(pq.read_table(shard := tmp_path / "part-00000.parquet"), shard)
    with pytest.raises(ValueError, match="rewritten by another program"):
        FeatureStore(tmp_path)["0"]


@pytest.mark.parametrize("orientation", [1, 6])
def test_a_jpeg_decoded_at_reduced_size_is_nearly_the_same(orientation):
    file, exif = io.BytesIO(), Image.Exif()
    exif[0x112] = orientation
    photo(0, (1200, 800)).save(file, "JPEG", exif=exif)
    exact, fast = (
        np.asarray(Image.open(io.BytesIO(store_photo(file, 128, fast).jpeg)), float) for fast in (False, True)
    )
    assert exact.shape == fast.shape and 0 < np.abs(exact - fast).mean() < 4
