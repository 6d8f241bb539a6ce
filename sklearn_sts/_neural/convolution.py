"""Convolutions over a sequence of vectors."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn


class MaxConvolution(nn.Module):
    """Filters of several widths, ReLU, and the maximum over the positions inside each text.

    All widths share one matrix product, which is much faster on a CPU than one Conv1d each.
    """

    def __init__(self, n_inputs: int, widths: Sequence[int], n_channels: int) -> None:
        super().__init__()
        self.widths, self.n_channels = list(widths), n_channels
        self.taps = nn.Linear(n_inputs, sum(widths) * n_channels, bias=False)
        self.bias = nn.Parameter(torch.zeros(len(widths), n_channels))
        bound = 1 / math.sqrt(n_inputs * max(widths))
        nn.init.uniform_(self.taps.weight, -bound, bound)

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        """Map (n, length, d), zero-padded to at least the widest filter, to (n, channels)."""
        taps = iter(self.taps(words).split(self.n_channels, dim=2))
        pooled = []
        for width, bias in zip(self.widths, self.bias, strict=True):
            n_windows = words.shape[1] - width + 1
            windows: Tensor = sum(
                next(taps)[:, shift : shift + n_windows] for shift in range(width)
            )
            # A text shorter than the filter still has its first window.
            last_window = (lengths[:, None] - width).clamp(min=0)
            is_outside = torch.arange(n_windows, device=words.device) > last_window
            inside = windows.masked_fill(is_outside[..., None], -math.inf)
            pooled.append(inside.max(dim=1).values + bias)
        return torch.cat(pooled, dim=1).relu()
