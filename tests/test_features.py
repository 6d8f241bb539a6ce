import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import absent, need, need_wordnet
from hypothesis import given
from hypothesis import strategies as st
from samples import scored_pairs
from sklearn import config_context
from sklearn.pipeline import make_pipeline, make_union

from sklearn_sts import (
    LexicalMismatch,
    MinMaxRatio,
    PairCosine,
    POSDifference,
    ResnikSimilarity,
    SIFTransformer,
    SimilarityRegressor,
    UnigramOverlap,
    VectorAlignment,
    WordAlignment,
    WordVectors,
    similarity,
)
from sklearn_sts._analysis import analyzer
from sklearn_sts._core.jit import kernel
from sklearn_sts._features.chunks import pair_chunks
from sklearn_sts._wordnet.compiler import synset_key
from sklearn_sts._wordnet.database import builtin_wordnet
from sklearn_sts._wordnet.similarity import synset_similarity
from sklearn_sts.base import PairFeature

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


@kernel
def similarities(hierarchy, content, pairs):
    out = np.empty(len(pairs))
    for row in range(len(pairs)):
        out[row] = synset_similarity(hierarchy, content, pairs[row, 0], pairs[row, 1])
    return out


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


def cosine(a, b, if_zero):
    norms = np.linalg.norm(a) * np.linalg.norm(b)
    return a @ b / norms if norms else if_zero


def alignment_by_numpy(vectors, typical_norm, first, second):
    """Every column of a directional VectorAlignment, from SIF-weighted vectors by word."""
    columns, sums, unshared = {}, [], []
    for side, words, others in [("first", first, second), ("second", second, first)]:
        best = {a: max(0, *(cosine(vectors[a], vectors[b], 0) for b in others)) for a in words}
        match = np.array(list(best.values()))
        weight = np.array([np.linalg.norm(vectors[word]) for word in best]) / typical_norm
        left = weight * (1 - match)
        values = {
            "aligned": np.average(match, weights=weight),
            "aligned_key_words": np.average(match, weights=weight**2),
            "aligned_all_words": match.mean(),
            "identical": np.average(match > 0.99, weights=weight),
            "close": np.average(match > 0.6, weights=weight),
            "related": np.average(match > 0.3, weights=weight),
            "unaligned_total": left.sum() / (1 + left.sum()),
            "unaligned_worst": left.max() / (1 + left.max()),
            "content": weight.sum() / (4 + weight.sum()),
        }
        columns |= {f"{name}_{side}": value for name, value in values.items()}
        sums.append(sum(vectors[word] for word in words))
        unshared.append(sum(vectors[word] * (best[word] <= 0.99) for word in words))
    columns["word_cosine"] = cosine(*sums, 0)
    columns["unshared_cosine"] = cosine(*unshared, columns["word_cosine"])
    direction = np.mean([total / np.linalg.norm(total) for total in sums], axis=0)
    return columns | {f"topic{index}": direction[index] for index in range(12)}


def test_every_vector_alignment_column_equals_numpy(rng):
    words = [f"w{letter}" for letter in "abcdefghijklmnopqrstu"]
    # Words lie in three clusters, so that cosines fall on both sides of every threshold.
    matrix = rng.normal(size=(3, 16))[np.arange(21) % 3] + 0.8 * rng.normal(size=(21, 16))
    counts = rng.integers(1, 1000, size=21)
    table = WordVectors(words, matrix, counts=counts)
    feature = VectorAlignment(table, directional=True).fit([("a", "b")])
    vectors = dict(zip(words, matrix * feature.weights_[:21, None], strict=True))
    typical_norm = np.median(np.linalg.norm(matrix, axis=1))
    pairs = [[rng.choice(words, rng.integers(1, 9)).tolist() for _ in "ab"] for _ in range(40)]
    pairs.append([["wa", "wb"], ["wb", "wa", "wc"]])
    expected = pd.DataFrame([alignment_by_numpy(vectors, typical_norm, *pair) for pair in pairs])
    texts = [(" ".join(first), ", ".join(second)) for first, second in pairs]
    found = feature.transform(texts)
    assert found.shape == expected.shape == (41, 32)
    np.testing.assert_allclose(found, expected[feature.get_feature_names_out()], atol=1e-5)

    symmetric = VectorAlignment(table).set_output(transform="pandas").fit_transform(texts)
    for name in symmetric.filter(regex="_(min|max)$"):
        stem, _, extreme = name.rpartition("_")
        both = expected[[f"{stem}_first", f"{stem}_second"]]
        np.testing.assert_allclose(symmetric[name], both.agg(extreme, axis=1), atol=1e-5)


def distinct_words(n_words):
    return " ".join(f"w{index}" for index in range(n_words))


@pytest.mark.parametrize(
    "score",
    [
        WordAlignment().transform,
        UnigramOverlap().transform,
        LexicalMismatch().transform,
        VectorAlignment().fit_transform,
        lambda pairs: SimilarityRegressor().fit(pairs, np.arange(len(pairs))),
        lambda pairs: similarity(*zip(*pairs, strict=True)),
    ],
)
def test_too_many_distinct_words_are_refused_by_row(score):
    with pytest.raises(ValueError, match="row 9000, column 1 has 5,001 distinct words"):
        score([("a cat", "a dog")] * 9000 + [("a cat", distinct_words(5001))])


def test_long_texts_within_the_limit_are_measured():
    assert UnigramOverlap().transform([(distinct_words(5000), "w1 w2 " * 20_000)]) > 0.8
    assert POSDifference().transform([(distinct_words(6000),) * 2]).max() == 0
    with pytest.raises(ValueError, match="row 0, column 0 has 10,000,002 characters"):
        UnigramOverlap().transform([("a " * 5_000_001, "a")])


def test_long_pairs_among_short_ones_never_share_a_chunk():
    """Ctrl-C acts between chunks."""
    texts = ["a cat"] * 10_001 + ["字" * 5000] * 41 + ["a dog"] * 10_000
    chunks = pair_chunks(texts, limit_words=True)
    assert [text for rows in chunks for text in texts[2 * rows.start : 2 * rows.stop]] == texts
    is_long = np.array([len(text) == 5000 for text in texts]).reshape(-1, 2).all(axis=1)
    assert max(is_long[rows].sum() for rows in chunks) == 1


class Nouns(PairFeature):
    def __init__(self, n_values=2):
        self.n_values = n_values

    def column_names(self):
        return ["first_nouns", "second_nouns"]

    def compare(self, first, second):
        return [first.tags.count("NOUN"), second.tags.count("NOUN")][: self.n_values]


def test_a_feature_in_plain_python_reads_words_lemmas_and_tags():
    pairs = [("The Geese quickly ate big cafés!", ""), ("qzx", "dogs")]
    (first, blank), _ = Nouns().analyse(pairs)
    assert first.text == pairs[0][0]
    assert first.words == ["the", "geese", "quickly", "ate", "big", "cafés", "!"]
    assert first.lemmas == ["the", "goose", "quickly", "eat", "big", "cafés", "!"]
    assert first.tags == ["OTHER", "NOUN", "ADV", "VERB", "ADJ", "NOUN", "PUNCT"]
    assert blank == ("", [], [], [])
    assert Nouns().fit_transform(pairs).tolist() == [[2, 0], [1, 1]]
    assert Nouns().transform([]).shape == (0, 2)
    with pytest.raises(ValueError, match="one number for each of"):
        Nouns(n_values=1).transform(pairs)


def test_cosine_scores_with_weights_and_under_metadata_routing():
    pairs, scores = scored_pairs(30)
    model = make_pipeline(SIFTransformer(), PairCosine()).fit(pairs)
    weights, plain = np.arange(30) % 3, model.score(pairs, scores)
    repeated = model.score(pairs.repeat(weights, axis=0), scores.repeat(weights))
    assert model.score(pairs, scores, sample_weight=weights) == pytest.approx(repeated)
    with config_context(enable_metadata_routing=True):
        assert model.score(pairs, scores) == plain


def test_union_analyses_each_text_once(features, monkeypatch):
    calls, analyse = [], analyzer.Analyzer.analyse
    monkeypatch.setattr(
        analyzer.Analyzer,
        "analyse",
        lambda self, texts: calls.append(texts) or analyse(self, texts),
    )
    pairs, scores = scored_pairs(20)
    model = SimilarityRegressor(extra_features=Nouns()).fit(pairs, scores)
    for score in (features.transform, model.predict):
        analyzer.clear_caches()
        calls.clear()
        score([("one text", "another text")])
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
