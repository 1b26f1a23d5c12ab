"""The captioner that needs no corpus: public models look at the photo, and rules decide what may be printed."""

from .model import Ready

FAMILY = Ready
