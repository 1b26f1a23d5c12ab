"""Cleaning, BPE, sentences and names."""
