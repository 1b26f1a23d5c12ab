"""Yang and Okazaki's Multimodal Transformer, and its text-only and image-only variants."""

from pipeline.models.transformer.model import Transformer

FAMILY = Transformer
