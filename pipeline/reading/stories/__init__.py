"""A story from its text or its file."""
