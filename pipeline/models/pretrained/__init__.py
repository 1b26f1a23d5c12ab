"""A pretrained encoder-decoder, fine-tuned on the article's gist and a few tokens made from the photo."""

from .model import Pretrained

FAMILY = Pretrained
