"""Turning any encoder and unlabelled text into static word vectors."""
