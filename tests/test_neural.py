import contextlib
import os

import numpy as np
import pandas as pd
import pytest
from conftest import need, run_python
from samples import scored_pairs, stories, toy_vectors
from scipy.special import expit
from sklearn.base import clone
from sklearn.metrics import r2_score
from sklearn.preprocessing import FunctionTransformer

from sklearn_sts import (
    CNNRegressor,
    InferSentEncoder,
    SkipThoughtEncoder,
    UnigramOverlap,
    WordVectors,
)

PAIRS, SCORES = scored_pairs(900)
NEW_PAIRS, NEW_SCORES = scored_pairs(200, seed=1)
TABLE = toy_vectors(24)


@pytest.fixture(autouse=True)
def torch():
    return need("skorch", "torch")


def cnn(**options):
    return CNNRegressor(
        TABLE, **{"learning_rate": 0.01, "batch_size": 32, "max_epochs": 6, **options}
    )


@pytest.mark.parametrize("architecture", ["compare", "separate", "stacked"])
def test_cnn_learns(architecture):
    # A linear head on separate texts cannot compare them, so the target adds up over both.
    y, new_y = (np.array([" ".join(pair).count("cat") for pair in X]) for X in (PAIRS, NEW_PAIRS))
    model = cnn(architecture=architecture).fit(PAIRS, y)
    untrained = cnn(architecture=architecture, max_epochs=0).fit(PAIRS, y)
    assert model.history_[-1]["valid_loss"] < model.history_[0]["valid_loss"]
    assert model.score(NEW_PAIRS, new_y) > 0.7 > untrained.score(NEW_PAIRS, new_y)


def test_joined_features_reach_the_head():
    options = {"architecture": "separate", "n_channels": 2}
    joined = cnn(features=UnigramOverlap(), **options).fit(PAIRS, SCORES[:, None])
    assert (
        joined.score(NEW_PAIRS, NEW_SCORES)
        > 0.9
        > cnn(**options).fit(PAIRS, SCORES).score(NEW_PAIRS, NEW_SCORES)
    )


def test_cnn_refuses_missing_features_and_swapped_columns():
    def nan_in_row_3(X):
        return np.where(np.arange(len(X)) == 3, np.nan, 1)[:, None]

    with pytest.raises(ValueError, match="nan at row 3"):
        cnn(features=FunctionTransformer(nan_in_row_3)).fit(PAIRS, SCORES)
    frame = pd.DataFrame(PAIRS, columns=["a", "b"])
    symmetric = cnn(max_epochs=0).fit(frame, SCORES)
    np.testing.assert_allclose(
        symmetric.predict(frame[["b", "a"]]), symmetric.predict(frame), atol=1e-5
    )
    for options in [{"architecture": "stacked"}, {"features": UnigramOverlap(directional=True)}]:
        with pytest.raises(ValueError, match="feature names"):
            cnn(max_epochs=0, **options).fit(frame, SCORES).predict(frame[["b", "a"]])


def test_embedding_equals_a_numpy_convolution():
    model, words = (
        cnn(kernel_sizes=[2], n_channels=3, max_epochs=1).fit(PAIRS, SCORES),
        ["cat", "eats", "maps"],
    )
    inputs = np.array(
        [TABLE[word] * model.input_weights_[TABLE.words.index(word)] for word in words]
    )
    taps = model.weights_["convolution.taps.weight"].reshape(2, 3, -1)
    windows = inputs[:-1] @ taps[0].T + inputs[1:] @ taps[1].T + model.weights_["convolution.bias"]
    np.testing.assert_allclose(
        model.embed([" ".join(words), "dog " * 40])[0],
        np.maximum(windows.max(axis=0), 0),
        atol=1e-5,
    )


def test_seeds_repeat_and_leave_the_global_generator_alone(torch):
    state = torch.get_rng_state()
    first, again, other = (
        cnn(max_epochs=1, random_state=seed).fit(PAIRS, SCORES).predict(NEW_PAIRS)
        for seed in (1, 1, 2)
    )
    assert (first == again).all()
    assert (first != other).any()
    assert torch.equal(state, torch.get_rng_state())


def test_early_stopping_restores_the_best_epoch(rng):
    noise, seen = rng.normal(size=200), []

    class Watch(need("skorch.callbacks").Callback):
        def on_epoch_end(self, net, **_):
            seen.append(net.module_.state_dict()["convolution.bias"].numpy().copy())

    model = cnn(max_epochs=50, patience=2, callbacks=[Watch()]).fit(PAIRS[:200], noise)
    best = np.argmin([epoch["valid_loss"] for epoch in model.history_])
    assert len(model.history_) == best + 3
    np.testing.assert_array_equal(model.weights_["convolution.bias"], seen[best])


def test_stacking_sees_out_of_fold_predictions(rng):
    noise, pairs = rng.normal(size=60), PAIRS[SCORES == 0][:60]
    model = cnn(max_epochs=40, validation_fraction=0, cv=3)
    assert r2_score(noise, model.fit_transform(pairs, noise)) < 0.1
    assert r2_score(noise, model.transform(pairs)) > 0.5


def test_cnn_refuses_a_huge_text_by_row():
    model = cnn(max_epochs=0).fit(PAIRS, SCORES)
    assert np.isfinite(model.predict([("cat " * 20_000, "dog")])).all()
    huge = [("cat", "dog"), ("cat", "dog " * 1_000_000)]
    for use in (model.predict, lambda X: cnn().fit(X, [0, 1]), lambda X: model.embed(X[1])):
        with pytest.raises(ValueError, match=r"row 1 has 4,000,000 characters.*200,000"):
            use(huge)


def test_model_from_another_device_runs_on_the_cpu():
    model = cnn(max_epochs=1).fit(PAIRS, SCORES)
    moved = clone(model).fit(PAIRS, SCORES).set_params(device="cuda:63")
    np.testing.assert_array_equal(moved.predict(NEW_PAIRS), model.predict(NEW_PAIRS))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_forked_child_predicts_and_trains():
    code = """
        import multiprocessing, threading, numpy as np, torch
        from sklearn_sts import RNNClozeClassifier
        from sklearn_sts._neural.training import seeded

        torch.set_num_threads(2)
        items = np.random.default_rng(0).normal(size=(500, 6, 64))
        model = RNNClozeClassifier(hidden_size=64, max_epochs=1, precision="float32")
        expected = model.fit(items[:, :5]).predict_proba(items)

        def train_for_ever():
            with seeded(0):
                started.set()
                threading.Event().wait()

        def in_child():
            return model.predict_proba(items), model.fit(items[:, :5]).predict_proba(items)

        started = threading.Event()
        threading.Thread(target=train_for_ever, daemon=True).start()
        started.wait()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            for result in pool.apply_async(in_child).get(timeout=120):
                np.testing.assert_allclose(result, expected, atol=1e-3)
        assert torch.get_num_threads() == 2
    """
    run_python(code)


@pytest.mark.parametrize(("device", "expected"), [("cpu", []), ("auto", [("mps", 0)])])
def test_seeding_on_a_simulated_apple_gpu(torch, monkeypatch, device, expected):
    from sklearn_sts._core.devices import usable_device
    from sklearn_sts._neural.training import seeded

    saved = []

    @contextlib.contextmanager
    def fork_rng_of_version_2_6(devices, device_type="cuda"):
        saved.extend((device_type, index) for index in devices)
        yield

    monkeypatch.setattr(torch.accelerator, "is_available", lambda: True)
    monkeypatch.setattr(torch.accelerator, "device_count", lambda: 1)
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda: torch.device("mps"))
    monkeypatch.setattr(torch.random, "fork_rng", fork_rng_of_version_2_6)
    with seeded(0, usable_device(device)):
        assert saved == expected


def test_recurrent_encoders_learn():
    options = {
        "vectors": TABLE,
        "hidden_size": 32,
        "learning_rate": 0.01,
        "batch_size": 32,
        "validation_fraction": 0.2,
    }
    infersent = InferSentEncoder(max_epochs=5, **options).fit(PAIRS, SCORES > 1)
    assert max(epoch["valid_accuracy"] for epoch in infersent.history_) > 0.85
    for encoder in (infersent, SkipThoughtEncoder(max_epochs=4, **options).fit(stories(200))):
        losses = [epoch["valid_loss"] for epoch in encoder.history_]
        assert min(losses) < 0.95 * losses[0]


def test_skip_thoughts_keep_what_neighbours_do_not_share():
    rng = np.random.default_rng(0)
    things = "bread piano river hammer doctor tennis winter coffee engine garden".split()
    told = [
        [f"{name} liked the {thing}." for thing in rng.choice(things, 3)]
        for name in rng.choice(["Anna", "Boris", "Carmen", "David"], 400)
    ]
    encoder = SkipThoughtEncoder(hidden_size=32, learning_rate=0.01, batch_size=32).fit(told)
    texts = ["Anna liked the piano.", "Boris liked the piano.", "Anna liked the river."]
    first, same_thing, same_name = encoder.transform(texts)
    assert first @ same_thing > first @ same_name - 0.2


def test_skip_thoughts_remember_the_start_of_a_sentence():
    texts = [
        "The doctor treated the patient before lunch, as he always did in those days.",
        "The doctor treated the patient before lunch, which came as a real surprise.",
        "The striker scored a goal in extra time, as he always did in those days.",
    ]
    first, same_start, same_end = SkipThoughtEncoder(kind="uni").fit_transform(texts)
    assert first @ same_start > 0.4
    assert first @ same_end < 0.8


@pytest.mark.parametrize("kind", [InferSentEncoder, SkipThoughtEncoder])
def test_recurrent_encoders_refuse_a_huge_text(kind):
    encoder = kind(vectors=TABLE, hidden_size=4, max_epochs=0)
    pairs = [("cat", "dog"), ("cat", "dog " * 1_000_000)]
    with pytest.raises(ValueError, match="row 1 has 4,000,000 characters"):
        encoder.fit(pairs, [0, 1])
    with pytest.raises(ValueError, match=r"number 3.*at most 50,000"):
        encoder.fit(PAIRS, SCORES > 1).transform(pairs)
    assert not encoder.transform(["", "cat"])[0].any()


def lstm_states(inputs, weights, suffix):
    W, U, b, c = (
        weights[f"enc_lstm.{name}_l0{suffix}"]
        for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    )
    state = cell = np.zeros(U.shape[1])
    for x in inputs:
        i, f, g, o = np.split(W @ x + U @ state + b + c, 4)
        cell = expit(f) * cell + expit(i) * np.tanh(g)
        state = expit(o) * np.tanh(cell)
        yield state


@pytest.mark.parametrize(
    ("name", "prefix", "tokens"),
    [
        ("infersent1.pkl", "", "<s> The cat do n't . </s>"),
        ("infersent2.pkl", "encoder.", "<p> The cat don 't . </p>"),
    ],
)
def test_published_infersent_layout_equals_numpy(torch, tmp_path, rng, name, prefix, tokens):
    need("nltk")
    tokens = tokens.split()
    shapes = {"weight_ih": (20, 6), "weight_hh": (20, 5), "bias_ih": (20,), "bias_hh": (20,)}
    weights = {
        f"enc_lstm.{key}_l0{suffix}": rng.normal(size=shape).astype(np.float32)
        for key, shape in shapes.items()
        for suffix in ("", "_reverse")
    }
    torch.save(
        {prefix + key: torch.tensor(value) for key, value in weights.items()},
        tmp_path / name,
        _use_new_zipfile_serialization=False,
    )
    matrix = rng.normal(size=(len(tokens) + 1, 6))
    encoder = InferSentEncoder(tmp_path / name, WordVectors([*tokens, "the"], matrix))
    forward, backward = (
        np.max(list(lstm_states(rows, weights, suffix)), axis=0)
        for rows, suffix in [(matrix[:-1], ""), (matrix[-2::-1], "_reverse")]
    )
    vectors = encoder.fit_transform(["The unknown cat don't.", "the cat " * 20, "cat"])
    np.testing.assert_allclose(vectors[0], np.concatenate([forward, backward]), atol=1e-5)


def test_published_infersent_counts_every_known_word(torch, tmp_path, rng):
    need("nltk")
    lstm = torch.nn.LSTM(6, 16, bidirectional=True)
    state = {f"enc_lstm.{name}": value for name, value in lstm.state_dict().items()}
    torch.save(state, tmp_path / "infersent1.pkl")
    words = ["paris", "runs", "the", "dog", ".", "Mr.", "mr", "London"]
    table = WordVectors(words, rng.normal(size=(len(words), 6)))
    encoder = InferSentEncoder(tmp_path / "infersent1.pkl", table).fit(["runs"])
    for written, known, without in [
        ("Paris runs", "paris runs", "runs"),
        ("london runs", "London runs", "runs"),
        ("The dog runs. The dog runs.", "the dog runs . the dog runs .", "the dog the dog runs ."),
        ("Mr. dog-runs", "Mr. dog runs", "mr . dog runs"),
    ]:
        vectors = encoder.transform([written, known, without])
        np.testing.assert_allclose(vectors[0], vectors[1], atol=1e-6)
        assert np.abs(vectors[0] - vectors[2]).max() > 1e-3


def test_pickled_module_is_refused(torch, tmp_path):
    torch.save(torch.nn.LSTM(2, 2), tmp_path / "infersent.allnli.pickle")
    with pytest.raises(ValueError, match="would run code"):
        InferSentEncoder(tmp_path / "infersent.allnli.pickle").fit(["a"])


def gru_state(inputs, weights, prefix):
    W, U, b, Wx, Ux, bx = (
        weights[f"{prefix}_{name}"] for name in ("W", "U", "b", "Wx", "Ux", "bx")
    )
    state = np.zeros(len(U))
    for x in inputs:
        r, z = np.split(expit(x @ W + state @ U + b), 2)
        state = z * state + (1 - z) * np.tanh(x @ Wx + bx + r * (state @ Ux))
    return state


def test_published_skip_thought_layout_equals_numpy(tmp_path, rng):
    need("nltk")
    (tmp_path / "dictionary.txt").write_text("<eos>\nUNK\nThe\nthe\ncat\n.\n")
    tables, weights = rng.normal(size=(2, 6, 5)), {}
    for part, table, size, prefixes in zip(
        ["uni", "bi"], tables, [8, 4], [["encoder"], ["encoder", "encoder_r"]], strict=True
    ):
        entries = np.empty(6, dtype=object)
        for row in range(6):
            entries[row] = table[row][None] if row % 2 else table[row]
        np.save(tmp_path / f"{part[0]}table.npy", entries)
        shapes = {
            "W": (5, 2 * size),
            "U": (size, 2 * size),
            "b": 2 * size,
            "Wx": (5, size),
            "Ux": (size, size),
            "bx": size,
        }
        weights[part] = {
            f"{prefix}_{name}": rng.normal(size=shape)
            for prefix in prefixes
            for name, shape in shapes.items()
        }
        np.savez(tmp_path / f"{part}_skip.npz", Wemb=np.zeros(3), **weights[part])
    with pytest.raises(ValueError, match="allow_pickle=True"):
        SkipThoughtEncoder(tmp_path).fit(["a"])
    uni_rows, bi_rows = tables[:, [2, 4, 1, 5]]
    uni = gru_state(uni_rows, weights["uni"], "encoder")
    bi = np.concatenate(
        [
            gru_state(bi_rows, weights["bi"], "encoder"),
            gru_state(bi_rows[::-1], weights["bi"], "encoder_r"),
        ]
    )
    uni, bi = uni / np.linalg.norm(uni), bi / np.linalg.norm(bi)
    for kind, expected in {"uni": uni, "bi": bi, "combine": np.concatenate([uni, bi])}.items():
        encoder = SkipThoughtEncoder(tmp_path, kind=kind, allow_pickle=True)
        np.testing.assert_allclose(
            encoder.fit_transform(["The cat sleeps.", "the cat " * 9])[0], expected, atol=1e-5
        )
    written, known = encoder.transform(["The CAT. The cat.", "The cat . The cat ."])
    np.testing.assert_allclose(written, known, atol=1e-6)
