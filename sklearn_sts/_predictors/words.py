"""Which words a pair shares, and what the labels say that each word is worth."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sklearn_sts._analysis.analyzer import LEXICON, Analyzer
from sklearn_sts._features.base import Columns
from sklearn_sts._text.hashing import Hashes
from sklearn_sts._wordnet.database import builtin_wordnet

# Sorted keys, and a weight for each.
WordWeights = tuple[Hashes, Columns]

# A word must come about this often to get half of the weight that it seems to deserve.
_PENALTY = 100


class Words(NamedTuple):
    """One value for each distinct word of each text."""

    texts: NDArray[np.int64]  # The text that it is in.
    roles: NDArray[np.int8]
    lemmas: Hashes
    counts: NDArray[np.int32]

    @classmethod
    def of(cls, texts: list[str]) -> Self:
        bags, traits, *_ = Analyzer(LEXICON, builtin_wordnet()).analyse_once(texts)
        owners = np.repeat(np.arange(len(texts)), np.diff(bags.offsets))
        return cls(owners, traits.role[bags.words], traits.lemma[bags.words], bags.counts)

    def found_in(self, others: Self, their_texts: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Tell whether each word's lemma is in the text of `others` that is given for it."""
        wanted = self.lemmas + their_texts.astype(np.uint64)
        return np.isin(wanted, others.lemmas + others.texts.astype(np.uint64))

    def are_shared(self) -> NDArray[np.bool_]:
        return self.found_in(self, self.texts ^ 1)


def _evidence(texts: list[str], directional: bool) -> tuple[NDArray[np.int64], Hashes, Columns]:
    """Return each word's pair, key and value. A shared, missing or added word has its own key."""
    words = Words.of(texts)
    is_shared = words.are_shared()
    kinds = np.where(is_shared, 0, 1 + words.texts % 2 * directional).astype(np.uint64)
    return words.texts // 2, words.lemmas + kinds, np.where(is_shared, 0.5, -1)


def score_words(texts: list[str], learned: WordWeights, directional: bool) -> Columns:
    """Add up the weights of the words of each of the interleaved pairs."""
    (rows, keys, values), (known, weights) = _evidence(texts, directional), learned
    places = np.searchsorted(known, keys).clip(max=len(known) - 1)
    values *= weights[places] * (known[places] == keys)
    return np.bincount(rows, values, len(texts) // 2).astype(np.float64)


def learn_words(
    texts: list[str],
    columns: Columns,
    target: Columns,
    weights: Columns,
    folds: NDArray[np.intp],
    directional: bool,
) -> tuple[WordWeights, Columns]:
    """Fit the words to what the columns leave unexplained; score each pair without its fold."""
    from sklearn.linear_model import Ridge
    from sklearn.preprocessing import scale

    standard, weights = scale(columns), weights / weights.mean()
    errors = target - Ridge(_PENALTY).fit(standard, target, weights).predict(standard)
    rows, keys, values = _evidence(texts, directional)
    known, places = np.unique(keys, return_inverse=True)
    matrix = csr_array(
        (values, (rows.astype(np.int32), places.astype(np.int32))), (len(errors), len(known))
    )
    # In an answer, no word may gain by being added, or by being left out.
    ridge = Ridge(_PENALTY, fit_intercept=False, positive=directional)
    held_out = np.zeros(len(errors))
    for fold in np.unique(folds):
        ridge.fit(matrix, errors, sample_weight=weights * (folds != fold))
        held_out[folds == fold] = matrix[folds == fold] @ ridge.coef_
    return (known, ridge.fit(matrix, errors, sample_weight=weights).coef_), held_out
