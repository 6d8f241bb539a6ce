"""Choosing the ending of a story."""
