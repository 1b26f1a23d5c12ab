"""Reading a corpus, splitting it, and the demo newsroom."""
