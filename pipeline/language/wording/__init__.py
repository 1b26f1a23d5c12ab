"""Building a caption's sentences from a description, a note and the brief, for a writer that cannot write them."""
