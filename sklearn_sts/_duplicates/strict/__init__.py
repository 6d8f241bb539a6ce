"""The strict rule: texts are duplicates only if every difference between them is harmless."""
