import shutil

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from conftest import need
from samples import cloze_items, scored_pairs
from sklearn import config_context
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from tiny_transformer import tiny_transformer

from sklearn_sts import InferSentEncoder
from sklearn_sts._cloze.transformer import TransformerClozeClassifier
from sklearn_sts._predictors.transformer import TransformerClassifier, TransformerRegressor

PAIRS, NEW_PAIRS = scored_pairs(300)[0], scored_pairs(60, seed=1)[0]
ITEMS, ANSWERS = cloze_items(40)
KINDS = [TransformerRegressor, TransformerClassifier, TransformerClozeClassifier]


def tiny(kind=TransformerRegressor, model=None, **options):
    options = {"learning_rate": 0.01, "max_epochs": 1, "precision": "float32", **options}
    return kind(model or tiny_transformer(), device="cpu", **options)


def n_animals(texts):
    return np.array([sum(name in text for name in ("cat", "dog", "horse")) for text in texts])


def animals_in_both(pairs):
    return n_animals(pairs[:, 0]) + n_animals(pairs[:, 1])


def data_for(kind):
    if kind is TransformerClozeClassifier:
        return ITEMS, ANSWERS
    return PAIRS[:40], animals_in_both(PAIRS[:40])


def numbers(model, X):
    return getattr(model, "predict_proba", model.predict)(X)


def test_regressor_learns_any_range_symmetrically():
    y, new_y = (1000 - 50 * animals_in_both(pairs) for pairs in (PAIRS, NEW_PAIRS))
    model = tiny(max_epochs=5).fit(PAIRS, y)
    assert model.score(NEW_PAIRS, new_y) > 0.6 > tiny(max_epochs=0).fit(PAIRS, y).score(PAIRS, y)
    predicted = model.predict(NEW_PAIRS)
    assert 900 <= predicted.min() < predicted.max() <= 1000
    np.testing.assert_array_equal(model.predict(NEW_PAIRS[:, ::-1]), predicted)


def test_directional_classifier_learns_from_a_model_with_no_head():
    y, new_y = (
        np.where(n_animals(pairs[:, 0]), "animal", "person") for pairs in (PAIRS, NEW_PAIRS)
    )
    model = tiny(
        TransformerClassifier, tiny_transformer(n_labels=0), directional=True, max_epochs=6
    )
    assert model.fit(PAIRS, y).score(NEW_PAIRS, new_y) > 0.95
    assert model.score(NEW_PAIRS[:, ::-1], new_y) < 0.9


def test_directional_model_refuses_swapped_columns():
    X, y = data_for(TransformerRegressor)
    frame = pd.DataFrame(X, columns=["reference", "answer"])
    with pytest.raises(ValueError, match="feature names"):
        tiny(directional=True, max_epochs=0).fit(frame, y).predict(frame[["answer", "reference"]])


def test_rare_random_labels_get_their_own_probability(rng):
    labels = rng.permutation(300) < 15
    model = tiny(TransformerClassifier, learning_rate=5e-5).fit(PAIRS, labels)
    assert model.predict_proba(NEW_PAIRS)[:, 1].mean() == pytest.approx(0.05, abs=0.03)


def test_cloze_learns_and_swapping_endings_swaps_the_answer():
    items = cloze_items(400)[0]
    items = items[n_animals(items[:, 4]) != n_animals(items[:, 5])]
    answers = n_animals(items[:, 5])
    model = tiny(TransformerClozeClassifier, max_epochs=6).fit(items[40:], answers[40:])
    assert model.score(items[:40], answers[:40]) > 0.9
    swapped = ITEMS[:, [0, 1, 2, 3, 5, 4]]
    np.testing.assert_array_equal(model.predict(swapped), 1 - model.predict(ITEMS))
    three = model.score_endings(ITEMS[:, [0, 1, 2, 3, 4, 5, 0]])
    np.testing.assert_allclose(three[:, :2], model.score_endings(ITEMS), atol=1e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_seeds_repeat_and_rows_of_no_weight_have_no_effect(kind):
    (X, y), torch = data_for(kind), need("torch")
    first = tiny(kind)
    state = torch.get_rng_state()
    expected = numbers(first.fit(X[5:], y[5:]), X)
    assert torch.equal(state, torch.get_rng_state())
    assert (numbers(tiny(kind, random_state=1).fit(X[5:], y[5:]), X) != expected).any()
    wrong = y.copy()
    wrong[:5] = 1 - y[:5] if kind is TransformerClozeClassifier else -100
    weighted = tiny(kind).fit(X, wrong, sample_weight=7 * (np.arange(len(y)) >= 5))
    np.testing.assert_array_equal(numbers(weighted, X), expected)


def test_weights_settle_conflicting_labels():
    pairs, y = np.repeat(PAIRS[:1], 32, axis=0), np.arange(32) % 2
    model = tiny(
        model=tiny_transformer(dropout=0.0), max_epochs=3, batch_size=32, learning_rate=1e-3
    )
    model.fit(pairs, y, sample_weight=1 + 8 * y)
    assert model.predict(pairs[:1]) == pytest.approx(0.9, abs=0.08)


@pytest.mark.parametrize("kind", KINDS)
def test_saved_model_outlives_its_base(kind, tmp_path):
    X, y = data_for(kind)
    model = tiny(kind, shutil.copytree(tiny_transformer(), tmp_path / "base")).fit(X, y)
    expected = numbers(model, X)
    joblib.dump(model, tmp_path / "model")
    shutil.rmtree(tmp_path / "base")
    np.testing.assert_array_equal(
        numbers(joblib.load(tmp_path / "model", mmap_mode="r"), X), expected
    )


@pytest.mark.parametrize(("family", "limit"), [("bert", 64), ("roberta", 62)])
def test_long_text_is_cut_only_on_request(family, limit):
    model = tiny(model=tiny_transformer(family)).fit(*data_for(TransformerRegressor))
    fits, long = ("dog", "cat " * (limit - 4)), ("dog", "cat " * (limit - 3))
    expected = model.predict([fits])
    with pytest.raises(ValueError, match=rf"row 1 make {limit + 1} tokens.*truncate=True"):
        model.predict([fits, long])
    huge = ("dog", "cat " * 1_000_000)
    np.testing.assert_allclose(model.set_params(truncate=True).predict([huge]), expected)
    with pytest.raises(ValueError, match="row 1"):
        tiny(model=tiny_transformer(family)).fit([fits, long], [0, 1])


def test_base_with_missing_layers_is_refused(tmp_path):
    folder = shutil.copytree(tiny_transformer(), tmp_path / "base")
    need("transformers").AutoConfig.from_pretrained(folder, num_hidden_layers=3).save_pretrained(
        folder
    )
    with pytest.raises(ValueError, match=r"lack bert\.encoder\.layer\.2"):
        tiny(model=folder).fit(*data_for(TransformerRegressor))


def test_frozen_layers_stay_as_they_were():
    X, y = data_for(TransformerRegressor)
    before, after = (tiny(max_epochs=n, n_frozen_layers=1).fit(X, y).weights_ for n in (0, 1))
    changed = [name for name in before if (before[name] != after[name]).any()]
    assert any("layer.1." in name for name in changed)
    assert not any("layer.0." in name or "embeddings" in name for name in changed)
    with pytest.raises(ValueError, match="has 2 separate layers"):
        tiny(n_frozen_layers=3).fit(X, y)


def test_validation_items_restore_the_best_epoch():
    model = tiny(TransformerClozeClassifier, max_epochs=30, patience=2)
    model.fit(ITEMS, ANSWERS, X_val=ITEMS, y_val=1 - ANSWERS)
    losses = [epoch["valid_loss"] for epoch in model.history_]
    assert len(losses) == np.argmin(losses) + 3
    chances = model.predict_proba(ITEMS)[np.arange(len(ITEMS)), 1 - ANSWERS]
    assert -np.log(chances).mean() == pytest.approx(min(losses), abs=1e-4)


@pytest.mark.parametrize("in_pipeline", [False, True])
def test_search_routes_weights_and_holds_rows_out(in_pipeline):
    if in_pipeline and sklearn.__version__.startswith("1.7."):
        pytest.skip("scikit-learn 1.7 does not route a search's weights to Pipeline.score")
    X, y = PAIRS, n_animals(PAIRS[:, 0])
    with config_context(enable_metadata_routing=True):
        model = tiny(directional=True, validation_fraction=0.1, patience=None).set_fit_request(
            sample_weight=True
        )
        model.set_score_request(sample_weight=True)
        name = "transformerregressor__max_epochs" if in_pipeline else "max_epochs"
        search = GridSearchCV(make_pipeline(model) if in_pipeline else model, {name: [0, 6]}, cv=2)
        best = search.fit(X, y, sample_weight=np.ones(len(y))).best_estimator_
    best = best[0] if in_pipeline else best
    assert best.max_epochs == 6
    assert "valid_loss" in best.history_[0]


@pytest.mark.filterwarnings("ignore:Number of classes in training fold")
def test_stacking_sees_out_of_fold_predictions(rng):
    noise, pairs = rng.normal(size=16), PAIRS[:16]
    model = tiny(max_epochs=60, cv=2, directional=True)
    assert r2_score(noise, model.fit_transform(pairs, noise)) < 0.2
    assert r2_score(noise, model.transform(pairs)) > 0.5
    classifier = tiny(TransformerClassifier, cv=2)
    columns = classifier.fit_transform(
        pairs, ["a", "b", "c", "d"] * 4, sample_weight=[0, 1, 1, 1] * 4
    )
    assert classifier.get_feature_names_out().tolist() == ["transformer_c", "transformer_d"]
    assert columns.shape == (16, 2)


@pytest.mark.parametrize("kind", [TransformerClassifier, InferSentEncoder])
def test_two_fractional_scores_are_not_taken_for_labels(kind):
    need("torch", "skorch")
    with pytest.raises(ValueError, match="y is continuous"):
        kind().fit(PAIRS[:4], [0.5, 3.2] * 2)
