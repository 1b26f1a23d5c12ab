"""Text as words with a placeholder for each name, for the template models."""
