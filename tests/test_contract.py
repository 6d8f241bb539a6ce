"""What scikit-learn promises of every estimator, checked on text."""

import copy
import functools
import pickle
import pickletools

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from conftest import run_python
from estimators import HUB, NAMES, NUMERIC, make_case, output
from samples import ROOT
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.utils import estimator_checks, get_tags

import sklearn_sts

TEXTUAL = [name for name in NAMES if name not in NUMERIC]
TRANSFORMERS = [name for name in NAMES if hasattr(getattr(sklearn_sts, name), "transform")]
every = pytest.mark.parametrize("name", NAMES)
textual = pytest.mark.parametrize("name", TEXTUAL)


@functools.cache
def fitted(name):
    case = make_case(name)
    case.estimator.fit(case.X, case.y)
    return case


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, atol=2e-5)


def test_discovery_finds_every_kind():
    assert {"SIFTransformer", "PairCosine", "RNNClozeClassifier", "SimilarityIndex"} <= set(NAMES)


@every
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_estimator_repr,
        estimator_checks.check_estimator_cloneable,
        estimator_checks.check_valid_tag_types,
        estimator_checks.check_mixin_order,
    ],
)
def test_data_free_checks(name, check):
    check(name, getattr(sklearn_sts, name)())


@estimator_checks.parametrize_with_checks(
    [getattr(sklearn_sts, name)() for name in NUMERIC],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "Landmarks are drawn by row."
    },
)
def test_numeric_estimators(estimator, check):
    check(estimator)


@every
def test_refit_and_clone_repeat_the_result_and_change_no_input(name):
    estimator, X, y, _ = fitted(name)
    before, given = clone(estimator), X.copy()
    again = clone(estimator).fit(X[:30], None if y is None else y[:30]).fit(given, y)
    assert_close(output(again, given), output(estimator, X))
    assert (given == X).all()
    assert repr(again) == repr(before)


@every
def test_use_before_fit(name):
    estimator, X, _, _ = make_case(name)
    if get_tags(estimator).requires_fit:
        with pytest.raises(NotFittedError):
            output(estimator, X)
    else:
        assert_close(output(estimator, X), output(fitted(name).estimator, X))


@every
def test_rows_do_not_depend_on_order_or_batch(name, rng):
    estimator, X, _, _ = fitted(name)
    expected, order = output(estimator, X), rng.permutation(len(X))
    assert_close(output(estimator, X[order]), expected[order])
    assert_close(output(estimator, X[3:4]), expected[3:4])
    if name not in NUMERIC:
        mixed = X[:2].copy()
        mixed[1] = "the dog finds rare qxzv words " * 30
        assert_close(output(estimator, mixed)[0], expected[0])


@textual
def test_every_container_is_read_by_position(name):
    estimator, X, _, _ = fitted(name)
    X, index = X[:6], [9, 3, 3, 0, 7, 1]
    if X.ndim == 1:
        frames = [pd.Series(X, index), pl.Series(X.tolist()), pd.DataFrame({"text": X}, index)]
    else:
        frames = [
            pd.DataFrame(X, index),
            pl.DataFrame(X.tolist(), orient="row"),
            tuple(map(tuple, X)),
        ]
    for container in [
        X.tolist(),
        X.astype(str),
        *frames,
        frames[0].astype("string"),
        frames[0].astype("category"),
    ]:
        assert_close(output(estimator, container), output(estimator, X))


@textual
@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
def test_missing_text_names_its_row(name, missing):
    if name == "SimilarityIndex":
        pytest.skip("In search, as in joins and duplicates, a missing text matches nothing.")
    estimator, X, y, _ = fitted(name)
    X = X.copy()
    X[4] = missing
    with pytest.raises(ValueError, match="row 4"):
        output(estimator, X)
    with pytest.raises(ValueError, match="row 4"):
        clone(estimator).fit(X, y)


@textual
def test_bare_string_shows_the_fix(name):
    with pytest.raises(ValueError, match="Put it in a list"):
        clone(fitted(name).estimator).fit("a cat", None)


@textual
def test_blank_and_odd_texts_give_finite_output(name):
    estimator, X, _, _ = fitted(name)
    for text in ["", "  ", "!!!", "\0\ud800", "日本語 🙂", "x" * 300]:
        odd = X[:2].copy()
        odd[:] = text
        assert np.isfinite(output(estimator, odd)).all()
    assert len(output(estimator, X[:0])) == 0


@pytest.mark.parametrize("name", TRANSFORMERS)
@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_frame_output_has_names_and_keeps_the_index(name, library):
    estimator, X, _, _ = fitted(name)
    frame = pd.DataFrame(X, columns=["a", "b"]).iloc[5:20:3]
    with config_context(transform_output=library):
        by_config = estimator.transform(frame)
    for result in (by_config, copy.copy(estimator).set_output(transform=library).transform(frame)):
        assert list(result.columns) == estimator.get_feature_names_out().tolist()
        assert_close(result.to_numpy(), estimator.transform(frame).reshape(len(frame), -1))
        assert library == "polars" or result.index.equals(frame.index)


def spread(estimator, X, y=None):
    return float(np.abs(output(estimator, X)).mean())


@every
def test_grid_search_in_two_processes(name, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"))
    estimator, X, y, grid = make_case(name)
    serial, parallel = (
        GridSearchCV(
            estimator, grid, scoring=spread, cv=2, n_jobs=n_jobs, refit=False, error_score="raise"
        )
        .fit(X, y)
        .cv_results_["mean_test_score"]
        for n_jobs in (1, 2)
    )
    assert_close(parallel, serial)


@pytest.mark.parametrize("group", ["plain", "neural", "hub"])
def test_joblib_in_a_new_process(group, tmp_path):
    def group_of(name):
        is_neural = hasattr(getattr(sklearn_sts, name)(), "max_epochs")
        return "hub" if name in HUB else "neural" if is_neural else "plain"

    cases = [fitted(name) for name in NAMES if group_of(name) == group]
    joblib.dump([(case.estimator, case.X) for case in cases], tmp_path / "in")
    code = """
        import sys, joblib
        from estimators import output
        cases = joblib.load(sys.argv[1], mmap_mode="r")
        joblib.dump([output(*case) for case in cases], sys.argv[2])
    """
    run_python(code, tmp_path / "in", tmp_path / "out", cwd=ROOT / "tests")
    for case, result in zip(cases, joblib.load(tmp_path / "out"), strict=True):
        assert_close(result, output(case.estimator, case.X))


@every
def test_saved_state_names_only_public_classes_and_arrays(name):
    estimator, X, y, _ = fitted(name)
    if hasattr(estimator, "extra_features"):  # Its small features are in scikit-learn's union.
        estimator = clone(estimator).set_params(features=None).fit(X, y)
    output(estimator, X)
    opcodes = pickletools.genops(pickle.dumps(estimator, protocol=3))
    modules = {argument.split()[0] for opcode, argument, _ in opcodes if opcode.name == "GLOBAL"}
    assert {module for module in modules if not module.startswith("numpy")} == {"sklearn_sts"}
