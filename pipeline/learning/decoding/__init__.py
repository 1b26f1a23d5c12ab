"""Greedy and beam search, and putting names into templates."""
