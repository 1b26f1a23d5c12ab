"""Sentences, names and credits; a story's brief, a caption's claims, and a desk's styles."""
