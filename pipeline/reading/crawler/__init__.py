"""Collecting articles and their photos from news sites."""
