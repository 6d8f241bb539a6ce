"""Encoders: from texts to sentence vectors."""
