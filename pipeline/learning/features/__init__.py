"""Photo features for a whole corpus: computing them, storing them, and a model's record of them."""
