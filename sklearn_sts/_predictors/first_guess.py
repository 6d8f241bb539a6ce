"""What is known of the columns before any label: which way each points, and a good blend of them.

A few labels cannot weigh sixty columns, but they can choose among a few guesses.
"""

import re

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from sklearn_sts._features.base import Columns

_AGREEMENT = """score same entails cosine aligned word_cosine aligned_key_words
    aligned_all_words close related new_words"""
_CONFLICT = """conflict contradiction negation antonyms number_conflict missing_numbers
    code_conflict missing_codes unaligned_total unaligned_worst padding"""
_SIGNS = dict.fromkeys(_AGREEMENT.split(), 1) | dict.fromkeys(_CONFLICT.split(), -1)
# Shared wording is not agreement: in news, a sentence that was copied and cut says something else.
_WORDING = """identical overlap ngram_cosine plain_ngram_cosine ngrams_found words_found
    shared_code"""
_OTHERS = (
    "unshared_cosine missing_bigrams missing_trigrams word_order content known number_share topic"
)
_FAMILIAR = {*_SIGNS, *_WORDING.split(), *_OTHERS.split()}
# An answer gains by the reference's words, and never by its length.
_ANSWER_SIGNS = _SIGNS | dict.fromkeys(_WORDING.split(), 1) | {"content_second": -1}

# Chosen on validation pairs. `score` runs to 5, and the others to 1.
_BLEND = {
    "score": 0.04,
    "cosine": 0.2,
    "aligned_min": 0.1,
    "aligned_all_words_min": 0.3,
    "ngrams_found_min": 0.15,
    "aligned_all_words_first": 0.6,
    "ngrams_found_first": 0.3,
    "new_words": 0.1,
}
# A conflict, or padding, costs at least this many standard deviations of the labels.
_LEAST_COSTS = {"negation": 0.15, "number_conflict": 0.1, "antonyms": 0.05, "padding": 0.55}
# The odds, against the blend, that the best guess is a column together with it, or the column
# alone. A column that the user added, and that moves with the blend, is most likely a better one.
_ODDS = {"score": (0.5, 0.7), "cosine": (0.5, 0.2)}
_ADDED_ODDS, _OTHER_ODDS = np.array([8, 3]), (0.002, 0.0005)
_MIN_CORRELATION_WITH_BLEND = 0.5
# With a weaker link than this, many labels are about something other than similarity.
_MIN_CORRELATION = 0.15
_TINY = 1e-12


def blend_weights(names: list[str]) -> NDArray[np.float64]:
    """Weigh the columns into one measure of agreement. Of several cosines, the first counts."""
    is_first = [names.index(name) == place for place, name in enumerate(names)]
    return np.array([_BLEND.get(name, 0.0) for name in names]) * is_first


def _correlations(guesses: Columns, covariance: Columns, other: Columns) -> Columns:
    """Correlate each row of `guesses` with `other`. All are weights of the same columns."""
    variances = np.vecdot(guesses @ covariance, guesses) * (other @ covariance @ other)
    return np.asarray(guesses @ covariance @ other / np.sqrt(np.maximum(variances, _TINY**2)))


def _direction(of_blend: float, of_score: float, n_rows: int, is_ordered: bool) -> int:
    """Tell from the labels' correlations whether they rise with agreement, fall, or do neither."""
    error = n_rows**-0.5
    # Near misses share more words than paraphrases do, so `score` has the last word where it can.
    correlation = of_score if abs(of_score) > 2 * error else (of_score + of_blend) / 2
    if abs(correlation) < min(_MIN_CORRELATION, 0.4 - 2 * error):
        return 0
    # More is usually better, and a handful of rows can suggest otherwise by chance.
    return 1 if correlation > -3 * is_ordered / (n_rows + 2) else -1


def first_guess(
    names: list[str],
    columns: Columns,
    target: Columns,
    weights: Columns,
    is_ordered: bool,
    directional: bool,
) -> tuple[int, Columns]:
    """Return which way the target moves with agreement, and the arrays of a `Guess` at it."""
    covariance = np.cov(columns.T, target, aweights=weights, ddof=0)
    spreads = np.sqrt(covariance.diagonal().clip(_TINY**2))
    *alone, gold = np.diag((spreads > _TINY) / spreads)
    blend = np.append(blend_weights(names), 0)
    if not (gold.any() and blend @ covariance @ blend > _TINY):
        return 0, blend
    blend /= np.sqrt(blend @ covariance @ blend)
    score = alone[names.index("score")] if "score" in names else blend
    links = _correlations(np.array([blend, score]), covariance, gold)
    if not (direction := _direction(links[0], links[1], len(target), is_ordered)):
        return 0, blend

    gold, table = direction * gold, _ANSWER_SIGNS if directional else _SIGNS
    stems = [re.sub(r"(_min|_max|_first|_second|(?<=topic)\d+)$", "", name) for name in names]
    signs = [table.get(name, table.get(stem, 0)) for name, stem in zip(names, stems, strict=True)]
    n_unfamiliar = max(1, sum(stem not in _FAMILIAR for stem in stems))
    guesses, odds = [blend], [1.0]
    for place, (stem, sign, column) in enumerate(zip(stems, signs, alone, strict=True)):
        is_added = stem not in _FAMILIAR or (stem in _ODDS and stem in stems[:place])
        if sign or is_added or stem in _WORDING.split():
            column *= sign or (np.sign(column @ covariance @ gold) if is_added else 1)
            is_added &= column @ covariance @ blend > _MIN_CORRELATION_WITH_BLEND
            guesses += [blend + column, column]
            odds += list(_ADDED_ODDS / n_unfamiliar) if is_added else _ODDS.get(stem, _OTHER_ODDS)

    # Bayes' rule, with the likelihood of a straight line through each guess.
    candidates = np.array(guesses)
    fits = _correlations(candidates, covariance, gold).clip(0, 0.999)
    chances = softmax(np.log(odds) - len(target) / 2 * np.log1p(-(fits**2)))
    # A column that cancels the blend leaves only noise, which must not be magnified.
    sizes = np.sqrt(np.vecdot(candidates @ covariance, candidates).clip(1))
    mean, least = (chances / sizes @ candidates)[:-1], [_LEAST_COSTS.get(name, 0) for name in names]
    return direction, np.array([direction * mean, direction * np.array(signs), least])
