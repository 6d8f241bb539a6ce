"""What the pair network is told of two whole texts: how their figures and spellings compare."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sklearn_sts._text.ngrams import ngrams_of
from sklearn_sts._text.reader import Quantities
from sklearn_sts._vectors.pooling import Floats

N_FIGURE_FACTS, N_SPELLING_FACTS = 4, 4
_MOST_FIGURES = 3
_NGRAM_BITS = 24
# English has few pieces that start no word. From the first share to the second, doubt sets in.
_USUAL_UNKNOWN_SHARE, _FOREIGN_UNKNOWN_SHARE = 0.06, 0.25


def figure_facts(quantities: Quantities, texts: NDArray[np.intp]) -> Floats:
    """Count, for each of the interleaved texts, the figures that the other has and lacks.

    Two more columns count the lacking ones that it has in another unit, and with another sign.
    """
    facts = np.zeros((len(texts), N_FIGURE_FACTS), dtype=np.float32)
    starts, ends = quantities.offsets[texts], quantities.offsets[texts + 1]
    keys, values = quantities.amount_keys.tolist(), quantities.values.tolist()
    for text in np.flatnonzero(ends > starts).tolist():
        own, other = (
            dict(zip(keys[starts[at] : ends[at]], values[starts[at] : ends[at]], strict=True))
            for at in (text, text ^ 1)
        )
        lacking = [own[key] for key in own.keys() - other.keys()]
        spare = {other[key] for key in other.keys() - own.keys()}
        facts[text] = (
            len(own) - len(lacking),
            len(lacking),
            sum(value in spare for value in lacking),
            sum(-value in spare for value in lacking),
        )
    return np.minimum(facts, _MOST_FIGURES)


def spelling_facts(texts: list[str], known_shares: Floats) -> Floats:
    """Return the doubt that interleaved texts are English, and their shared n-grams times that."""
    unknown = 1 - known_shares.reshape(-1, 2).mean(axis=1).repeat(2)
    doubt = np.interp(unknown, [_USUAL_UNKNOWN_SHARE, _FOREIGN_UNKNOWN_SHARE], [0, 1])
    facts = np.zeros((len(texts), N_SPELLING_FACTS), dtype=np.float32)
    if len(doubted := np.flatnonzero(doubt)):
        hashes, offsets, *_ = ngrams_of([texts[text] for text in doubted])
        columns = (hashes >> np.uint64(64 - _NGRAM_BITS)).astype(np.int32)
        shape = len(doubted), 1 << _NGRAM_BITS
        ngrams = csr_array((np.ones(len(columns), dtype=bool), columns, offsets), shape)
        ngrams.sum_duplicates()
        shared = np.diff((ngrams[0::2] * ngrams[1::2]).indptr).repeat(2)
        found = shared / np.diff(ngrams.indptr).clip(1)
        cosines = np.sqrt(found.reshape(-1, 2).prod(axis=1)).repeat(2)
        measures = np.column_stack([np.ones(len(found)), found, cosines, np.sqrt(cosines)])
        facts[doubted] = measures * doubt[doubted, None]
    return facts
