"""WordNet as compact arrays."""
