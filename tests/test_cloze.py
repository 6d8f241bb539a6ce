import collections
import tracemalloc

import numpy as np
import pytest
from conftest import need
from samples import cloze_items, stories, toy_vectors
from sklearn import config_context
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from sklearn_sts import (
    CNNClozeClassifier,
    CosineClozeClassifier,
    RNNClozeClassifier,
    SIFTransformer,
    metrics,
)
from sklearn_sts._cloze.ranker_base import draw_negatives

STORIES, (ITEMS, ANSWERS) = stories(400), cloze_items(200)
ENCODER = SIFTransformer(toy_vectors(24), n_components=0)


def small(kind=RNNClozeClassifier, **options):
    need("torch", "skorch")
    return kind(
        **{"hidden_size": 24, "learning_rate": 0.01, "batch_size": 32, "max_epochs": 5, **options}
    )


@pytest.mark.parametrize(
    ("nt", "expected"),
    [
        (-1, [0, 0, 0, 0, 1]),
        (0, [0, 0, 0, 0, 1]),
        (1, [1, 0, 0, 0, 0]),
        (3, [1 / 3] * 3 + [0, 0]),
        (4, [0.25] * 4 + [0]),
        (5, [0.2] * 5),
        (20, [0.05] * 4 + [0.8]),
    ],
)
def test_negative_frequencies(nt, expected, rng):
    batch = np.arange(15).reshape(3, 5)
    kinds = {(0 + at, 5 + at, 10 + at): at for at in range(4)} | {(9, 14, 4): 4}
    counts = collections.Counter(
        kinds[tuple(draw_negatives(batch, nt, rng)[:, 1])] for _ in range(4000)
    )
    assert [counts[kind] / 4000 for kind in range(5)] == pytest.approx(expected, abs=0.025)


@pytest.mark.parametrize(
    "options",
    [{"loss": "margin"}, {"cell": "gru"}, {"loss": "softmax"}, {"kind": CNNClozeClassifier}],
)
def test_networks_learn_what_cosine_cannot(options):
    model = make_pipeline(clone(ENCODER), small(**options)).fit(STORIES)
    assert model.score(ITEMS, ANSWERS) > 0.9
    assert model.score(stories(200, seed=2)) > 0.8
    assert CosineClozeClassifier(ENCODER).fit(STORIES).score(ITEMS, ANSWERS) < 0.7
    swapped = ITEMS[:, [0, 1, 2, 3, 5, 4]]
    np.testing.assert_array_equal(model.predict(swapped), 1 - model.predict(ITEMS))
    np.testing.assert_allclose(model.decision_function(swapped), -model.decision_function(ITEMS))


def test_ranking_follows_the_predicted_vector():
    model = small(encoder=ENCODER, max_epochs=1).fit(STORIES)
    rows = np.hstack([ITEMS, STORIES[:200, :3]])
    endings = model.encoder_.transform(rows[:, 4:])
    products = np.einsum("nmd,nd->nm", endings, model.predict_next(rows[:, :4])) / np.linalg.norm(
        endings, axis=2
    )
    np.testing.assert_array_equal(model.predict(rows), products.argmax(axis=1))
    assert (np.diff(np.take_along_axis(products, model.rank_endings(rows), axis=1)) <= 1e-5).all()


def test_cosine_baseline_equals_numpy(rng):
    items = rng.normal(size=(20, 6, 5))
    context, endings = items[:, :4].mean(axis=1), items[:, 4:]
    cosines = np.einsum("nmd,nd->nm", endings, context) / np.linalg.norm(endings, axis=2)
    np.testing.assert_array_equal(
        CosineClozeClassifier().fit(items).predict(items), cosines.argmax(axis=1)
    )


def test_warm_start_continues_from_stories_to_items():
    model = small(encoder=ENCODER, warm_start=True).fit(STORIES).set_params(max_epochs=1)
    few = cloze_items(10, seed=5)
    assert (
        model.fit(*few).score(ITEMS, ANSWERS) > 0.85 > clone(model).fit(*few).score(ITEMS, ANSWERS)
    )


def test_validation_items_choose_the_epoch_as_text():
    model = small(encoder=ENCODER).fit(STORIES, X_val=ITEMS, y_val=1 - ANSWERS)
    best = max(epoch["valid_accuracy"] for epoch in model.history_)
    assert model.score(ITEMS, 1 - ANSWERS) == pytest.approx(best, abs=0.011)


def test_search_selects_on_items_but_trains_on_stories():
    pipeline, grid = (
        make_pipeline(clone(ENCODER), small()),
        {"rnnclozeclassifier__max_epochs": [0, 4]},
    )
    for scoring in (None, metrics.cloze_scorer(ITEMS, ANSWERS)):
        best = GridSearchCV(pipeline, grid, scoring=scoring, cv=2).fit(STORIES).best_estimator_
        assert best[-1].max_epochs == 4
    np.testing.assert_array_equal(
        best.decision_function(ITEMS), clone(best).fit(STORIES).decision_function(ITEMS)
    )


def test_answers_from_one_are_refused():
    with pytest.raises(ValueError, match="from 0"):
        small(encoder=ENCODER).fit(ITEMS, ANSWERS + 1)


def test_memory_mapped_vectors_are_not_copied(tmp_path, rng):
    np.save(tmp_path / "vectors.npy", rng.standard_normal((2000, 5, 2400), dtype=np.float32))
    vectors, model = (
        np.load(tmp_path / "vectors.npy", mmap_mode="r"),
        small(hidden_size=2, max_epochs=1),
    )
    model.fit(vectors[:4])
    tracemalloc.start()
    model.fit(vectors)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < vectors.nbytes / 2


@pytest.mark.parametrize("kind", [CosineClozeClassifier, RNNClozeClassifier])
def test_text_is_encoded_block_by_block(kind):
    model = kind() if kind is CosineClozeClassifier else small(max_epochs=1)
    model.set_params(encoder=SIFTransformer(toy_vectors(1024), n_components=0)).fit(STORIES)
    expected, many = model.score_endings(model.encoder_.transform(ITEMS)), np.tile(ITEMS, (30, 1))
    tracemalloc.start()
    scores, accuracy = model.score_endings(many), model.score(many, np.tile(ANSWERS, 30))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < many.size * 1024 * 4 / 3
    np.testing.assert_allclose(scores, np.tile(expected, (30, 1)), rtol=1e-4, atol=1e-3)
    assert accuracy == pytest.approx(np.mean(expected.argmax(axis=1) == ANSWERS))


def test_pipeline_routes_validation_items_and_weights():
    vectors = clone(ENCODER).fit(STORIES).transform(ITEMS)
    with config_context(enable_metadata_routing=True):
        ranker = small(max_epochs=1).set_fit_request(X_val=True, y_val=True)
        model = make_pipeline(clone(ENCODER), ranker).fit(STORIES, X_val=vectors, y_val=ANSWERS)
        assert model.score(ITEMS, ANSWERS) == pytest.approx(
            ranker.history_[0]["valid_accuracy"], abs=0.011
        )
        ranker.set_score_request(sample_weight=True)
        assert model.score(ITEMS, ANSWERS, sample_weight=model.predict(ITEMS) == ANSWERS) == 1
