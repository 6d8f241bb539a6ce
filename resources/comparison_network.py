"""The network of `sklearn_sts/_context/comparison.py`, for training."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from sklearn_sts._neural.context import run_blocks, sum_by_text


class ComparisonModule(nn.Module):
    """Maps matched pairs to verdicts of shape (pairs, 2, verdicts)."""

    def __init__(self, weights: dict) -> None:
        super().__init__()
        self.layers = nn.ParameterDict({key: torch.tensor(value) for key, value in weights.items()})

    def forward(self, lengths, states, kinds, partners, facts, cosines) -> Tensor:
        layers, owners = self.layers, torch.repeat_interleave(lengths)
        # Without whole pieces dropped, the network learns its training sentences by heart.
        kept = functional.dropout(torch.ones(len(states), 1), 0.2, self.training)
        states = (kept * states.float()) @ layers["from_states"] + layers["kind_rows"].index_select(
            0, kinds
        )
        states = run_blocks(states, lengths, layers, "before_")
        others = states.index_select(0, partners)
        beside = torch.cat([states, others, (states - others).abs(), facts], dim=1)
        states = run_blocks(torch.relu(beside @ layers["compare"]), lengths, layers, "after_")
        evidence = torch.relu(states @ layers["evidence"])
        means = sum_by_text(evidence, owners, len(lengths)) / lengths[:, None]
        pooled = torch.cat([means, torch.segment_reduce(evidence, "max", lengths=lengths)], dim=1)
        opposite = pooled[torch.arange(len(pooled)) ^ 1]
        inputs = torch.cat([pooled, opposite, cosines.repeat_interleave(2)[:, None]], dim=1)
        hidden = torch.relu(inputs @ layers["hidden"] + layers["hidden_bias"])
        return (hidden @ layers["verdicts"]).unflatten(0, (-1, 2))


class KnownVerdicts(nn.Module):
    """Cross-entropy on the targets that are not NaN. Only entailment has a direction."""

    def forward(self, verdicts: Tensor, targets: Tensor) -> Tensor:
        logits = torch.cat([verdicts[:, :, 0], verdicts[:, :, 1:].mean(dim=1)], dim=1)
        losses = functional.binary_cross_entropy_with_logits(
            logits, targets.nan_to_num(), reduction="none"
        )
        return (losses * targets.isfinite()).sum(dim=1).mean()
