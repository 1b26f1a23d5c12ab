"""A synthetic newsroom, for running the whole pipeline in minutes."""
