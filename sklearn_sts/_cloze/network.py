"""The network that scores endings against a story's context, and its losses."""

import math

import torch
from torch import Tensor, nn

from sklearn_sts._neural.convolution import MaxConvolution


def _dropped(values: Tensor, rate: float) -> Tensor:
    """Apply dropout with 16 random bits per value, four values to each random number.

    On a CPU this measures three times as fast as PyTorch's: 7 ms for 23 on a batch of
    4,800-wide stories.
    """
    if not rate:
        return values
    bits = torch.empty(values.numel() // 4 + 1, dtype=torch.int64, device=values.device)
    draws = bits.random_(-(2**63), None).view(torch.int16)[: values.numel()].view(values.shape)
    is_kept = draws >= int(rate * 2**16) - 2**15
    return is_kept.to(values.dtype).mul_(values).div_(1 - rate)


class _LastState(nn.Module):
    def __init__(self, cell: str, n_inputs: int, hidden_size: int) -> None:
        super().__init__()
        self.cell = {"lstm": nn.LSTM, "gru": nn.GRU}[cell](n_inputs, hidden_size, batch_first=True)
        # The published LSTM has one bias vector.
        self.cell.bias_hh_l0.requires_grad_(False)

    def forward(self, context: Tensor) -> Tensor:
        states, _ = self.cell(context)
        return states[:, -1]


class _Convolved(nn.Module):
    def __init__(self, widths: list[int], n_inputs: int, hidden_size: int) -> None:
        super().__init__()
        n_channels = math.ceil(hidden_size / len(widths))
        self.convolution = MaxConvolution(n_inputs, widths, n_channels)
        self.mix = nn.Linear(len(widths) * n_channels, hidden_size)

    def forward(self, context: Tensor) -> Tensor:
        lengths = torch.full((len(context),), context.shape[1], device=context.device)
        return self.mix(self.convolution(context, lengths))


class EndingRanker(nn.Module):
    """score = reader(context) . projection(ending)."""

    def __init__(
        self, reader: str | list[int], n_inputs: int, hidden_size: int, dropout: float
    ) -> None:
        super().__init__()
        self.reader = (
            _LastState(reader, n_inputs, hidden_size)
            if isinstance(reader, str)
            else _Convolved(reader, n_inputs, hidden_size)
        )
        # A bias would add the same to every ending's score.
        self.projection = nn.Linear(n_inputs, hidden_size, bias=False)
        # The published network drops context values twice; one mask at the joint rate is the same.
        self.context_dropout = 1 - (1 - dropout) ** 2
        self.ending_dropout = dropout
        for name, parameter in self.named_parameters():
            if "bias" in name:
                nn.init.zeros_(parameter)
            else:
                nn.init.xavier_normal_(parameter)

    def next_vector(self, context: Tensor) -> Tensor:
        """Return the vector whose dot product with an ending is that ending's score."""
        return self.reader(context) @ self.projection.weight

    def forward(
        self, context: Tensor, endings: Tensor, in_batch: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Score endings (n, m, d); with `in_batch`, every other row's first ending follows them.

        Also return the squared distance from each predicted vector to its first ending.
        """
        # Projecting the context back costs one product per story, however many endings there are.
        if self.training:
            context = _dropped(context, self.context_dropout)
        expected = self.next_vector(context).float()
        errors = (expected - endings[:, 0]).square().sum(dim=1)
        if self.training:
            endings = _dropped(endings, self.ending_dropout)
        scores = (endings * expected[:, None]).sum(dim=2)
        if in_batch is not None:
            others = (expected @ endings[:, 0].T).float().fill_diagonal_(-math.inf)
            scores = torch.cat([scores, others], dim=1)
        return scores, errors


class RankingLoss(nn.Module):
    """The batch's sum of hinges (or, with no margin, cross-entropies) and squared errors."""

    def __init__(self, margin: float | None, regression_weight: float) -> None:
        super().__init__()
        self.margin, self.regression_weight = margin, regression_weight

    def forward(self, output: tuple[Tensor, Tensor], answers: Tensor) -> Tensor:
        scores, errors = output
        if self.margin is None:
            ranking = nn.functional.cross_entropy(scores, answers, reduction="sum")
        else:
            # PyTorch averages the hinges over the endings.
            ranking = scores.shape[1] * nn.functional.multi_margin_loss(
                scores, answers, margin=self.margin, reduction="sum"
            )
        return ranking + self.regression_weight * errors.sum()
