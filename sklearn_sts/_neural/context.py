"""The contextual network for training; `_context/network.py` explains it, and runs it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from sklearn_sts._neural.training import Net

# Cosines that differ by this much make a right answer e times as likely as a wrong one.
_TEMPERATURE = 0.06
_CONTRAST_WEIGHT = 0.1
# A row is seldom in a batch, so it takes larger steps than the layers.
_NARROW_RATE_RATIO, _WIDE_RATE_RATIO = 100, 20
# Adagrad's starting sums. They hold a rare piece near its first value until several texts agree.
_NARROW_INERTIA, _WIDE_INERTIA = 3e-9, 3e-7
WARM_UP_SHARE = 0.02


def _convolved(states: Tensor, taps: Tensor) -> Tensor:
    filters = taps.T[:, None, None, :].contiguous()
    image = states[None, None].permute(0, 3, 1, 2)
    out = functional.conv2d(image, filters, padding=(0, len(taps) // 2), groups=len(filters))
    return out.permute(0, 2, 3, 1)[0, 0]


class _Convolution(torch.autograd.Function):
    """PyTorch's own gradient of this convolution takes a third of the time of training."""

    @staticmethod
    def forward(context: Any, states: Tensor, taps: Tensor) -> Tensor:
        context.save_for_backward(states, taps)
        return _convolved(states, taps)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        states, taps = context.saved_tensors
        padded = functional.pad(states, (0, 0, len(taps) // 2, len(taps) // 2))
        by_tap = [(padded[at : at + len(states)] * gradient).sum(dim=0) for at in range(len(taps))]
        return _convolved(gradient, taps.flip(0)), torch.stack(by_tap)


def convolve(states: Tensor, taps: Tensor, owners: Tensor) -> Tensor:
    """Convolve each channel with its column of `taps`, never across the end of a text."""
    # Gaps of zeros between the texts let one convolution serve them all.
    places = torch.arange(len(states), device=states.device) + len(taps) // 2 * owners
    spaced = states.new_zeros(int(places[-1]) + 1, states.shape[1]).index_copy(0, places, states)
    return _Convolution.apply(spaced, taps.to(states.dtype)).index_select(0, places)


def sum_by_text(values: Tensor, owners: Tensor, n_texts: int) -> Tensor:
    """Add up the rows that each text owns."""
    return values.new_zeros(n_texts, values.shape[1]).index_add(0, owners, values)


def run_blocks(states: Tensor, lengths: Tensor, layers: Any, prefix: str = "") -> Tensor:
    """Do what `_context.network.run_blocks` does."""
    owners = torch.repeat_interleave(lengths)
    if torch.is_autocast_enabled("cpu"):
        states = states.bfloat16()
    stacks = (layers[prefix + name] for name in ("taps", "from_mean", "expand", "contract"))
    for taps, from_mean, expand, contract in zip(*stacks, strict=True):
        means = sum_by_text(states, owners, len(lengths)) / lengths.clamp(min=1)[:, None]
        states = (
            states + convolve(states, taps, owners) + (means @ from_mean).index_select(0, owners)
        )
        states = torch.addmm(states, torch.relu_(states @ expand), contract)
    return states


class ContextModule(nn.Module):
    """Maps packed pieces to unit vectors, starting from the given weights."""

    def __init__(self, weights: dict[str, NDArray[np.float32]]) -> None:
        super().__init__()
        tensors = {name: torch.tensor(value) for name, value in weights.items()}
        self.narrow = nn.Embedding.from_pretrained(tensors.pop("narrow"), freeze=False, sparse=True)
        self.wide = nn.Embedding.from_pretrained(tensors.pop("wide"), freeze=False, sparse=True)
        self.layers = nn.ParameterDict(tensors)

    def forward(
        self, pieces: Tensor, lengths: Tensor, rows: Tensor, own_places: Tensor, table_rows: Tensor
    ) -> Tensor:
        """`pieces` point into the last three, which describe each distinct piece once."""
        layers, n_texts = self.layers, len(lengths)
        owners = torch.repeat_interleave(lengths)
        states = run_blocks(self.narrow(rows).index_select(0, pieces), lengths, layers)
        states = states * (rows[pieces] < self.narrow.num_embeddings - 1)[:, None]  # If known.
        gates = torch.relu(states @ layers["gate"] + 1).float()
        own = self.wide(own_places.clamp(min=0))
        wide_rows = torch.where((own_places >= 0)[:, None], own, table_rows)
        sums = functional.embedding_bag(
            pieces, wide_rows, lengths.cumsum(0) - lengths, mode="sum", per_sample_weights=gates
        )
        corrections = sum_by_text(torch.relu_(states @ layers["correct"]), owners, n_texts)
        sums = sums @ layers["from_wide"] + corrections @ layers["from_corrections"]
        return functional.normalize(sums.float())

    def weights(self) -> dict[str, NDArray[np.float32]]:
        """Return the weights by the names that `__init__` takes."""
        tensors = {"narrow": self.narrow.weight, "wide": self.wide.weight, **self.layers}
        return {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}


class FollowOrContrast(nn.Module):
    """Pulls texts towards a teacher's vectors or, given row numbers, towards each other."""

    def forward(self, vectors: Tensor, targets: Tensor) -> Tensor:
        if targets.is_floating_point():
            return 1 - (vectors[: len(targets)] * targets).sum(dim=1).mean()
        anchors, candidates = vectors[: len(targets)], vectors[len(targets) :]
        scores = anchors @ candidates.T / _TEMPERATURE
        return _CONTRAST_WEIGHT * functional.cross_entropy(scores, targets)


@dataclass
class Packed:
    """A batch's inputs. Most have a row for each piece, so skorch cannot tell the batch's size."""

    inputs: dict[str, NDArray[Any]]
    size: int

    def __len__(self) -> int:
        return self.size


class PackedNet(Net):
    """Trains on `Packed` batches."""

    def infer(self, x: Any, **fit_params: Any) -> Any:
        return super().infer(x.inputs, **fit_params)


class ContextNet(PackedNet):
    """Trains the layers with Adam, and only the rows of each batch with Adagrad."""

    def initialize_optimizer(self, triggered_directly: bool | None = None) -> Any:
        self.optimizer_ = torch.optim.AdamW(self.module_.layers.parameters(), self.lr, fused=True)
        self.narrow_optimizer_ = torch.optim.Adagrad(
            self.module_.narrow.parameters(),
            self.lr * _NARROW_RATE_RATIO,
            initial_accumulator_value=_NARROW_INERTIA,
        )
        self.wide_optimizer_ = torch.optim.Adagrad(
            self.module_.wide.parameters(),
            self.lr * _WIDE_RATE_RATIO,
            initial_accumulator_value=_WIDE_INERTIA,
        )
        return self

    def train_to_end(self, batches: Any) -> None:
        # The gradients come from PyTorch itself, which warns unless told whether to check them.
        with torch.sparse.check_sparse_tensor_invariants(False):
            super().train_to_end(batches)
