"""Supervised predictors on text pairs."""
