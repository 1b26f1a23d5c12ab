"""Ranking an article's sentences for a photo, with VSE++."""
