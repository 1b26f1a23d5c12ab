"""Starting from a model that was trained on another corpus."""

import pytest
import torch

from pipeline.core.settings import Runtime
from pipeline.learning.pieces.bpe import BpeSettings, build_bpe
from pipeline.learning.pieces.preprocess import PreprocessSettings, preprocess
from pipeline.learning.training.train_model import train_model
from pipeline.models import load_model, parse_model


@pytest.fixture
def adapt(tmp_path):
    def adapt(source, name, target, **changes):
        start = source.folder / "models" / name
        entry = {**source.params["models"][name], "start_from": str(start), "learning_rate": 1e-12, **changes}
        family, settings = parse_model(entry, name)
        out = tmp_path / "adapted"
        train_model(family, settings, data=target.data, out=out, checkpoints=tmp_path, seed=2, runtime=Runtime())
        return load_model(start, Runtime()), load_model(out, Runtime())

    return adapt


@pytest.mark.parametrize(
    ("name", "layer"), [("biten_avg", "embedding.weight"), ("transformer_text", "decoder.logits.weight")]
)
def test_each_word_keeps_its_row_in_another_vocabulary(yang, icecap, adapt, name, layer):
    old, new = adapt(yang, name, icecap)
    before, after = old.network.state_dict(), new.network.state_dict()
    old_words, new_words = old.vocabulary[: len(before[layer])], new.vocabulary[: len(after[layer])]
    moved = [word for word in set(old_words) & set(new_words) if old_words.index(word) != new_words.index(word)]
    assert len(moved) > 10
    for word in moved:
        torch.testing.assert_close(after[layer][new_words.index(word)], before[layer][old_words.index(word)])
    others = [key for key in before if "embedding" not in key and "logits" not in key]
    torch.testing.assert_close({key: after[key] for key in others}, {key: before[key] for key in others})


def test_a_fine_tuned_model_is_tuned_further_without_its_original(finetune, adapt):
    old, new = adapt(finetune, "pretrained", finetune, language_model="gone")
    torch.testing.assert_close(new.network.state_dict(), old.network.state_dict())


@pytest.mark.parametrize(
    ("change", "message"), [({"width": 32}, "the layer .* differs; use the sizes in"), ({"heads": 4}, "`heads: 2`")]
)
def test_another_shape_is_refused(yang, adapt, change, message):
    with pytest.raises(ValueError, match=message):
        adapt(yang, "transformer_text", yang, **change)


def test_the_pieces_can_be_kept_too(yang, icecap, tmp_path):
    start = yang.folder / "models" / "multimodal"
    preprocess(icecap.data / "corpus", tmp_path / "uncased", PreprocessSettings(keep_case=False), 1)
    build_bpe(tmp_path / "uncased", icecap.data / "split", tmp_path, BpeSettings(start_from=str(start)))
    assert (tmp_path / "bpe.model").read_bytes() == (start / "bpe.model").read_bytes()


def test_pieces_without_capitals_are_refused_for_text_with_them(yang, icecap, tmp_path):
    settings = BpeSettings(start_from=str(yang.folder / "models" / "multimodal"))
    with pytest.raises(ValueError, match="has no capitals"):
        build_bpe(icecap.data / "preprocess", icecap.data / "split", tmp_path, settings)
