"""Putting a caption into a photo's file, and taking it out again."""
