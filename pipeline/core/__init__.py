"""Records, tables, files, errors and settings."""
