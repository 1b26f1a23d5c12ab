"""A language model whose encoder reads a few vectors made from the photo, then the text."""

import torch
from torch import Tensor, nn

from ...learning.training.arrays import NamedBatch
from .language_model import LanguageModel

PHOTO_BOTTLENECK = 64  # a full projection would learn a few thousand photos by heart


class PhotoPrefix(nn.Module):
    """From a photo's features to a few vectors of the size that the encoder's own tokens have."""

    mean: Tensor
    scale: Tensor

    def __init__(self, photo_width: int, tokens: int, words: Tensor) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(photo_width))
        self.register_buffer("scale", words.std())
        self.narrow = nn.Linear(photo_width, PHOTO_BOTTLENECK)
        self.dropout = nn.Dropout(0.2)
        self.widen = nn.Linear(PHOTO_BOTTLENECK, tokens * words.shape[1])
        nn.init.normal_(self.widen.bias, std=0.5)  # so that each token is known for what it is from the start
        self.tokens = tokens

    def forward(self, photos: Tensor) -> Tensor:
        centred = nn.functional.normalize(photos - self.mean) * PHOTO_BOTTLENECK**0.5
        return self.scale * self.widen(self.narrow(self.dropout(centred))).unflatten(1, (self.tokens, -1))


class PrefixedNetwork(nn.Module):
    def __init__(
        self, language: LanguageModel, photo_width: int | None, photo_tokens: int, freeze_embeddings: bool
    ) -> None:
        super().__init__()
        self.language, self._opening = language.network, len(language.opening)
        self._embed = language.embed
        words = language.embed(torch.arange(min(1000, language.size))).detach()
        self.prefix = PhotoPrefix(photo_width, photo_tokens, words) if photo_width else nn.Identity()
        if freeze_embeddings:
            tables = (module for module in self.language.modules() if isinstance(module, nn.Embedding))
            for module in (*tables, self.language.get_output_embeddings()):
                module.requires_grad_(False)

    def encode(self, inputs: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        """What the decoder attends to, and which of it is not padding."""
        encoder = self.language.get_encoder()
        vectors, visible = self._embed(inputs["source"]), inputs["visible"]
        if "photo" in inputs:
            prefix = self.prefix(inputs["photo"]).to(vectors.dtype)
            vectors = torch.cat([prefix, vectors], dim=1)
            visible = torch.cat([visible.new_ones(prefix.shape[:2]), visible], dim=1)
        return encoder(inputs_embeds=vectors, attention_mask=visible)[0], visible

    def forward(self, batch: NamedBatch) -> Tensor:
        source, visible = self.encode(batch.tensors)
        caption, real = batch.tensors["caption"], batch.tensors["written"]
        logits = self.language(
            encoder_outputs=(source,), attention_mask=visible, decoder_input_ids=caption[:, :-1], use_cache=False
        ).logits[:, self._opening - 1 :]
        wanted = caption[:, self._opening :].masked_fill(~real, -100)
        return nn.functional.cross_entropy(logits.flatten(0, 1).float(), wanted.flatten(), reduction="sum")
