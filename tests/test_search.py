import numpy as np
import pytest
from conftest import need
from hypothesis import given
from hypothesis import strategies as st
from samples import TEXTS, scored_pairs
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import FunctionTransformer, normalize

from sklearn_sts import SimilarityIndex, SimilarityRegressor, find_duplicates, search
from sklearn_sts._search import leaders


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


def leader_of(groups):
    return {row: group.representative for group in groups for row in group.duplicates}


def greedy(vectors, threshold):
    kept, found = [], {}
    for row, cosines in enumerate(vectors @ vectors.T):
        if kept and cosines[kept].max() >= threshold:
            found[row] = kept[cosines[kept].argmax()]
        else:
            kept.append(row)
    return found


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


@pytest.mark.parametrize("bounded", [False, True])
def test_duplicates_equal_a_greedy_loop(bounded, monkeypatch):
    monkeypatch.setattr(leaders, "_MIN_COMPARISONS_TO_BOUND", 0 if bounded else np.inf)
    vectors = clustered(0, 2600, n_features=96)
    assert (leaders._cheapest_bound(vectors, vectors, 0.92) is not None) == bounded
    texts, encoder = numbered(vectors)
    options = {"encoder": encoder, "threshold": 0.92, "strict": False}
    assert leader_of(find_duplicates(texts, **options)) == greedy(vectors, 0.92)
    cosines = vectors[1000:] @ vectors[:1000].T
    expected = {row: cosines[row].argmax() for row in np.flatnonzero(cosines.max(axis=1) >= 0.92)}
    assert leader_of(find_duplicates(texts[1000:], texts[:1000], **options)) == expected


def test_approximate_index_finds_nearly_all():
    need("faiss")
    vectors = clustered(0, 3000, noise=0.2)
    texts, encoder = numbered(vectors)
    index = SimilarityIndex(encoder, algorithm="approximate").fit(texts)
    found, exact = (
        leader_of(index.find_duplicates(threshold=0.9, strict=False)),
        greedy(vectors, 0.9),
    )
    assert len(found.items() & exact.items()) > 0.95 * len(exact)
    assert not found.keys() & set(found.values())
    assert [matches[0].row for matches in index.search(texts[:50], k=1)] == list(range(50))


def test_no_chains():
    texts, encoder = numbered(
        np.array([[np.cos(angle), np.sin(angle)] for angle in 0.3 * np.arange(4)])
    )
    assert leader_of(find_duplicates(texts, encoder=encoder, threshold=0.9, strict=False)) == {
        1: 0,
        3: 2,
    }


def test_equal_texts_form_one_group_and_blanks_none():
    texts = ["", "A cat sleeps.", " ", "Stocks fell.", "a cat  sleeps.", "", "A cat sleeps."]
    assert find_duplicates(texts) == [(1, [4, 6], [1, 1])]
    assert find_duplicates(["", "STOCKS FELL.", "Stocks fell."], texts) == [(3, [1, 2], [1, 1])]
    assert find_duplicates([]) == find_duplicates(["a"], []) == search("", texts) == []
    assert {match.row for match in search("cat", texts)} == {1, 3, 4, 6}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("5 mg", "50 mg"),
        ("5 mg", "5 g"),
        ("0.5 mg", "5 mg"),
        ("5 to 10 mg", "10 to 5 mg"),
        ("two pills", "three pills"),
        ("it is safe", "it is not safe"),
        ("it is safe", "it isn’t safe"),
        ("it is safe", "it is unsafe"),
        ("$5", "€5"),
        ("come on Monday", "come on Tuesday"),
        ("from London to Paris", "from Paris to London"),
    ],
)
def test_small_changes_of_meaning_are_not_duplicates(first, second):
    opening = "The doctor at the regional hospital wrote in the patient's discharge letter: "
    texts = [opening + first, opening + second, opening + second + "!"]
    assert leader_of(find_duplicates(texts, threshold=0.8)) == {2: 1}
    assert leader_of(find_duplicates(texts, threshold=0.8, strict=False)) == {1: 0, 2: 0}


def test_rewording_is_a_duplicate():
    assert leader_of(
        find_duplicates(
            ["How do I reset my password?", "Where is the station?", "How can I reset my password"]
        )
    ) == {2: 0}


def test_sparse_encoder():
    assert search(TEXTS[77], TEXTS, k=1, encoder=TfidfVectorizer()) == [(77, pytest.approx(1))]
    assert leader_of(find_duplicates([*TEXTS, TEXTS[5] + "!"], encoder=TfidfVectorizer())) == {
        len(TEXTS): 5
    }


def test_reranker_orders_matches_and_can_refuse_duplicates():
    pairs, scores = scored_pairs(100)
    contrary = SimilarityRegressor().fit(pairs, -scores)
    matches = search(TEXTS[0], TEXTS[:10], k=2, reranker=contrary)
    expected = np.sort(contrary.predict([(TEXTS[0], text) for text in TEXTS[:10]]))[::-1][:2]
    np.testing.assert_allclose([match.score for match in matches], expected, atol=1e-4)
    texts = [TEXTS[0], TEXTS[0] + "!"]
    assert find_duplicates(texts, reranker=contrary) == []
    assert (
        find_duplicates(texts, reranker=SimilarityRegressor().fit(pairs, scores))[0].scores[0] > 2.4
    )
