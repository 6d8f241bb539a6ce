"""The network of `sklearn_sts/_context/comparison.py`, for training."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from resources.initial_weights import blocks, random_matrix
from sklearn_sts._context.comparison import MARKED_COSINE, N_OUTPUTS, SCORE, Matched
from sklearn_sts._context.network import Weights
from sklearn_sts._neural.context import run_blocks, sum_by_text

# As large as forty times a six-layer transformer's speed allows, beside the built-in encoder.
WIDTH, HIDDEN, N_TAPS, N_EVIDENCE, N_TOP = 80, 96, 7, 96, 160
# Without these, the network learns its training sentences by heart.
PIECE_DROPOUT, VECTOR_DROPOUT = 0.1, 0.2
VERDICT_WEIGHT = 0.25


def starting_weights(example: Matched, n_kinds: int, rng: np.random.Generator) -> Weights:
    """Return layers that suit the sizes of an encoder's arrays."""

    def scaled_for(values: np.ndarray, size: float) -> np.ndarray:
        return random_matrix(rng, values.shape[1], WIDTH) * (size / values.std())

    n_text_facts = 2 * (example.text_facts.shape[1] - 1)
    weights = {
        "from_states": scaled_for(example.states, 0.5),
        "kind_rows": rng.normal(0, 0.2, (n_kinds, WIDTH)),
        **blocks(rng, 2, WIDTH, HIDDEN, N_TAPS, "before_"),
        # The few facts start with as much say as the many states.
        "compare": np.vstack(
            [random_matrix(rng, n, WIDTH) for n in (3 * WIDTH, example.facts.shape[1])]
        ),
        "query": np.eye(WIDTH) * 1.5 / WIDTH**0.5,
        "from_blends": 0.5 * random_matrix(rng, 2 * WIDTH, WIDTH),
        **blocks(rng, 1, WIDTH, HIDDEN, N_TAPS, "after_"),
        "evidence": 0.5 * random_matrix(rng, WIDTH, N_EVIDENCE),
        "hidden": 0.5 * random_matrix(rng, 4 * N_EVIDENCE, N_TOP),
        "hidden_bias": np.zeros(N_TOP),
        "from_vectors": random_matrix(rng, 2 * example.vectors.shape[1], N_TOP),
        "from_facts": 2 * random_matrix(rng, n_text_facts, N_TOP),
        "verdicts": 0.1 * random_matrix(rng, N_TOP, N_OUTPUTS),
        "straight": np.zeros((n_text_facts, N_OUTPUTS)),
    }
    if example.wide_rows.shape != example.states.shape:
        weights["from_wide"] = scaled_for(example.wide_rows, 0.5)
    return {name: value.astype(np.float32) for name, value in weights.items()}


def _blend_partners(queries: Tensor, states: Tensor, lengths: Tensor) -> Tensor:
    is_piece = torch.arange(int(lengths.max())) < lengths[:, None]
    places = is_piece.flatten().nonzero()[:, 0]

    def padded(values: Tensor) -> Tensor:
        room = values.new_zeros(is_piece.numel(), values.shape[1])
        return room.index_copy(0, places, values).unflatten(0, is_piece.shape)

    other_texts = torch.arange(len(lengths)) ^ 1
    others = padded(states).index_select(0, other_texts)
    scores = (padded(queries) @ others.mT).masked_fill(~is_piece[other_texts, None], -1e4)
    return (scores.softmax(dim=2) @ others).flatten(0, 1).index_select(0, places)


class ComparisonModule(nn.Module):
    """Maps the fields of `Matched` to outputs of shape (pairs, 2, outputs)."""

    def __init__(self, weights: dict) -> None:
        super().__init__()
        self.layers = nn.ParameterDict({key: torch.tensor(value) for key, value in weights.items()})

    def forward(
        self, lengths, vectors, text_facts, states, wide_rows, kinds, partners, facts
    ) -> Tensor:
        layers, owners = self.layers, torch.repeat_interleave(lengths)
        states = states @ layers["from_states"]
        if "from_wide" in layers:
            states = states + wide_rows @ layers["from_wide"]
        kept = functional.dropout(states.new_ones(len(states), 2), PIECE_DROPOUT, self.training)
        own_rows = layers["kind_rows"].index_select(0, kinds.int()).to(states.dtype)
        states = run_blocks(
            kept[:, :1] * states + kept[:, 1:] * own_rows, lengths, layers, "before_"
        )

        others = states.index_select(0, partners)
        beside = torch.cat([states, others, (states - others).abs(), facts.to(states.dtype)], dim=1)
        blends = _blend_partners(states @ layers["query"], states, lengths)
        blended = torch.cat([states * blends, (states - blends).abs()], dim=1)
        compared = beside @ layers["compare"] + blended @ layers["from_blends"]
        states = run_blocks(torch.relu(compared), lengths, layers, "after_")

        evidence, other_texts = (
            torch.relu(states @ layers["evidence"]),
            torch.arange(len(lengths)) ^ 1,
        )
        means = sum_by_text(evidence, owners, len(lengths)) / lengths.clamp(min=1)[:, None]
        pooled = torch.cat(
            [means, torch.segment_reduce(evidence, "max", lengths=lengths, initial=0)], dim=1
        )
        both = torch.cat(
            [vectors * vectors[other_texts], (vectors - vectors[other_texts]).abs()], dim=1
        )
        text_facts = text_facts[:, MARKED_COSINE + 1 :]
        text_facts = torch.cat([text_facts, text_facts[other_texts]], dim=1)
        hidden = (
            torch.cat([pooled, pooled[other_texts]], dim=1) @ layers["hidden"]
            + layers["hidden_bias"]
            + functional.dropout(both, VECTOR_DROPOUT, self.training) @ layers["from_vectors"]
        )
        with torch.autocast("cpu", enabled=False):  # Two digits are too few for the score.
            hidden = torch.relu(hidden + text_facts @ layers["from_facts"])
            outputs = hidden @ layers["verdicts"] + text_facts @ layers["straight"]
        return outputs.unflatten(0, (-1, 2))


class ScoreAndVerdicts(nn.Module):
    """The score's squared error, and cross-entropy on the verdicts that are not NaN.

    A row of targets has: first entails second; the reverse; conflict; same; score.
    """

    def forward(self, outputs: Tensor, targets: Tensor) -> Tensor:
        outputs = outputs[: len(targets)]
        verdicts, scores = targets[:, :-1], targets[:, -1]
        logits = torch.cat([outputs[:, :, 0], outputs[:, :, 1:SCORE].mean(dim=1)], dim=1)
        losses = functional.binary_cross_entropy_with_logits(
            logits, verdicts.nan_to_num(), reduction="none"
        )
        errors = (outputs[:, :, SCORE].mean(dim=1) - scores).square()
        return (errors + VERDICT_WEIGHT * (losses * verdicts.isfinite()).sum(dim=1)).mean()
