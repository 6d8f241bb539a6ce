"""A pretrained transformer that reads pairs of texts, and what fine-tuning it needs."""

import copy
import functools
from collections.abc import Iterable
from typing import Any

import skorch
import torch
from torch import Tensor, nn

from sklearn_sts._neural.batches import Batch

# These families lay out their layers alike, and their heads read only the first position.
_BERT_LIKE = {"bert", "deberta-v2", "electra", "roberta", "xlm-roberta"}
# These are known to ignore padding on the right. XLNet, for one, reads the last position.
_IGNORE_PADDING = _BERT_LIKE | {
    "albert",
    "camembert",
    "deberta",
    "distilbert",
    "modernbert",
    "mpnet",
}
# BERT's own recipe: Adam's first estimates are too noisy for full steps.
WARM_UP_SHARE = 0.1


def _first_position(module: nn.Module, states: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    return tuple(state[:, :1] for state in states)


def _attend_within_reach(
    attention: nn.Module, states: Tensor, *args: Any, rel_embeddings: Tensor, **kwargs: Any
) -> Any:
    """Run DeBERTa's attention with only the distances that texts of this length can have.

    By itself it scores each token against all 512, which is half of its time on sentences.
    """
    middle = len(rel_embeddings) // 2
    reach = min(states.shape[1], middle)
    # A shallow copy shares the weights, and leaves other threads their own reach.
    narrowed = copy.copy(attention)
    narrowed.pos_ebd_size = reach
    distances = rel_embeddings[middle - reach : middle + reach]
    return type(attention).forward(narrowed, states, *args, rel_embeddings=distances, **kwargs)


class PairReader(nn.Module):
    """Runs a Hugging Face sequence classifier on m pairs of texts a row.

    With `averages`, a row's output is the mean over its pairs, such as the two orders of one
    pair. Otherwise its pairs are rivals, with one output each.
    """

    def __init__(self, transformer: nn.Module, *, averages: bool) -> None:
        super().__init__()
        self.transformer, self.averages = transformer.float(), averages
        if transformer.config.model_type in _BERT_LIKE:
            # Past the last attention, nothing reads the other positions: an eighth of the
            # products of a six-layer model.
            last_layer = transformer.base_model.encoder.layer[-1]
            last_layer.attention.output.register_forward_pre_hook(_first_position)
        for module in transformer.modules():
            if transformer.config.model_type == "deberta-v2" and hasattr(module, "pos_ebd_size"):
                module.forward = functools.partial(_attend_within_reach, module)

    def n_positions(self) -> int | None:
        """Return the most tokens that the model can read, if it has such a limit."""
        for name, table in self.named_modules():
            if name.endswith("position_embeddings") and getattr(table, "padding_idx", None):
                # RoBERTa and its kin count positions from just after the padding row.
                return int(table.num_embeddings - table.padding_idx - 1)
        limit = getattr(self.transformer.config, "max_position_embeddings", 0)
        return int(limit) if limit > 0 else None

    def freeze(self, n_layers: int) -> None:
        """Keep the embeddings and the lowest layers as they are."""
        base, depth = self.transformer.base_model, self.transformer.config.num_hidden_layers
        self.transformer.get_input_embeddings().requires_grad_(False)
        if hasattr(base, "embeddings"):
            base.embeddings.requires_grad_(False)
        if n_layers == 0:
            return
        stacks = [
            module
            for module in base.modules()
            if isinstance(module, nn.ModuleList) and len(module) == depth
        ]
        if not stacks or n_layers > depth:
            raise ValueError(
                f"n_frozen_layers={n_layers}, but this model has {depth if stacks else 'no'} "
                "separate layers."
            )
        stacks[0][:n_layers].requires_grad_(False)

    def replace_head(self, n_outputs: int) -> tuple[nn.Linear, nn.Linear]:
        """Give the head's last linear layer `n_outputs`; return the old layer and the new."""
        body = set(self.transformer.base_model.modules())
        name, old = [
            (name, layer)
            for name, layer in self.named_modules()
            if isinstance(layer, nn.Linear) and layer not in body
        ][-1]
        new = nn.Linear(old.in_features, n_outputs, device=old.weight.device)
        self.set_submodule(name, new)
        return old, new

    def adapt_head(self, n_outputs: int, batches: Iterable[Batch], loss: nn.Module) -> None:
        """Replace the head by the linear mix of its present outputs that suits `batches` best.

        Training then starts from what the model knows already, such as entailment, whatever
        the labels are called and whichever way the scores run.
        """
        device = next(self.parameters()).device
        # With dropout on, the mix cannot lean on faint outputs that training would drown in noise.
        self.train()
        with torch.no_grad():
            sample = [
                (self._each_pair(**inputs), targets)
                for inputs, targets in (skorch.utils.to_tensor(batch, device) for batch in batches)
            ]
        mix = nn.Linear(sample[0][0].shape[2], n_outputs, device=device)
        for parameter in mix.parameters():
            nn.init.zeros_(parameter)
        optimizer = torch.optim.LBFGS(mix.parameters(), line_search_fn="strong_wolfe")

        def objective() -> Tensor:
            optimizer.zero_grad()
            # A unit ridge penalty keeps the mix finite where the sample is separable.
            total: Tensor = sum(parameter.square().sum() for parameter in mix.parameters()) / 2
            for outputs, targets in sample:
                total = total + len(outputs) * loss(self._by_row(mix(outputs)), targets)
            total.backward()
            return total.detach()

        optimizer.step(objective)
        old, new = self.replace_head(n_outputs)
        with torch.no_grad():
            new.weight.copy_(mix.weight @ old.weight)
            new.bias.copy_(mix.bias if old.bias is None else mix(old.bias))

    def _each_pair(self, **tokens: Tensor) -> Tensor:
        flat = {name: values.flatten(0, 1) for name, values in tokens.items()}
        if self.transformer.config.model_type in _IGNORE_PADDING:
            logits = self.transformer(**flat).logits
        else:
            logits = self._without_padding(flat)
        return logits.unflatten(0, tokens["input_ids"].shape[:2])

    def _without_padding(self, tokens: dict[str, Tensor]) -> Tensor:
        """Run pairs together only if they have as many tokens and, for BART and T5, "</s>"."""
        ids, mask = tokens["input_ids"], tokens["attention_mask"]
        ends = ids.new_tensor(getattr(self.transformer.config, "eos_token_id", None) or [])
        counts = torch.stack([mask, mask * torch.isin(ids, ends)], dim=1).sum(dim=2)
        kinds, kind_of_row = counts.unique(dim=0, return_inverse=True)
        logits = []
        for kind, (length, _) in enumerate(kinds):
            alike = {name: values[kind_of_row == kind, :length] for name, values in tokens.items()}
            logits.append(self.transformer(**alike).logits)
        return torch.cat(logits)[kind_of_row.argsort(stable=True).argsort()]

    def _by_row(self, outputs: Tensor) -> Tensor:
        return outputs.mean(dim=1) if self.averages else outputs[:, :, 0]

    def forward(self, **tokens: Tensor) -> Tensor:
        """Map a tokeniser's arrays (n, m, length) to (n, n_outputs), or to (n, m) for rivals."""
        return self._by_row(self._each_pair(**tokens))


class WeightedLoss(nn.Module):
    """The weighted mean of squared errors for float targets, or of cross-entropies for labels."""

    def forward(self, outputs: Tensor, targets_and_weights: tuple[Tensor, Tensor]) -> Tensor:
        targets, weights = targets_and_weights
        if targets.is_floating_point():
            losses = (outputs[:, 0] - targets).square()
        else:
            losses = nn.functional.cross_entropy(outputs, targets, reduction="none")
        return (weights * losses).mean()
