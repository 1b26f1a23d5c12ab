"""Finding names in a caption, and checking them against its article."""
