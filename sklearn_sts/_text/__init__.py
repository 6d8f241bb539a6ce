"""From raw strings to words: Unicode folding, splitting and hashing."""
