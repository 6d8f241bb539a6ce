"""Muon (Jordan et al. 2024), with which these small networks learn much faster than with Adam."""

from typing import Any

import torch
from torch import Tensor, nn

MOMENTUM, WEIGHT_DECAY = 0.95, 0.05
# Narrower arrays, and rows that are looked up, are left to Adam.
NARROWEST, LOOKED_UP = 32, "kind_rows"


def orthogonalized(matrices: Tensor) -> Tensor:
    """Bring every singular value near 1, by five steps of the authors' polynomial."""
    if matrices.shape[-2] > matrices.shape[-1]:
        return orthogonalized(matrices.mT).mT
    result = matrices / (matrices.norm(dim=(-2, -1), keepdim=True) + 1e-7)
    for _ in range(5):
        square = result @ result.mT
        result = 3.4445 * result + (2.0315 * square @ square - 4.775 * square) @ result
    return result


class Muon(torch.optim.Optimizer):
    """Takes stacks of matrices too, which PyTorch's own refuses."""

    def __init__(self, parameters: list[nn.Parameter], rate: float) -> None:
        super().__init__(parameters, {"lr": rate})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:
        (group,) = self.param_groups
        for weights in group["params"]:
            mean = self.state[weights].setdefault("mean", torch.zeros_like(weights))
            mean.lerp_(weights.grad, 1 - MOMENTUM)
            direction = orthogonalized(weights.grad.lerp(mean, MOMENTUM).bfloat16())
            as_adam = 0.2 * max(weights.shape[-2:]) ** 0.5  # So that rates mean much the same.
            weights.mul_(1 - group["lr"] * WEIGHT_DECAY).sub_(
                direction, alpha=group["lr"] * as_adam
            )


def with_muon(net_class: type, rate_ratio: float) -> type:
    """Return a kind of skorch net whose matrices learn by Muon, at a multiple of its rate."""

    class MuonNet(net_class):
        def initialize_optimizer(self, triggered_directly: bool | None = None) -> Any:
            super().initialize_optimizer()
            matrices, others = [], []
            for name, layer in self.module_.layers.items():
                is_matrix = layer.ndim > 1 and min(layer.shape[-2:]) >= NARROWEST
                (matrices if is_matrix and name != LOOKED_UP else others).append(layer)
            self.optimizer_ = torch.optim.AdamW(others, self.lr, fused=True)
            self.muon_optimizer_ = Muon(matrices, self.lr * rate_ratio)
            return self

    return MuonNet
