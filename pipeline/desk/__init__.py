"""Captioning new photos with a trained model's folder."""
