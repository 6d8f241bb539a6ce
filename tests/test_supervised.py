import pickle

import numpy as np
import pandas as pd
import pytest
from conftest import need_data
from samples import ROOT, scored_pairs, toy_vectors
from sklearn import config_context
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV, cross_val_predict
from sklearn.pipeline import FeatureUnion, make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import LinearSVC
from tiny_context import tiny_model

from sklearn_sts import (
    NystroemClassifier,
    PairCosine,
    ParaphraseClassifier,
    SIFTransformer,
    SimilarityRegressor,
    UnigramOverlap,
    VectorAlignment,
    datasets,
    metrics,
    similarity,
)
from sklearn_sts._core import estimator

PAIRS, SCORES = scored_pairs(100)
NEW_PAIRS, NEW_SCORES = scored_pairs(200, seed=1)
RATED, RATINGS = datasets.read_pairs(ROOT / "data" / "register_pairs.tsv", return_X_y=True)


def test_regressor_learns_any_range_from_100_pairs():
    model = SimilarityRegressor().fit(PAIRS, 10 * SCORES - 50)
    predicted = model.predict([*NEW_PAIRS.tolist(), ["", "qzx"]])
    assert metrics.pearson(NEW_SCORES, predicted[:-1]) > 0.97
    assert -50 <= predicted.min() < predicted.max() <= -20
    np.testing.assert_allclose(model.predict(NEW_PAIRS[:, ::-1]), predicted[:-1], atol=1e-3)
    with pytest.raises(ValueError, match="outside score_range"):
        SimilarityRegressor(score_range=(0, 1)).fit(PAIRS, SCORES)


def test_ten_labels_put_similarity_on_the_user_s_scale(rng):
    gold, unfitted = 100 + 20 * RATINGS, similarity(*RATED.T)
    draws = [rng.permutation(len(RATED))[:10] for _ in range(5)]
    predicted = [SimilarityRegressor().fit(RATED[few], gold[few]).predict(RATED) for few in draws]
    found = np.mean([metrics.pearson(gold, scores) for scores in predicted])
    assert (
        found > metrics.pearson(gold, unfitted) - 0.1
    )  # These pairs are chosen to mislead word matching.
    assert np.abs(predicted - gold).mean() < 22


@pytest.mark.parametrize("n_labels", [10, 40])
@pytest.mark.parametrize("sign", [1, -1])
def test_few_labels_find_a_stronger_extra_feature(n_labels, sign, rng):
    gold = RATINGS + rng.normal(0, 1, len(RATED))
    expert = dict(zip(map(tuple, RATED), sign * gold + rng.normal(0, 0.2, len(gold)), strict=True))
    feature = FunctionTransformer(lambda pairs: [[expert[tuple(pair)]] for pair in pairs])
    few, others = np.split(rng.permutation(len(RATED)), [n_labels])
    model = SimilarityRegressor(extra_features=feature, score_range=(-9, 9))
    predicted = model.fit(RATED[few], gold[few]).predict(RATED[others])
    assert metrics.pearson(gold[others], predicted) > 0.97


def test_many_columns_of_noise_do_not_outvote_the_guess(rng):
    noise = {tuple(pair): rng.normal(size=300) for pair in [*PAIRS, *NEW_PAIRS]}
    feature = FunctionTransformer(lambda pairs: [noise[tuple(pair)] for pair in pairs])
    model = SimilarityRegressor(extra_features=feature).fit(PAIRS[:15], SCORES[:15])
    assert metrics.pearson(NEW_SCORES, model.predict(NEW_PAIRS)) > 0.93


def test_labels_that_are_not_of_similarity_are_learned_without_rules():
    is_animal, new_is_animal = (
        np.array([any(word in " ".join(pair) for word in ("cat", "dog")) for pair in pairs])
        for pairs in (PAIRS, NEW_PAIRS)
    )
    model = ParaphraseClassifier().fit(PAIRS, is_animal)
    assert (model.direction_, list(model.rules_)) == (0, [])
    assert model.score(NEW_PAIRS, new_is_animal) > 0.85


def test_the_words_that_matter_are_learned():
    def gold(pairs, scores):
        return scores - 2 * np.array([("bread" in a) != ("bread" in b) for a, b in pairs])

    pairs, scores = scored_pairs(600)
    model = SimilarityRegressor(UnigramOverlap(), extra_features=PairCosine(SIFTransformer()))
    model.fit(pairs, gold(pairs, scores))
    usual, costly = model.predict(
        [("The cat buys the maps.", f"The cat buys the {thing}.") for thing in ("shoes", "bread")]
    )
    assert usual - costly > 1.2


@pytest.mark.parametrize("directional", [False, True])
def test_agreement_never_lowers_a_score_and_a_conflict_never_raises_it(directional, rng):
    """Not even where the labels reward a negation."""
    negated = [(text, f"{text} Not so.") for text in RATED[:30, 0]]
    model = SimilarityRegressor(directional=directional)
    model.fit([*RATED, *negated], [*RATINGS, *[5] * 30])
    names = [name.rpartition("__")[2] for name in model.explain("a", "b").features]
    final = model.final_estimator_
    rows = final.mean_ + final.scale_ * rng.normal(size=(200, final.n_features_in_))
    signs = {"score": 1, "same": 1, "cosine": 1, "negation": -1, "conflict": -1, "antonyms": -1}
    for name, sign in signs.items():
        moved = rows + sign * (np.arange(rows.shape[1]) == names.index(name))
        assert (final.predict(moved) >= final.predict(rows) - 1e-9).all()


def test_the_names_of_steps_and_a_trailing_space_change_nothing():
    model = SimilarityRegressor(directional=True)
    expected = clone(model).fit(RATED, RATINGS).predict(NEW_PAIRS)
    spaced = RATED.copy()
    spaced[7] += " "
    np.testing.assert_allclose(model.fit(spaced, RATINGS).predict(NEW_PAIRS), expected, atol=1e-5)
    steps = model.get_params()["features__transformer_list"]
    renamed = FeatureUnion([(f"step{place}", step) for place, (_, step) in enumerate(steps)])
    for features in (renamed, make_pipeline(renamed)):
        found = model.set_params(features=features).fit(RATED, RATINGS).predict(NEW_PAIRS)
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_model_reaches_the_pair_network():
    model = SimilarityRegressor(model=tiny_model()).fit(PAIRS, SCORES)
    assert dict(model.features_)["contextalignment"].model == tiny_model()


@pytest.mark.parametrize("kind", [SimilarityRegressor, ParaphraseClassifier])
def test_weightless_rows_have_no_effect(kind):
    X, y = np.vstack([NEW_PAIRS[:50], PAIRS]), np.concatenate([np.full(50, 100), SCORES])
    model = kind(extra_features=MeanScore()).fit(X, y, sample_weight=np.repeat([0, 1], [50, 100]))
    expected = kind(extra_features=MeanScore()).fit(PAIRS, SCORES)
    assert dict(model.features_)["extra"].mean_ == SCORES.mean()
    np.testing.assert_allclose(model.predict(NEW_PAIRS), expected.predict(NEW_PAIRS))
    learned = "score_range_" if kind is SimilarityRegressor else "classes_"
    np.testing.assert_array_equal(getattr(model, learned), getattr(expected, learned))


class MeanScore(UnigramOverlap):
    """A built-in feature that has been taught to learn, and to change its output."""

    def fit(self, X, y=None):
        super().fit(X, y)
        self.n_rows_, self.mean_ = len(X), np.mean(y)
        return self

    def transform(self, X):
        return super().transform(X) + self.mean_


def test_features_run_as_in_a_feature_union():
    union = make_union(PairCosine(SIFTransformer()), MeanScore(), VectorAlignment())
    model = SimilarityRegressor(union, Ridge(), score_range=(-9, 9)).fit(PAIRS, SCORES)
    pipeline = make_pipeline(union, Ridge()).fit(PAIRS, SCORES)
    assert dict(model.features_)["meanscore"].n_rows_ == 100
    np.testing.assert_allclose(model.final_estimator_.coef_, pipeline[-1].coef_, atol=1e-9)
    several_chunks = np.tile(NEW_PAIRS, (15, 1))
    np.testing.assert_allclose(model.predict(several_chunks), pipeline.predict(several_chunks))
    assert list(model.explain("a cat", "a dog").features) == union.get_feature_names_out().tolist()


def test_version_1_models_keep_their_column_order(monkeypatch):
    """They put the word-level features first, wherever the user had listed them."""
    model = SimilarityRegressor(UnigramOverlap(), extra_features=PairCosine(SIFTransformer()))
    expected = model.fit(PAIRS, SCORES).predict(NEW_PAIRS)
    model.features_.reverse()
    with monkeypatch.context() as earlier:
        earlier.setattr(estimator, "FORMAT_VERSION", 1)
        saved = pickle.dumps(model)
    np.testing.assert_allclose(pickle.loads(saved).predict(NEW_PAIRS), expected, atol=1e-6)


def first_lengths(pairs):
    return np.array([[len(first) or np.nan] for first, _ in pairs])


def test_extra_features_are_added_last_and_learned_from():
    y, new_y = (first_lengths(pairs)[:, 0] for pairs in (PAIRS, NEW_PAIRS))
    model = SimilarityRegressor(extra_features=FunctionTransformer(first_lengths)).fit(PAIRS, y)
    assert model.score(NEW_PAIRS, new_y) > 0.9
    assert SimilarityRegressor().fit(PAIRS, y).score(NEW_PAIRS, new_y) < 0.6
    assert list(model.explain("a cat", "a").features.values())[-1] == 5


def test_nan_from_a_feature_names_its_row_unless_the_model_takes_it():
    model = SimilarityRegressor(extra_features=FunctionTransformer(first_lengths))
    X, y = np.tile(PAIRS, (40, 1)), np.tile(SCORES, 40)
    X[3500, 0] = ""
    with pytest.raises(ValueError, match="FunctionTransformer gave nan at row 3500"):
        model.fit(X, y)
    with pytest.raises(ValueError, match="FunctionTransformer gave nan at row 3500"):
        model.fit(PAIRS, SCORES).predict(X)
    model.set_params(final_estimator=HistGradientBoostingRegressor(max_iter=2))
    assert np.isfinite(model.fit(X, y).predict(X)).all()


@pytest.mark.parametrize("kind", [SimilarityRegressor, UnigramOverlap])
def test_column_names_are_checked_where_order_matters(kind):
    frame = pd.DataFrame(PAIRS, columns=["reference", "answer"])
    swapped = frame[["answer", "reference"]]
    method = "predict" if kind is SimilarityRegressor else "transform"
    with pytest.raises(ValueError, match="same order"):
        getattr(kind(directional=True).fit(frame, SCORES), method)(swapped)
    symmetric = getattr(kind().fit(frame, SCORES), method)
    np.testing.assert_allclose(symmetric(swapped), symmetric(frame), atol=1e-3)


def test_settings_take_effect_after_a_nested_parameter():
    model = SimilarityRegressor(directional=True, vectors=toy_vectors(8))
    model.set_params(features__unigramoverlap__synonyms=False)
    for directional, width in [(True, 8), (False, 4)]:
        model.set_params(directional=directional, vectors=toy_vectors(width)).fit(PAIRS, SCORES)
        assert {part.directional for _, part in model.features_} == {directional}
        assert dict(model.features_)["vectoralignment"].vectors_.n_features == width


def test_settings_reach_nested_features_but_not_frozen_ones():
    frozen = FrozenEstimator(VectorAlignment().fit(PAIRS))
    nested = make_pipeline(make_union(VectorAlignment()), StandardScaler())
    model = SimilarityRegressor(nested, extra_features=frozen, directional=True)
    model.set_params(vectors=toy_vectors()).fit(PAIRS, SCORES).predict(PAIRS)
    aligner = model.features_[0][1][0]["vectoralignment"]
    assert (aligner.directional, aligner.vectors_) == (True, toy_vectors())
    assert (frozen.directional, frozen.vectors) == (False, "builtin")


@pytest.mark.parametrize("routing", ["off", "on", "requested"])
def test_weights_reach_a_final_pipeline(routing):
    weights = np.arange(1.0, 101)
    columns = UnigramOverlap().transform(PAIRS)
    scaler = StandardScaler().fit(
        columns, sample_weight=weights if routing == "requested" else None
    )
    expected = Ridge().fit(scaler.transform(columns), SCORES, sample_weight=weights)
    with config_context(enable_metadata_routing=routing != "off"):
        steps = [StandardScaler(), Ridge()]
        if routing == "requested":
            steps = [step.set_fit_request(sample_weight=True) for step in steps]
        model = SimilarityRegressor(UnigramOverlap(), make_pipeline(*steps))
        model.fit(PAIRS, SCORES, sample_weight=weights)
    np.testing.assert_allclose(model.final_estimator_[-1].coef_, expected.coef_)


def test_directional_tells_reference_from_answer():
    pairs = [(f"{a} {b}", a) for a, b in PAIRS[SCORES == 0]]
    X, y = pairs + [pair[::-1] for pair in pairs], np.repeat([0, 1], len(pairs))
    assert SimilarityRegressor(directional=True).fit(X, y).score(X, y) > 0.9
    assert SimilarityRegressor().fit(X, y).score(X, y) < 0.1


def test_default_parts_are_tuned_by_nested_name():
    grid = {"final_estimator__alpha": [1e-2, 1e6], "features__unigramoverlap__synonyms": [False]}
    lengths = first_lengths(PAIRS)[:, 0] + first_lengths(PAIRS[:, ::-1])[:, 0]
    best = GridSearchCV(SimilarityRegressor(), grid, cv=2).fit(PAIRS, lengths).best_estimator_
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


@pytest.mark.parametrize("shares", [[0.95, 0.05], [0.8, 0.15, 0.05]])
@pytest.mark.parametrize("seed", range(3))
def test_labels_that_nothing_predicts_get_their_shares(shares, seed):
    labels = np.random.default_rng(seed).choice(len(shares), size=300, p=shares)
    model = ParaphraseClassifier().fit(scored_pairs(300, seed=2)[0], labels)
    found = model.predict_proba(NEW_PAIRS).mean(axis=0)
    np.testing.assert_allclose(found, np.bincount(labels) / 300, atol=0.015)


@pytest.mark.parametrize("final", [None, LinearSVC()])
def test_classifier_takes_many_classes(final):
    names = np.array(["none", "one", "two", "all"])
    model = ParaphraseClassifier(final_estimator=final).fit(PAIRS, names[SCORES.astype(int)])
    assert model.score(NEW_PAIRS, names[NEW_SCORES.astype(int)]) > 0.85
    assert model.predict_proba([]).shape == (0, 4)


def test_probabilities_of_many_classes_are_near_the_true_ones(rng):
    X = rng.normal(size=(4000, 3))
    truth = np.exp(1.5 * X + [1, 0, -1])
    truth /= truth.sum(axis=1, keepdims=True)
    labels = rng.multinomial(1, truth).argmax(axis=1)
    found = NystroemClassifier(n_landmarks=50).fit(X[:3000], labels[:3000]).predict_proba(X[3000:])
    assert abs(found - truth[3000:]).mean() < 0.035


def test_classifier_learns_from_two_pairs_and_refuses_scores():
    pairs = [("A cat sleeps.", "A cat is asleep."), ("A cat sleeps.", "Stocks fell.")]
    assert ParaphraseClassifier().fit(pairs, [1, 0]).predict(pairs).tolist() == [1, 0]
    assert SimilarityRegressor().fit(pairs, [5, 0]).predict([("It rains", "It is raining")]) > 3
    with pytest.raises(ValueError, match="use SimilarityRegressor"):
        ParaphraseClassifier().fit(PAIRS, SCORES / 2)
    with pytest.raises(ValueError, match="1 class"):
        ParaphraseClassifier().fit(pairs, [1, 0], sample_weight=[1, 0])


def test_classifier_is_calibrated_on_held_out_real_pairs():
    need_data("mrpc")
    X, y = datasets.fetch_mrpc("train", return_X_y=True)
    probabilities = cross_val_predict(ParaphraseClassifier(), X, y, method="predict_proba")[:, 1]
    assert np.mean((probabilities > 0.5) == y) > 0.74
    for rows in np.array_split(np.argsort(probabilities), 4):
        assert probabilities[rows].mean() == pytest.approx(y[rows].mean(), abs=0.04)


def test_only_equal_texts_score_5():
    first = ["pressure > 5", "x = a + b", "It is safe.", "the the cat", "!!!", "not able"]
    second = ["pressure < 5", "x = a - b", "It is safe", "the cat", "???", "notable"]
    assert similarity(first, second).round(1).max() < 5
    assert similarity(first[0], second[0]) < 4.95
    assert similarity(first * 2000, first * 2000).min() == 5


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
