"""Finding near texts in a collection: search and de-duplication."""
