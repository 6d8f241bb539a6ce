"""The sklearn-sts command."""
