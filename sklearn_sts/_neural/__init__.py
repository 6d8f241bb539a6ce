"""Networks and their training. Only `base` and `sequences` import without PyTorch."""
