"""The network of the paper's Figure 2."""

from typing import NamedTuple

from torch import Tensor, nn

from ...language.text.tokens import PAD
from ...learning.shared.gpu_steps import at_places, true_places
from .attention import Decoder, DecoderStepper, Embedding, EncoderLayer, Shape, final_norm
from .copying import CopyHead, CopyingStepper, runs_ending_at
from .settings import TransformerSettings


class Batch(NamedTuple):
    article: Tensor  # [batch, length]
    photo: Tensor | None  # [batch, cells, width]
    caption: Tensor  # [batch, length], from the start token to the end token
    targets: int


class Network(nn.Module):
    """Figure 2. No embeddings are tied: only so do Table 1's counts come out."""

    def __init__(self, settings: TransformerSettings, vocabulary: int, photo_width: int | None) -> None:
        super().__init__()
        self.settings = settings
        shape = Shape(
            settings.width,
            settings.heads,
            settings.feed_forward,
            settings.dropout,
            settings.attention_dropout,
            norm_first=settings.norm == "pre",
        )
        self.projection = nn.Identity() if photo_width in (None, shape.width) else nn.Linear(photo_width, shape.width)
        if settings.variant != "image":
            blocks = range(settings.encoder_layers)
            self.embedding = Embedding(vocabulary, shape)
            self.text_layers = nn.ModuleList(EncoderLayer(shape) for _ in blocks)
            self.photo_layers = nn.ModuleList(EncoderLayer(shape) for _ in blocks if settings.variant != "text")
            self.norm = final_norm(shape)
        self.decoder = Decoder(vocabulary, settings.decoder_layers, shape)
        self.copy_head = CopyHead(shape.width) if settings.copy_head else None

    def encode(self, article: Tensor, photo: Tensor | None) -> tuple[Tensor, Tensor | None]:
        """What the decoder attends to, and which of it is not padding."""
        photo_keys = self.projection(photo)  # equation 1
        if self.settings.variant == "image":
            return photo_keys, None
        visible = (article != PAD)[:, None, None, :]
        states = self.embedding(article)
        for block, text_layer in enumerate(self.text_layers):
            states = text_layer(states, visible)
            if self.photo_layers:  # section 2's image-attending module
                states = self.photo_layers[block](states, source=photo_keys)
        return self.norm(states), visible

    def stepper(self, article: Tensor, photo: Tensor | None) -> DecoderStepper:
        source, visible = self.encode(article, photo)
        if self.copy_head:
            return CopyingStepper(self.decoder, self.copy_head, article, source, visible)
        return DecoderStepper(self.decoder, source, visible)

    def forward(self, batch: Batch) -> Tensor:
        source, visible = self.encode(batch.article, batch.photo)
        written, wanted = batch.caption[:, :-1], batch.caption[:, 1:]
        states = self.decoder(written, self.decoder.start(source, visible))
        real = true_places(wanted != PAD, batch.targets)
        if self.copy_head:
            places = self.copy_head.places(batch.article, source)
            scores = self.copy_head(states, self.decoder.logits(states), runs_ending_at(written), places)
            scores = at_places(scores, real)
        else:
            scores = self.decoder.logits(at_places(states, real)).float()
        return nn.functional.cross_entropy(
            scores, at_places(wanted, real), reduction="sum", label_smoothing=self.settings.label_smoothing
        )
