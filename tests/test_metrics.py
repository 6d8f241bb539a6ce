import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from sklearn_sts import metrics


@given(st.integers(0, 999))
def test_correlations_equal_scipy(seed):
    gold, predicted = np.random.default_rng(seed).integers(6, size=(2, 30))
    assert metrics.pearson(gold, predicted) == pytest.approx(stats.pearsonr(gold, predicted)[0])
    assert metrics.spearman(gold, predicted) == pytest.approx(stats.spearmanr(gold, predicted)[0])


def test_constant_predictions_score_zero_and_nan_is_named():
    assert metrics.pearson([1, 2, 3], [0, 0, 0]) == metrics.spearman([1, 1], [1, 2]) == 0
    with pytest.raises(ValueError, match="y_true is nan at row 1"):
        metrics.pearson([1, np.nan], [1, 2])


def test_aggregations_are_distinct():
    gold, predicted, subsets = [1, 2, 3, 1, 2], [1, 2, 3, 2, 1], list("aaabb")
    assert metrics.subset_mean(gold, predicted, subsets) == pytest.approx(0)
    assert metrics.subset_mean(gold, predicted, subsets, weighted=True) == pytest.approx(0.2)
    assert metrics.pearson(gold, predicted) == pytest.approx(9 / 14)


def test_mean_prediction_looks_at_the_gold_score():
    assert metrics.mean_prediction_at([0, 0, 3], [2, 4, 0], gold=0) == 3


def test_bootstrap_takes_numpy_numbers(rng):
    scores = rng.normal(size=(2, 30))
    found = metrics.bootstrap_interval(*scores, confidence=np.float32(0.5), n_resamples=np.int64(9))
    expected = metrics.bootstrap_interval(*scores, confidence=0.5, n_resamples=9)
    assert found == pytest.approx(expected)


def test_bootstrap_is_near_the_analytic_interval(rng):
    gold = rng.normal(size=400)
    predicted = gold + rng.normal(size=400)
    expected = stats.pearsonr(gold, predicted).confidence_interval()
    assert metrics.bootstrap_interval(gold, predicted) == pytest.approx(tuple(expected), abs=0.015)
