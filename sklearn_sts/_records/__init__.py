"""Telling which records are the same thing, for joins and for grouping."""
