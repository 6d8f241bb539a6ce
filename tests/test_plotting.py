import numpy as np
import pytest
from conftest import need
from samples import scored_pairs, toy_vectors
from sklearn.pipeline import make_pipeline

from sklearn_sts import CNNRegressor, PairCosine, SIFTransformer, SimilarityRegressor, plotting

PAIRS, SCORES = scored_pairs(120)


@pytest.fixture(autouse=True)
def figures():
    pyplot = need("matplotlib.pyplot")
    yield
    pyplot.close("all")


def test_predictions_and_weights_are_those_of_the_model():
    model = make_pipeline(SIFTransformer(toy_vectors()), PairCosine()).fit(PAIRS)
    points = plotting.PredictionDisplay.from_estimator(model, PAIRS, SCORES).scatter_.get_offsets()
    np.testing.assert_allclose(points, np.column_stack([SCORES, model.predict(PAIRS)]))
    bars = plotting.WordWeightsDisplay.from_estimator(model, "The cat qzx").bars_
    expected = 1e-3 / (1e-3 + np.array([5000, 10, 0]) / toy_vectors().counts.sum())
    np.testing.assert_allclose([bar.get_width() for bar in bars], expected, rtol=1e-5)


def test_alignment_puts_the_first_text_in_rows():
    display = plotting.AlignmentDisplay.from_estimator(
        SimilarityRegressor().fit(PAIRS, SCORES), "cat eats", "eats big cat"
    )
    assert [label.get_text() for label in display.ax_.get_yticklabels()] == ["cat", "eats"]
    assert display.image_.get_array().argmax(axis=1).tolist() == [2, 0]


def test_words_are_never_read_as_mathematics():
    display = plotting.WordWeightsDisplay([r"$\nope{$"], [1]).plot()
    display.figure_.canvas.draw()
    assert display.ax_.get_yticklabels()[0].get_text() == r"$\nope{$"


def test_training_curves():
    need("torch", "skorch")
    model = CNNRegressor(toy_vectors(), max_epochs=2).fit(PAIRS, SCORES)
    _, validation = plotting.TrainingCurveDisplay.from_estimator(model).lines_
    assert list(validation.get_ydata()) == [epoch["valid_loss"] for epoch in model.history_]
