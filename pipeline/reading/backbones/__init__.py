"""Backbones and the feature store."""
