"""Transformer models from the Hugging Face Hub or a folder."""
