import numpy as np
import pytest
from conftest import need_data
from samples import scored_pairs
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV, cross_val_predict
from sklearn.svm import LinearSVC

from sklearn_sts import (
    ParaphraseClassifier,
    SimilarityRegressor,
    UnigramOverlap,
    datasets,
    metrics,
    similarity,
)

PAIRS, SCORES = scored_pairs(100)
NEW_PAIRS, NEW_SCORES = scored_pairs(200, seed=1)


def test_regressor_learns_any_range_from_100_pairs():
    model = SimilarityRegressor().fit(PAIRS, 10 * SCORES - 50)
    predicted = model.predict([*NEW_PAIRS.tolist(), ["", "qzx"]])
    assert metrics.pearson(NEW_SCORES, predicted[:-1]) > 0.97
    assert -50 <= predicted.min() < predicted.max() <= -20
    np.testing.assert_allclose(model.predict(NEW_PAIRS[:, ::-1]), predicted[:-1], atol=1e-3)
    with pytest.raises(ValueError, match="outside score_range"):
        SimilarityRegressor(score_range=(0, 1)).fit(PAIRS, SCORES)


def test_weightless_rows_are_ignored():
    X, y = np.vstack([PAIRS, PAIRS]), np.concatenate([SCORES, 3 - SCORES])
    model = SimilarityRegressor().fit(X, y, sample_weight=np.repeat([1, 0], 100))
    assert model.score(NEW_PAIRS, NEW_SCORES) > 0.9


def test_directional_tells_reference_from_answer():
    pairs = [(f"{a} {b}", a) for a, b in PAIRS[SCORES == 0]]
    X, y = pairs + [pair[::-1] for pair in pairs], np.repeat([0, 1], len(pairs))
    assert SimilarityRegressor(directional=True).fit(X, y).score(X, y) > 0.9
    assert SimilarityRegressor().fit(X, y).score(X, y) < 0.1


def test_default_parts_are_tuned_by_nested_name():
    grid = {"final_estimator__alpha": [1e-2, 1e6], "features__unigramoverlap__synonyms": [False]}
    best = GridSearchCV(SimilarityRegressor(), grid, cv=2).fit(PAIRS, SCORES).best_estimator_
    assert best.final_estimator_.alpha_ == 1e-2
    assert dict(best.features_)["unigramoverlap"].synonyms is False


def test_explain_shows_features_and_aligned_words():
    model, pair = (
        SimilarityRegressor().fit(PAIRS, SCORES),
        ("A kitten sleeps", "The cat sleeps outside"),
    )
    explanation = model.explain(*pair)
    assert explanation.prediction == model.predict([pair])[0]
    assert (
        explanation.features["unigramoverlap__overlap"] == UnigramOverlap().transform([pair])[0, 0]
    )
    assert {("kitten", "cat"), (None, "outside")} <= {link[:2] for link in explanation.alignment}


@pytest.mark.parametrize("final", [None, LinearSVC()])
def test_classifier_takes_any_labels_and_a_tuned_threshold(final):
    labels, new_labels = (np.where(scores > 1, "same", "other") for scores in (SCORES, NEW_SCORES))
    tuned = TunedThresholdClassifierCV(ParaphraseClassifier(final_estimator=final), cv=2).fit(
        PAIRS, labels
    )
    assert tuned.score(NEW_PAIRS, new_labels) > 0.95
    np.testing.assert_allclose(tuned.predict_proba(NEW_PAIRS).sum(axis=1), 1)


def test_classifier_is_calibrated_on_held_out_real_pairs():
    need_data("mrpc")
    X, y = datasets.fetch_mrpc("train", return_X_y=True)
    probabilities = cross_val_predict(ParaphraseClassifier(), X, y, method="predict_proba")[:, 1]
    assert np.mean((probabilities > 0.5) == y) > 0.74
    for rows in np.array_split(np.argsort(probabilities), 4):
        assert probabilities[rows].mean() == pytest.approx(y[rows].mean(), abs=0.04)


def test_similarity_is_the_regressor_fitted_on_sts_benchmark():
    need_data()
    model = SimilarityRegressor().fit(*datasets.fetch_stsbenchmark("train", return_X_y=True))
    pairs, gold = datasets.fetch_stsbenchmark("dev", return_X_y=True)
    scores = similarity(*pairs.T)
    assert np.median(abs(scores - model.predict(pairs))) < 0.01
    assert metrics.pearson(gold, scores) > 0.86


def test_similarity_edges_and_shapes():
    assert similarity("Qzx 7!", "qzx  7!") == 5
    assert similarity("", "") == similarity(" ", "a cat") == 0
    assert similarity("a cat", ["a dog", "a cat"]).tolist() == pytest.approx(
        [similarity("a dog", "a cat"), 5], abs=1e-4
    )
    assert similarity([], []).shape == (0,)
    with pytest.raises(ValueError, match="equal length"):
        similarity(["a"], ["a", "b"])


@pytest.mark.parametrize(
    ("text", "reworded", "changed"),
    [
        ("This drug is safe.", "The drug is safe.", "This drug is not safe."),
        ("Take 5 mg every day.", "Take 5 mg each day.", "Take 50 mg every day."),
    ],
)
def test_negation_and_numbers_lower_the_score(text, reworded, changed):
    assert similarity(text, changed) < similarity(text, reworded) - 0.7
