"""A user's own encoder, and how classes are found by `inspect` and by pickles."""

import copy
import inspect
import io
import pickle

import joblib
import numpy as np
import pytest
from conftest import need
from samples import TEXTS, scored_pairs, toy_vectors
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import sklearn_sts
from sklearn_sts import PairCosine, SIFTransformer
from sklearn_sts._encoders.base import Encoder


class Prefixes(Encoder):
    def __init__(self, length=1):
        self.length = length

    def fit_texts(self, texts, y):
        self.prefixes_ = sorted({word[: self.length] for text in texts for word in text.split()})

    def encode_texts(self, texts):
        return [[f" {prefix}" in text for prefix in self.prefixes_] for text in texts]


class Halved(SIFTransformer):
    def encode_texts(self, texts):
        return super().encode_texts(texts)[:, :6]


class Negated(SIFTransformer):
    def encode_texts(self, texts):
        return -super().encode_texts(texts)


def test_own_encoder_in_a_grid_search():
    pairs, scores = scored_pairs(60)
    search = GridSearchCV(make_pipeline(Prefixes(), PairCosine()), {"prefixes__length": [1, 3]})
    assert search.fit(pairs, scores).best_params_ == {"prefixes__length": 3}
    assert search.best_score_ > 0.95
    frame = Prefixes().set_output(transform="pandas").fit_transform([("a b", "b c")])
    assert frame.shape == (1, 6)
    assert frame.columns[-1] == "text1_prefixes2"


def test_wrong_output_names_the_hook():
    class Flat(Encoder):
        def encode_texts(self, texts):
            return [len(text) for text in texts]

    with pytest.raises(ValueError, match=r"Flat\.encode_texts must return one row"):
        Flat().fit(TEXTS)
    with pytest.raises(ValueError, match="6 values for each text, but 12 in fit"):
        Halved(toy_vectors()).fit_transform(TEXTS)
    with pytest.raises(NotImplementedError, match="must define encode_texts"):
        Encoder().fit(TEXTS)


def test_hook_of_a_built_in_encoder_can_be_overridden():
    expected = -SIFTransformer(toy_vectors()).fit_transform(TEXTS)
    np.testing.assert_allclose(Negated(toy_vectors()).fit_transform(TEXTS), expected, atol=1e-6)


def test_public_classes_show_their_source():
    for name in sklearn_sts.__all__:
        if isinstance(found := getattr(sklearn_sts, name), type):
            assert f"class {name}" in inspect.getsource(found)


def joblib_dumps(model):
    joblib.dump(model, file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("kind", [SIFTransformer, Negated])
@pytest.mark.parametrize("library", ["pickle", "joblib", "cloudpickle"])
def test_copies_keep_the_class_and_name_no_private_module(kind, library):
    model = kind(toy_vectors()).fit(TEXTS)
    saved = joblib_dumps(model) if library == "joblib" else need(library).dumps(model)
    assert b"sklearn_sts._" not in saved
    for twin in (joblib.load(io.BytesIO(saved)), copy.copy(model), copy.deepcopy(model)):
        assert type(twin) is kind
        np.testing.assert_array_equal(twin.transform(TEXTS), model.transform(TEXTS))


def test_class_from_a_notebook_names_its_base_by_public_path():
    class Local(SIFTransformer):
        pass

    saved = need("cloudpickle").dumps(Local(a=0.5))
    assert b"sklearn_sts._encoders" not in saved
    assert pickle.loads(saved).a == 0.5
