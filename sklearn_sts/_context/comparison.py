"""The pair network, which reads two encoded texts side by side, in NumPy and numba.

Each piece learns its grammatical setting from two blocks, is set beside its partner in the other
text and beside a blend of that text's pieces, and passes one more block. The mean and the maximum
over each text feed the outputs. `resources/comparison_network.py` holds the same for training.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._context.encoded import Encoded, PieceEncoder
from sklearn_sts._context.network import Weights, relu, run_blocks, weighted_sums
from sklearn_sts._context.pair_facts import figure_facts, spelling_facts
from sklearn_sts._context.partners import COSINE, IMPORTANCE, blend_partners, find_partners
from sklearn_sts._core.batching import distinct
from sklearn_sts._text.reader import with_plain_numbers
from sklearn_sts._vectors.lookup import offsets_of
from sklearn_sts._vectors.pooling import Floats

# The outputs for each text. The verdicts are log-odds: it entails the other; it conflicts with the
# other; it says the same. The score runs from 0 to 5.
ENTAILS, CONFLICTS, SAYS_THE_SAME, SCORE, N_OUTPUTS = range(5)
# The first columns of `Matched.text_facts`.
MARKED_COSINE, ALIGNED, KNOWN = range(3)


class ReadPairs(NamedTuple):
    """Interleaved pairs, of which each distinct text has been read once."""

    encoded: Encoded
    texts: NDArray[np.intp]  # The place of each in `encoded`.
    facts: Floats  # About each one's figures and spelling.


class Matched(NamedTuple):
    """Interleaved pairs, ready to be judged. The fields from `states` on have a row per piece."""

    lengths: NDArray[np.int64]
    vectors: Floats
    text_facts: Floats
    states: Floats
    wide_rows: Floats
    kinds: NDArray[np.int16]  # A common word by itself, and other words by their usual tag.
    partners: NDArray[np.int64]
    facts: Floats


def gives_score(weights: Weights) -> bool:
    """Tell a whole network from one that was saved with only the layers for verdicts."""
    return "query" in weights


def read_pairs(encoder: PieceEncoder, texts: list[str], *, as_typed: bool = False) -> ReadPairs:
    """Encode interleaved pairs, with every figure written in its one form unless `as_typed`."""
    unique, places = distinct(texts)
    plain, quantities = with_plain_numbers(unique)
    encoded = encoder.encode_pieces(unique if as_typed else plain)
    known_shares = encoded.wholes.known_shares[places]
    facts = [figure_facts(quantities, places), spelling_facts(texts, known_shares)]
    return ReadPairs(encoded, places, np.hstack(facts))


def _cosines(vectors: Floats) -> Floats:
    return np.vecdot(vectors[0::2], vectors[1::2]).repeat(2)


def match(pairs: ReadPairs, weights: Weights, texts: slice) -> Matched:
    """Find the partner of each piece of some pairs."""
    (ids, states, wide_rows, gates), wholes, offsets = pairs.encoded.take(pairs.texts[texts])
    lengths = np.diff(offsets)
    rows = np.minimum(ids, len(weights["lemmas"]) - 1)  # The last row serves every unknown word.
    lemmas = np.where(ids == rows, weights["lemmas"][rows], ids)
    partners, facts = find_partners(
        ids, offsets, wide_rows, gates, lemmas, weights["opposites"][rows]
    )
    terms = np.stack([facts[:, COSINE], np.ones_like(gates)], axis=1)
    aligned, importance = weighted_sums(terms, facts[:, IMPORTANCE].copy(), offsets).T
    text_facts = np.column_stack(
        [
            _cosines(wholes.marked_vectors),
            aligned / (importance + 1e-9),
            wholes.known_shares,
            _cosines(wholes.vectors),
            1 / np.sqrt(1 + lengths, dtype=np.float32),
            pairs.facts[texts],
        ]
    )
    kinds = weights["kinds"][rows]
    return Matched(lengths, wholes.vectors, text_facts, states, wide_rows, kinds, partners, facts)


def _means_and_maxima(values: Floats, lengths: NDArray[np.int64]) -> Floats:
    offsets, shares = offsets_of(lengths), (1 / lengths.clip(1)).astype(np.float32)
    maxima = np.zeros((len(lengths), values.shape[1]), dtype=np.float32)
    maxima[lengths > 0] = np.maximum.reduceat(values, offsets[:-1][lengths > 0])
    return np.hstack([weighted_sums(values, shares.repeat(lengths), offsets), maxima])


def judge(matched: Matched, weights: Weights) -> Floats:
    """Return each text's outputs."""
    offsets, other_texts = offsets_of(matched.lengths), np.arange(len(matched.lengths)) ^ 1
    states = matched.states @ weights["from_states"] + weights["kind_rows"][matched.kinds]
    if "from_wide" in weights:  # A transformer's states are its wide rows too.
        states += matched.wide_rows @ weights["from_wide"]
    states = run_blocks(states, offsets, weights, "before_")

    others = states[matched.partners]
    beside = np.hstack([states, others, np.abs(states - others), matched.facts])
    compared = beside @ weights["compare"]
    if gives_score(weights):
        blends = blend_partners(states @ weights["query"], states, offsets)
        compared += np.hstack([states * blends, np.abs(states - blends)]) @ weights["from_blends"]
    states = run_blocks(relu(compared), offsets, weights, "after_")

    pooled = _means_and_maxima(relu(states @ weights["evidence"]), matched.lengths)
    hidden = np.hstack([pooled, pooled[other_texts]]) @ weights["hidden"][: 2 * pooled.shape[1]]
    hidden += weights["hidden_bias"]
    if not gives_score(weights):
        hidden += matched.text_facts[:, [MARKED_COSINE]] * weights["hidden"][-1]
        return relu(hidden) @ weights["verdicts"]
    own, other = matched.vectors, matched.vectors[other_texts]
    facts = matched.text_facts[:, MARKED_COSINE + 1 :]  # Marks would reward shared words.
    facts = np.hstack([facts, facts[other_texts]])
    hidden += np.hstack([own * other, np.abs(own - other)]) @ weights["from_vectors"]
    hidden += facts @ weights["from_facts"]
    return relu(hidden) @ weights["verdicts"] + facts @ weights["straight"]
