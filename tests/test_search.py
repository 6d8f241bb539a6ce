import numpy as np
import pytest
from conftest import need
from hypothesis import given
from hypothesis import strategies as st
from samples import TEXTS, scored_pairs
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import FunctionTransformer, normalize

from sklearn_sts import SimilarityIndex, SimilarityRegressor, search, similarity


def numbered(vectors):
    """Texts "0", "1", ... and an encoder that gives them these vectors."""
    return [str(row) for row in range(len(vectors))], FunctionTransformer(
        lambda texts: vectors[list(map(int, texts))]
    )


def clustered(seed, n_rows, n_features=48, noise=0.3):
    rng = np.random.default_rng(seed)
    centres = rng.normal(size=(n_rows // 3, n_features))
    return normalize(
        centres[rng.integers(len(centres), size=n_rows)]
        + noise * rng.normal(size=(n_rows, n_features))
    )


@given(st.integers(0, 999), st.integers(1, 12))
def test_search_equals_a_full_sort(seed, k):
    vectors = clustered(seed, 60)
    texts, encoder = numbered(vectors)
    for cosines, matches in zip(
        vectors[:9] @ vectors.T, search(texts[:9], texts, k, encoder=encoder), strict=True
    ):
        np.testing.assert_allclose(
            [match.score for match in matches], np.sort(cosines)[::-1][:k], atol=1e-5
        )
        np.testing.assert_allclose(
            [match.score for match in matches], cosines[[match.row for match in matches]], atol=1e-5
        )


def test_approximate_index_finds_each_text():
    need("faiss")
    texts, encoder = numbered(clustered(0, 3000, noise=0.2))
    index = SimilarityIndex(encoder, algorithm="approximate").fit(texts)
    assert [matches[0].row for matches in index.search(texts[:50], k=1)] == list(range(50))


def test_blank_texts_match_nothing():
    texts = ["", "A cat sleeps.", " ", "Stocks fell."]
    assert search("", texts) == []
    assert {match.row for match in search("cat", texts)} == {1, 3}


def test_sparse_encoder():
    assert search(TEXTS[77], TEXTS, k=1, encoder=TfidfVectorizer()) == [(77, pytest.approx(1))]


def test_reranker_orders_matches():
    pairs, scores = scored_pairs(100)
    contrary = SimilarityRegressor().fit(pairs, -scores)
    matches = search(TEXTS[0], TEXTS[:10], k=2, reranker=contrary)
    expected = np.sort(contrary.predict([(TEXTS[0], text) for text in TEXTS[:10]]))[::-1][:2]
    np.testing.assert_allclose([match.score for match in matches], expected, atol=1e-4)


def test_similarity_as_reranker():
    matches = search(TEXTS[0], TEXTS[:10], k=2, reranker=similarity)
    expected = np.sort(similarity(TEXTS[0], TEXTS[:10]))[::-1][:2]
    np.testing.assert_allclose([match.score for match in matches], expected, atol=1e-4)
