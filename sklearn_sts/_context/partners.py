"""Finding each word piece's partner in the other text of a pair, and the facts about that match."""

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.jit import kernel, subroutine
from sklearn_sts._vectors.pooling import Floats, row_dot

# The columns of facts, one row per piece.
(
    IMPORTANCE,  # The length of the piece's share of its text's vector.
    COSINE,  # With its partner.
    IS_IDENTICAL,
    HAS_SAME_LEMMA,
    IS_OPPOSITE,
    IS_MUTUAL,  # Its partner chose it too.
    FOLLOWS_PREVIOUS,  # Its partner comes straight after the previous piece's.
    PRECEDES_NEXT,
    CROSSINGS,  # The share of nearby matches that come in the other order.
    DRIFT,  # How much later its partner comes, as a share of the text.
    PARTNER_IMPORTANCE,
    N_FACTS,
) = range(12)

# A partner is sought this many pieces either side of the same place in the other text. That is all
# of a sentence or a paragraph, and it keeps the time linear in the length of a document.
_REACH = 200
_CROSSING_REACH = 12
# Forms of one word, and opposites, are partners even where their vectors are far apart.
_LEMMA_SCORE, _OPPOSITE_SCORE = 0.9, 0.7
# Among equals, such as two "the", the one with the same neighbours wins, and then the nearest.
_NEIGHBOUR_BONUS, _DISTANCE_COST = 0.04, 0.02
_MATCH_COSINE = 0.6


@subroutine
def _within_reach(offsets: NDArray[np.int64], text: int, piece: int) -> tuple[int, int, int]:
    """Return where a piece's partner is sought: the first place, the piece's like, and the end."""
    start, other_start, other_end = offsets[text], offsets[text ^ 1], offsets[(text ^ 1) + 1]
    like = other_start + (piece - start) * (other_end - other_start) // (offsets[text + 1] - start)
    return max(other_start, like - _REACH), like, min(other_end, like + _REACH)


@kernel
def find_partners(
    ids: NDArray[np.int32],
    offsets: NDArray[np.int64],
    rows: Floats,
    gates: Floats,
    lemmas: NDArray[np.int32],
    opposites: NDArray[np.int32],
) -> tuple[NDArray[np.int64], Floats]:
    """Return the place of each piece's partner, and the facts, for interleaved pairs of texts.

    `lemmas` and `opposites` have a row for each piece; -1 fills the rest of a row of `opposites`.
    """
    partners = np.arange(len(ids))  # A piece opposite a blank text keeps itself.
    facts = np.zeros((len(ids), N_FACTS), dtype=np.float32)
    norms = np.empty(len(ids), dtype=np.float32)
    for piece in range(len(ids)):
        norms[piece] = np.sqrt(row_dot(rows, piece, piece)) + 1e-9
        facts[piece, IMPORTANCE] = norms[piece] * gates[piece]

    for text in range(len(offsets) - 1):
        start, end = offsets[text], offsets[text + 1]
        other_start, other_end = offsets[text ^ 1], offsets[(text ^ 1) + 1]
        for piece in range(start, end):
            first, same_place, last = _within_reach(offsets, text, piece)
            best = -np.inf
            for other in range(first, last):
                cosine = row_dot(rows, piece, other) / (norms[piece] * norms[other])
                drift = (other - same_place) / (other_end - other_start)
                same_lemma, is_opposite = lemmas[piece] == lemmas[other], False
                for column in range(opposites.shape[1]):
                    is_opposite |= opposites[piece, column] == lemmas[other]
                score = max(cosine, _LEMMA_SCORE * same_lemma, _OPPOSITE_SCORE * is_opposite)
                score -= _DISTANCE_COST * abs(drift)
                if piece > start and other > other_start:
                    score += _NEIGHBOUR_BONUS * (ids[piece - 1] == ids[other - 1])
                if piece + 1 < end and other + 1 < other_end:
                    score += _NEIGHBOUR_BONUS * (ids[piece + 1] == ids[other + 1])
                if score > best:
                    best, partners[piece] = score, other
                    facts[piece, COSINE], facts[piece, DRIFT] = min(cosine, 1), drift
                    facts[piece, IS_IDENTICAL] = ids[piece] == ids[other]
                    facts[piece, HAS_SAME_LEMMA] = same_lemma
                    facts[piece, IS_OPPOSITE] = is_opposite
                    facts[piece, PARTNER_IMPORTANCE] = facts[other, IMPORTANCE]

    for text in range(len(offsets) - 1):
        start, end = offsets[text], offsets[text + 1]
        for piece in range(start, end):
            partner = partners[piece]
            facts[piece, IS_MUTUAL] = partners[partner] == piece
            facts[piece, FOLLOWS_PREVIOUS] = piece > start and partners[piece - 1] == partner - 1
            facts[piece, PRECEDES_NEXT] = piece + 1 < end and partners[piece + 1] == partner + 1
            crossed, matched = 0.0, 1e-3
            for near in range(
                max(start, piece - _CROSSING_REACH), min(end, piece + _CROSSING_REACH + 1)
            ):
                if facts[near, COSINE] > _MATCH_COSINE:
                    matched += facts[near, IMPORTANCE]
                    is_crossed = (near - piece) * (partners[near] - partner) < 0
                    crossed += facts[near, IMPORTANCE] * is_crossed
            facts[piece, CROSSINGS] = crossed / matched
    return partners, facts


@kernel
def blend_partners(queries: Floats, states: Floats, offsets: NDArray[np.int64]) -> Floats:
    """Return, for each piece, the other text's states weighted by attention from its query.

    A phrase such as "out of order" has no one partner, but it has such a blend.
    """
    blends = np.zeros_like(states)
    scores = np.empty(2 * _REACH, dtype=np.float32)
    for text in range(len(offsets) - 1):
        for piece in range(offsets[text], offsets[text + 1]):
            first, _, end = _within_reach(offsets, text, piece)
            best = total = np.float32(0)
            for other in range(first, end):
                score = np.float32(0)
                for j in range(states.shape[1]):
                    score += queries[np.uint64(piece), j] * states[np.uint64(other), j]
                scores[other - first] = score
                best = score if other == first else max(best, score)
            for at in range(end - first):
                scores[at] = np.exp(scores[at] - best)
                total += scores[at]
            for other in range(first, end):
                share = scores[other - first] / total
                for j in range(states.shape[1]):
                    blends[np.uint64(piece), j] += share * states[np.uint64(other), j]
    return blends
