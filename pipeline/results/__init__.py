"""The results, as files and as a table."""
