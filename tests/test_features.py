import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numba
import numpy as np
import pytest
from conftest import absent, need, need_wordnet
from hypothesis import given
from hypothesis import strategies as st
from samples import scored_pairs, toy_vectors
from sklearn.pipeline import make_union

from sklearn_sts import (
    LexicalMismatch,
    MinMaxRatio,
    POSDifference,
    ResnikSimilarity,
    UnigramOverlap,
    VectorAlignment,
    WordAlignment,
)
from sklearn_sts._analysis import analyzer
from sklearn_sts._wordnet.compiler import synset_key
from sklearn_sts._wordnet.database import builtin_wordnet
from sklearn_sts._wordnet.similarity import synset_similarity

FEATURES = [
    UnigramOverlap,
    WordAlignment,
    POSDifference,
    MinMaxRatio,
    ResnikSimilarity,
    VectorAlignment,
    LexicalMismatch,
]
WORDS = "dog dogs cat runs ran quickly big small not 5 50 the is entity be thing , ! qzx é".split()
SENTENCES = st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=10).map(" ".join)


def union(**options):
    return make_union(*(feature(**options) for feature in FEATURES)).fit([("a", "b")])


def named(feature, first, second):
    [row] = feature.fit_transform([(first, second)])
    return dict(zip(feature.get_feature_names_out(), row, strict=True))


@pytest.fixture(scope="module")
def features():
    return union()


@given(SENTENCES, SENTENCES)
def test_columns_are_symmetric_and_bounded(features, first, second):
    forward, backward = features.transform([(first, second), (second, first)])
    np.testing.assert_allclose(forward, backward, atol=1e-5)
    for name, value in zip(features.get_feature_names_out(), forward, strict=True):
        assert (
            (-1 if "cosine" in name or "topic" in name else 0)
            <= value
            <= (15 if "resnik" in name else 1)
        ), name


@numba.njit
def similarities(hierarchy, content, pairs):
    return np.array([synset_similarity(hierarchy, content, a, b) for a, b in pairs])


def test_path_and_resnik_equal_nltk_on_100000_sense_pairs(rng):
    wordnet, brown = need_wordnet()
    synsets, ours = sorted(wordnet.all_synsets(), key=synset_key), builtin_wordnet()
    pairs = rng.integers(len(synsets), size=(100_000, 2))
    # Half lie near each other in the files, and so in the hierarchy.
    pairs[::2, 1] = (pairs[::2, 0] + rng.integers(-200, 200, size=50_000)) % len(synsets)
    paths = similarities(ours.hierarchy, np.empty(0, np.float32), pairs)
    resniks = similarities(ours.hierarchy, ours.arrays["brown"], pairs)
    expected_paths = [synsets[a].path_similarity(synsets[b]) for a, b in pairs]
    np.testing.assert_allclose(paths, expected_paths)
    expected = np.array(
        [
            synsets[a].res_similarity(synsets[b], brown)
            if synsets[a].pos() == synsets[b].pos() in "nv"
            else -1
            for a, b in pairs
        ]
    )
    is_sentinel = expected > 1e100
    np.testing.assert_allclose(resniks[~is_sentinel], expected[~is_sentinel], atol=1e-5)
    assert 0 <= resniks[is_sentinel].min() <= resniks.max() < 15


def test_sentence_features_equal_an_nltk_loop():
    wordnet, brown = need_wordnet()
    texts = ("dogs ate the geese", "a woman bought cars and bread")
    first, second = (
        [wordnet.synsets(word, pos)[0] for word, pos in tagged]
        for tagged in (
            [("dogs", "n"), ("ate", "v"), ("geese", "n")],
            [("woman", "n"), ("bought", "v"), ("cars", "n"), ("bread", "n")],
        )
    )
    path = np.array([[a.path_similarity(b) for b in second] for a in first])
    resnik = np.array(
        [[a.res_similarity(b, brown) if a.pos() == b.pos() else -1 for b in second] for a in first]
    )
    for feature, matrix in [(WordAlignment, path), (ResnikSimilarity, resnik)]:
        expected = [[matrix.max(axis=1).mean(), matrix.max(axis=0).mean()]]
        np.testing.assert_allclose(
            feature(directional=True).transform([texts]), expected, rtol=1e-6
        )


def test_another_information_content_file_is_saved_with_the_model():
    wordnet, _ = need_wordnet()
    semcor = need("nltk.corpus").wordnet_ic.ic("ic-semcor.dat")
    feature = pickle.loads(pickle.dumps(ResnikSimilarity(ic="ic-semcor.dat").fit([("a", "b")])))
    feature.ic = "no longer there"
    expected = wordnet.synset("dog.n.01").res_similarity(wordnet.synset("cat.n.01"), semcor)
    assert feature.transform([("dog", "cat")]) == pytest.approx(expected)


def test_overlap_and_counts_by_hand():
    pair = ("The cars stopped.", "The automobile stops here!")
    assert named(UnigramOverlap(), *pair) == {"overlap": 6 / 7}
    assert named(UnigramOverlap(synonyms=False, directional=True), *pair) == {
        "overlap_first": 2 / 3,
        "overlap_second": 2 / 4,
    }
    pair = ("big dogs quickly ate", "dogs and cats ate bread")
    assert list(named(POSDifference(), *pair).values()) == [1 / 9, 1, 1, 2 / 4, 0]
    assert list(named(MinMaxRatio(), *pair).values()) == [4 / 5, 0, 0, 1 / 3, 1]


@pytest.mark.parametrize(
    ("first", "second", "column", "expected"),
    [
        ("take 5 mg", "take 50 mg", "number_conflict", 1),
        ("take 5mg", "take five mg", "number_conflict", 0),
        ("1,000 people", "1000 people", "number_conflict", 0),
        ("it is -5 outside", "it is 5 outside", "number_conflict", 1),
        ("dose 0.5", "dose 5.0", "number_conflict", 1),
        ("it is safe", "it isn’t safe", "negation", 1),
        ("it is not safe", "it isn't safe", "negation", 0),
        ("prices rise", "prices fall", "antonyms", 1),
        ("dog bites man", "man bites dog", "word_order", 1),
    ],
)
def test_mismatches(first, second, column, expected):
    assert named(LexicalMismatch(), first, second)[column] == expected


def test_vector_alignment_equals_numpy():
    table, first, second = toy_vectors(), ["cat", "eats", "bread"], ["dog", "eats"]
    a, b = (np.array([table[word] for word in words]) for words in (first, second))
    norms_a, norms_b = np.linalg.norm(a, axis=1), np.linalg.norm(b, axis=1)
    best = np.maximum(a @ b.T / np.outer(norms_a, norms_b), 0).max(axis=1)
    columns = named(VectorAlignment(table, directional=True), " ".join(first), " ".join(second))
    assert columns["aligned_first"] == pytest.approx(np.average(best, weights=norms_a), abs=1e-5)
    assert columns["aligned_all_words_first"] == pytest.approx(best.mean(), abs=1e-5)


def test_union_analyses_each_text_once(features, monkeypatch):
    calls, analyse = [], analyzer.Analyzer.analyse
    monkeypatch.setattr(
        analyzer.Analyzer,
        "analyse",
        lambda self, texts: calls.append(texts) or analyse(self, texts),
    )
    analyzer.clear_caches()
    features.transform([("one text", "another text")])
    assert len(calls) == 1


def test_threads_and_pickles_agree_with_serial(features):
    batches = [scored_pairs(200, seed)[0] for seed in range(8)]
    expected = np.array([features.transform(batch) for batch in batches])
    analyzer.clear_caches()
    with ThreadPoolExecutor(8) as pool:
        np.testing.assert_array_equal(
            list(pool.map(pickle.loads(pickle.dumps(features)).transform, batches)), expected
        )


def test_spacy_tags_in_context():
    need("en_core_web_sm")
    pair = ("They will book a room.", "They will read a book.")
    assert named(POSDifference(tagger="en_core_web_sm"), *pair)["difference_verbs"] == 0
    assert named(POSDifference(), *pair)["difference_verbs"] > 0
    assert np.isfinite(union(tagger="en_core_web_sm").transform([pair, ("", " ")])).all()


def test_own_wordnet_folder_gives_the_builtin_values():
    wordnet, _ = need_wordnet()
    if not Path(str(wordnet.root)).is_dir():
        absent("NLTK's wordnet corpus is not unpacked")
    pairs = scored_pairs(50)[0]
    own = pickle.loads(pickle.dumps(WordAlignment(wordnet=str(wordnet.root)).fit(pairs)))
    np.testing.assert_array_equal(own.transform(pairs), WordAlignment().transform(pairs))
