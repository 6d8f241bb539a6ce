"""The small contextual network, as it runs without PyTorch."""
