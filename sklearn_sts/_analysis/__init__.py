"""Words, lemmas and parts of speech, worked out once for all pair features."""
