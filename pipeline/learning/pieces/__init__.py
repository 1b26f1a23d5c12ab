"""Text as BPE pieces, for the models that spell names themselves."""
