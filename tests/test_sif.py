import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import sklearn
from conftest import need, need_data, run_python
from hypothesis import given
from hypothesis import strategies as st
from samples import TEXTS, scored_pairs, toy_vectors
from scipy.spatial import distance
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import get_scorer
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import normalize

from sklearn_sts import PairCosine, SIFTransformer, SpacyTokenizer, WordVectors, datasets, metrics
from sklearn_sts._vectors import sources
from sklearn_sts._vectors.lookup import Tokens

WORDS = [f"w{number}" for number in range(200)]
MATRIX = np.random.RandomState(0).normal(size=(200, 10)) + 0.7
COUNTS = 1e5 / np.arange(1, 201) ** 1.3
TABLE = WordVectors(WORDS, MATRIX, counts=COUNTS)


def draw(seed, n_texts=80):
    rng = np.random.default_rng(seed)
    rows = [rng.integers(200, size=rng.integers(1, 12)) for _ in range(n_texts)]
    return rows, [" ".join(WORDS[word] for word in row) for row in rows]


def means(rows, weights):
    return np.array([(weights[row, None] * MATRIX[row]).mean(axis=0) for row in rows])


@given(st.integers(0, 999), st.sampled_from([1e-4, 1e-3, 1.0]), st.integers(0, 3))
def test_sif_equals_numpy(seed, a, n_components):
    (rows, texts), (new_rows, new_texts) = draw(seed), draw(seed + 1)
    weights = a / (a + COUNTS / COUNTS.sum())
    top = np.linalg.svd(means(rows, weights))[2][:n_components]
    expected = means(new_rows, weights) @ (np.eye(10) - top.T @ top)
    encoder = SIFTransformer(TABLE, a=a, n_components=n_components, normalize=False)
    np.testing.assert_allclose(encoder.fit_transform(texts), encoder.transform(texts), atol=1e-6)
    np.testing.assert_allclose(encoder.transform(new_texts), expected, atol=1e-4)
    encoder = SIFTransformer(TABLE, a=a, n_components=n_components)
    np.testing.assert_allclose(encoder.fit_transform(texts), encoder.transform(texts), atol=1e-6)
    np.testing.assert_allclose(encoder.transform(new_texts), normalize(expected), atol=1e-3)


def test_usif_equals_numpy():
    (rows, texts), p = draw(0), COUNTS / COUNTS.sum()
    alpha = np.mean(p > 1 - (1 - 1 / 200) ** 11)
    a = (1 - alpha) / (alpha * 200 / 2)
    vectors = means(rows, a / (p + a / 2))
    _, values, top = np.linalg.svd(vectors)
    shares = values[:5] ** 2 / (values[:5] ** 2).sum()
    expected = vectors - (vectors @ top[:5].T * shares) @ top[:5]
    encoder = SIFTransformer(TABLE, weighting="usif", n_components=5, normalize=False)
    np.testing.assert_allclose(encoder.fit_transform(texts), expected, atol=1e-4)


def test_every_frequency_source(tmp_path):
    rows, texts = draw(0)
    counts = np.bincount(np.concatenate(rows), minlength=200)
    mapping = dict(zip(WORDS, counts.tolist(), strict=True))
    (tmp_path / "counts").write_text(
        "".join(f"{word} {count}\n" for word, count in mapping.items())
    )
    for source in ("corpus", mapping, tmp_path / "counts"):
        vectors = SIFTransformer(TABLE, frequencies=source, n_components=0).fit_transform(texts)
        np.testing.assert_allclose(
            vectors, normalize(means(rows, 1e-3 / (1e-3 + counts / counts.sum()))), atol=1e-5
        )
    plain = SIFTransformer(TABLE, weighting="uniform", n_components=0).fit_transform(texts)
    np.testing.assert_allclose(plain, normalize(means(rows, np.ones(200))), atol=1e-5)


def test_table_without_counts_gets_english_frequencies_not_ranks():
    table = WordVectors(["giraffe", "the"], np.eye(2))
    [[rare, frequent]] = SIFTransformer(table).fit_transform(["the giraffe"])
    assert rare > 10 * frequent > 0


def test_number_words_keep_their_frequency_when_the_builtin_table_merges_them(
    monkeypatch, tmp_path
):
    merged = WordVectors(
        ["2", "two", "the"], np.eye(3), counts=[20, 0, 980], tokenization="everyday-wordpiece"
    )
    merged.save(tmp_path / "builtin")
    monkeypatch.setattr(sources, "BUILTIN", tmp_path / "builtin")
    encoder = SIFTransformer(WordVectors(["two", "2"], np.eye(2))).fit(["two"])
    np.testing.assert_allclose(encoder.weights_[:2], 1e-3 / (1e-3 + 0.01), rtol=1e-6)


def test_partial_fit_equals_fit_and_keeps_no_rows():
    texts, streamed = draw(0, 600)[1], SIFTransformer(TABLE, n_components=2)
    for start in range(0, 600, 50):
        streamed.partial_fit(texts[start : start + 50])
    whole = SIFTransformer(TABLE, n_components=2).fit(texts)
    np.testing.assert_allclose(streamed.transform(texts), whole.transform(texts), atol=1e-5)
    assert max(np.size(part) for part in streamed.moments_) == 10 * 10


def test_a_handful_of_sentences_survives():
    pair = [("A cat is sleeping.", "A kitten is sleeping.")]
    assert make_pipeline(SIFTransformer(), PairCosine()).fit(pair).predict(pair) > 0.7


@pytest.mark.parametrize(
    ("n_components", "subjects"),
    [(1, "cat kitten"), (2, "cat kitten"), (1, "cat kitten " * 40), (1, "cat kitten kitty cats")],
)
def test_removing_all_that_a_few_texts_mean_is_refused(n_components, subjects):
    texts = [f"A {subject} is sleeping on the sofa." for subject in subjects.split()]
    with pytest.raises(ValueError, match=f"n_components={n_components}"):
        SIFTransformer(n_components=n_components).fit(texts)


def test_a_few_varied_texts_can_spare_a_component():
    texts = ["A cat sleeps.", "Stocks fell today.", "He plays the guitar.", "Rain is on its way."]
    assert len(SIFTransformer(n_components=1).fit(texts).components_) == 1


def test_usif_on_a_toy_vocabulary_names_the_parameter():
    with pytest.raises(ValueError, match="weighting='usif'"):
        SIFTransformer(
            WordVectors(list("abcdef"), np.eye(6), counts=[1] * 6), weighting="usif"
        ).fit(["a b"])


@pytest.mark.parametrize("vectors", ["builtin", toy_vectors(256)])
def test_unknown_words_match_only_themselves(vectors):
    pairs = [("blorptak", "zwiffnug"), ("blorptak", "blorptak"), ("", "cat"), ("", "")]
    different, same, *blank = PairCosine(SIFTransformer(vectors)).fit(pairs).predict(pairs)
    assert different < 0.4
    assert (same, blank) == (pytest.approx(1), [0, 0])


def test_coverage_and_skipping():
    encoder = SIFTransformer(toy_vectors(), unknown="skip").fit(["cat"])
    assert encoder.coverage(["cat blorp", "dog dog"]) == 0.75
    np.testing.assert_array_equal(*encoder.transform(["cat blorp", "cat"]))


def test_coverage_counts_whole_words():
    coverage = SIFTransformer().fit(["a"]).coverage
    assert coverage(["xqzjk wvvbn!"]) == 0
    assert coverage(["The cat, at last, sleeps: xqzjk."]) == 5 / 6
    assert coverage(["Die Katze schläft gerade auf unserem gemütlichen Sofa."]) < 0.5


def test_column_transformer_is_told_what_works():
    frame = pd.DataFrame(scored_pairs(9)[0], columns=["a", "b"])
    encoder = SIFTransformer(toy_vectors())

    def columns(transformer):
        return make_column_transformer((transformer, ["a", "b"])).fit_transform(frame)

    with pytest.raises(ValueError, match=r'set_output\(transform="pandas"\).*PairCosine'):
        columns(encoder)
    assert columns(make_pipeline(encoder, PairCosine())).shape == (9, 1)
    assert columns(PairCosine(encoder)).shape == (9, 1)
    expected = encoder.fit_transform(frame).reshape(9, -1)
    np.testing.assert_array_equal(columns(encoder.set_output(transform="pandas")), expected)


def test_huge_text_is_read_to_its_end():
    encoder = SIFTransformer(TABLE, weighting="uniform", n_components=0, normalize=False)
    vectors = encoder.fit_transform(["w1"] * 5000 + ["w1 " * 50_000 + "w2 " * 50_000])
    np.testing.assert_allclose(vectors[-1], MATRIX[1:3].mean(axis=0), atol=5e-3)


def test_threads_and_forks_agree_with_serial():
    encoder, texts = SIFTransformer(toy_vectors()).fit(TEXTS), TEXTS * 60
    expected = np.tile(encoder.transform(TEXTS), (60, 1))
    with ThreadPoolExecutor(8) as pool:
        results = [encoder.transform(texts), *pool.map(encoder.transform, [texts] * 8)]
    if "fork" in multiprocessing.get_all_start_methods():
        with multiprocessing.get_context("fork").Pool(2) as processes:
            results += processes.map(encoder.transform, [texts] * 2)
    for result in results:
        np.testing.assert_array_equal(result, expected)


@given(st.integers(0, 2**16), st.lists(st.integers(0, 400), min_size=1, max_size=4))
def test_repeats_in_long_texts_count_in_full(seed, lengths):
    table, rng = WordVectors.load("builtin"), np.random.default_rng(seed)
    # Rows 4096 apart compete for one place among the recent tokens, and the last are unknown.
    choices = [*range(2000, 2010), 2000 + 4096, 2000 + 8192, len(table) + 5, len(table) + 4101]
    ids = rng.choice(choices, sum(lengths)).astype(np.int32)
    offsets, pool = np.cumsum([0, *lengths]), table.pooler()
    parts = np.split(pool.each(ids).astype(np.float64), offsets[1:-1])
    expected = [part.sum(axis=0) / max(len(part), 1) for part in parts]
    np.testing.assert_allclose(pool(Tokens(ids, offsets)), expected, atol=1e-5)


def test_spacy_tokenizer_lemmatises_and_keeps_negation():
    need("en_core_web_sm")
    assert SpacyTokenizer()("The dogs were not eating two apples.") == [
        "dog",
        "not",
        "eat",
        "two",
        "apple",
    ]
    encoder = SIFTransformer(tokenizer=SpacyTokenizer()).fit(["a"])
    np.testing.assert_array_equal(*encoder.transform(["The dogs were running", "a dog is running"]))
    encoder.tokenizer_version_ = "0.0.1"
    with pytest.raises(ValueError, match="Install that version"):
        encoder.transform(["a"])


def test_cosine_with_a_sparse_encoder_equals_scikit_learn():
    pairs, scores = scored_pairs(40)
    model = PairCosine(CountVectorizer(binary=True)).fit(pairs)
    expected = cosine_similarity(*map(model.encoder_.transform, pairs.T)).diagonal()
    np.testing.assert_allclose(model.predict(pairs), expected)
    assert model.score(pairs, scores) == pytest.approx(np.corrcoef(expected, scores)[0, 1])


@pytest.mark.skipif(sklearn.__version__.startswith(("1.7", "1.8")), reason="needs scikit-learn 1.9")
def test_cosine_works_with_ranking_scorers():
    pairs, scores = scored_pairs(40)
    model = PairCosine(CountVectorizer(binary=True)).fit(pairs)
    assert get_scorer("roc_auc")(model, pairs, scores > 1) == 1


def test_union_of_encoders_on_a_filtered_frame():
    frame = pd.DataFrame(scored_pairs(40)[0], columns=["a", "b"]).iloc[7::3]
    union = make_union(SIFTransformer(toy_vectors()), SIFTransformer(toy_vectors(5), a=1))
    expected = PairCosine(union).fit(frame).predict(frame)
    result = make_pipeline(union, PairCosine()).set_output(transform="pandas").fit_transform(frame)
    assert result.index.equals(frame.index)
    np.testing.assert_allclose(result["cosine"], expected, atol=1e-6)


def test_builtin_vectors_rank_the_development_set_at_any_corpus_size():
    need_data()
    pairs, gold = datasets.fetch_stsbenchmark("dev", return_X_y=True)

    def spearman(fitted_on, **options):
        return metrics.spearman(
            gold, PairCosine(SIFTransformer(**options)).fit(fitted_on).predict(pairs)
        )

    plain = spearman(pairs, n_components=0)
    assert plain > 0.83
    assert all(spearman(pairs[:size]) > plain - 0.002 for size in (2, 20, 100, 400, 1500))


def test_base_install_loads_no_extra():
    code = """
        import sys, sklearn_sts
        assert "numpy" not in sys.modules
        sklearn_sts.similarity("a cat", "a dog"), sklearn_sts.find_duplicates(["a", "b"])
        [getattr(sklearn_sts, name) for name in sklearn_sts.__all__]
        extras = {"torch", "spacy", "nltk", "onnxruntime", "matplotlib", "dask", "faiss"}
        print(*extras & {*sys.modules})
        sys.modules["torch"] = None
        try:
            sklearn_sts.CNNRegressor().fit([("a", "b")], [1])
        except ImportError as error:
            print(error)
    """
    loaded, message = run_python(code).splitlines()
    assert loaded == ""
    assert "'neural' extra" in message


@pytest.mark.parametrize("scale", [1e-25, 1, 1e25])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_pair_cosines_are_scipys_at_any_scale(rng, dtype, scale):
    pairs = (scale * rng.normal(size=(20, 2, 300))).astype(dtype)
    pairs[0, 1] = pairs[0, 0]
    expected = [1 - distance.cosine(*pair) for pair in pairs.astype(np.float64)]
    cosines = PairCosine().predict(pairs)
    np.testing.assert_allclose(cosines, expected, atol=1e-6)
    assert cosines[0] == 1
