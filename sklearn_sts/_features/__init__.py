"""Pair features: from text pairs to named columns."""
