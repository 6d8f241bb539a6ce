"""Training the contextual network on a teacher's vectors, and on texts that belong together."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._context.network import WINDOW, Network, Weights
from sklearn_sts._core.batching import spans
from sklearn_sts._core.extras import require
from sklearn_sts._text.folding import ranges
from sklearn_sts._vectors.arrays import quantized

_TEXTS_PER_BATCH = 256
_ANCHORS_PER_BATCH = 96
# PyTorch compiles its products anew for each size, so a last, meaningless text rounds a batch up.
PIECES_PER_SIZE = 256
_ROWS = ("narrow", "wide")
_FIXED = ("wide_entries", "mark_places", "mark_sizes", "mark_length", "ngrams", "repeats")


class Lessons(NamedTuple):
    """What to learn from, as row numbers of `texts`."""

    texts: list[str]
    taught: NDArray[np.intp]  # The texts that have targets.
    targets: NDArray[np.floating]  # For each of `taught`, a vector as long as the text's weight.
    # An array for each kind of text. A row holds a text, its match, and any that do not match.
    groups: Sequence[NDArray[np.intp]] = ()


def trainable(weights: Weights) -> Weights:
    """Return the weights that training moves, all as floats."""
    layers = {name: value for name, value in weights.items() if name not in _FIXED}
    for name in _ROWS:
        layers[name] = layers[name] * layers.pop(f"{name}_scales")[:, None]
    return layers


def packed(weights: Weights) -> Weights:
    """Store the rows, which are nearly all of the weights, in 8 bits."""
    weights = dict(weights)
    for name in _ROWS:
        weights[name], weights[f"{name}_scales"] = quantized(weights[name])
    return weights


def module_inputs(network: Network, ids: NDArray[np.int32], lengths: NDArray[np.int64]) -> Weights:
    """Return the inputs of `ContextModule` for some texts' pieces, laid end to end."""
    distinct, pieces = np.unique(ids, return_inverse=True)
    rows = np.minimum(distinct, len(network.vectors))
    return {
        "pieces": pieces,
        "lengths": lengths,
        "rows": rows.astype(np.int64),
        "own_places": network.own_places[rows].astype(np.int64),
        "table_rows": network.table_rows.each(distinct),
    }


def train_network(
    network: Network,
    lessons: Lessons,
    *,
    max_epochs: int,
    learning_rate: float,
    rng: np.random.Generator,
    verbose: bool,
    bfloat16: bool = False,
    net_class: type | None = None,
) -> Weights:
    """Return the network's weights after training. The table stays as it is."""
    require("torch")
    require("skorch")
    from sklearn_sts._neural.context import (
        WARM_UP_SHARE,
        ContextModule,
        ContextNet,
        FollowOrContrast,
        Packed,
    )
    from sklearn_sts._neural.training import Batches, Progress, RiseAndFall

    ids, offsets = network.tokenize(lessons.texts)
    lengths = np.minimum(np.diff(offsets), WINDOW)
    teachable = np.flatnonzero(lengths[lessons.taught] > 0)
    groups = [rows[(lengths[rows] > 0).all(axis=1)] for rows in lessons.groups]

    def inputs_of(texts: NDArray[np.intp]) -> dict[str, NDArray[Any]]:
        sizes = lengths[texts]
        places = ranges(offsets[texts], offsets[texts] + sizes)
        filler = PIECES_PER_SIZE - len(places) % PIECES_PER_SIZE
        pieces = ids[np.pad(places, (0, filler))]
        return module_inputs(network, pieces, np.append(sizes, filler))

    def shuffled(rows: NDArray[np.intp], size: int) -> list[NDArray[np.intp]]:
        order = rng.permutation(rows)
        return [order[batch] for batch in spans(0, len(order), size)]

    def make_batches() -> Iterator[Any]:
        batches = shuffled(teachable, _TEXTS_PER_BATCH)
        batches += [batch for rows in groups for batch in shuffled(rows, _ANCHORS_PER_BATCH)]
        for index in rng.permutation(len(batches)):
            if (batch := batches[index]).ndim == 1:
                texts, targets = lessons.taught[batch], lessons.targets[batch].astype(np.float32)
            else:
                texts, targets = batch.T.ravel(), np.arange(len(batch))
            yield Packed(inputs_of(texts), len(batch)), targets

    net = (net_class or ContextNet)(
        ContextModule,
        FollowOrContrast,
        module__weights=trainable(network.weights),
        lr=learning_rate,
        max_epochs=max_epochs,
        train_split=None,
        bfloat16=bfloat16,
        callbacks=[RiseAndFall(WARM_UP_SHARE), Progress("ContextEncoder", verbose)],
        verbose=0,
    )
    n_rows = len(teachable) + sum(map(len, groups))
    net.initialize().train_to_end(Batches(n_rows, make_batches))
    return network.weights | packed(net.module_.weights())
