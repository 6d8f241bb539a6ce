"""Dask, on real worker processes."""

import itertools
import os
import runpy

import joblib
import numpy as np
import pandas as pd
import pytest
from conftest import need
from duplicate_cases import DIFFERENT, SAME
from samples import ROOT, TEXTS, scored_pairs, toy_vectors
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from sklearn_sts import (
    PairCosine,
    ParaphraseClassifier,
    SIFTransformer,
    SimilarityRegressor,
    UnigramOverlap,
    find_duplicates,
    fuzzy_join,
    partitioned,
)
from sklearn_sts._records import confidence


@pytest.fixture(scope="module")
def client():
    distributed = need("dask.dataframe", "dask.distributed")
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        yield client


@pytest.mark.parametrize("frequencies", ["auto", "corpus"])
def test_partitions_give_the_single_process_result(client, frequencies):
    frame = pd.DataFrame(scored_pairs(300)[0], columns=["a", "b"])
    spread = need("dask.dataframe").from_pandas(frame, npartitions=20)
    with_gaps = spread.map_partitions(lambda part: part[part.index >= 40])
    encoder = SIFTransformer(toy_vectors(), frequencies=frequencies, n_components=1)
    bag = need("dask.bag").from_sequence(TEXTS, npartitions=3)
    for collection, texts in [(with_gaps, frame[40:]), (spread["a"], frame["a"]), (bag, TEXTS)]:
        vectors = partitioned.transform(partitioned.fit(encoder, collection), collection)
        np.testing.assert_allclose(vectors.compute(), encoder.fit_transform(texts), atol=1e-5)


def test_job_outlives_its_workers_and_runs_on_any_scheduler(client):
    encoder = SIFTransformer(toy_vectors()).fit(TEXTS)
    vectors = partitioned.transform(encoder, need("dask.bag").from_sequence(TEXTS, npartitions=3))
    client.restart_workers(list(client.nthreads()))
    for scheduler in (client, "threads"):
        np.testing.assert_array_equal(
            vectors.compute(scheduler=scheduler), encoder.transform(TEXTS)
        )


@pytest.mark.parametrize("group", [tuple, list, np.array])
def test_pairs_that_dask_made_strings_of_are_refused(client, group):
    pairs = pd.Series([group(["It's a cat.", "A dog."])] * 4)
    with pytest.raises(ValueError, match="its own column"):
        partitioned.fit(SIFTransformer(), need("dask.dataframe").from_pandas(pairs, npartitions=2))


def test_pair_models_give_the_single_process_result(client):
    pairs, scores = scored_pairs(120)
    frame, labels = pd.DataFrame(pairs, columns=["a", "b"]), np.where(scores > 1, "same", "other")
    spread = need("dask.dataframe").from_pandas(frame, npartitions=6)
    with_gaps = spread.map_partitions(lambda part: part[part.index >= 40])
    bag = need("dask.bag").from_sequence(map(tuple, pairs[40:]), npartitions=3).map(list)
    classifier = ParaphraseClassifier(UnigramOverlap()).fit(pairs, labels)
    regressor = SimilarityRegressor(UnigramOverlap()).fit(pairs, scores)
    cosine = make_pipeline(SIFTransformer(toy_vectors()), PairCosine()).fit(pairs)
    for rows in (with_gaps, bag):
        for model, method in [
            (regressor, "predict"),
            (cosine, "predict"),
            (classifier, "predict_proba"),
        ]:
            result = partitioned.predict(model, rows, method=method).compute()
            np.testing.assert_allclose(result, getattr(model, method)(pairs[40:]), atol=1e-6)
        result = partitioned.predict(classifier, rows).compute()
        np.testing.assert_array_equal(result, classifier.predict(pairs[40:]))
        result = partitioned.transform(UnigramOverlap(), rows).compute()
        np.testing.assert_array_equal(result, UnigramOverlap().transform(pairs[40:]))


def test_sparse_vectors_stay_sparse(client):
    encoder = TfidfVectorizer().fit(TEXTS)
    vectors = partitioned.transform(encoder, need("dask.bag").from_sequence(TEXTS, npartitions=3))
    assert (vectors.compute() != encoder.transform(TEXTS)).nnz == 0


def test_missing_text_names_its_partition(client):
    bag = need("dask.bag").from_sequence([*TEXTS[:5], None], npartitions=2)
    encoder = SIFTransformer(toy_vectors(), n_components=1).fit(TEXTS)
    with pytest.raises(ValueError, match=r"In partition 1, .* row 2"):
        partitioned.transform(encoder, bag).compute()
    with pytest.raises(ValueError, match=r"In partition 1, .* row 2"):
        partitioned.fit(encoder, bag)


def test_each_worker_receives_the_model_once(client):
    class Traveller(BaseEstimator):
        """Predicts its process, and a mark that is new each time it is unpickled."""

        def __setstate__(self, state):
            self.fit()

        def fit(self):
            self.mark_ = int.from_bytes(os.urandom(4))
            return self

        def predict(self, X):
            return np.tile([os.getpid(), self.mark_], (len(X), 1))

    bag = need("dask.bag").from_sequence(TEXTS, npartitions=40)
    processes, marks = np.unique(partitioned.predict(Traveller().fit(), bag).compute(), axis=0).T
    assert os.getpid() not in processes
    assert len(marks) == len(set(processes))


def test_grid_search_under_the_dask_backend(client):
    pipeline = make_pipeline(SIFTransformer(toy_vectors()), PairCosine())
    search = GridSearchCV(pipeline, {"siftransformer__a": [1e-3, 1]}, cv=3)
    expected = search.fit(*scored_pairs(90)).cv_results_["mean_test_score"]
    with (
        joblib.parallel_config(backend="dask"),
        need("dask.distributed").get_task_stream(client) as tasks,
    ):
        scores = search.set_params(n_jobs=-1).fit(*scored_pairs(90)).cv_results_["mean_test_score"]
    assert tasks.data
    np.testing.assert_allclose(scores, expected)


def test_duplicates_across_partitions_are_those_of_one_process(client, rng):
    pairs = [*SAME, *DIFFERENT, ("!!!", "!!!"), ("", " "), (None, None)]
    texts = rng.permutation(np.array([*TEXTS[:50], *itertools.chain(*pairs)], object)).tolist()
    expected = find_duplicates(texts)
    assert len(expected) > 20
    frame = need("dask.dataframe").from_dict({"text": texts}, npartitions=5)
    for collection in (frame["text"], need("dask.bag").from_sequence(texts, npartitions=3)):
        found = partitioned.find_duplicates(collection)
        assert [group[:2] for group in found] == [group[:2] for group in expected]
        for group, other in zip(found, expected, strict=True):
            assert group.scores == pytest.approx(other.scores, abs=1e-6)
    assert partitioned.find_duplicates(frame[frame["text"] == "no such text"]) == []


@pytest.mark.parametrize("options", [{}, {"k": 2}, {"min_score": 0, "exact": "city"}])
def test_join_equals_that_of_one_process(options, monkeypatch):
    monkeypatch.setattr(confidence, "N_SAMPLED", 100)
    people = runpy.run_path(str(ROOT / "examples" / "benchmarks" / "people.py"))
    left, right = people["frames"]("join", 300)
    left, right = pd.concat([left, left[:40]], ignore_index=True), right.rename_axis("id")
    frame = need("dask.dataframe").from_pandas(left.reset_index(), npartitions=4)
    frame = frame[~frame["index"].between(85, 169)]  # One partition is empty.
    left = frame.compute(scheduler="sync")
    on = ["first_name", "surname", "postcode"]
    found = partitioned.fuzzy_join(frame, right, on, **options).compute(scheduler="sync")
    expected = fuzzy_join(left, right, on, **options)
    assert 100 < (expected["match_score"] >= 0.5).sum() < len(expected)
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, atol=1e-5)
