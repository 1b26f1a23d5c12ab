"""The training baselines, from torch's own layers."""

import math

import torch
from torch import Tensor, nn

from pipeline.language.text.tokens import PAD
from pipeline.models.transformer.attention import Attention
from pipeline.models.transformer.network import Batch, Network
from pipeline.models.transformer.settings import TransformerSettings


def waves(length: int, width: int) -> Tensor:
    angles = torch.arange(length)[:, None] * 10_000 ** (-torch.arange(0, width, 2) / width)
    return torch.stack([angles.sin(), angles.cos()], dim=2).flatten(1)


class PlainTransformer(nn.Module):
    """`torch.nn.Transformer` with as many layers and weights as the Multimodal Transformer. It sees no photo."""

    positions: Tensor

    def __init__(self, settings: TransformerSettings, vocabulary: int) -> None:
        super().__init__()
        self.settings, width = settings, settings.width
        self.article, self.caption = nn.Embedding(vocabulary, width), nn.Embedding(vocabulary, width)
        for embedding in (self.article, self.caption):
            nn.init.normal_(embedding.weight, std=width**-0.5)
        self.register_buffer("positions", waves(1024, width))
        self.dropout = nn.Dropout(settings.dropout)
        layers = (2 * settings.encoder_layers, settings.decoder_layers)
        self.transformer = nn.Transformer(
            width, settings.heads, *layers, settings.feed_forward, settings.dropout, batch_first=True
        )
        self.logits = nn.Linear(width, vocabulary, bias=False)
        # The paper's dropout: less in attention, and none inside the feed-forward layer.
        for layer in [*self.transformer.encoder.layers, *self.transformer.decoder.layers]:
            layer.dropout = nn.Identity()
            for attention in (module for module in layer.children() if isinstance(module, nn.MultiheadAttention)):
                attention.dropout = settings.attention_dropout

    def embed(self, embedding: nn.Embedding, tokens: Tensor) -> Tensor:
        return self.dropout(embedding(tokens) * math.sqrt(self.settings.width) + self.positions[: tokens.shape[1]])

    def encode(self, batch: Batch) -> Tensor:
        return self.transformer.encoder(
            self.embed(self.article, batch.article), src_key_padding_mask=batch.article == PAD
        )

    def forward(self, batch: Batch) -> Tensor:
        written = batch.caption[:, :-1]
        states = self.transformer.decoder(
            self.embed(self.caption, written),
            self.encode(batch),
            tgt_mask=nn.Transformer.generate_square_subsequent_mask(written.shape[1], written.device),
            tgt_is_causal=True,
            memory_key_padding_mask=batch.article == PAD,
        )
        return nn.functional.cross_entropy(
            self.logits(states).flatten(0, 1).float(),
            batch.caption[:, 1:].flatten(),
            ignore_index=PAD,
            reduction="sum",
            label_smoothing=self.settings.label_smoothing,
        )


def _copy_attention(ours: Attention, theirs: nn.MultiheadAttention) -> None:
    projections = (ours.query, ours.key, ours.value)
    theirs.in_proj_weight.data = torch.cat([layer.weight.data for layer in projections])
    theirs.in_proj_bias.data = torch.cat([layer.bias.data for layer in projections])
    theirs.out_proj.load_state_dict(ours.output.state_dict())


class TwinTransformer(PlainTransformer):
    """The same layers made into our very network: with its image attention and its fresh weights."""

    def __init__(self, network: Network) -> None:
        super().__init__(network.settings, network.decoder.logits.out_features)
        self.article.load_state_dict(network.embedding.tokens.state_dict())
        self.caption.load_state_dict(network.decoder.embedding.tokens.state_dict())
        self.logits.load_state_dict(network.decoder.logits.state_dict())
        self.transformer.encoder.norm = self.transformer.decoder.norm = None
        ours = [layer for pair in zip(network.text_layers, network.photo_layers, strict=True) for layer in pair]
        theirs = [*self.transformer.encoder.layers, *self.transformer.decoder.layers]
        for our_layer, layer in zip([*ours, *network.decoder.layers], theirs, strict=True):
            attentions = [module for module in our_layer.children() if isinstance(module, Attention)]
            twins = [module for module in layer.children() if isinstance(module, nn.MultiheadAttention)]
            for attention, twin in zip(attentions, twins, strict=True):
                _copy_attention(attention, twin)
            layer.linear1.load_state_dict(our_layer.get_submodule("feed_forward.0").state_dict())
            layer.linear2.load_state_dict(our_layer.get_submodule("feed_forward.2").state_dict())

    def encode(self, batch: Batch) -> Tensor:
        states, layers = self.embed(self.article, batch.article), self.transformer.encoder.layers
        for text, image in zip(layers[0::2], layers[1::2], strict=True):
            states = text(states, src_key_padding_mask=batch.article == PAD)
            attended = image.self_attn(states, batch.photo, batch.photo, need_weights=False)[0]
            states = image.norm1(states + image.dropout1(attended))
            states = image.norm2(states + image.dropout2(image.linear2(image.linear1(states).relu())))
        return states
