import pickle
import string

import numpy as np
import pytest
from conftest import need, run_python
from hypothesis import given
from hypothesis import strategies as st
from samples import ROOT, TEXTS
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize
from tiny_context import tiny_model

from sklearn_sts import ContextAlignment, ContextEncoder, SIFTransformer, WordVectors, similarity
from sklearn_sts._context.comparison import judge, match, read_pairs
from sklearn_sts._context.model_files import load_comparison, load_network
from sklearn_sts._context.network import WINDOW, Network
from sklearn_sts._context.spelling import spelling_vectors
from sklearn_sts._context.typos import Speller
from sklearn_sts._encoders.context_training import module_inputs, trainable
from sklearn_sts._text.ngrams import ngrams_of
from sklearn_sts._vectors.frequencies import default_weights

SENTENCES = [
    "Where is my parcel?",
    "The committee approved the budget on Tuesday, after 3 hours.",
    "ok",
    "这 is a zxqvbnm test",
]


@pytest.fixture(scope="module")
def encoder():
    return ContextEncoder(spelling=0).fit(SENTENCES)


def plain_vector(network, ids):
    """The network's definition, one piece at a time."""
    w, n_rows = network.weights, len(network.vectors)
    total = np.zeros(network.vectors.n_features)
    for start in range(0, len(ids), WINDOW):
        window = ids[start : start + WINDOW]
        x = np.array(
            [w["narrow"][min(i, n_rows)] * w["narrow_scales"][min(i, n_rows)] for i in window]
        )
        for block, taps in enumerate(w["taps"]):
            padded = np.pad(x, [(len(taps) // 2,) * 2, (0, 0)])
            convolved = sum(tap * padded[k : k + len(x)] for k, tap in enumerate(taps))
            x = x + convolved + x.mean(axis=0) @ w["from_mean"][block]
            x = x + np.maximum(x @ w["expand"][block], 0) @ w["contract"][block]
        for i, state, wide in zip(window, x, network.wide_rows(window), strict=True):
            state = state * (i < n_rows)
            fading = min(w["mark_length"][0] / len(ids), 1) ** 2
            total[w["mark_places"][min(i, n_rows)]] += fading * w["mark_sizes"][min(i, n_rows)]
            total += max(state @ w["gate"] + 1, 0) * wide @ w["from_wide"]
            total += np.maximum(state @ w["correct"], 0) @ w["from_corrections"]
    return total / (np.linalg.norm(total) or 1)


def test_vectors_follow_the_definition_at_any_length(encoder):
    texts = [*SENTENCES, "", " ".join(TEXTS[:200]), "", SENTENCES[0]]
    network = load_network("builtin")
    expected = [plain_vector(network, network.tokenize([text]).ids) for text in texts]
    np.testing.assert_allclose(encoder.transform(texts), expected, atol=1e-5)


@given(
    st.lists(st.sampled_from([*SENTENCES, "", "the cat " * 100]) | st.text(max_size=30), min_size=1)
)
def test_a_vector_does_not_depend_on_its_batch(encoder, texts):
    alone = [encoder.transform([text])[0] for text in texts]
    np.testing.assert_allclose(encoder.transform(texts), alone, atol=1e-5)


def test_the_network_that_trains_is_the_network_that_runs(monkeypatch):
    torch = need("skorch", "torch")
    monkeypatch.syspath_prepend(ROOT)
    from resources.comparison_network import ComparisonModule
    from sklearn_sts._neural.context import ContextModule

    network, weights = load_network("builtin"), load_comparison("builtin")
    tokens = network.tokenize(SENTENCES)
    layers = trainable(network.weights)
    unmarked = Network(
        network.vectors, network.weights | {"mark_sizes": 0 * network.weights["mark_sizes"]}
    )
    lengths = np.diff(tokens.offsets)
    inputs = module_inputs(network, tokens.ids, lengths)
    trained = ContextModule(layers)(**{key: torch.tensor(value) for key, value in inputs.items()})
    np.testing.assert_allclose(trained.detach(), normalize(unmarked.encode(tokens)), atol=1e-5)

    matched = match(read_pairs(network, [*SENTENCES, "", "a cat"]), weights, slice(None))
    module = ComparisonModule(
        {name: w for name, w in weights.items() if w.dtype.kind == "f"}
    ).eval()
    verdicts = module(*map(torch.tensor, matched)).detach().flatten(0, 1)
    np.testing.assert_allclose(verdicts, judge(matched, weights), atol=1e-3)


def test_spelling_vectors_approximate_the_cosine_of_weighted_ngrams():
    weights = load_network("builtin").weights
    texts = [*TEXTS[:40], "the cat and the hat and the bat", "the cat and a hat"]
    hashes, offsets, *_ = ngrams_of(texts)
    places, columns = np.unique(hashes, return_inverse=True)
    counts = np.zeros((len(texts), len(places)))
    np.add.at(counts, (np.arange(len(texts)).repeat(np.diff(offsets)), columns), 1)
    rarities = weights["ngrams"][(places >> np.uint64(32)) % np.uint64(len(weights["ngrams"]))]
    exact, found = np.sqrt(counts) * rarities, spelling_vectors(texts, weights)
    errors = normalize(found) @ normalize(found).T - normalize(exact) @ normalize(exact).T
    assert errors.std() < 1.2 / found.shape[1] ** 0.5
    once, four_times = np.abs(spelling_vectors(["a", "a a a a"], weights)).sum(axis=1)
    assert four_times == pytest.approx(2 * once)


def test_the_convolution_has_the_gradient_of_its_values():
    torch = need("skorch", "torch")
    from sklearn_sts._neural.context import convolve

    torch.manual_seed(0)
    states, taps = (torch.randn(n, 3, dtype=torch.double, requires_grad=True) for n in (7, 5))
    assert torch.autograd.gradcheck(convolve, (states, taps, torch.tensor([0, 0, 0, 1, 2, 2, 2])))


def test_a_rare_piece_has_the_table_s_row_and_a_common_one_its_own():
    network = load_network(tiny_model())
    ids, weights = np.arange(len(network.vectors) + 3, dtype=np.int32), network.weights
    expected = network.vectors.pooler(default_weights(network.vectors)).each(ids)
    expected[weights["wide_entries"]] = weights["wide"] * weights["wide_scales"][:, None]
    np.testing.assert_allclose(network.wide_rows(ids), expected, atol=1e-6)


@pytest.mark.parametrize("kind", [ContextEncoder(spelling=0), SIFTransformer()], ids=repr)
def test_words_as_people_type_them(kind):
    encoder = clone(kind).fit(SENTENCES)

    def cosine(a, b):
        return np.dot(*encoder.transform([a, b]))

    assert cosine("We sold 1,000 units", "We sold 1000 units") > 0.999
    assert cosine("two tickets", "2 tickets") > 0.999 > cosine("two tickets", "3 tickets")
    assert cosine("The Wi-Fi is slow", "The wifi is slow") > 0.999
    assert cosine("covid", "coronavirus") > 0.5 > cosine("covid", "corvette")
    assert cosine("🍕", "pizza") > 0.4 > cosine("🍕", "🚗")


def test_a_misspelling_is_close_to_its_word(encoder):
    right = ["cancel the appointment", "what is my balance", "a beautiful garden"]
    wrong = ["cancle the apointment", "what is my balnce", "a beautifull gardne"]
    assert (np.vecdot(encoder.transform(right), encoder.transform(wrong)) > 0.9).all()


def test_unrelated_texts_in_an_unknown_script_do_not_look_alike(encoder):
    first, second = encoder.transform(["Кошка спит на диване", "Цены резко выросли вчера"])
    assert abs(first @ second) < 0.3


def test_spelling_follows_the_exact_ngram_cosine():
    texts = ["wireless router sf16n4", "sf16n4 wirless routers", "кошка спит", "кошки спали"]
    grams = CountVectorizer(analyzer="char_wb", ngram_range=(2, 4), binary=True)
    exact = normalize(grams.fit_transform(texts).toarray())
    vectors = ContextEncoder(spelling=1).fit_transform(texts)
    np.testing.assert_allclose(vectors @ vectors.T, exact @ exact.T, atol=0.2)


def test_spelling_has_its_share_and_more_where_words_are_unknown(encoder):
    texts = ["the cat sleeps", "кошка спит", "?", ""]
    meaning, spelling = np.hsplit(ContextEncoder(spelling=0.2).fit_transform(texts), 2)
    np.testing.assert_allclose(np.vecdot(spelling, spelling), [0.2, 0.8, 0, 0], atol=1e-5)
    np.testing.assert_allclose(np.vecdot(meaning, meaning), [0.8, 0.2, 1, 0], atol=1e-5)
    np.testing.assert_allclose(normalize(meaning), encoder.transform(texts), atol=1e-5)


WORDS = ["planet", "planes", "plates", "planner", "plants"]


@given(st.sampled_from(WORDS), st.integers(1, 6), st.integers(0, 2), st.text("aelnstx", max_size=2))
def test_the_speller_picks_the_most_frequent_word_one_slip_away(word, at, n_dropped, typed):
    distance = need("rapidfuzz.distance").OSA.distance
    entries = [*WORDS, "p", *(f"##{letter}" for letter in string.ascii_lowercase)]
    vectors = WordVectors(
        entries,
        np.eye(len(entries)),
        counts=100 - np.arange(len(entries)),
        tokenization="wordpiece",
    )
    typo = word[:at] + typed + word[at + n_dropped :]
    tokens = vectors.lookup.tokenize([typo])
    near = [row for row, entry in enumerate(WORDS) if distance(typo, entry) == 1]
    expected = near[:1] if near and len(typo) >= 5 and typo not in WORDS else tokens.ids.tolist()
    assert Speller(vectors).correct(tokens).ids.tolist() == expected


def test_adapting_follows_the_teacher_and_repeats_with_its_seed():
    need("torch", "skorch")
    teacher = CountVectorizer().fit(TEXTS)
    unseen = normalize(teacher.transform(TEXTS[1::2]).toarray())
    wanted = (unseen @ unseen.T).ravel()

    def agreement(encoder):
        vectors = encoder.transform(TEXTS[1::2])
        return np.corrcoef((vectors @ vectors.T).ravel(), wanted)[0, 1]

    before = agreement(ContextEncoder(tiny_model(), spelling=0).fit(TEXTS))
    adapted = ContextEncoder(
        tiny_model(), spelling=0, teacher=teacher, max_epochs=60, learning_rate=0.02
    )
    assert agreement(adapted.fit(TEXTS[::2])) > before + 0.1
    assert agreement(clone(adapted).fit(TEXTS[::2])) == agreement(adapted)
    assert agreement(pickle.loads(pickle.dumps(adapted))) == agreement(adapted)
    assert agreement(ContextEncoder(tiny_model(), spelling=0).fit(TEXTS)) == before
    with pytest.raises(ValueError, match="at least 100 distinct texts, got 9"):
        adapted.fit(TEXTS[:9])


def test_an_unknown_model_is_named():
    with pytest.raises(FileNotFoundError, match="PretrainedEncoder"):
        ContextEncoder("all-MiniLM-L6-v2").fit(SENTENCES)


def test_it_runs_without_pytorch():
    code = """
        import sys
        from sklearn_sts import ContextEncoder, similarity
        ContextEncoder().fit_transform(["a cat"]), similarity("a cat", "a dog")
        print("torch" in sys.modules)
    """
    assert run_python(code).strip() == "False"


def test_alignment_columns(encoder):
    pairs = [
        ("A tall man is playing a red guitar.", "A man is playing a guitar."),
        ("The lamp is on.", "The lamp is off."),
        ("", "A cat."),
        ("word " * 700, "word " * 900),
    ]
    feature = ContextAlignment(directional=True).set_output(transform="pandas")
    columns = feature.fit_transform(pairs)
    vectors = encoder.transform(pairs)
    np.testing.assert_allclose(columns.score, similarity(*zip(*pairs, strict=True)), atol=1e-4)
    np.testing.assert_allclose(columns.cosine, np.vecdot(vectors[:, 0], vectors[:, 1]), atol=1e-5)
    assert columns.entails_first[0] > 0 > columns.entails_second[0]
    assert columns.aligned_first[0] < 0.9 < 0.999 < columns.aligned_second[0]
    assert columns.contradiction[1] > 0.3 > columns.contradiction[0]
    assert columns.aligned_first.tolist()[2:] == pytest.approx([0, 1], abs=1e-4)
    symmetric = ContextAlignment().fit(pairs)
    swapped = symmetric.transform([pair[::-1] for pair in pairs])
    np.testing.assert_allclose(swapped, symmetric.transform(pairs), atol=1e-4)
