"""Yang and Okazaki's Multimodal Transformer, and its text-only and image-only variants."""

from .model import Transformer

FAMILY = Transformer
