"""Dask, on real worker processes."""

import joblib
import numpy as np
import pandas as pd
import pytest
from conftest import need
from samples import TEXTS, scored_pairs, toy_vectors
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from sklearn_sts import PairCosine, SIFTransformer, partitioned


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


def test_table_is_not_in_the_tasks(client):
    encoder = SIFTransformer().fit(TEXTS)
    vectors = partitioned.transform(encoder, need("dask.bag").from_sequence(TEXTS, npartitions=30))
    assert len(need("cloudpickle").dumps(dict(vectors.dask))) < 500_000
    np.testing.assert_array_equal(vectors.compute(), encoder.transform(TEXTS))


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
