"""The trainer, and what a model family implements."""
