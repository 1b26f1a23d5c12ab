"""Captions for news photos, from the photo and its article."""

__version__ = "0.1.0"
