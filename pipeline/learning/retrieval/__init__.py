"""Ranking an article's sentences for a photo, with VSE++ or with a pretrained image-text model."""
