"""Finding the texts of a collection that answer a query."""
