"""The captioner that needs no corpus. A large model writes the whole caption, and a small one says what is seen."""

from .model import Ready

FAMILY = Ready
