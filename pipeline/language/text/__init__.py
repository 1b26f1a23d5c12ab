"""Words, sentences, names and capitals: what all later stages share."""
