"""A vision-language model that reads the photo and the article's gist, as it is or fine-tuned with LoRA."""

from .model import Vlm

FAMILY = Vlm
