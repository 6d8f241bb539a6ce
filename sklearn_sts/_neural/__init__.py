"""Networks and their training. Only `base`, `batches` and `sequences` import without PyTorch."""
