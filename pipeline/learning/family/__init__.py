"""What a model family implements, and what its folder holds. It needs no torch, as a family may have no weights."""
