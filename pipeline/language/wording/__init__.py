"""Putting a description, a photo's facts and its story into sentences. It knows no model."""
