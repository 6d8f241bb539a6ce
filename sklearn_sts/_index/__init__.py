"""What search, joins and duplicates share: terms, vectors, and ranking by both."""
