"""Our text Transformer's weights, in transformers and in CTranslate2."""

from pathlib import Path
from typing import Any

import torch

from benchmarks.plain_transformer import waves
from pipeline.language.text.tokens import END, PAD, START
from pipeline.models.transformer.network import Network

_MARIAN_NAMES = {
    "text_layers": "model.encoder.layers",
    "decoder.layers": "model.decoder.layers",
    "decoder.embedding.tokens": "model.decoder.embed_tokens",
    "embedding.tokens": "model.encoder.embed_tokens",
    "decoder.logits": "lm_head",
    "around_attention.norm": "self_attn_layer_norm",
    "around_self.norm": "self_attn_layer_norm",
    "around_source.norm": "encoder_attn_layer_norm",
    "around_feed_forward.norm": "final_layer_norm",
    "feed_forward.0": "fc1",
    "feed_forward.2": "fc2",
    "source_attention": "encoder_attn",
    "self_attention": "self_attn",
    "attention": "self_attn",
    "query": "q_proj",
    "key": "k_proj",
    "value": "v_proj",
    "output": "out_proj",
}
_POSITIONS = 1024


def as_marian(network: Network) -> Any:
    from transformers import MarianConfig, MarianMTModel

    settings, vocabulary = network.settings, network.decoder.logits.out_features
    sides = {"layers": settings.decoder_layers, "attention_heads": settings.heads, "ffn_dim": settings.feed_forward}
    values: dict[str, Any] = {
        **{f"{side}_{key}": value for side in ("encoder", "decoder") for key, value in sides.items()},
        **{"pad_token_id": PAD, "eos_token_id": END, "decoder_start_token_id": START, "forced_eos_token_id": END},
        **{"vocab_size": vocabulary, "decoder_vocab_size": vocabulary, "max_position_embeddings": _POSITIONS},
        **{"d_model": settings.width, "activation_function": "relu", "scale_embedding": True},
        **{"share_encoder_decoder_embeddings": False, "tie_word_embeddings": False},
    }
    weights = {
        f"model.{side}.embed_positions.weight": waves(_POSITIONS, settings.width) for side in ("encoder", "decoder")
    }
    for name, tensor in network.state_dict().items():
        for ours, theirs in _MARIAN_NAMES.items():
            name = name.replace(ours, theirs)
        weights[name] = tensor
    model = MarianMTModel(MarianConfig(**values))
    model.load_state_dict({**weights, "final_logits_bias": torch.zeros(1, vocabulary)})
    return model.eval()


def as_ctranslate2(marian: Any, folder: Path, device: str) -> Any:
    """Its tokens are the ids, written out."""
    import ctranslate2
    from ctranslate2.converters.transformers import BartLoader

    config = marian.config
    config.normalize_before = config.normalize_embedding = False
    for side in (marian.model.encoder, marian.model.decoder):
        side.embed_positions.offset = 0
    spec = BartLoader().get_model_spec(marian)
    tokens = list(map(str, range(config.vocab_size)))
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.config.bos_token = spec.config.decoder_start_token = str(START)
    spec.config.eos_token, spec.config.unk_token = str(END), str(PAD)
    spec.validate()
    spec.optimize()
    spec.save(str(folder))
    return ctranslate2.Translator(str(folder), device, compute_type="float32", intra_threads=torch.get_num_threads())
